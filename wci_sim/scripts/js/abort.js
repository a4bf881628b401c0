// https://dom.spec.whatwg.org/#aborting-ongoing-activities

import { newEvent } from "./events.js";
import { DOMException } from "./exceptions.js";
import { classOf } from "./interfaces.js";
import { addHandlers, fire } from "./listeners.js";
import { schedule } from "./timers.js";

const reasons = new WeakMap();

export class AbortSignal extends classOf("EventTarget") {
  static abort(reason) {
    return abort(new AbortSignal(), reason);
  }
  static timeout(delay) {
    const signal = new AbortSignal();
    schedule(() => abort(signal, new DOMException("signal timed out", "TimeoutError")), delay | 0);
    return signal;
  }
  static any(sources) {
    const signal = new AbortSignal();
    for (const source of sources) whenAborted(source, (reason) => abort(signal, reason));
    return signal;
  }
  get aborted() {
    return reasons.has(this);
  }
  get reason() {
    return reasons.get(this);
  }
  throwIfAborted() {
    if (this.aborted) throw this.reason;
  }
}
addHandlers(AbortSignal.prototype, ["abort"]);

function abort(signal, reason = new DOMException("signal is aborted without reason", "AbortError")) {
  if (!signal.aborted) {
    reasons.set(signal, reason);
    fire(signal, newEvent("Event", "abort"));
  }
  return signal;
}

/** Call back with the reason: at once, if there is one already. */
export function whenAborted(signal, callback) {
  if (signal?.aborted) callback(signal.reason);
  else signal?.addEventListener("abort", () => callback(signal.reason));
}

export class AbortController {
  #signal = new AbortSignal();
  get signal() {
    return this.#signal;
  }
  abort(reason) {
    abort(this.#signal, reason);
  }
}
