// The classes and services of interfaces.idl, each built when a page first meets it.

import { compute, look, read, readSteady } from "./answers.js";
import { ask, change, foresee, note, state, tell } from "./channel.js";
import { COLLECTIONS, fixedCollection, liveCollection } from "./collections.js";
import { HANDLE, converter } from "./conversions.js";
import { load, table } from "./engine.js";
import { asInterface, cached, define, illegalConstructor, window } from "./globals.js";

const { create, defineProperty, setPrototypeOf } = Object;
const PLAIN_TOKEN = /^[\w:-]+$/;
const SENDERS = { pure: compute, look, read: ask, call: change, later: tell, foreseen: foresee, note };

/** An object's interface, and then the values of its `fixed` members. */
export const KIND = Symbol("kind");
/** The services, by name. @type {any} */
export const host = {};

const classes = create(null);
let known;

export function classOf(name) {
  if (classes[name]) return classes[name];
  const [parent, mixins, file, members] = table.interfaces[name];
  const base = parent && classOf(parent);
  const kind = asInterface((file && load(file).constructors?.[name]) || defaultConstructor(name), name);
  if (base) setPrototypeOf(setPrototypeOf(kind, base).prototype, base.prototype);
  classes[name] = kind;
  for (const mixin of mixins) addMembers(kind.prototype, mixin, table.mixins[mixin][2], table.mixins[mixin][3]);
  addMembers(kind.prototype, name, file, members);
  return kind;
}

function defaultConstructor(name) {
  if (!/^HTML\w*Element$/.test(name)) return illegalConstructor();
  return function () {
    return load("./custom-elements.js").construct(new.target, name);
  };
}

/** A side of an element, such as its class list, which shares the element's handle. */
export function viewOf(element, name) {
  const view = create(classOf(name).prototype);
  view[HANDLE] = element[HANDLE];
  return view;
}

function addMembers(target, owner, file, members) {
  for (const member of JSON.parse(members)) define(target, member[1], describe(member));
  if (file) load(file).additions?.[owner]?.(target);
  return target;
}

function describe([kind, name, operation, types, result]) {
  if (types) return { value: method(kind, name, operation, types, result), writable: true };
  if (kind === "fixed") {
    return {
      get() {
        return this[KIND][operation + 1];
      },
    };
  }
  if (kind === "lasting") {
    return {
      get() {
        return cached(this, name, () => read(operation, this[HANDLE]));
      },
    };
  }
  if (kind === "live") {
    return {
      get() {
        return cached(this, name, () => liveCollection(collection(result), [operation, this[HANDLE]]));
      },
    };
  }
  if (kind === "mirror") return mirror(operation, result);
  const valueOf = table.steady.includes(operation) ? readSteady : read;
  function get() {
    const value = valueOf(operation, this[HANDLE]);
    if (kind === "get" && result) return fixedCollection(collection(result), value);
    return result === "number" ? (value ?? NaN) : value;
  }
  if (kind === "get") return { get };
  const convert = converter(result);
  return {
    get,
    set(value) {
      const call = [operation + 1, this[HANDLE], convert(value)];
      if (kind === "rewrite") state.isTreeInDoubt = true;
      if (kind !== "rewrite" || !state.custom) return tell(call);
      change(call);
      if (result === "markup" && !this.isConnected && this.localName !== "template") state.custom.upgradeIn(this);
    },
  };
}

/** A property that is no more than an attribute's text, or whether it is there. */
function mirror(attribute, type) {
  known ??= load("./known-attributes.js");
  const { getAttribute, setAttribute } = known;
  const convert = converter(type);
  return {
    get() {
      const text = getAttribute(this, attribute);
      return type === "bool" ? text !== null : (text ?? "");
    },
    set(value) {
      if (type !== "bool") setAttribute(this, attribute, convert(value));
      else if (!value || getAttribute(this, attribute) === null) setAttribute(this, attribute, value ? "" : null);
    },
  };
}

const collection = (name) => COLLECTIONS[name] ?? load("./controls.js")[name];

function method(kind, name, operation, types, result) {
  let converters;
  const repeats = types.at(-1)?.endsWith("...");
  const hasTokens = types[0]?.startsWith("token");
  const send = SENDERS[kind];
  return {
    [name](...values) {
      converters ??= types.map(converter);
      const call = [operation, (this ?? window)[HANDLE]];
      const count = repeats ? values.length : converters.length;
      for (let index = 0; index < count; index++) call[index + 2] = converters[repeats ? 0 : index](values[index]);
      if (kind === "live") return liveCollection(collection(result), call);
      if (hasTokens && !call.slice(2, repeats ? undefined : 3).every((token) => PLAIN_TOKEN.test(token))) change(call);
      else return result ? fixedCollection(collection(result), send(call)) : send(call);
    },
  }[name];
}

for (const name in table.services) {
  const make = () => defineProperty(host, name, { value: addMembers({}, name, "", table.services[name][3]) })[name];
  defineProperty(host, name, { get: make, configurable: true });
}
