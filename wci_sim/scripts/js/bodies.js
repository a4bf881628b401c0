// What a request and a response share: https://fetch.spec.whatwg.org/#body-mixin

import { load } from "./engine.js";
import { Blob, holding, toArray, toBytes } from "./files.js";
import { extractBody, readFormData } from "./form-data.js";
import { extend } from "./globals.js";
import { host } from "./interfaces.js";

/** A request's or response's fields, of which `body` is a `Body` or null. */
export const FIELDS = Symbol("fields");

const streams = () => load("./streams.js");

/** Bytes, until a script asks for them as a stream or gives one. */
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
    return new Body(this.bytes, other);
  }

  async read() {
    const { bytes, stream } = this.take();
    return stream ? (await Array.fromAsync(stream, toBytes)).join("") : bytes;
  }
}

const bytesOf = async (message) => (await message[FIELDS].body?.read()) ?? "";
const textOf = async (message) => host.network.decode(await bytesOf(message));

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
      const { body } = this[FIELDS];
      return body && (body.stream ??= streams().streamOf(toArray(body.bytes)));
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
