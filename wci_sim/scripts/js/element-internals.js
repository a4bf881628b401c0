// What a custom element keeps to itself: its part in a form, and its states.

import { addAria } from "./aria.js";
import { CUSTOM } from "./custom-elements.js";
import { load } from "./engine.js";
import { DOMException } from "./exceptions.js";
import { cached, extend } from "./globals.js";
import { host, viewOf } from "./interfaces.js";

const ELEMENT = Symbol("element");

export class CustomStateSet extends Set {
  add(state) {
    return this.#changed(super.add(`${state}`));
  }
  delete(state) {
    return this.#changed(super.delete(state));
  }
  clear() {
    this.#changed(super.clear());
  }
  #changed(result) {
    host.customElements.setStates(this[ELEMENT], [...this]);
    return result;
  }
}

export function attachInternals(element) {
  const custom = element[CUSTOM];
  if (custom?.definition.tag !== custom?.definition.name || !custom || custom.internals) {
    throw new DOMException("only a custom element has internals, and it gets them once", "NotSupportedError");
  }
  custom.internals = viewOf(element, "ElementInternals");
  return Object.assign(custom.internals, { [ELEMENT]: element });
}

export const additions = {};

additions.ElementInternals = (prototype) => {
  const { setValidity } = prototype;
  load("./controls.js").additions.Control(prototype);
  const defaults = (internals) => cached(internals, "aria", () => new Map());
  addAria(
    prototype,
    (internals, name) => defaults(internals).get(name) ?? null,
    (internals, name, value) => defaults(internals).set(name, value),
  );
  extend(prototype, {
    get shadowRoot() {
      return host.customElements.shadowOf(this[ELEMENT]);
    },
    get states() {
      return cached(this, "states", () => Object.assign(new CustomStateSet(), { [ELEMENT]: this[ELEMENT] }));
    },
    setFormValue(value) {
      load("./form-data.js").setFormValue(this[ELEMENT], value);
    },
    setValidity(flags, message) {
      const raised = [];
      for (const flag in flags) if (flags[flag] && flag !== "valid") raised.push(flag);
      if (raised.length && !message) throw new TypeError("an invalid control needs a message");
      setValidity.call(this, raised, message ?? "");
    },
  });
};
