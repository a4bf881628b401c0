// https://xhr.spec.whatwg.org/

import { Body } from "./bodies.js";
import { elapsed } from "./clock.js";
import { Connection } from "./connections.js";
import { btoa } from "./encodings.js";
import { newEvent } from "./events.js";
import { DOMException } from "./exceptions.js";
import { Blob, decode, holding, toArray } from "./files.js";
import { cached } from "./globals.js";
import { Headers } from "./headers.js";
import { classOf, host } from "./interfaces.js";
import { addHandlers, fire } from "./listeners.js";
import { XMLSerializer } from "./parsing.js";
import { checkedMethod, resolve, senderOf } from "./requests.js";
import { cancelTask, queueTask, schedule } from "./timers.js";
import { URLSearchParams } from "./urls.js";

const STATES = { UNSENT: 0, OPENED: 1, HEADERS_RECEIVED: 2, LOADING: 3, DONE: 4 };

function announce(target, type, loaded = 0, total = loaded) {
  fire(target, newEvent("ProgressEvent", type, { loaded, total, lengthComputable: total > 0 }));
}

/** https://xhr.spec.whatwg.org/#dom-xmlhttprequest-send */
function bytesOf(source, headers) {
  const [isDocument, given] = [source instanceof classOf("Document"), headers.get("content-type")];
  const isHtml = isDocument && source.documentElement?.tagName === "HTML";
  if (isDocument && given === null)
    headers.set("content-type", `${isHtml ? "text/html" : "application/xml"};charset=UTF-8`);
  if (given !== null && (isDocument || typeof source === "string" || source instanceof URLSearchParams)) {
    headers.set("content-type", given.replace(/(;\s*charset=)[^;]*/i, "$1UTF-8"));
  }
  return Body.from(isDocument ? markupOf(source, isHtml) : source, headers)?.bytes ?? "";
}

function markupOf({ doctype, documentElement: root }, isHtml) {
  const markup = root && (isHtml ? root.outerHTML : new XMLSerializer().serializeToString(root));
  return `${doctype ? `<!DOCTYPE ${doctype.name}>` : ""}${markup ?? ""}`;
}

export class XMLHttpRequestEventTarget extends classOf("EventTarget") {}
addHandlers(XMLHttpRequestEventTarget.prototype, "abort error load loadend loadstart progress timeout".split(" "));

export class XMLHttpRequestUpload extends XMLHttpRequestEventTarget {}

export class XMLHttpRequest extends XMLHttpRequestEventTarget {
  #settings = { responseType: "", timeout: 0, withCredentials: false };
  #state = STATES.UNSENT;
  #request;
  #answer = null;
  /** While it is being sent: its connection, its tasks, and how many bytes are yet to be reported as uploaded. */
  #sending = null;
  #ownType = "";

  static {
    for (const name of ["responseType", "timeout", "withCredentials"]) {
      Object.defineProperty(this.prototype, name, {
        get() {
          return this.#settings[name];
        },
        set(value) {
          this.#settings[name] = value;
        },
        configurable: true,
      });
    }
  }

