// https://fetch.spec.whatwg.org/#headers-class

export const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
// oxlint-disable-next-line no-control-regex
const BAD_VALUE = /[\0\r\n\u0100-\uffff]/;

function checkedName(name) {
  if (!TOKEN.test(name)) throw new TypeError("Invalid name");
  return `${name}`.toLowerCase();
}

export class Headers {
  #values = new Map();
  constructor(init) {
    for (const [name, value] of init?.[Symbol.iterator] ? init : Object.entries(init ?? {})) this.append(name, value);
  }
  get(name) {
    return this.#values.get(checkedName(name)) ?? null;
  }
  getSetCookie() {
    return [];
  }
  has(name) {
    return this.#values.has(checkedName(name));
  }
  set(name, value) {
    const text = `${value}`.replace(/^[ \t\r\n]+|[ \t\r\n]+$/g, "");
    if (BAD_VALUE.test(text)) throw new TypeError("Invalid value");
    this.#values.set(checkedName(name), text);
  }
  append(name, value) {
    this.set(name, this.has(name) ? `${this.get(name)}, ${value}` : value);
  }
  delete(name) {
    this.#values.delete(checkedName(name));
  }
  forEach(callback, receiver) {
    for (const [name, value] of this) callback.call(receiver, value, name, this);
  }
  *keys() {
    yield* [...this.#values.keys()].sort();
  }
  *values() {
    for (const name of this.keys()) yield this.get(name);
  }
  *entries() {
    for (const name of this.keys()) yield [name, this.get(name)];
  }
  [Symbol.iterator]() {
    return this.entries();
  }
}
