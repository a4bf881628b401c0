// Blobs and files. Bytes are held as a string with one character for each.

import { load } from "./engine.js";
import { listClass, fixedCollection } from "./collections.js";
import { newEvent } from "./events.js";
import { asInterface, cached, extend } from "./globals.js";
import { classOf, host } from "./interfaces.js";
import { addHandlers, fire } from "./listeners.js";
import { cancelTask, queueTask } from "./timers.js";

export const BYTES = Symbol("bytes");

const ARGUMENTS_AT_ONCE = 4096;
const BEYOND_ASCII = /[\x80-\uffff]+/g;

export const isBinary = (value) => value instanceof Blob || value instanceof ArrayBuffer || ArrayBuffer.isView(value);

export function toArray(bytes) {
  const array = new Uint8Array(bytes.length);
  for (let index = 0; index < bytes.length; index++) array[index] = bytes.charCodeAt(index);
  return array;
}

/** Whatever is not binary becomes text in UTF-8. */
export function toBytes(value) {
  if (!isBinary(value)) return `${value}`.replace(BEYOND_ASCII, (run) => unescape(encodeURI(run.toWellFormed())));
  if (value instanceof Blob) return value[BYTES];
  const array = ArrayBuffer.isView(value)
    ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
    : new Uint8Array(value);
  let bytes = "";
  for (let start = 0; start < array.length; start += ARGUMENTS_AT_ONCE) {
    bytes += String.fromCharCode.apply(null, array.subarray(start, start + ARGUMENTS_AT_ONCE));
  }
  return bytes;
}

/** The text with any byte order mark, or null if `isFatal` and it is malformed. Python is spared sound UTF-8. */
export function decodeWithMark(bytes, label, isFatal) {
  try {
    if (/^utf-?8$/i.test(label)) return bytes.replace(BEYOND_ASCII, (run) => decodeURI(escape(run)));
  } catch {
    // Python knows what to put in place of the malformed bytes.
  }
  return host.network.decode(bytes, label, isFatal);
}

export const decode = (bytes, label = null) => decodeWithMark(bytes, label ?? "utf-8", false).replace(/^\ufeff/, "");

export const holding = (bytes, blob) => Object.assign(blob, { [BYTES]: bytes });

export class Blob {
  #type;
  constructor(pieces = [], { type = "" } = {}) {
    this[BYTES] = Array.from(pieces, toBytes).join("");
    this.#type = type.toLowerCase();
  }
  get type() {
    return this.#type;
  }
  get size() {
    return this[BYTES].length;
  }
  slice(start, end, type) {
    return holding(this[BYTES].slice(start, end), new Blob([], { type }));
  }
  async text() {
    return decode(this[BYTES]);
  }
  stream() {
    return load("./streams.js").streamOf(toArray(this[BYTES]));
  }
  async bytes() {
    return toArray(this[BYTES]);
  }
  async arrayBuffer() {
    return toArray(this[BYTES]).buffer;
  }
}

export class File extends Blob {
  #name;
  #lastModified;
  constructor(pieces, name, options = {}) {
    super(pieces, options);
    this.#name = `${name}`;
    this.#lastModified = options.lastModified ?? Date.now();
  }
  get name() {
    return this.#name;
  }
  get lastModified() {
    return this.#lastModified;
  }
}

export const FileList = asInterface(listClass(), "FileList");

export const fromWire = (value) =>
  Array.isArray(value) ? holding(value[1], new File([], value[0], { type: value[2] })) : value;
export const toWire = (value) => (value instanceof File ? [value.name, value[BYTES], value.type] : value);

/** The same list of the same files, until others are chosen. */
export function filesOf(input) {
  const [known, choice] = [cached(input, "files", Object), host.forms.fileChoice(input)];
  if (known.choice !== choice) keepFiles(input, choice === null ? null : host.forms.files(input).map(fromWire));
  return known.list;
}

function keepFiles(input, files) {
  const known = { choice: host.forms.fileChoice(input), list: files && fixedCollection(FileList, files) };
  Object.assign(cached(input, "files", Object), known);
}

export function setFiles(input, files) {
  if (!files || input.type !== "file") return;
  host.forms.setFiles(input, Array.from(files, toWire));
  keepFiles(input, [...files]);
}

export const constructors = {
  DataTransfer: function () {
    return host.tree.newTransfer();
  },
};

const filesIn = (transfer) => cached(transfer, "files", () => []);

export const additions = {
  DataTransfer: (prototype) =>
    extend(prototype, {
      get items() {
        const texts = this.types.map((type) => ({
          kind: "string",
          type,
          getAsFile: () => null,
          getAsString: (callback) => queueTask(() => callback(this.getData(type))),
        }));
        const files = filesIn(this).map((file) => ({ kind: "file", type: file.type, getAsFile: () => file }));
        const add = (data, type) => (data instanceof File ? filesIn(this).push(data) : this.setData(type, data));
        return Object.assign([...texts, ...files], { add, clear: () => this.clearData() });
      },
      setDragImage() {},
      get files() {
        return fixedCollection(FileList, filesIn(this));
      },
    }),
};

export class FileReader extends classOf("EventTarget") {
  readyState = 0;
  result = null;
  error = null;
  #task;
  abort() {
    if (this.readyState !== 1) return;
    cancelTask(this.#task);
    this.readyState = 2;
    for (const type of ["abort", "loadend"]) fire(this, newEvent("ProgressEvent", type));
  }
  #read(result) {
    this.readyState = 1;
    this.#task = queueTask(() => {
      Object.assign(this, { readyState: 2, result });
      for (const type of ["load", "loadend"]) fire(this, newEvent("ProgressEvent", type));
    });
  }
  readAsText(blob, label) {
    this.#read(decode(blob[BYTES], label));
  }
  readAsDataURL(blob) {
    this.#read(`data:${blob.type || "application/octet-stream"};base64,${load("./encodings.js").btoa(blob[BYTES])}`);
  }
  readAsArrayBuffer(blob) {
    this.#read(toArray(blob[BYTES]).buffer);
  }
}
addHandlers(FileReader.prototype, ["abort", "error", "load", "loadend"]);
