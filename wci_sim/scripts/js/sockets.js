// https://websockets.spec.whatwg.org/

import { Connection, inOrder } from "./connections.js";
import { newEvent } from "./events.js";
import { DOMException } from "./exceptions.js";
import { Blob, holding, isBinary, toArray, toBytes } from "./files.js";
import { window } from "./globals.js";
import { Headers, TOKEN } from "./headers.js";
import { classOf, host } from "./interfaces.js";
import { addHandlers, fire } from "./listeners.js";
import { parsedUrl } from "./requests.js";
import { queueTask } from "./timers.js";

const STATES = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 };
const [NO_STATUS, ABNORMAL_CLOSURE] = [1005, 1006];
const LOOPBACK = /^(127\.\d+\.\d+\.\d+|\[::1\]|(.+\.)?localhost)$/;

function socketUrl(address) {
  const url = parsedUrl(address);
  if (!/^(ws|http)s?:$/.test(url.protocol) || url.href.includes("#")) {
    throw new DOMException(`The URL '${address}' must be ws, wss, http or https, without a fragment.`, "SyntaxError");
  }
  url.protocol = url.protocol.replace("http", "ws");
  if (url.protocol === "ws:" && window.origin.startsWith("https:") && !LOOPBACK.test(url.hostname)) {
    throw new DOMException("A page that was loaded over HTTPS may not open an insecure WebSocket.", "SecurityError");
  }
  return url;
}

export class WebSocket extends classOf("EventTarget") {
  #url;
  #state = STATES.CONNECTING;
  #protocol = "";
  #binaryType = "blob";
  #unsent = 0;
  #later = inOrder();
  #connection = new Connection((rows) => rows.forEach((row) => this.#later(() => this.#take(row))));

  /** @param {any} protocols */
  constructor(address, protocols = []) {
    super();
    const { href } = (this.#url = socketUrl(address));
    const offered = typeof protocols?.[Symbol.iterator] === "function" && typeof protocols !== "string";
    const names = Array.from(offered ? protocols : [protocols], String);
    if (new Set(names).size < names.length || !names.every((name) => TOKEN.test(name))) {
      throw new DOMException(`The subprotocols '${names}' are invalid or repeated.`, "SyntaxError");
    }
    const mayOpen = host.network.permits("GET", href.replace("ws", "http"));
    queueTask(() => {
      if (this.#state !== STATES.CONNECTING) return;
      this.#connection.begin(mayOpen ? host.connections.openSocket(href, names) : [0, [["failed"]]]);
    });
  }

  get url() {
    return this.#url.href;
  }
  get readyState() {
    return this.#state;
  }
  get protocol() {
    return this.#protocol;
  }
  get extensions() {
    return "";
  }
  get bufferedAmount() {
    return this.#unsent;
  }
  get binaryType() {
    return this.#binaryType;
  }
  set binaryType(type) {
    if (type === "blob" || type === "arraybuffer") this.#binaryType = type;
  }

  send(data) {
    if (this.#state === STATES.CONNECTING) throw new DOMException("Still in CONNECTING state.", "InvalidStateError");
    const isText = !isBinary(data);
    if (this.#state !== STATES.OPEN) this.#unsent += toBytes(isText ? `${data}` : data).length;
    else host.connections.send(this.#connection.number, isText ? `${data}`.toWellFormed() : toBytes(data), isText);
  }

  close(code, reason = "") {
    if (code !== undefined && +code !== 1000 && !(code >= 3000 && code <= 4999)) {
      throw new DOMException(
        `The close code must be 1000, or between 3000 and 4999, not ${code}.`,
        "InvalidAccessError",
      );
    }
    if (toBytes(`${reason}`).length > 123) {
      throw new DOMException("The close reason must not be greater than 123 UTF-8 bytes.", "SyntaxError");
    }
    if (this.#state === STATES.OPEN) {
      host.connections.finish(this.#connection.number, code ?? (reason ? 1000 : NO_STATUS), `${reason}`);
    } else if (this.#state === STATES.CONNECTING) {
      this.#connection.close();
      this.#later(() => this.#take(["failed", true]));
    }
    this.#state = Math.max(this.#state, STATES.CLOSING);
  }

  /** @param {any[]} row */
  #take([kind, value, reason = ""]) {
    if (kind === "head" && this.#state === STATES.CONNECTING) {
      this.#state = STATES.OPEN;
      this.#protocol = new Headers(value.headers).get("sec-websocket-protocol") ?? "";
      fire(this, newEvent("Event", "open"));
    } else if ((kind === "text" || kind === "binary") && this.#state === STATES.OPEN) {
      const asBinary = () => (this.#binaryType === "blob" ? holding(value, new Blob()) : toArray(value).buffer);
      const data = kind === "text" ? value : asBinary();
      fire(this, newEvent("MessageEvent", "message", { data, origin: this.#url.origin }));
    } else if ((kind === "end" || kind === "failed") && this.#state !== STATES.CLOSED) {
      const code = kind === "end" ? value : ABNORMAL_CLOSURE;
      // As in Chromium, a connection that merely drops has no error.
      const hasFailed = kind === "failed" && (value || this.#state === STATES.CONNECTING);
      this.#state = STATES.CLOSED;
      if (hasFailed) fire(this, newEvent("Event", "error"));
      fire(this, newEvent("CloseEvent", "close", { code, reason, wasClean: code !== ABNORMAL_CLOSURE }));
    }
  }
}
Object.assign(WebSocket, STATES);
addHandlers(Object.assign(WebSocket.prototype, STATES), ["close", "error", "message", "open"]);
