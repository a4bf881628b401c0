// fetch and XMLHttpRequest. A request is sent and answered within one task, and takes no time on the clock.

import { newEvent } from "./events.js";
import { DOMException } from "./exceptions.js";
import { Blob, holding, toArray } from "./files.js";
import { extractBody } from "./form-data.js";
import { cached, window } from "./globals.js";
import { classOf, host } from "./interfaces.js";
import { addHandlers, fire } from "./listeners.js";
import { cancelTask, queueTask, schedule } from "./timers.js";
import { URL } from "./urls.js";

const BODY = Symbol("body");

export class AbortSignal extends classOf("EventTarget") {
  aborted = false;
  reason = undefined;
  static abort(reason) {
    return abort(new AbortSignal(), reason);
  }
  static timeout(delay) {
    const signal = new AbortSignal();
    schedule(() => abort(signal, new DOMException("signal timed out", "TimeoutError")), delay | 0);
    return signal;
  }
  throwIfAborted() {
    if (this.aborted) throw this.reason;
  }
}
addHandlers(AbortSignal.prototype, ["abort"]);

function abort(signal, reason = new DOMException("signal is aborted without reason", "AbortError")) {
  if (!signal.aborted) fire(Object.assign(signal, { aborted: true, reason }), newEvent("Event", "abort"));
  return signal;
}

export class AbortController {
  signal = new AbortSignal();
  abort(reason) {
    abort(this.signal, reason);
  }
}

