// The objects of another page of the same origin. Each page has a context of its own, so a proxy stands for such an
// object, and whatever is done to the proxy is asked of that page.

import { HANDLE } from "./conversions.js";
import { window } from "./globals.js";
import { KIND, host } from "./interfaces.js";
import { RECORD } from "./records.js";
import { numberOfWindow, windowNumbered } from "./windows.js";

const { parse, stringify } = JSON;
const { isArray } = Array;
const OWN_PAGE = host.foreign.own();

/** What other pages have been given, by number and the other way round. */
const lent = [window];
const numbers = new Map();
/** The proxies by their addresses, and the other way round. An address is a page, a number there, and a shape. */
const proxies = new Map();
const addresses = new WeakMap();

const nameOf = ([page, number]) => `${page} ${number}`;

function addressOf(value) {
  if (addresses.has(value)) return addresses.get(value);
  if (!numbers.has(value)) numbers.set(value, lent.push(value) - 1);
  const shape = isArray(value) ? "array" : typeof value;
  return [OWN_PAGE, numbers.get(value), shape, value[KIND] ? value[HANDLE] : null];
}

function symbolName(symbol) {
  if (Symbol.keyFor(symbol) !== undefined) return ["registered", Symbol.keyFor(symbol)];
  const name = symbol.description?.replace("Symbol.", "");
  return Symbol[name] === symbol ? ["wellKnown", name] : null;
}

function encode(value) {
  const type = typeof value;
  if (value === null || type === "string" || type === "boolean") return value;
  if (type === "symbol") return symbolName(value) ?? ["undefined"];
  if (type !== "object" && type !== "function") return [type, `${value}`];
  const number = numberOfWindow(value);
  return number === undefined ? ["object", addressOf(value)] : ["window", number];
}

const DECODERS = {
  undefined: () => undefined,
  number: Number,
  bigint: BigInt,
  registered: Symbol.for,
  wellKnown: (name) => Symbol[name],
  window: windowNumbered,
  object: (address) => (address[0] === OWN_PAGE ? lent[address[1]] : proxyFor(address)),
};

const decode = (value) => (isArray(value) ? DECODERS[value[0]](value[1]) : value);

/** Each takes an object of this page and plain lists of values, and gives such a list. */
const OPERATIONS = {
  get: (object, key) => [object[key]],
  set: (object, key, value) => [Reflect.set(object, key, value)],
  has: (object, key) => [key in object],
  deleteProperty: (object, key) => [Reflect.deleteProperty(object, key)],
  getPrototypeOf: (object) => [Reflect.getPrototypeOf(object)],
  ownKeys: (object) => Object.getOwnPropertyNames(object),
  describe: (object, key) => Object.entries(Reflect.getOwnPropertyDescriptor(object, key) ?? {}).flat(),
  define: (object, key, ...fields) => [Reflect.defineProperty(object, key, descriptorFrom(fields))],
  apply: (object, receiver, ...values) => [Reflect.apply(object, receiver, values)],
  construct: (object, ...values) => [Reflect.construct(object, values)],
};

function descriptorFrom(fields) {
  const descriptor = {};
  for (let index = 0; index < fields.length; index += 2) descriptor[fields[index]] = fields[index + 1];
  return descriptor;
}

export function serve(request) {
  const [operation, number, values] = parse(request);
  try {
    host.foreign.answer(stringify([true, OPERATIONS[operation](lent[number], ...values.map(decode)).map(encode)]));
  } catch (error) {
    host.foreign.answer(stringify([false, [encode(error)]]));
  }
}

function request([page, number], operation, ...values) {
  const [isDone, results] = parse(host.foreign.request(page, stringify([operation, number, values.map(encode)])));
  if (!isDone) throw decode(results[0]);
  return results.map(decode);
}

/** The record here of another page's node, for a method of the DOM that has been given its proxy. */
function borrow(address) {
  const node = address[3] === null ? null : host.foreign.borrow(address[0], address[3]);
  if (!node) return undefined;
  // From now on it stands for the node here, in place of the proxy.
  addresses.set(node, address);
  proxies.set(nameOf(address), node);
  return node[RECORD];
}

const isPrivate = (key) => typeof key === "symbol" && !symbolName(key);

function proxyFor(address) {
  const name = nameOf(address);
  if (proxies.has(name)) return proxies.get(name);
  const ask = (operation, ...values) => request(address, operation, ...values)[0];
  // It keeps what is stored under symbols that the other page cannot know.
  const shadow = { array: [], function: function () {}.bind(null), object: {} }[address[2]];
  const proxy = new Proxy(shadow, {
    get(_, key) {
      if (key === HANDLE) return borrow(address)?.handle;
      if (key === RECORD) return borrow(address);
      return isPrivate(key) ? shadow[key] : ask("get", key);
    },
    set: (_, key, value) => (isPrivate(key) ? Reflect.set(shadow, key, value) : ask("set", key, value)),
    has: (_, key) => (isPrivate(key) ? key in shadow : ask("has", key)),
    deleteProperty: (_, key) => ask("deleteProperty", key),
    getPrototypeOf: () => ask("getPrototypeOf"),
    ownKeys: () => request(address, "ownKeys"),
    getOwnPropertyDescriptor(_, key) {
      const fields = request(address, "describe", key);
      // A proxy may call fixed only what its own target has so.
      const isFixed = key === "length" && isArray(shadow);
      return fields.length ? { ...descriptorFrom(fields), configurable: !isFixed } : undefined;
    },
    defineProperty: (_, key, descriptor) => ask("define", key, ...Object.entries(descriptor).flat()),
    apply: (_, receiver, values) => ask("apply", receiver, ...values),
    construct: (_, values) => ask("construct", ...values),
  });
  proxies.set(name, proxy);
  addresses.set(proxy, address);
  return proxy;
}

/** The global object of a page. */
export const globalOf = (page) => proxyFor([page, 0, "object", null]);
