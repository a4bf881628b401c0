// What this side knows of attributes. They travel with an element, and again whenever they have changed.

import { doubtSteady, notices, settle, state, wrappers } from "./channel.js";
import { HANDLE, toText } from "./conversions.js";
import { DRAFT } from "./drafts.js";
import { extend } from "./globals.js";
import { host, viewOf } from "./interfaces.js";

const { hasOwn } = Object;

export const ATTRIBUTES = Symbol("attributes");

// Python alone knows the rest: it folds case, closes a `details` for another, annotates in silence and keeps handlers.
const KNOWN_NAME = /^(?!open$|data-wci-|on)[a-z][a-z\d:_.-]*$/;
/** These have no bearing on the `steady` members. */
const HARMLESS_NAME = /^(?:aria-|data-|(?:class|id|name|role|style|title)$)/;

notices.attributes = (handle, attributes) => (wrappers.get(handle)[ATTRIBUTES] = attributes);

let inPython;

const isKnown = (element, name) => element[ATTRIBUTES] && KNOWN_NAME.test(name);

const isInDoubt = (element) => state.rewritten.has(element[HANDLE]) || state.rewritten.has(undefined);

export function getAttribute(element, name) {
  if (!isKnown(element, name)) return inPython.get.call(element, name);
  if (!element[DRAFT] && isInDoubt(element)) settle();
  return hasOwn(element[ATTRIBUTES], name) ? element[ATTRIBUTES][name] : null;
}

/** Null removes it. */
export function setAttribute(element, name, value) {
  if (!isKnown(element, name) || state.isEager || state.custom?.observes(element, name)) {
    if (value === null) inPython.remove.call(element, name);
    else inPython.set.call(element, name, value);
    return;
  }
  const attributes = element[ATTRIBUTES];
  if (value === null && !isInDoubt(element) && !hasOwn(attributes, name)) return;
  if (!element[DRAFT]) {
    if (!HARMLESS_NAME.test(name)) doubtSteady(element[HANDLE]);
    host.tree.setAttribute(element, name, value);
  }
  // A full batch may just have gone, and brought new ones.
  if (value === null) delete element[ATTRIBUTES][name];
  else element[ATTRIBUTES][name] = value;
}

const dataAttribute = (key) => host.tree.dataAttribute(key);

/** The `data-*` attributes by their keys in `dataset`. */
export const dataStore = (element) => ({
  get: (key) => getAttribute(element, dataAttribute(key)),
  set: (key, value) => setAttribute(element, dataAttribute(key), toText(value)),
  delete: (key) => setAttribute(element, dataAttribute(key), null),
  names: () => viewOf(element, "DOMStringMap").names(),
});

export const additions = {};

additions.Attributes = (prototype) => {
  const { getAttribute: get, setAttribute: set, removeAttribute: remove, toggleAttribute } = prototype;
  inPython = { get, set, remove };
  extend(prototype, {
    getAttribute(name) {
      return getAttribute(this, `${name}`);
    },
    hasAttribute(name) {
      return getAttribute(this, `${name}`) !== null;
    },
    setAttribute(name, value) {
      setAttribute(this, `${name}`, toText(value));
    },
    toggleAttribute(name, force) {
      if (!isKnown(this, (name = `${name}`))) return toggleAttribute.call(this, name, force);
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