export class Headers {
  #values = new Map();
  constructor(init) {
    for (const [name, value] of init?.[Symbol.iterator] ? init : Object.entries(init ?? {})) this.append(name, value);
  }
  get(name) {
    return this.#values.get(name.toLowerCase()) ?? null;
  }
  has(name) {
    return this.#values.has(name.toLowerCase());
  }
  set(name, value) {
    this.#values.set(name.toLowerCase(), `${value}`.trim());
  }
  append(name, value) {
    this.set(name, this.has(name) ? `${this.get(name)}, ${value}` : value);
  }
  delete(name) {
    this.#values.delete(name.toLowerCase());
  }
  forEach(callback, receiver) {
    for (const [name, value] of this) callback.call(receiver, value, name, this);
  }
  *keys() {
    yield* [...this.#values.keys()].sort();
  }
  *values() {
    for (const name of this.keys()) yield this.get(name);
  }
  *entries() {
    for (const name of this.keys()) yield [name, this.get(name)];
  }
  [Symbol.iterator]() {
    return this.entries();
  }
}

/** The bytes of a body, whose type goes into the headers unless they have one. */
function takeBody(body, headers) {
  if (body === undefined || body === null) return "";
  const [type, bytes] = extractBody(body);
  if (type && !headers.has("content-type")) headers.set("content-type", type);
  return bytes;
}

class Body {
  headers;
  bodyUsed = false;
  #use() {
    if (this.bodyUsed) throw new TypeError("body stream already read");
    this.bodyUsed = true;
    return this[BODY];
  }
  async text() {
    return host.network.decode(this.#use());
  }
  async json() {
    return JSON.parse(await this.text());
  }
  async bytes() {
    return toArray(this.#use());
  }
  async arrayBuffer() {
    return toArray(this.#use()).buffer;
  }
  async blob() {
    return holding(this.#use(), new Blob([], { type: this.headers.get("content-type") ?? "" }));
  }
}

const resolve = (url) => new URL(url, window.document.baseURI).href;

export class Request extends Body {
  constructor(input, init) {
    super();
    const from = input instanceof Request ? input : { url: resolve(input), method: "GET", [BODY]: "" };
    this.url = from.url;
    this.method = (init?.method ?? from.method).toUpperCase();
    this.headers = new Headers(init?.headers ?? from.headers);
    this.signal = init?.signal ?? from.signal ?? null;
    if ((init?.body ?? null) !== null && /^(GET|HEAD)$/.test(this.method)) {
      throw new TypeError("Request with GET/HEAD method cannot have body.");
    }
    this[BODY] = takeBody(init?.body, this.headers) || from[BODY];
  }
  clone() {
    return new Request(this);
  }
}

export class Response extends Body {
  status;
  constructor(body, { status = 200, statusText = "", headers = [] } = {}) {
    super();
    Object.assign(this, {
      status,
      statusText,
      headers: new Headers(headers),
      url: "",
      redirected: false,
      type: "default",
    });
    this[BODY] = takeBody(body, this.headers);
  }
  static json(data, init) {
    return new Response(new Blob([JSON.stringify(data)], { type: "application/json" }), init);
  }
  get ok() {
    return this.status >= 200 && this.status < 300;
  }
  clone() {
    return Object.assign(new Response(), this);
  }
}

export function fetch(input, init) {
  return new Promise((fulfil, reject) => {
    const request = new Request(input, init);
    const { method, url, headers, signal } = request;
    const mayBeSent = host.network.permits(method, url);
    signal?.throwIfAborted();
    signal?.addEventListener("abort", () => reject(signal.reason));
    queueTask(() => {
      if (signal?.aborted) return;
      const answer = mayBeSent && host.network.fetch(method, url, [...headers], request[BODY]);
      if (!answer) return reject(new TypeError("Failed to fetch"));
      const redirected = answer.url !== url.split("#")[0];
      fulfil(
        Object.assign(new Response(null, answer), { url: answer.url, redirected, type: "basic", [BODY]: answer.body }),
      );
    });
  });
}

const STATES = { UNSENT: 0, OPENED: 1, HEADERS_RECEIVED: 2, LOADING: 3, DONE: 4 };
const PROGRESS_TYPES = ["abort", "error", "load", "loadend", "loadstart", "progress", "timeout"];

export class XMLHttpRequest extends classOf("EventTarget") {
  readyState = STATES.UNSENT;
  responseType = "";
  timeout = 0;
  withCredentials = false;
  #request;
  #answer = null;
  #task;

  get upload() {
    return cached(this, "upload", () => addHandlers(new (classOf("EventTarget"))(), PROGRESS_TYPES));
  }
  get status() {
    return this.#answer?.status ?? 0;
  }
  get statusText() {
    return this.#answer?.statusText ?? "";
  }
  get responseURL() {
    return this.#answer?.url ?? "";
  }
  get responseText() {
    return this.#answer ? host.network.decode(this.#answer.body, this.#answer.charset) : "";
  }
  get response() {
    if (this.responseType === "" || this.responseType === "text") return this.responseText;
    return this.#answer && (this.#answer.response ??= this.#read());
  }
  getResponseHeader(name) {
    return new Headers(this.#answer?.headers).get(name);
  }
  getAllResponseHeaders() {
    return [...new Headers(this.#answer?.headers)].map((pair) => `${pair.join(": ")}\r\n`).join("");
  }
  overrideMimeType() {}

  open(method, url, ...isAsync) {
    cancelTask(this.#task);
    this.#request = {
      method: method.toUpperCase(),
      url: resolve(url),
      headers: new Headers(),
      isAsync: !isAsync.length || isAsync[0],
    };
    this.#answer = this.#task = null;
    this.#enter(STATES.OPENED);
  }

  setRequestHeader(name, value) {
    this.#checkIsOpen();
    this.#request.headers.append(name, value);
  }

  send(body) {
    this.#checkIsOpen();
    const { method, url, headers, isAsync } = this.#request;
    const bytes = /^(GET|HEAD)$/.test(method) ? "" : takeBody(body, headers);
    const mayBeSent = host.network.permits(method, url);
    const run = () => {
      this.#task = null;
      this.#answer = mayBeSent ? host.network.fetch(method, url, [...headers], bytes) : null;
      if (!this.#answer && !isAsync) throw new DOMException(`Failed to load '${url}'.`, "NetworkError");
      if (this.#answer && isAsync) {
        this.#enter(STATES.HEADERS_RECEIVED);
        this.#enter(STATES.LOADING);
        this.#announce("progress");
      }
      this.#finish(this.#answer ? "load" : "error");
    };
    if (!isAsync) return run();
    this.#task = queueTask(run);
    this.#announce("loadstart");
  }

  abort() {
    if (this.#task) {
      cancelTask(this.#task);
      this.#task = null;
      this.#finish("abort");
    }
    if (this.readyState === STATES.DONE) this.readyState = STATES.UNSENT;
    this.#answer = null;
  }

  #checkIsOpen() {
    if (this.readyState !== STATES.OPENED || this.#task) {
      throw new DOMException("The object's state must be OPENED.", "InvalidStateError");
    }
  }

  #read() {
    const { body } = this.#answer;
    if (this.responseType === "arraybuffer") return toArray(body).buffer;
    if (this.responseType === "blob")
      return holding(body, new Blob([], { type: this.getResponseHeader("content-type") ?? "" }));
    if (this.responseType === "document") return host.loader.parseDocument(this.responseText);
    try {
      return JSON.parse(this.responseText);
    } catch {
      return null;
    }
  }

  #enter(state) {
    this.readyState = state;
    fire(this, newEvent("Event", "readystatechange"));
  }

  #announce(type) {
    const loaded = this.#answer?.body.length ?? 0;
    fire(this, newEvent("ProgressEvent", type, { loaded, total: loaded, lengthComputable: loaded > 0 }));
  }

  #finish(outcome) {
    this.#enter(STATES.DONE);
    this.#announce(outcome);
    this.#announce("loadend");
  }
}
Object.assign(XMLHttpRequest, STATES);
addHandlers(Object.assign(XMLHttpRequest.prototype, STATES), [...PROGRESS_TYPES, "readystatechange"]);
