// The observers of layout. Without any, each target is reported once, and a hidden one again when it comes to show.

import { rectangleOf, sizeOf } from "./boxes.js";
import { entries } from "./channel.js";
import { elapsed } from "./clock.js";
import { guarded } from "./errors.js";
import { window } from "./globals.js";
import { host } from "./interfaces.js";
import { FRAME_MS, cancelTask, schedule } from "./timers.js";

/** For each hidden target, its observers' ways to report it. */
const awaited = new Map();

entries.boxesAppeared = (targets) => {
  for (const target of targets) {
    for (const queue of awaited.get(target) ?? []) queue(target);
    awaited.delete(target);
  }
};

/** The intersection observers that watch something. Python tells when a list's marker leaves the view or comes back. */
const watching = new Set();

entries.markersMoved = (markers) => {
  for (const observer of [...watching]) guarded(() => LayoutObserver.reportNow(observer, markers));
};

class LayoutObserver {
  #callback;
  #entryFor;
  #targets = new Set();
  #due = new Set();
  #task;
  constructor(callback, entryFor) {
    this.#entryFor = entryFor;
    this.#callback = callback;
  }
  static reportNow(observer, targets) {
    for (const target of targets) if (observer.#targets.has(target)) observer.#due.add(target);
    cancelTask(observer.#task);
    observer.#report();
  }
  #queue = (target) => {
    this.#due.add(target);
    this.#task ??= schedule(() => this.#report(), FRAME_MS);
  };
  #report() {
    const records = [...this.#due].map((target) => {
      const size = sizeOf(target);
      if (!size) {
        awaited.set(target, (awaited.get(target) ?? new Set()).add(this.#queue));
        host.boxes.awaitBox(target);
      }
      return this.#entryFor(target, size);
    });
    this.#due.clear();
    this.#task = undefined;
    if (records.length) this.#callback(records, this);
  }
  observe(target) {
    if (this.#targets.has(target)) return;
    this.#targets.add(target);
    if (this instanceof IntersectionObserver) watching.add(this);
    this.#queue(target);
  }
  unobserve(target) {
    this.#targets.delete(target);
    if (!this.#targets.size) watching.delete(this);
    this.#due.delete(target);
    if (awaited.get(target)?.delete(this.#queue) && !awaited.get(target).size) {
      awaited.delete(target);
      host.boxes.forget(target);
    }
  }
  disconnect() {
    for (const target of this.#targets) this.unobserve(target);
    cancelTask(this.#task);
    this.#task = undefined;
  }
  takeRecords() {
    return [];
  }
}

// An agent sees the whole page, so all that is shown counts as in view, but for the markers of `markers.py`.
export class IntersectionObserver extends LayoutObserver {
  constructor(callback, { root = null, rootMargin = "0px 0px 0px 0px", threshold = 0 } = {}) {
    super(callback, (target, size) => {
      const isIntersecting = !!size && host.boxes.isInView(target);
      return {
        target,
        time: elapsed(),
        isIntersecting,
        intersectionRatio: +isIntersecting,
        boundingClientRect: rectangleOf(size),
        intersectionRect: rectangleOf(isIntersecting ? size : null),
        rootBounds: window.document.documentElement.getBoundingClientRect(),
      };
    });
    Object.assign(this, { root, rootMargin, thresholds: [threshold].flat() });
  }
}

export class ResizeObserver extends LayoutObserver {
  constructor(callback) {
    super(callback, (target, size) => {
      const sizes = [{ inlineSize: size?.[0] ?? 0, blockSize: size?.[1] ?? 0 }];
      const contentRect = rectangleOf(size);
      return { target, contentRect, borderBoxSize: sizes, contentBoxSize: sizes, devicePixelContentBoxSize: sizes };
    });
  }
}
