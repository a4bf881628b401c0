// What cannot work here. Each lets the code around it go on, and is reported where a page would miss it.

import { nothing } from "./engine.js";
import { illegalConstructor } from "./globals.js";
import { classOf } from "./interfaces.js";
import { queueTask } from "./timers.js";

/** A canvas context that takes every call and draws nothing, so that the code around a chart goes on. */
export function blindContext(canvas) {
  const result = { width: 0, height: 0, data: [], addColorStop: nothing };
  return new Proxy({ canvas }, { get: (state, key) => (key in state || key === "then" ? state[key] : () => result) });
}

/** No text is drawn, so every font counts as loaded. */
export class FontFace {
  status = "loaded";
  loaded = Promise.resolve(this);
  constructor(family) {
    this.family = family;
  }
  load() {
    return this.loaded;
  }
}

export const fonts = Object.assign(new (classOf("EventTarget"))(), {
  status: "loaded",
  ready: Promise.resolve(),
  check: () => true,
  load: async () => [],
  add: nothing,
  delete: nothing,
  forEach: nothing,
  [Symbol.iterator]: () => [].values(),
});

/** The user refuses whatever a page asks for. */
export class Notification extends classOf("EventTarget") {
  static permission = "denied";
  static async requestPermission(callback) {
    callback?.("denied");
    return "denied";
  }
  close() {}
}

export const permissions = {
  query: async ({ name }) =>
    Object.assign(new (classOf("EventTarget"))(), { name, state: name.startsWith("clipboard") ? "granted" : "denied" }),
};

function refusePosition(_, onError) {
  queueTask(() => onError?.({ code: 1, PERMISSION_DENIED: 1, message: "User denied Geolocation" }));
  return 1;
}
export const geolocation = { getCurrentPosition: refusePosition, watchPosition: refusePosition, clearWatch: nothing };

export class PerformanceObserver {
  static supportedEntryTypes = [];
  observe() {}
  disconnect() {}
  takeRecords() {
    return [];
  }
}

// Nothing here is one of these, but libraries ask with `instanceof`.
export const CanvasRenderingContext2D = illegalConstructor();
export const TouchEvent = illegalConstructor();

export function Path2D() {
  return blindContext(null);
}
