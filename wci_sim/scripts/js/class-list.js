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
    // When the caller decides, the answer need not be waited for.
    toggle(token, isWanted) {
      return isWanted === undefined ? toggle.call(this, token) : (force.call(this, token, isWanted), !!isWanted);
    },
    get value() {
      return wrappers.get(this[HANDLE]).getAttribute("class") ?? "";
    },
    set value(text) {
      wrappers.get(this[HANDLE]).className = text;
    },
    toString() {
      return this.value;
    },
  });
};

export function tokenList(element) {
  const view = viewOf(element, "DOMTokenList");
  return indexed(view, () => view.toArray());
}
