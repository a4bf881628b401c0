// FormData, and the bodies of requests.

import { BYTES, Blob, File, decode, fromWire, holding, isBinary, toBytes, toWire } from "./files.js";
import { host } from "./interfaces.js";
import { CHANGED, PAIRS, Pairs, TO_VALUE, URLSearchParams } from "./urls.js";

const wireEntries = (data) => data[PAIRS].map(([name, value]) => [name, toWire(value)]);

export class FormData extends Pairs {
  [TO_VALUE](value, name) {
    if (!(value instanceof Blob)) return `${value}`;
    if (value instanceof File && name === undefined) return value;
    return holding(value[BYTES], new File([], name ?? "blob", value));
  }
  constructor(form, submitter) {
    super();
    if (form !== undefined) fill(this, host.forms.formEntries(form, submitter));
  }
}

const fill = (data, entries) =>
  Object.assign(data, { [PAIRS]: entries.map(([name, value]) => [name, fromWire(value)]) });

/** A custom element sends entries of its own, one value, or nothing. */
export function setFormValue(element, value) {
  if (value instanceof FormData) host.forms.setCustomValue(element, null, wireEntries(value));
  else if (value === null || value === undefined) host.forms.setCustomValue(element, null, null);
  else host.forms.setCustomValue(element, toWire(FormData.prototype[TO_VALUE](value)), null);
}

export function formDataOf(eventNumber) {
  const data = fill(new FormData(), host.forms.eventEntries(eventNumber));
  return Object.assign(data, { [CHANGED]: () => host.forms.setEventEntries(eventNumber, wireEntries(data)) });
}

/** The content type and bytes of a request's body: https://fetch.spec.whatwg.org/#concept-bodyinit-extract */
export function extractBody(body) {
  if (body instanceof FormData) return host.forms.multipart(wireEntries(body));
  if (body instanceof URLSearchParams) return ["application/x-www-form-urlencoded;charset=UTF-8", `${body}`];
  if (body instanceof Blob) return [body.type, body[BYTES]];
  return [isBinary(body) ? "" : "text/plain;charset=UTF-8", toBytes(body)];
}

/** The entries in a body of this type: https://fetch.spec.whatwg.org/#dom-body-formdata */
export function readFormData(type, bytes) {
  if (/^application\/x-www-form-urlencoded/i.test(type)) {
    return fill(new FormData(), [...new URLSearchParams(decode(bytes))]);
  }
  const boundary = /^multipart\/form-data.*;\s*boundary="?([^";]+)/i.exec(type)?.[1];
  const parts = boundary ? `\r\n${bytes}`.split(`\r\n--${boundary}`).slice(1) : [];
  if (!parts.pop()?.startsWith("--")) throw new TypeError("Failed to fetch");
  return fill(new FormData(), parts.map(readPart));
}

function readPart(part) {
  const end = part.indexOf("\r\n\r\n");
  const [head, bytes] = [decode(part.slice(0, end)), part.slice(end + 4)];
  const parameter = (name) => new RegExp(`;\\s*${name}=(?:"([^"]*)"|([^\\s;]+))`, "i").exec(head)?.slice(1).join("");
  const [name, filename] = [parameter("name"), parameter("filename")];
  if (end < 0 || name === undefined) throw new TypeError("Failed to fetch");
  const type = /^content-type:\s*(.*)/im.exec(head)?.[1] ?? "text/plain";
  return [name, filename === undefined ? decode(bytes) : [filename, bytes, type]];
}
