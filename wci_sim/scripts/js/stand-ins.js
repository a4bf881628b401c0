// What cannot work here. Each lets the code around it go on, and is reported where a page would miss it.

import { nothing } from "./engine.js";
import { unsupported } from "./errors.js";
import { newEvent } from "./events.js";
import { classOf } from "./interfaces.js";
import { addHandlers, fire } from "./listeners.js";
import { queueTask } from "./timers.js";

export function finishedAnimation() {
  const animation = addHandlers(
    Object.assign(new (classOf("EventTarget"))(), { cancel: nothing, finish: nothing, play: nothing }),
    ["finish"],
  );
  queueTask(() => fire(animation, newEvent("Event", "finish")));
  return Object.assign(animation, { finished: Promise.resolve(animation) });
}

/** A canvas context that takes every call and draws nothing, so that the code around a chart goes on. */
export function blindContext(canvas) {
  const result = { width: 0, height: 0, data: [], addColorStop: nothing };
  return new Proxy({ canvas }, { get: (state, key) => (key in state || key === "then" ? state[key] : () => result) });
}

export const getSelection = () => ({ rangeCount: 0, addRange: nothing, removeAllRanges: nothing, toString: () => "" });

/** A connection that never opens. */
function unconnected(name) {
  return class extends classOf("EventTarget") {
    readyState = 0;
    constructor(url) {
      super();
      unsupported(`the ${name} for ${url} was not started`);
    }
    send() {}
    postMessage() {}
    close() {}
    terminate() {}
  };
}

export const EventSource = unconnected("EventSource");
export const WebSocket = unconnected("WebSocket");
export const Worker = unconnected("Worker");
