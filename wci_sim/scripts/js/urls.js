// URL and URLSearchParams. Python does the parsing.

import { load } from "./engine.js";
import { window } from "./globals.js";
import { host } from "./interfaces.js";
import { addUrlParts } from "./url-parts.js";

export const PAIRS = Symbol("pairs");
export const TO_VALUE = Symbol("toValue");
export const CHANGED = Symbol("changed");

/** An ordered list of names and values, which is what URLSearchParams and FormData both are. */
export class Pairs {
  constructor() {
    this[PAIRS] = [];
  }
  get(name) {
    return this.getAll(name)[0] ?? null;
  }
  getAll(name) {
    return this[PAIRS].filter(([key]) => key === `${name}`).map(([, value]) => value);
  }
  has(name, value) {
    return this.getAll(name).some((each) => value === undefined || each === `${value}`);
  }
  append(name, ...value) {
    this[PAIRS].push([`${name}`, this[TO_VALUE](...value)]);
    this[CHANGED]?.();
  }
  delete(name, value) {
    this[PAIRS] = this[PAIRS].filter(
      (pair) => pair[0] !== `${name}` || (value !== undefined && pair[1] !== `${value}`),
    );
    this[CHANGED]?.();
  }
  set(name, ...value) {
    const first = this[PAIRS].find(([key]) => key === `${name}`);
    if (!first) return this.append(name, ...value);
    first[1] = this[TO_VALUE](...value);
    this[PAIRS] = this[PAIRS].filter((pair) => pair === first || pair[0] !== first[0]);
    this[CHANGED]?.();
  }
  forEach(callback, receiver) {
    for (const [name, value] of this) callback.call(receiver, value, name, this);
  }
  *entries() {
    for (let index = 0; index < this[PAIRS].length; index++) yield [...this[PAIRS][index]];
  }
  *keys() {
    for (const [name] of this) yield name;
  }
  *values() {
    for (const [, value] of this) yield value;
  }
  [Symbol.iterator]() {
    return this.entries();
  }
}

const parseQuery = (query) => host.network.parseQuery(`${query}`.replace(/^\?/, ""));

export class URLSearchParams extends Pairs {
  [TO_VALUE](value) {
    return `${value}`;
  }
  constructor(init) {
    super();
    if (typeof init !== "object" || init === null) this[PAIRS] = parseQuery(init ?? "");
    else for (const [name, value] of init[Symbol.iterator] ? init : Object.entries(init)) this.append(name, value);
  }
  get size() {
    return this[PAIRS].length;
  }
  sort() {
    this[PAIRS].sort(([one], [other]) => (one < other ? -1 : +(one > other)));
    this[CHANGED]?.();
  }
  toString() {
    return host.network.writeQuery(this[PAIRS]);
  }
}

export const objectsByUrl = new Map();
const LARGEST_SCRIPT = 1 << 20;

export function handOverBlob(url) {
  const blob = objectsByUrl.get(url);
  if (blob) host.network.keepScript(url, blob.type, load("./files.js").toBytes(blob));
}

let objectUrls = 0;

function validParts(url, base) {
  const parts = host.network.urlParts(url, base);
  if (!parts) throw new TypeError("Invalid URL");
  return parts;
}

export class URL {
  #href;
  #parameters;
  constructor(url, base) {
    this.#href = validParts(url, base).href;
  }
  static canParse(url, base) {
    return host.network.urlParts(url, base) !== null;
  }
  static parse(url, base) {
    return URL.canParse(url, base) ? new URL(url, base) : null;
  }
  static createObjectURL(blob) {
    const url = `blob:${window.origin}/${++objectUrls}`;
    objectsByUrl.set(url, blob);
    if (/^$|script|json|css/.test(blob.type) && blob.size < LARGEST_SCRIPT) handOverBlob(url);
    return url;
  }
  static revokeObjectURL(url) {
    objectsByUrl.delete(url);
  }
  get href() {
    return this.#href;
  }
  set href(url) {
    const parts = validParts(url);
    this.#href = parts.href;
    if (this.#parameters) this.#parameters[PAIRS] = parseQuery(parts.search);
  }
  get searchParams() {
    return (this.#parameters ??= Object.assign(new URLSearchParams(host.network.urlParts(this.#href).search), {
      [CHANGED]: () => (this.#href = host.network.withUrlPart(this.#href, "search", this.#parameters)),
    }));
  }
  toJSON() {
    return this.#href;
  }
}
addUrlParts(URL.prototype);
