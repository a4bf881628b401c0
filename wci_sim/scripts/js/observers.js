// The observers of layout.

import { emptyRectangle } from "./boxes.js";
import { FRAME_MS, cancelTask, schedule } from "./timers.js";

/** Without layout, each target is reported once. */
class LayoutObserver {
  #callback;
  #entry;
  #tasks = new Map();
  constructor(callback, entry) {
    this.#entry = entry;
    this.#callback = callback;
  }
  observe(target) {
    this.unobserve(target);
    this.#tasks.set(
      target,
      schedule(() => this.#callback([{ target, ...this.#entry }], this), FRAME_MS),
    );
  }
  unobserve(target) {
    cancelTask(this.#tasks.get(target));
  }
  disconnect() {
    this.#tasks.forEach(cancelTask);
  }
  takeRecords() {
    return [];
  }
}

// An agent sees the whole page, so everything counts as in view.
export class IntersectionObserver extends LayoutObserver {
  constructor(callback) {
    super(callback, { isIntersecting: true, intersectionRatio: 1, boundingClientRect: emptyRectangle() });
  }
}

export class ResizeObserver extends LayoutObserver {
  constructor(callback) {
    super(callback, { contentRect: emptyRectangle() });
  }
}