  get readyState() {
    return this.#state;
  }
  get upload() {
    return cached(this, "upload", () => new XMLHttpRequestUpload());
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
    const charset = /charset=([\w-]+)/i.exec(this.#ownType)?.[1] ?? this.#answer?.charset;
    if (!this.#answer) return "";
    const text = (this.#answer.text ??= decode(this.#answer.bytes, charset));
    return this.#state === STATES.DONE ? text : text.replace(/\ufffd$/, ""); // The rest of a character may follow.
  }
  get responseXML() {
    const type = this.#settings.responseType;
    if (type) return type === "document" ? this.response : null;
    if (this.#state !== STATES.DONE) return null;
    return this.#answer && this.#isXml
      ? (this.#answer.xml ??= host.markup.parseXml(this.responseText, "text/xml"))
      : null;
  }
  get #isXml() {
    return /[/+]xml\b/.test(this.#ownType || this.getResponseHeader("content-type"));
  }
  get response() {
    if (["", "text"].includes(this.#settings.responseType)) return this.responseText;
    return this.#answer && this.#state === STATES.DONE ? (this.#answer.response ??= this.#read()) : null;
  }
  getResponseHeader(name) {
    return new Headers(this.#answer?.headers).get(name);
  }
  getAllResponseHeaders() {
    return [...new Headers(this.#answer?.headers)].map((pair) => `${pair.join(": ")}\r\n`).join("");
  }
  overrideMimeType(type) {
    this.#ownType = `${type}`;
  }

  open(method, url, ...more) {
    const [isAsync, user, password] = more.length ? more : [true];
    this.#stop();
    this.#request = { method: checkedMethod(method), url: resolve(url), headers: new Headers(), isAsync };
    if (user) this.#request.headers.set("authorization", `Basic ${btoa(`${user}:${password ?? ""}`)}`);
    this.#answer = null;
    if (this.#state !== STATES.OPENED) this.#enter(STATES.OPENED);
  }

  setRequestHeader(name, value) {
    this.#checkIsOpen();
    this.#request.headers.append(name, value);
  }

  send(source) {
    this.#checkIsOpen();
    const request = this.#request;
    const bytes = /^(GET|HEAD)$/.test(request.method) ? "" : bytesOf(source, request.headers);
    const sender = senderOf({ ...request, credentials: this.#settings.withCredentials ? "include" : "same-origin" });
    if (!request.isAsync) {
      const [[kind, head], chunk] = sender.whole(bytes);
      if (kind === "failed") throw new DOMException(`Failed to load '${request.url}'.`, "NetworkError");
      this.#answer = { ...head, bytes: chunk[1] };
      return this.#finish("load");
    }
    const [start, timeout] = [elapsed(), () => +this.#settings.timeout || Infinity];
    const connection = new Connection((rows) => {
      const steps =
        elapsed() - start > timeout() ? this.#failure("timeout") : rows.flatMap((row) => this.#stepsFor(row));
      // A listener may abort the request, or open another.
      for (const step of steps) if (this.#sending === sending) step();
    });
    const sending = (this.#sending = { connection, upload: bytes.length, timer: 0, task: 0 });
    sending.task = queueTask(() => {
      const [number, rows] = sender.start(bytes);
      if (timeout() === Infinity) return connection.begin([number, rows]);
      connection.begin([number, []]);
      connection.receive(rows); // in another task, which knows how long the answer took
      const expire = () => this.#failure("timeout").forEach((step) => this.#sending === sending && step());
      sending.timer = schedule(expire, Math.max(0, start + timeout() - elapsed()));
    });
    announce(this, "loadstart");
    if (bytes) announce(this.upload, "loadstart", 0, bytes.length);
  }

  abort() {
    this.#answer = null;
    if (this.#sending) this.#finish("abort");
    if (this.#state === STATES.DONE) this.#state = STATES.UNSENT;
  }

  #stepsFor([kind, value]) {
    if (kind === "failed") return this.#failure("error");
    if (kind === "head") {
      const takeHead = () => ((this.#answer = { ...value, bytes: "" }), this.#enter(STATES.HEADERS_RECEIVED));
      return [...this.#uploadSteps(["progress", "load", "loadend"], this.#sending.upload), takeHead];
    }
    if (kind === "end") return [() => this.#finish("load")];
    return [
      () => {
        Object.assign(this.#answer, { bytes: this.#answer.bytes + value, text: null });
        this.#enter(STATES.LOADING);
      },
      () => announce(this, "progress", this.#answer.bytes.length, this.#total),
    ];
  }

  get #total() {
    return this.getResponseHeader("content-encoding") ? 0 : +this.getResponseHeader("content-length") || 0;
  }

  #failure(type) {
    return [...this.#uploadSteps([type, "loadend"], 0), () => ((this.#answer = null), this.#finish(type))];
  }

  #uploadSteps(types, loaded) {
    const steps = this.#sending.upload ? types.map((type) => () => announce(this.upload, type, loaded)) : [];
    this.#sending.upload = 0;
    return steps;
  }

  #stop() {
    if (!this.#sending) return;
    this.#sending.connection.close();
    [this.#sending.task, this.#sending.timer].forEach(cancelTask);
    this.#sending = null;
  }

  #checkIsOpen() {
    if (this.#state !== STATES.OPENED || this.#sending) {
      throw new DOMException("The object's state must be OPENED.", "InvalidStateError");
    }
  }

  #read() {
    const [{ bytes }, type] = [this.#answer, this.#settings.responseType];
    if (type === "arraybuffer") return toArray(bytes).buffer;
    if (type === "blob") return holding(bytes, new Blob([], { type: this.getResponseHeader("content-type") ?? "" }));
    if (type === "document" && this.#isXml) return host.markup.parseXml(this.responseText, "text/xml");
    if (type === "document") return host.loader.parseDocument(this.responseText);
    try {
      return JSON.parse(this.responseText);
    } catch {
      return null;
    }
  }

  #enter(state) {
    this.#state = state;
    fire(this, newEvent("Event", "readystatechange"));
  }

  #finish(outcome) {
    const [loaded, total] = [this.#answer?.bytes.length, this.#total];
    this.#stop();
    this.#enter(STATES.DONE);
    announce(this, outcome, loaded, total);
    announce(this, "loadend", loaded, total);
  }
}
Object.assign(XMLHttpRequest, STATES);
addHandlers(Object.assign(XMLHttpRequest.prototype, STATES), ["readystatechange"]);
