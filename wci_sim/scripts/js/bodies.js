// Files, form data and text encodings. Bytes are held as a string with one character for each.

const { Pairs, PAIRS, CHANGED, URLSearchParams } = part("urls");
const BYTES = Symbol("bytes");

const toArray = (bytes) => Uint8Array.from(bytes, (char) => char.charCodeAt(0));

function toBytes(value) {
  if (value instanceof Blob) return value[BYTES];
  if (!(value instanceof ArrayBuffer || ArrayBuffer.isView(value))) return host.network.encode(value);
  const array = new Uint8Array(value.buffer ?? value, value.byteOffset, value.byteLength);
  return Array.from(array, (byte) => String.fromCharCode(byte)).join("");
}

const holding = (bytes, blob) => Object.assign(blob, { [BYTES]: bytes });

class Blob {
  constructor(pieces = [], { type = "" } = {}) {
    this[BYTES] = Array.from(pieces, toBytes).join("");
    defineProperty(this, "type", { value: type.toLowerCase() });
  }
  get size() {
    return this[BYTES].length;
  }
  slice(start, end, type) {
    return holding(this[BYTES].slice(start, end), new Blob([], { type }));
  }
  async text() {
    return host.network.decode(this[BYTES]);
  }
  async arrayBuffer() {
    return toArray(this[BYTES]).buffer;
  }
}

class File extends Blob {
  constructor(pieces, name, options = {}) {
    super(pieces, options);
    defineProperties(this, { name: { value: `${name}` }, lastModified: { value: options.lastModified ?? Date.now() } });
  }
}

class FileList extends Collection {}

const fromWire = (value) => (isArray(value) ? holding(value[1], new File([], value[0], { type: value[2] })) : value);
const toWire = (value) => (value instanceof File ? [value.name, value[BYTES], value.type] : value);
const wireEntries = (data) => data[PAIRS].map(([name, value]) => [name, toWire(value)]);

function filesOf(input) {
  const files = host.forms.files(input);
  return files && fixedCollection(FileList, files.map(fromWire));
}

const setFiles = (input, files) => host.forms.setFiles(input, Array.from(files ?? [], toWire));

class DataTransfer {
  #files = [];
  items = { add: (file) => this.#files.push(file) };
  get files() {
    return fixedCollection(FileList, this.#files);
  }
}

class FormData extends Pairs {
  static toValue(value, name) {
    if (!(value instanceof Blob)) return `${value}`;
    return holding(value[BYTES], new File([], name ?? value.name ?? "blob", { type: value.type }));
  }
  constructor(form, submitter) {
    super();
    if (form !== undefined) fill(this, host.forms.formEntries(form, submitter));
  }
}

const fill = (data, entries) =>
  Object.assign(data, { [PAIRS]: entries.map(([name, value]) => [name, fromWire(value)]) });

function formDataOf(event) {
  const data = fill(new FormData(), host.forms.eventEntries(event));
  return Object.assign(data, { [CHANGED]: () => host.forms.setEventEntries(event, wireEntries(data)) });
}

/** The content type and bytes of a request's body: https://fetch.spec.whatwg.org/#concept-bodyinit-extract */
function extractBody(body) {
  if (body instanceof FormData) return host.forms.multipart(wireEntries(body));
  if (body instanceof URLSearchParams) return ["application/x-www-form-urlencoded;charset=UTF-8", `${body}`];
  if (body instanceof Blob) return [body.type, body[BYTES]];
  return [body instanceof ArrayBuffer || ArrayBuffer.isView(body) ? "" : "text/plain;charset=UTF-8", toBytes(body)];
}

class FileReader extends EventTarget {
  readyState = 0;
  result = null;
  error = null;
  #read(result) {
    this.readyState = 1;
    queueTask(() => {
      Object.assign(this, { readyState: 2, result });
      for (const type of ["load", "loadend"]) fire(this, newEvent("ProgressEvent", type));
    });
  }
  readAsText(blob, label) {
    this.#read(host.network.decode(blob[BYTES], label));
  }
  readAsDataURL(blob) {
    this.#read(`data:${blob.type || "application/octet-stream"};base64,${btoa(blob[BYTES])}`);
  }
  readAsArrayBuffer(blob) {
    this.#read(toArray(blob[BYTES]).buffer);
  }
}
addHandlers(FileReader.prototype, ["load", "loadend", "error"]);

class TextEncoder {
  encoding = "utf-8";
  encode(text = "") {
    return toArray(toBytes(`${text}`));
  }
}

class TextDecoder {
  constructor(label = "utf-8") {
    this.encoding = label;
  }
  decode(data) {
    return data === undefined ? "" : host.network.decode(toBytes(data), this.encoding);
  }
}

return {
  Blob,
  DataTransfer,
  File,
  FileList,
  FileReader,
  FormData,
  TextDecoder,
  TextEncoder,
  extractBody,
  filesOf,
  formDataOf,
  holding,
  setFiles,
  toArray,
};
