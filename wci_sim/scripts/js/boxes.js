// Sizes and positions. There is no layout, so each shown element has the nominal box that `dom/boxes.py` gives it.

import { state } from "./channel.js";
import { load, nothing } from "./engine.js";
import { addConstants, define, extend } from "./globals.js";
import { host } from "./interfaces.js";

// A loop that changes the page until something fits would never end on a box that stays as it is. So an element that
// one task has measured after this many changes takes these sizes in turn, and one of them meets any condition.
const PATIENCE = 100;
const SWINGS = [1, 1e6, 1, 1e3, 1e6, 1e6, 1];
const measured = new Map();
let swings = 0;

/** The width, the height and the top left corner, or null for an element that has no box. */
export function sizeOf(element) {
  if (!measured.size) void (async () => (await null, measured.clear()))();
  let last = measured.get(element);
  if (last?.epoch !== state.epoch) {
    last = { size: host.boxes.sizeOf(element), epoch: state.epoch, changes: (last?.changes ?? 0) + 1 };
    measured.set(element, last);
  }
  if (!last.size || last.changes <= PATIENCE) return last.size;
  const side = SWINGS[swings++ % SWINGS.length];
  return [side, side, 0, 0];
}

export function rectangleOf(size) {
  const [width, height, x, y] = size ?? [];
  return new (load("./geometry.js").DOMRect)(x, y, width, height);
}

const topIn = (x, y) => (typeof x === "object" ? x?.top : y);

function addSizes(prototype, kind) {
  ["Width", "Height"].forEach((side, axis) =>
    define(prototype, kind + side, {
      get() {
        return sizeOf(this)?.[axis] ?? 0;
      },
    }),
  );
  addConstants(prototype, `${kind}Left ${kind}Top`, 0);
}

export const additions = {
  Box(prototype) {
    addSizes(prototype, "client");
    addSizes(prototype, "scroll");
    extend(prototype, {
      get scrollHeight() {
        return host.boxes.scrollHeight(this) ?? this.clientHeight;
      },
      get scrollTop() {
        return host.boxes.scrollTop(this);
      },
      set scrollTop(top) {
        host.boxes.scrollTo(this, +top || 0);
      },
      scrollTo(...place) {
        if (topIn(...place) !== undefined) this.scrollTop = topIn(...place);
      },
      scroll(...place) {
        this.scrollTo(...place);
      },
      scrollBy(...distance) {
        this.scrollTop += topIn(...distance) ?? 0;
      },
      scrollIntoView: nothing,
      scrollIntoViewIfNeeded: nothing,
      setPointerCapture() {
        host.boxes.capturePointer(this, true);
      },
      releasePointerCapture() {
        host.boxes.capturePointer(this, false);
      },
      hasPointerCapture() {
        return host.boxes.hasPointer(this);
      },
      getBoundingClientRect() {
        return rectangleOf(sizeOf(this));
      },
      getClientRects() {
        const size = sizeOf(this);
        return load("./geometry.js").DOMRectList.from(size ? [rectangleOf(size)] : []);
      },
    });
  },
  Offsets: (prototype) => addSizes(prototype, "offset"),
};
