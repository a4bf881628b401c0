// A dedicated worker, as whoever has started it sees it.

import { entries } from "./channel.js";
import { fireAtWindow, uncaught } from "./errors.js";
import { newEvent } from "./events.js";
import { DOMException } from "./exceptions.js";
import { toBytes } from "./files.js";
import { window } from "./globals.js";
import { classOf, host } from "./interfaces.js";
import { addHandlers, fire } from "./listeners.js";
import { announce, packForWorker, receivers } from "./messages.js";
import { URL, objectsByUrl } from "./urls.js";

const running = new Map();

/** The URL of a worker's script, or of one that it imports. */
export function scriptUrl(address, base) {
  const url = URL.parse(address, base)?.href;
  if (!url) throw new DOMException(`'${address}' is not a valid URL.`, "SyntaxError");
  // Its blob may be large, and its address may be revoked before the worker starts.
  const blob = objectsByUrl.get(url);
  if (blob) host.network.keepScript(url, blob.type || "text/javascript", toBytes(blob));
  return url;
}

export class Worker extends classOf("EventTarget") {
  #number;
  constructor(address, options) {
    super();
    const { type = "classic", name = "" } = options ?? {};
    if (type !== "classic" && type !== "module") throw new TypeError(`'${type}' is not a type of worker.`);
    const url = scriptUrl(address, window.document?.baseURI ?? window.location.href);
    const number = (this.#number = host.workers.start(url, type === "module", name));
    running.set(number, this);
    receivers.set(`worker ${number}`, (data, ports) => running.has(number) && announce(this, { data, ports }));
    receivers.set(`worker ${number} error`, (error) => running.has(number) && passOn(this, error));
  }
  postMessage(data, transfer) {
    host.workers.post(this.#number, packForWorker(data, transfer));
  }
  terminate() {
    running.delete(this.#number);
    host.workers.terminate(this.#number);
  }
}
addHandlers(Worker.prototype, ["error", "message", "messageerror"]);

/** An error that a worker left uncaught goes to its `Worker`, and then to the global object around that. */
function passOn(worker, { message, stack }) {
  const [filename, lineno] = host.reporter.place(stack);
  const event = () => newEvent("ErrorEvent", "error", { message, filename, lineno, cancelable: true });
  if (fire(worker, event()) && fireAtWindow(event())) uncaught.report(message, stack);
}

entries.failWorker = (number) => void (running.has(number) && fire(running.get(number), newEvent("Event", "error")));
