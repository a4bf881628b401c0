// What turns a new window into a worker's global object: https://html.spec.whatwg.org/multipage/workers.html#the-global-scope

import { load, runScript, table } from "./engine.js";
import { uncaught } from "./errors.js";
import { asInterface, extend, illegalConstructor, interfaceWith, lazily, window } from "./globals.js";
import { classOf, host } from "./interfaces.js";
import { addHandlers } from "./listeners.js";
import { announce, packForWorker, receivers } from "./messages.js";
import { sourceOf } from "./scripts.js";
import { URL } from "./urls.js";

const { create, fromEntries, keys, setPrototypeOf } = Object;

const KEPT = `self origin isSecureContext reportError queueMicrotask setTimeout setInterval clearTimeout clearInterval
  requestAnimationFrame cancelAnimationFrame EventTarget Event CloseEvent CustomEvent ErrorEvent MessageEvent
  ProgressEvent PromiseRejectionEvent EventSource WebSocket console navigator`.split(/\s+/);
/** The files whose globals a worker has. */
const KEPT_FILES = `abort cloning crypto encodings exceptions files form-data geometry headers messages
  performance requests streams urls workers xhr`.split(/\s+/);
const URL_PARTS = ["href", "origin", "protocol", "host", "hostname", "port", "pathname", "search", "hash"];

function hideWindow() {
  const others = keys(table.globals).filter((name) => !KEPT_FILES.includes(table.globals[name].slice(2, -3)));
  for (const name of [...keys(window), ...keys(table.interfaces), ...keys(table.events), ...others]) {
    if (!KEPT.includes(name)) Reflect.deleteProperty(window, name);
  }
}

function addInterface(name, base) {
  const kind = setPrototypeOf(asInterface(illegalConstructor(), name), base);
  setPrototypeOf(kind.prototype, base.prototype);
  lazily(name, () => kind);
  return kind;
}

export function becomeWorker(owner, url, isModule, name) {
  const own = host.foreign.own();
  const parsed = new URL(url);
  const parts = fromEntries(URL_PARTS.map((part) => [part, parsed[part]]));
  const WorkerLocation = interfaceWith("WorkerLocation", { ...parts, toString: () => url });
  hideWindow();
  lazily("WorkerLocation", () => WorkerLocation);
  const base = addInterface("WorkerGlobalScope", classOf("EventTarget"));
  setPrototypeOf(window, addInterface("DedicatedWorkerGlobalScope", base).prototype);
  extend(addHandlers(window, ["error", "message", "messageerror", "rejectionhandled", "unhandledrejection"]), {
    name,
    location: create(WorkerLocation.prototype),
    close: () => host.workers.close(),
    postMessage: (data, transfer) => host.windows.postToPort(owner, `worker ${own}`, packForWorker(data, transfer)),
    importScripts(...addresses) {
      if (isModule) throw new TypeError("Module scripts don't support importScripts().");
      for (const each of addresses.map((address) => load("./workers.js").scriptUrl(address, url))) {
        runScript(sourceOf(host.workers.importScript(each)), each, 1);
      }
    },
  });
  receivers.set("owner", (data, ports) => announce(window, { data, ports }));
  uncaught.report = (message, stack) =>
    host.windows.postToPort(owner, `worker ${own} error`, packForWorker({ message, stack }));
}
