// What this side knows of attributes. They travel with an element, and again whenever Python has changed them.

import { memoized } from "./answers.js";
import { flush, notices, state, wrappers } from "./channel.js";
import { extend } from "./globals.js";
import { host, viewOf } from "./interfaces.js";
import { RECORD, handleOf, onceBuilt } from "./records.js";
import { XHTML } from "./tree.js";

const { hasOwn, keys } = Object;

// Python alone can work on the rest: it closes a `details` for another, writes states, checks names and keeps handlers.
const READABLE_NAME = /^(?!open$|data-wci-)[!-/:-~][!-~]*$/i;
const WRITABLE_NAME = /^(?!open$|data-wci-|on)[a-z][a-z\d:_.-]*$/i;
/** These have no bearing on an input's value. */
const HARMLESS_NAME = /^(?:aria-|data-|(?:class|id|name|role|style|title)$)/;

notices.value = (handle) => (wrappers.get(handle)[RECORD].value = null);
notices.attributes = (handle, attributes) => {
  wrappers.get(handle)[RECORD].attributes = attributes;
  notices.value(handle);
};

let inPython;

/** The name as it is stored, or null if only Python can work on it. */
function storedName(record, name, known = WRITABLE_NAME) {
  if (!record?.attributes || !known.test(name)) return null;
  return record.kind[5] === XHTML ? name.toLowerCase() : name;
}

function isDirty({ handle, hasDeferredAttributes }) {
  const dirty = state.dirtyAttributes;
  return handle === null ? hasDeferredAttributes : dirty.size > 0 && (dirty.has(handle) || dirty.has(undefined));
}

export function getAttribute(element, name) {
  const record = element[RECORD];
  const stored = storedName(record, name, READABLE_NAME);
  if (stored === null) return inPython.get.call(element, name);
  if (isDirty(record)) {
    handleOf(record);
    flush();
  }
  return hasOwn(record.attributes, stored) ? record.attributes[stored] : null;
}

/** Null removes it. */
export function setAttribute(element, name, value) {
  const record = element[RECORD];
  const stored = storedName(record, name);
  if (stored === null || state.aroundScripts.includes(record.handle) || state.custom?.observes(element, stored)) {
    if (value === null) inPython.remove.call(element, name);
    else inPython.set.call(element, name, value);
  } else if (record.hasDeferredAttributes) {
    onceBuilt(record, () => setAttribute(element, name, value));
  } else if (value !== null || isDirty(record) || hasOwn(record.attributes, stored)) {
    if (record.value !== null && record.attributes[stored] !== value && !HARMLESS_NAME.test(stored))
      record.value = null;
    if (value === null) delete record.attributes[stored];
    else record.attributes[stored] = value;
    if (record.handle !== null) host.tree.setAttribute(element, stored, value);
  }
}

/** Those of an element, or of a view of one. Null unless they are known here. */
export function knownAttributes(element) {
  const record = element[RECORD];
  return record?.attributes && !isDirty(record) ? record.attributes : null;
}

/** Undefined unless it is known here. */
export function knownAttribute(element, name) {
  const attributes = knownAttributes(element);
  if (!attributes) return undefined;
  return hasOwn(attributes, name) ? attributes[name] : null;
}

/** Null if there is one that only Python can work on. */
export function copyOfAttributes(element) {
  const record = element[RECORD];
  const isKnown =
    !isDirty(record) && keys(record.attributes).every((name) => name !== "is" && WRITABLE_NAME.test(name));
  return isKnown ? { ...record.attributes } : null;
}

/** What `ask` gives for the element, which depends only on one attribute and on the key. */
export function byAttribute(element, name, key, ask) {
  const text = knownAttribute(element, name);
  return text === undefined ? ask() : memoized(text === null ? key : `${key}\0${text}`, ask);
}

/** An input's value, which `ask` gives. Frameworks read that of each field whenever they draw. */
export function knownValue(input, ask) {
  const record = input[RECORD];
  if (record.value === null || isDirty(record)) record.value = ask.call(input);
  return record.value;
}

const dataAttribute = (key) => `data-${key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;

/** The `data-*` attributes by their keys in `dataset`. */
export const dataStore = (element) => ({
  get: (key) => getAttribute(element, dataAttribute(key)),
  set: (key, value) => setAttribute(element, dataAttribute(key), `${value}`),
  delete: (key) => setAttribute(element, dataAttribute(key), null),
  names: () => viewOf(element, "DOMStringMap").names(),
});

export const additions = {};

additions.Attributes = (prototype) => {
  const {
    getAttribute: get,
    setAttribute: set,
    removeAttribute: remove,
    getAttributeNames,
    toggleAttribute,
  } = prototype;
  inPython = { get, set, remove };
  extend(prototype, {
    getAttribute(name) {
      return getAttribute(this, `${name}`);
    },
    getAttributeNames() {
      const record = this[RECORD];
      const names = record?.attributes && !isDirty(record) && keys(record.attributes);
      const isKnown = names && record.kind[3] !== "details" && names.every((name) => READABLE_NAME.test(name));
      return isKnown ? names : [...getAttributeNames.call(this)];
    },
    hasAttribute(name) {
      return getAttribute(this, `${name}`) !== null;
    },
    setAttribute(name, value) {
      setAttribute(this, `${name}`, `${value}`);
    },
    toggleAttribute(name, force) {
      if (storedName(this[RECORD], (name = `${name}`)) === null) return toggleAttribute.call(this, name, force);
      const isThere = getAttribute(this, name) !== null;
      const isWanted = force === undefined ? !isThere : !!force;
      if (isWanted !== isThere) setAttribute(this, name, isWanted ? "" : null);
      return isWanted;
    },
    removeAttribute(name) {
      setAttribute(this, `${name}`, null);
    },
  });
};
