// An element's class list.

import { wrappers } from "./channel.js";
import { listClass, indexed } from "./collections.js";
import { HANDLE } from "./conversions.js";
import { extend } from "./globals.js";
import { viewOf } from "./interfaces.js";

export const additions = {};

additions.DOMTokenList = (prototype) => {
  const { force, toggle } = prototype;
  delete prototype.force;
  const list = listClass("forEach", "entries", "keys", "values").prototype;
  delete list.constructor;
  extend(prototype, list);
  extend(prototype, {
    contains(token) {
      return `${token}` !== "" && this.value.split(/[ \t\n\f\r]+/).includes(`${token}`);
    },
    // When the caller decides, the answer need not be waited for.
    toggle(token, isWanted) {
      return isWanted === undefined ? toggle.call(this, token) : (force.call(this, token, isWanted), !!isWanted);
    },
    get value() {
      return wrappers.get(this[HANDLE]).getAttribute("class") ?? "";
    },
    set value(text) {
      wrappers.get(this[HANDLE]).setAttribute("class", text);
    },
    toString() {
      return this.value;
    },
  });
};

const LINK_KINDS = new Set(["modulepreload", "noopener", "noreferrer", "prefetch", "preload", "stylesheet"]);

/** The list of another attribute. Python works out each change on the class list of a spare element. */
export function otherTokenList(element, attribute) {
  const spare = element.ownerDocument.createElement("b");
  function onSpare(use) {
    const before = (spare.className = element.getAttribute(attribute) ?? "");
    const result = use(spare.classList);
    if (spare.className !== before) element.setAttribute(attribute, spare.className);
    return result;
  }
  return new Proxy(spare.classList, {
    get(list, key) {
      if (key === "supports") return (token) => attribute === "rel" && LINK_KINDS.has(token);
      if (typeof list[key] !== "function" || key === "constructor") return onSpare(() => list[key]);
      return (...values) => onSpare(() => list[key](...values));
    },
    set: (_, key, value) => onSpare((list) => Reflect.set(list, key, value)),
  });
}

export function tokenList(element) {
  const view = viewOf(element, "DOMTokenList");
  return indexed(view, () => view.toArray());
}
