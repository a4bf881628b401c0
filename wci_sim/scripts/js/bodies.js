// What a request and a response share: https://fetch.spec.whatwg.org/#body-mixin

import { load } from "./engine.js";
import { Blob, decode, holding, toArray, toBytes } from "./files.js";
import { extractBody, readFormData } from "./form-data.js";
import { extend } from "./globals.js";

/** A request's or response's fields, of which `body` is a `Body` or null. */
export const FIELDS = Symbol("fields");

const streams = () => load("./streams.js");

/** A response's body as it comes in. Each of its readers gets all of it. */
export class Arrival {
  #chunks = [];
  #ending = null;
  #change = Promise.withResolvers();
  readers = 1;

  constructor(hangUp) {
    this.hangUp = hangUp;
  }

  add(chunk) {
    this.#chunks.push(chunk);
    this.#wake();
  }

  /** @param {{error?: any, isCut?: boolean}} ending */
  end(ending = {}) {
    this.#ending ??= ending;
    this.#wake();
  }

  #wake() {
    this.#change.resolve(null);
    this.#change = Promise.withResolvers();
  }

  /** Undefined after the last. */
  async chunk(number) {
    while (number >= this.#chunks.length && !this.#ending) await this.#change.promise;
    if (this.#ending && "error" in this.#ending) throw this.#ending.error;
    return this.#chunks[number];
  }

  async whole() {
    await this.chunk(Infinity);
    return this.#chunks.join("");
  }

  stream() {
    let count = 0;
    const pull = async (controller) => {
      const chunk = await this.chunk(count++).catch((error) => {
        throw this.#ending.isCut ? new TypeError("network error") : error;
      });
      if (chunk === undefined) controller.close();
      else controller.enqueue(toArray(chunk));
    };
    return new (streams().ReadableStream)({
      type: "bytes",
      pull,
      cancel: () => void (--this.readers || this.hangUp()),
    });
  }
}

/** Bytes or their `Arrival`, until a script asks for them as a stream or gives one. */
export class Body {
  #isRead = false;

  constructor(bytes, stream = null) {
    this.bytes = bytes;
    this.stream = stream;
  }

  /** What a script gives as a body. Its type goes into the headers, unless they have one. */
  static from(source, headers) {
    if (source === undefined || source === null) return null;
    if (typeof source.getReader === "function") return new Body("", source);
    const [type, bytes] = extractBody(source);
    if (type && !headers.has("content-type")) headers.set("content-type", type);
    return new Body(bytes);
  }

  get isUsed() {
    return this.#isRead || (!!this.stream && streams().isDisturbed(this.stream));
  }

  #checkIsUnused() {
    if (this.isUsed || this.stream?.locked) throw new TypeError("body stream already read");
  }

  /** Use it up, and give one that is unused. */
  take() {
    this.#checkIsUnused();
    this.#isRead = true;
    return new Body(this.bytes, this.stream);
  }

  copy() {
    this.#checkIsUnused();
    const [own, other] = this.stream?.tee() ?? [null, null];
    this.stream = own;
    if (!own && this.bytes instanceof Arrival) this.bytes.readers++;
    return new Body(this.bytes, other);
  }

  async read() {
    const { bytes, stream } = this.take();
    if (stream) return (await Array.fromAsync(stream, toBytes)).join("");
    return bytes instanceof Arrival ? bytes.whole() : bytes;
  }

  asStream() {
    const { bytes } = this;
    return (this.stream ??= bytes instanceof Arrival ? bytes.stream() : streams().streamOf(toArray(bytes)));
  }
}

const bytesOf = async (message) => (await message[FIELDS].body?.read()) ?? "";
const textOf = async (message) => decode(await bytesOf(message));

/** Give a class the body's members, and a getter for each of these fields. */
export function addBody(prototype, fields) {
  for (const name of fields) {
    extend(prototype, {
      get [name]() {
        return this[FIELDS][name];
      },
    });
  }
  extend(prototype, {
    get body() {
      return this[FIELDS].body?.asStream() ?? null;
    },
    get bodyUsed() {
      return this[FIELDS].body?.isUsed ?? false;
    },
    text() {
      return textOf(this);
    },
    async json() {
      return JSON.parse(await textOf(this));
    },
    async bytes() {
      return toArray(await bytesOf(this));
    },
    async arrayBuffer() {
      return toArray(await bytesOf(this)).buffer;
    },
    async blob() {
      return holding(await bytesOf(this), new Blob([], { type: this[FIELDS].headers.get("content-type") ?? "" }));
    },
    async formData() {
      return readFormData(this[FIELDS].headers.get("content-type"), await bytesOf(this));
    },
  });
}
