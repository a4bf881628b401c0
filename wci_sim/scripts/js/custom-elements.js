// Definitions, upgrades and reactions: https://html.spec.whatwg.org/multipage/custom-elements.html

import { notices, revive, state, wrappers } from "./channel.js";
import { load } from "./engine.js";
import { guarded, reportError } from "./errors.js";
import { DOMException } from "./exceptions.js";
import { window } from "./globals.js";
import { classOf, host } from "./interfaces.js";
import { RECORD } from "./records.js";

const { create, getPrototypeOf, setPrototypeOf } = Object;
const LIFECYCLE = ["connectedCallback", "disconnectedCallback", "attributeChangedCallback"];
const OF_FORMS = ["formAssociatedCallback", "formDisabledCallback", "formResetCallback"];
const CONSTRUCTED = Symbol("constructed");
const REACTIONS = Symbol("reactions");
const resolved = Promise.resolve();

/** On an element whose class has taken it: its definition, and what it has been told of its form. */
export const CUSTOM = Symbol("custom");

const byName = new Map();
const byConstructor = new Map();
const awaited = new Map();

// Reactions. Each element has its own queue, and each call to Python runs those of the elements that it touched.

let touched = [];

notices.reactions = (reactions) => {
  if (!touched.length) resolved.then(react); // In case no call that changes the page is waiting for them.
  for (const [element, ...reaction] of revive(reactions)) {
    if (reaction[0] !== "upgrade" && !element[CUSTOM]?.isReady) continue;
    (element[REACTIONS] ??= []).push(reaction);
    touched.push(element);
  }
};

function react() {
  if (!touched.length) return;
  const elements = touched;
  touched = [];
  elements.forEach(runReactions);
}

function runReactions(element) {
  for (const queue = element[REACTIONS]; queue.length;) {
    const [name, ...values] = queue.shift();
    if (name === "upgrade") upgrade(element);
    else if (name === "form") tellOfForm(element, values[0], values[1]);
    else if (name !== "attributeChangedCallback" || element[CUSTOM].definition.observed.has(values[0])) {
      callBack(element, name, ...values);
    }
  }
}

function callBack(element, name, ...values) {
  const callback = element[CUSTOM].definition.callbacks[name];
  if (callback) guarded(callback, element, ...values);
}

function tellOfForm(element, form, isDisabled) {
  const told = element[CUSTOM];
  if (told.form !== form) callBack(element, "formAssociatedCallback", (told.form = form));
  if (told.isDisabled !== isDisabled) callBack(element, "formDisabledCallback", (told.isDisabled = isDisabled));
}

// Making and upgrading elements

function take(element, definition, isReady) {
  element[CUSTOM] = { definition, isReady, form: null, isDisabled: false };
}

function upgrade(element) {
  if (element[CUSTOM]) return;
  const definition = byName.get(element.localName) ?? byName.get(element.getAttribute("is"));
  take(element, definition, false);
  const due = host.customElements.upgrade(element, definition.isFormAssociated);
  definition.upgrading.push(element);
  try {
    if (new definition.kind() !== element)
      throw new TypeError("a custom element's constructor returned another object");
  } catch (error) {
    return reportError(error);
  } finally {
    definition.upgrading.pop();
  }
  element[CUSTOM].isReady = true;
  (element[REACTIONS] ??= []).push(...due.map((reaction) => reaction.slice(1)));
  runReactions(element);
}

/** What `super()` does in a custom element's constructor. */
export function construct(kind, interfaceName) {
  const definition = byConstructor.get(kind);
  if (definition?.interfaceName !== interfaceName) throw new TypeError("Illegal constructor");
  const { upgrading, tag } = definition;
  let element = upgrading.at(-1);
  if (element === CONSTRUCTED) throw new TypeError("this custom element has already been constructed");
  if (element) upgrading[upgrading.length - 1] = CONSTRUCTED;
  else {
    take((element = load("./document.js").plainElement(tag)), definition, true);
    host.customElements.adopt(element, definition.isFormAssociated);
  }
  return setPrototypeOf(element, kind.prototype);
}

/** What the rest of the bindings ask, as `state.custom`, once a page has defined an element. */
const hooks = {
  react,
  /** Whether a change to this attribute may call it back. */
  observes: (element, name) => {
    const definition = element[CUSTOM]?.definition;
    return definition && (definition.observed.has(name) || definition.isFormAssociated);
  },
  owns: (handle) => wrappers.get(handle)?.[CUSTOM] !== undefined,
  /** Whether it is a custom element, or could become one. */
  mayTake: (element) => element[RECORD].kind[3]?.includes("-") || element[CUSTOM] || element[RECORD].attributes?.is,
  upgradeIn: (root) => root[RECORD]?.handle === null || host.customElements.candidates(root).forEach(upgrade),
  /** A new element of a defined name, or nothing. */
  create(tag, is) {
    const definition = byName.get(is ?? tag);
    if (definition?.tag !== tag) return undefined;
    // An element that makes one of its own kind while it is being upgraded must not get itself.
    const { upgrading } = definition;
    definition.upgrading = [];
    try {
      return guarded(() => new definition.kind(), null);
    } finally {
      definition.upgrading = upgrading;
    }
  },
};

// The registry

function definitionFor(name, kind, tag) {
  const { prototype } = kind;
  const callbacks = create(null);
  for (const each of LIFECYCLE) callbacks[each] = prototype[each];
  const observed = new Set(callbacks.attributeChangedCallback ? Array.from(kind.observedAttributes ?? [], String) : []);
  const isFormAssociated = !!kind.formAssociated && tag === name;
  for (const each of isFormAssociated ? OF_FORMS : []) callbacks[each] = prototype[each];
  const base = tag === name ? classOf("HTMLElement") : getPrototypeOf(window.document.createElement(tag)).constructor;
  return { name, tag, kind, callbacks, observed, isFormAssociated, interfaceName: base.name, upgrading: [] };
}

export class CustomElementRegistry {
  define(name, kind, options) {
    if (typeof kind !== "function" || !kind.prototype) throw new TypeError("a custom element needs a class");
    host.customElements.checkName((name = `${name}`));
    if (byName.has(name) || byConstructor.has(kind)) {
      throw new DOMException(`the name "${name}" or this class has already been defined`, "NotSupportedError");
    }
    const definition = definitionFor(name, kind, options?.extends ?? name);
    byName.set(name, definition);
    byConstructor.set(kind, definition);
    state.custom = hooks;
    host.customElements.define(name, definition.tag, [...definition.observed]);
    awaited.get(name)?.resolve(kind);
  }
  get(name) {
    return byName.get(name)?.kind;
  }
  getName(kind) {
    return byConstructor.get(kind)?.name ?? null;
  }
  async whenDefined(name) {
    if (byName.has(name)) return byName.get(name).kind;
    host.customElements.checkName(name);
    if (!awaited.has(name)) awaited.set(name, Promise.withResolvers());
    return awaited.get(name).promise;
  }
  upgrade(root) {
    state.custom?.upgradeIn(root);
  }
}

export const customElements = new CustomElementRegistry();
