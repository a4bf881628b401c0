// An element's inline and computed style.

import { isIndex } from "./collections.js";
import { extend } from "./globals.js";
import { viewOf } from "./interfaces.js";

const cssName = (key) =>
  key === "cssFloat" ? "float" : key.replace(/^webkit|[A-Z]/g, (part) => `-${part.toLowerCase()}`);

export const additions = {};

additions.CSSStyleDeclaration = (prototype) => {
  const { setProperty } = prototype;
  extend(prototype, {
    get length() {
      return this.names().length;
    },
    item(index) {
      return this.names()[index] ?? "";
    },
    setProperty(name, value, priority = "") {
      setProperty.call(this, name, value ?? "", priority);
    },
    [Symbol.iterator]() {
      return this.names().values();
    },
  });
};

export function styleOf(element, reader) {
  const view = viewOf(element, "CSSStyleDeclaration");
  const isProperty = (key) => typeof key === "string" && /^-?[a-z][\w-]*$/.test(key) && !(key in view);
  if (reader === "computed") view.getPropertyValue = view.computed;
  return new Proxy(view, {
    get: (_, key) => (isProperty(key) ? view[reader](cssName(key)) : isIndex(key) ? view.names()[key] : view[key]),
    set(_, key, value) {
      if (!isProperty(key)) view[key] = value;
      else if (value !== undefined) view.setProperty(cssName(key), value);
      return true;
    },
    has: (_, key) => isProperty(key) || key in view,
  });
}

export const getComputedStyle = (element) => styleOf(element, "computed");
