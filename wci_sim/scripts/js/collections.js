// Lists of nodes, fixed and live.

import { ask, state, wrappers } from "./channel.js";
import { asInterface, cached } from "./globals.js";

const { create, defineProperty } = Object;

export const ITEMS = Symbol("items");
/** The node that a live collection belongs to. */
export const OWNER = Symbol("owner");
export const isIndex = (key) => typeof key === "string" && key === `${+key >>> 0}`;

/** A class with the members that all lists have. Each call gives a new one, as lists have no common ancestor. */
export function listClass(...arrayMethods) {
  class List {
    get length() {
      return this[ITEMS]().length;
    }
    item(index) {
      return this[ITEMS]()[index] ?? null;
    }
    [Symbol.iterator]() {
      return Array.prototype.values.call(this);
    }
  }
  for (const name of arrayMethods) List.prototype[name] = Array.prototype[name];
  return List;
}

export const NodeList = listClass("forEach", "entries", "keys", "values");
export const HTMLCollection = listClass();

HTMLCollection.prototype["namedItem"] = function (name) {
  return this[ITEMS]().find((each) => isNamed(each, name)) ?? null;
};

export const COLLECTIONS = {
  NodeList: asInterface(NodeList, "NodeList"),
  HTMLCollection: asInterface(HTMLCollection, "HTMLCollection"),
};

const isNamed = (element, name) => name !== "" && (element.id === name || element.getAttribute("name") === name);

export function fixedCollection(kind, items) {
  const list = create(kind.prototype);
  for (let index = 0; index < items.length; index++) list[index] = items[index];
  return defineProperty(list, ITEMS, { value: () => items });
}

/** A list with the change that `live_lists.py` tells of. */
export const amended = (items, change) =>
  change ? items.slice(0, change[0]).concat(change[2], items.slice(items.length - change[1])) : items;

export function liveCollection(kind, call) {
  const list = create(kind.prototype);
  list[OWNER] = wrappers.get(call[1]);
  const last = cached(list[OWNER], `${call}`, () => ({ items: [], epoch: -1 }));
  return indexed(list, () => {
    if (last.epoch !== state.epoch) {
      last.items = amended(last.items, ask(call));
      last.epoch = state.epoch;
    }
    return last.items;
  });
}

/** An object whose numbered properties are whatever `items()` returns at the time. */
export function indexed(object, items) {
  defineProperty(object, ITEMS, { value: items, configurable: true });
  return new Proxy(object, {
    get(target, key, receiver) {
      if (isIndex(key)) return items()[key];
      if (typeof key === "symbol" || key in target) return Reflect.get(target, key, receiver);
      return target.namedItem?.(key) ?? undefined;
    },
    set: (target, key, value, receiver) =>
      isIndex(key) ? (target.setItem?.(Number(key), value), true) : Reflect.set(target, key, value, receiver),
    has: (target, key) => (isIndex(key) ? Number(key) < items().length : key in target),
    ownKeys: () => Object.keys(items()),
    getOwnPropertyDescriptor: (_, key) =>
      isIndex(key) && Number(key) < items().length
        ? { value: items()[key], enumerable: true, configurable: true }
        : undefined,
  });
}

/** An object whose properties are kept by a store with `get`, `set`, `delete` and `names`. */
export function namedValues(store, base = {}) {
  const read = (key) => (typeof key === "string" ? (store.get(key) ?? undefined) : undefined);
  return new Proxy(base, {
    get: (_, key) => (key in base ? base[key] : read(key)),
    set: (_, key, value) => (store.set(key, value), true),
    has: (_, key) => key in base || read(key) !== undefined,
    deleteProperty: (_, key) => (store.delete(key), true),
    ownKeys: () => store.names(),
    getOwnPropertyDescriptor(_, key) {
      const value = read(key);
      return value === undefined ? value : { value, writable: true, enumerable: true, configurable: true };
    },
  });
}
