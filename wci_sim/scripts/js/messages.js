// Message channels.

import { newEvent } from "./events.js";
import { classOf } from "./interfaces.js";
import { addHandlers, fire } from "./listeners.js";
import { queueTask } from "./timers.js";

export class MessagePort extends classOf("EventTarget") {
  #other;
  constructor(other) {
    super();
    this.#other = other;
    if (other) other.#other = this;
  }
  postMessage(data) {
    queueTask(() => fire(this.#other, newEvent("MessageEvent", "message", { data })));
  }
  start() {}
  close() {}
}
addHandlers(MessagePort.prototype, ["message"]);

export class MessageChannel {
  port1 = new MessagePort();
  port2 = new MessagePort(this.port1);
}
