// https://html.spec.whatwg.org/multipage/server-sent-events.html

import { Connection, inOrder } from "./connections.js";
import { TextDecoder } from "./encodings.js";
import { newEvent } from "./events.js";
import { toArray, toBytes } from "./files.js";
import { Headers } from "./headers.js";
import { classOf } from "./interfaces.js";
import { addHandlers, fire } from "./listeners.js";
import { parsedUrl, senderOf } from "./requests.js";
import { queueTask, schedule } from "./timers.js";

const STATES = { CONNECTING: 0, OPEN: 1, CLOSED: 2 };

/** Reads one response. `source` has the `lastEventId` and `retry`, which outlast it. */
class Parser {
  #decoder = new TextDecoder();
  #line = "";
  #followsReturn = false;
  #data = [];
  #type = "";

  constructor(source) {
    this.source = source;
    this.id = source.lastEventId;
  }

  /** The events that a chunk completes. */
  *read(bytes) {
    const text = this.#decoder.decode(toArray(bytes), { stream: true });
    const lines = (this.#followsReturn ? text.replace(/^\n/, "") : text).split(/\r\n?|\n/);
    this.#followsReturn = text.endsWith("\r");
    lines[0] = this.#line + lines[0];
    this.#line = lines.pop();
    for (const line of lines) {
      if (line) this.#readField(.../^([^:]*):? ?(.*)$/s.exec(line).slice(1));
      else {
        const lastEventId = (this.source.lastEventId = this.id);
        if (this.#data.length) yield { type: this.#type || "message", data: this.#data.join("\n"), lastEventId };
        [this.#data, this.#type] = [[], ""];
      }
    }
  }

  #readField(name = "", value = "") {
    if (name === "data") this.#data.push(value);
    else if (name === "event") this.#type = value;
    else if (name === "id" && !value.includes("\0")) this.id = value;
    else if (name === "retry" && /^\d+$/.test(value)) this.source.retry = Math.min(+value, 2 ** 31);
  }
}

export class EventSource extends classOf("EventTarget") {
  #url;
  #withCredentials;
  #state = STATES.CONNECTING;
  #source = { lastEventId: "", retry: 3000 };
  #later = inOrder();
  #connection;
  #parser;
  #origin;

  constructor(address, init) {
    super();
    this.#url = parsedUrl(address).href;
    this.#withCredentials = !!init?.withCredentials;
    queueTask(this.#connector());
  }

  get url() {
    return this.#url;
  }
  get withCredentials() {
    return this.#withCredentials;
  }
  get readyState() {
    return this.#state;
  }

  close() {
    this.#state = STATES.CLOSED;
    this.#connection?.close();
  }

  #connector() {
    const headers = new Headers({ accept: "text/event-stream" });
    if (this.#source.lastEventId) headers.set("last-event-id", toBytes(this.#source.lastEventId));
    const credentials = this.#withCredentials ? "include" : "same-origin";
    const sender = senderOf({ method: "GET", url: this.#url, headers, credentials, cache: "no-store" });
    return () => {
      if (this.#state === STATES.CLOSED) return;
      this.#parser = null;
      this.#connection = new Connection((rows) => rows.some((row) => this.#take(row) === false));
      this.#connection.begin(sender.start(""));
    };
  }

  /** False if the rest is not to be read. */
  #take([kind, value]) {
    if (kind === "head") {
      const type = new Headers(value.headers).get("content-type");
      if (value.status !== 200 || !/^text\/event-stream\s*(;|$)/i.test(type)) return this.#giveUp();
      [this.#parser, this.#origin] = [new Parser(this.#source), parsedUrl(value.url).origin];
      this.#announce(STATES.OPEN, newEvent("Event", "open"));
    } else if (kind === "chunk") {
      for (const { type, ...fields } of this.#parser.read(value)) {
        this.#announce(STATES.OPEN, newEvent("MessageEvent", type, { ...fields, origin: this.#origin }));
      }
    } else if (kind === "failed" && value) return this.#giveUp();
    else {
      this.#announce(STATES.CONNECTING, newEvent("Event", "error"));
      this.#later(() => schedule(() => this.#connector()(), Math.max(this.#source.retry, 1)));
    }
    return true;
  }

  #giveUp() {
    this.#connection.close();
    this.#announce(STATES.CLOSED, newEvent("Event", "error"));
    return false;
  }

  #announce(state, event) {
    this.#later(() => {
      if (this.#state === STATES.CLOSED) return;
      this.#state = state;
      fire(this, event);
    });
  }
}
Object.assign(EventSource, STATES);
addHandlers(Object.assign(EventSource.prototype, STATES), ["error", "message", "open"]);
