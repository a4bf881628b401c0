// localStorage and sessionStorage.

import { namedValues } from "./collections.js";
import { asInterface } from "./globals.js";
import { host } from "./interfaces.js";

const IS_LOCAL = Symbol("isLocal");

export class Storage {
  get length() {
    return host.storage.keys(this[IS_LOCAL]).length;
  }
  key(index) {
    return host.storage.keys(this[IS_LOCAL])[index] ?? null;
  }
  getItem(key) {
    return host.storage.get(this[IS_LOCAL], key);
  }
  setItem(key, value) {
    host.storage.set(this[IS_LOCAL], key, value);
  }
  removeItem(key) {
    host.storage.remove(this[IS_LOCAL], key);
  }
  clear() {
    host.storage.clear(this[IS_LOCAL]);
  }
}

function storage(isLocal) {
  const area = Object.assign(new Storage(), { [IS_LOCAL]: isLocal });
  const store = { __proto__: area, get: area.getItem, set: area.setItem, delete: area.removeItem };
  return namedValues(Object.assign(store, { names: () => host.storage.keys(isLocal) }), area);
}

asInterface(Storage);
export const localStorage = storage(true);
export const sessionStorage = storage(false);
