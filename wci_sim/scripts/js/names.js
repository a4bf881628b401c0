// Elements by name, as `total` for an id and `document.order` for a form:
// https://html.spec.whatwg.org/multipage/nav-history-apis.html#named-access-on-the-window-object
//
// A proxy behind the global object would hide every ReferenceError, so each name is declared as it comes by.

import { wrappers } from "./channel.js";
import { HTMLCollection, fixedCollection } from "./collections.js";
import { CONVERTERS, toText } from "./conversions.js";

const { defineProperty, getPrototypeOf } = Object;
const NAME = /^[\w$\x80-\uffff-]+$/;
const IDS_IN_MARKUP = /\sid=["']?([\w$-]+)/g;
const NAMES_IN_MARKUP = /<(?:form|iframe|img)[^<>]*\sname=["']?([\w$-]+)/g;

/** It stands behind `Window.prototype`. */
export const namedElements = {};

function declare(holder, name, get) {
  if (name in holder || !NAME.test(name)) return;
  function set(value) {
    defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
  }
  defineProperty(holder, name, { get, set, configurable: true });
}

function elementsNamed(name) {
  const found = wrappers.get(1).querySelectorAll(`:is(embed, form, frame, iframe, img, object)[name="${name}"]`);
  if (found[0]?.contentWindow) return found[0].contentWindow;
  return found.length > 1 ? fixedCollection(HTMLCollection, [...found]) : found[0];
}

export function declareId(id) {
  declare(namedElements, id, () => {
    const element = wrappers.get(1).getElementById(id);
    return element && !(element.localName === "iframe" && element.name === id) ? element : elementsNamed(id);
  });
}

export function declareName(name) {
  declareId(name);
  declare(getPrototypeOf(wrappers.get(1)), name, () => elementsNamed(name));
}

const declaring = (declareOne) => (value) => {
  const text = toText(value);
  declareOne(text);
  return text;
};

CONVERTERS.id = declaring(declareId);
CONVERTERS.name = declaring(declareName);
CONVERTERS.markup = (value) => {
  const text = CONVERTERS.text(value);
  for (const [, id] of text.matchAll(IDS_IN_MARKUP)) declareId(id);
  for (const [, name] of text.matchAll(NAMES_IN_MARKUP)) declareName(name);
  return text;
};
