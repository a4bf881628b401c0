// An element's inline and computed style.

import { memoized } from "./answers.js";
import { isIndex } from "./collections.js";
import { extend } from "./globals.js";
import { host, viewOf } from "./interfaces.js";
import { byAttribute, knownAttribute, setAttribute } from "./known-attributes.js";
import { RECORD } from "./records.js";

const cssNames = new Map([["cssFloat", "float"]]);

/** The property that a key such as `fontSize` stands for, or null if it cannot stand for one. */
function cssName(key) {
  if (!cssNames.has(key)) {
    const isName = typeof key === "string" && /^-?[a-zW][\w-]*$/.test(key);
    cssNames.set(key, isName ? key.replace(/^[Ww]ebkit|[A-Z]/g, (part) => `-${part.toLowerCase()}`) : null);
  }
  return cssNames.get(key);
}

export const additions = {};

additions.CSSStyleDeclaration = (prototype) => {
  const { getPropertyValue, setProperty } = prototype;
  extend(prototype, {
    getPropertyValue(name) {
      return byAttribute(this, "style", `style ${name}`, () => getPropertyValue.call(this, name));
    },
    get length() {
      return this.names().length;
    },
    item(index) {
      return this.names()[index] ?? "";
    },
    setProperty(name, value, priority = "") {
      [name, value] = [`${name}`, `${value ?? ""}`];
      const old = knownAttribute(this, "style");
      // A write that has come before will come again, so it is worth a round trip to learn what it does.
      const seen = memoized(`write ${name} ${value} ${old}`, () => ({ times: 0 }));
      if (old === undefined || !seen.times++) return setProperty.call(this, name, value, priority);
      const text = host.tree.styleWith(old ?? "", name, value, priority);
      if (text !== null) setAttribute(this[RECORD].wrapper, "style", text);
    },
    [Symbol.iterator]() {
      return this.names().values();
    },
  });
};

let knownProperties;

/** Libraries ask this to choose between a property's names. */
function isKnown(key) {
  return (knownProperties ??= new Set(host.sheets.propertyNames())).has(cssName(key));
}

/** `changed` is called after each write. */
export function styleOf(element, changed = undefined) {
  const view = viewOf(element, "CSSStyleDeclaration");
  for (const name of changed ? ["setProperty", "removeProperty"] : []) {
    const write = view[name].bind(view);
    view[name] = (...values) => [write(...values), changed()][0];
  }
  return withProperties(view, changed);
}

function withProperties(view, changed = undefined) {
  const isProperty = (key) => cssName(key) !== null && !(key in view);
  const read = (key) => view.getPropertyValue(cssName(key)) || (isKnown(key) ? "" : undefined);
  return new Proxy(view, {
    get: (_, key) => (isProperty(key) ? read(key) : isIndex(key) ? view.names()[key] : view[key]),
    set(_, key, value) {
      if (!isProperty(key)) view[key] = value;
      else if (value !== undefined) view.setProperty(cssName(key), value);
      if (key === "cssText") changed?.();
      return true;
    },
    has: (_, key) => (isProperty(key) ? isKnown(key) : key in view),
  });
}

export function getComputedStyle(element, pseudoElement) {
  if (!element?.localName) throw new TypeError("getComputedStyle: parameter 1 is not of type 'Element'");
  host.animations.flush();
  const view = viewOf(element, "CSSStyleDeclaration");
  const isPseudo = pseudoElement?.startsWith?.(":");
  view.getPropertyValue = isPseudo ? (name) => host.sheets.pseudoValue(element, pseudoElement, name) : view.computed;
  return withProperties(view);
}
