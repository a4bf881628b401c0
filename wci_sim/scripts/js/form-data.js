// FormData, and the bodies of requests.

import { BYTES, Blob, File, fromWire, holding, toBytes, toWire } from "./files.js";
import { host } from "./interfaces.js";
import { CHANGED, PAIRS, Pairs, TO_VALUE, URLSearchParams } from "./urls.js";

const wireEntries = (data) => data[PAIRS].map(([name, value]) => [name, toWire(value)]);

export class FormData extends Pairs {
  [TO_VALUE](value, name) {
    if (!(value instanceof Blob)) return `${value}`;
    return holding(
      value[BYTES],
      new File([], name ?? (value instanceof File ? value.name : "blob"), { type: value.type }),
    );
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
  return [body instanceof ArrayBuffer || ArrayBuffer.isView(body) ? "" : "text/plain;charset=UTF-8", toBytes(body)];
}
