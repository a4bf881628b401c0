// Putting things on the global object and on prototypes, so that they look like the browser's own.

const { create, defineProperty, getOwnPropertyDescriptor } = Object;
const { ownKeys } = Reflect;
const CACHE = Symbol("cache");
/** It is often added to and seldom searched. */
const natives = [];

/** @type {any} */
export const window = globalThis;

/** Define one member, whose functions then show `[native code]`. */
export function define(target, name, descriptor) {
  const { value, get, set } = descriptor;
  if (typeof value === "function") natives[natives.length] = value;
  if (get) natives[natives.length] = get;
  if (set) natives[natives.length] = set;
  descriptor.configurable = true;
  descriptor.enumerable ??= typeof name === "string";
  return defineProperty(target, name, descriptor);
}

/** Add the methods, accessors and values of an object literal. */
export function extend(target, members) {
  for (const name of ownKeys(members)) define(target, name, getOwnPropertyDescriptor(members, name));
  return target;
}

/** Properties that read as `value` and ignore writes. */
export function addConstants(target, names, value) {
  for (const name of names.split(" ")) define(target, name, { get: () => value, set() {} });
}

const { toString: sourceOf } = Function.prototype;
const isNative = Array.prototype.includes.bind(natives);

const isHelper = ({ constructor }) => !isNative(constructor) && sourceOf.call(constructor).startsWith("class");

/** Make a class look like an interface of that name. */
export function asInterface(kind, name = kind.name) {
  const { prototype } = kind;
  // A base class that is no interface counts with it.
  for (let each = prototype; each === prototype || isHelper(each); each = Object.getPrototypeOf(each)) {
    for (const key of Object.getOwnPropertyNames(each)) {
      define(each, key, { ...getOwnPropertyDescriptor(each, key), enumerable: key !== "constructor" });
    }
  }
  defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
  return defineProperty(kind, "name", { value: name });
}

export function illegalConstructor() {
  return function () {
    throw new TypeError("Illegal constructor");
  };
}

/** An interface that scripts cannot construct, with the members of an object literal. */
export function interfaceWith(name, members) {
  const kind = asInterface(illegalConstructor(), name);
  extend(kind.prototype, members);
  return kind;
}

/** A global that is made when the page first reads it. */
export function lazily(name, make) {
  const set = (value) => void defineProperty(window, name, { value, writable: true, configurable: true });
  const get = () => define(window, name, { value: make(), writable: true, enumerable: false })[name];
  defineProperty(window, name, { get, set, configurable: true });
}

/** What `make` gave the first time that it was asked for this object and key. */
export function cached(object, key, make) {
  return ((object[CACHE] ??= create(null))[key] ??= make());
}

function toString() {
  return isNative(this) ? `function ${this.name}() { [native code] }` : sourceOf.call(this);
}

define(Function.prototype, "toString", { value: toString, enumerable: false });
