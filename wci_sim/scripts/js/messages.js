// Messages between windows, ports and channels: https://html.spec.whatwg.org/multipage/web-messaging.html

import { load } from "./engine.js";
import { newEvent } from "./events.js";
import { window } from "./globals.js";
import { classOf, host } from "./interfaces.js";
import { addHandlers, fire } from "./listeners.js";
import { queueTask } from "./timers.js";

/** What takes the messages that other pages send to a port or a channel, by its name. */
export const receivers = new Map();

const portsAmong = (transfer) =>
  Array.from(transfer?.transfer ?? transfer ?? []).filter((each) => each instanceof MessagePort);
export const announce = (target, fields) => fire(target, newEvent("MessageEvent", "message", fields));

function copy(data, ports) {
  if (data === null || typeof data !== "object") return data;
  const { deserialize, serialize } = load("./cloning.js");
  return deserialize(serialize(data, ports), ports);
}

/** @type {any[]} */
const [OTHER, WAITING] = [Symbol("other"), Symbol("waiting")];

export class MessagePort extends classOf("EventTarget") {
  postMessage(data, transfer) {
    const [other, ports] = [this[OTHER], portsAmong(transfer)];
    const fields = { data: copy(data, ports), ports };
    if (other?.[WAITING]) other[WAITING].push(fields);
    else if (other) queueTask(() => announce(other, fields));
  }
  start() {
    for (const fields of this[WAITING] ?? []) queueTask(() => announce(this, fields));
    this[WAITING] = null;
  }
  close() {
    if (this[OTHER]) this[OTHER] = this[OTHER][OTHER] = null;
  }
}
const { get, set } = Object.getOwnPropertyDescriptor(addHandlers({}, ["message"]), "onmessage");
Object.defineProperty(addHandlers(MessagePort.prototype, ["message", "messageerror"]), "onmessage", {
  get,
  set(handler) {
    set.call(this, handler);
    this.start();
  },
});

export class MessageChannel {
  port1 = new MessagePort();
  port2 = new MessagePort();
  constructor() {
    Object.assign(this.port1, { [OTHER]: this.port2, [WAITING]: [] });
    Object.assign(this.port2, { [OTHER]: this.port1, [WAITING]: [] });
  }
}

// Between pages. A port that is handed over stays here too, and passes on what goes either way.

function relay(port, name, page) {
  port.onmessage = ({ data, ports }) => host.windows.postToPort(page, name, pack(data, ports));
  receivers.set(name, (data, ports) => port.postMessage(data, ports));
}

function pack(data, ports) {
  const text = load("./cloning.js").serialize(data, ports);
  const names = ports.map((port) => {
    const name = `port ${host.foreign.own()} ${receivers.size}`;
    // Which page has got it is known once that page answers.
    receivers.set(name, (_, __, page) => relay(port, name, page));
    return name;
  });
  return JSON.stringify([text, names]);
}

/** Buffers that are handed over are left empty. */
export function packForWorker(data, transfer) {
  const handed = Array.from(transfer?.transfer ?? transfer ?? []);
  const message = pack(data, portsAmong(handed));
  for (const each of handed) each.transfer?.(0);
  return message;
}

export function receive(receiver, message, origin, source, page) {
  const [text, names] = JSON.parse(message);
  const ports = names.map((name) => {
    const { port1, port2 } = new MessageChannel();
    host.windows.postToPort(page, name, pack(null, []));
    relay(port1, name, page);
    return port2;
  });
  const data = load("./cloning.js").deserialize(text, ports);
  if (receiver !== null) receivers.get(receiver)?.(data, ports, page);
  else announce(window, { data, ports, origin, source: load("./windows.js").windowNumbered(source) });
}

/** @param {any} options */
export function postToWindow(number, data, options = "/", transfer) {
  const hasOptions = typeof options === "object";
  const ports = portsAmong(hasOptions ? (options?.transfer ?? []) : transfer);
  const targetOrigin = hasOptions ? (options?.targetOrigin ?? "/") : `${options}`;
  if (number !== host.windows.own() || !ports.length) return host.windows.post(number, pack(data, ports), targetOrigin);
  const fields = { data: copy(data, ports), ports, origin: window.origin, source: window };
  queueTask(() => announce(window, fields));
}

const channels = new Set();

function tellChannels(name, data, sender) {
  for (const each of channels) {
    if (each.name !== name || each === sender) continue;
    const fields = { data: copy(data, []), origin: window.origin };
    queueTask(() => channels.has(each) && announce(each, fields));
  }
}

export class BroadcastChannel extends classOf("EventTarget") {
  #name;
  constructor(name) {
    super();
    this.#name = `${name}`;
    channels.add(this);
    host.windows.join(`channel ${name}`);
    receivers.set(`channel ${name}`, (data) => tellChannels(this.#name, data));
  }
  get name() {
    return this.#name;
  }
  postMessage(data) {
    host.windows.broadcast(`channel ${this.#name}`, pack(data, []));
    tellChannels(this.#name, data, this);
  }
  close() {
    channels.delete(this);
  }
}
addHandlers(BroadcastChannel.prototype, ["message", "messageerror"]);
