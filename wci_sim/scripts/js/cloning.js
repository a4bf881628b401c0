// https://html.spec.whatwg.org/multipage/structured-data.html#structured-cloning

import { DOMException } from "./exceptions.js";
import { BYTES } from "./files.js";
import { window } from "./globals.js";

const { toString } = Object.prototype;
const ERROR_CLASSES = { Error, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };

export const structuredClone = (value) => clone(value, new Map());

/** A copy of a value whose parts need no cloning, or an empty one to fill. */
function outline(value, kind, copies) {
  if (kind === "Object") return {};
  if (kind === "Array") return Object.assign([], { length: value.length });
  if (kind === "Map") return new Map();
  if (kind === "Set") return new Set();
  if (kind === "Date") return new Date(+value);
  if (kind === "RegExp") return new RegExp(value.source, value.flags);
  if (kind === "ArrayBuffer") return value.slice(0);
  if (["Boolean", "Number", "String", "BigInt"].includes(kind)) return Object(value.valueOf());
  if (kind === "Error")
    return Object.assign(new (ERROR_CLASSES[value.name] ?? Error)(value.message), { stack: value.stack });
  if (value[BYTES] !== undefined) return value;
  if (!ArrayBuffer.isView(value)) throw uncloneable(`#<${kind}>`);
  const buffer = clone(value.buffer, copies);
  return new window[kind](buffer, value.byteOffset, "length" in value ? value.length : value.byteLength);
}

const uncloneable = (what) => new DOMException(`${what} could not be cloned.`, "DataCloneError");

function clone(value, copies) {
  if (typeof value === "function" || typeof value === "symbol") throw uncloneable(String(value));
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value);
  const kind = toString.call(value).slice("[object ".length, -1);
  const copy = outline(value, kind, copies);
  copies.set(value, copy);
  if (kind === "Map") value.forEach((each, key) => copy.set(clone(key, copies), clone(each, copies)));
  else if (kind === "Set") value.forEach((each) => copy.add(clone(each, copies)));
  else if (kind === "Object" || kind === "Array")
    for (const key of Object.keys(value)) copy[key] = clone(value[key], copies);
  return copy;
}
