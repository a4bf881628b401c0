// https://html.spec.whatwg.org/multipage/structured-data.html#safe-passing-of-structured-data
//
// A value is written as JSON, so that it can reach another page: a list of records, which point to each other by place.

import { isProxy } from "./engine.js";
import { DOMException } from "./exceptions.js";
import { BYTES, Blob, File, holding, toArray, toBytes } from "./files.js";
import { window } from "./globals.js";

const { toString } = Object.prototype;
const ERROR_CLASSES = { Error, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };
const BOXES = ["Boolean", "Number", "String", "BigInt"];

const uncloneable = (what) => new DOMException(`${what} could not be cloned.`, "DataCloneError");

/** The values that it takes to make an object of this kind, and those to fill it with, which may lead back to it. */
function partsOf(value, kind) {
  if (kind === "Object") return [[], Object.entries(value).flat()];
  if (kind === "Array") return [[value.length], Object.entries(value).flat()];
  if (kind === "Map") return [[], [...value].flat()];
  if (kind === "Set") return [[], [...value]];
  if (kind === "Date" || BOXES.includes(kind)) return [[value.valueOf()]];
  if (kind === "RegExp") return [[value.source, value.flags]];
  if (kind === "ArrayBuffer") return [[toBytes(value)]];
  if (kind === "Error")
    return [
      [value.name, value.message],
      ["stack", value.stack],
    ];
  if (value instanceof Blob) return [[value[BYTES], value.type, value["name"], value["lastModified"]]];
  if (!ArrayBuffer.isView(value)) throw uncloneable(`#<${kind}>`);
  return [[value.buffer, value.byteOffset, value["length"] ?? value.byteLength]];
}

function make(kind, [first, second, third, lastModified]) {
  if (kind === "Object") return {};
  if (kind === "Array") return Object.assign([], { length: first });
  if (kind === "Map") return new Map();
  if (kind === "Set") return new Set();
  if (BOXES.includes(kind)) return Object(first);
  if (kind === "Date") return new Date(first);
  if (kind === "ArrayBuffer") return toArray(first).buffer;
  if (kind === "Error") return new (ERROR_CLASSES[first] ?? Error)(second);
  if (kind === "Blob") return holding(first, new Blob([], { type: second }));
  if (kind === "File") return holding(first, new File([], third, { type: second, lastModified }));
  return new window[kind](first, second, third);
}

/** `ports` are handed over beside the text. */
export function serialize(root, ports = []) {
  const [records, places] = [[], new Map()];
  function write(value) {
    const type = typeof value;
    if (type === "function" || type === "symbol") throw uncloneable(String(value));
    if (value === null || type === "string" || type === "boolean") return value;
    if (type !== "object") return [type, Object.is(value, -0) ? "-0" : `${value}`];
    if (isProxy(value)) throw uncloneable("#<Object>");
    if (ports.includes(value)) return ["port", ports.indexOf(value)];
    if (!places.has(value)) {
      const shown = toString.call(value).slice("[object ".length, -1);
      const tag = shown in window ? shown : "Object"; // A page's own class may have a tag too.
      const record = [value instanceof File ? "File" : value instanceof Blob ? "Blob" : tag];
      places.set(value, records.push(record) - 1);
      for (const values of partsOf(value, tag)) record.push(values.map(write));
    }
    return ["object", places.get(value)];
  }
  return JSON.stringify([write(root), records]);
}

export function deserialize(text, ports = []) {
  const [root, records] = JSON.parse(text);
  const made = [];
  function object(place) {
    if (made[place]) return made[place];
    const [kind, needed, content = []] = records[place];
    const copy = (made[place] = make(kind, needed.map(read)));
    const values = content.map(read);
    for (let index = 0; index < values.length; index++) {
      if (kind === "Set") copy.add(values[index]);
      else if (kind === "Map") copy.set(values[index], values[++index]);
      else copy[values[index]] = values[++index];
    }
    return copy;
  }
  const readers = { undefined() {}, number: Number, bigint: BigInt, port: (place) => ports[place], object };
  const read = (value) => (Array.isArray(value) ? readers[value[0]](value[1]) : value);
  return read(root);
}

export const structuredClone = (value) => deserialize(serialize(value));
