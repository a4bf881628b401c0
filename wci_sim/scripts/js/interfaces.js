// The classes and services of interfaces.idl, each built when a page first meets it.

import { compute, look } from "./answers.js";
import { ask, change, note, repeat, state, tell } from "./channel.js";
import { COLLECTIONS, fixedCollection, liveCollection } from "./collections.js";
import { HANDLE, converter } from "./conversions.js";
import { load, table } from "./engine.js";
import { asInterface, cached, define, illegalConstructor, window } from "./globals.js";
import { RECORD, handleOf, onceBuilt } from "./records.js";

const { create, defineProperty, setPrototypeOf } = Object;
const PLAIN_TOKEN = /^[\w:-]+$/;
const SENDERS = { pure: compute, look, read: ask, call: change, later: tell, repeated: repeat, note };

/** An object's interface, and then the values of its `fixed` members. */
export const KIND = Symbol("kind");
/** The services, by name. @type {any} */
export const host = {};

const classes = create(null);
let known;

export function classOf(name) {
  if (classes[name]) return classes[name];
  const [, parent, mixins, file] = table.interfaces[name];
  const base = parent && classOf(parent);
  const kind = asInterface((file && load(file).constructors?.[name]) || defaultConstructor(name), name);
  if (base) setPrototypeOf(setPrototypeOf(kind, base).prototype, base.prototype);
  else defineProperty(kind.prototype, HANDLE, { get: ownHandle });
  classes[name] = kind;
  for (const mixin of mixins) addMembers(kind.prototype, mixin, table.mixins[mixin]);
  addMembers(kind.prototype, name, table.interfaces[name]);
  return kind;
}

function ownHandle() {
  return this[RECORD] && handleOf(this[RECORD]);
}

function defaultConstructor(name) {
  if (!/^HTML\w*Element$/.test(name)) return illegalConstructor();
  return function () {
    return load("./custom-elements.js").construct(new.target, name);
  };
}

/** A side of an element, such as its style, which shares the element's record. */
export function viewOf(element, name) {
  const view = create(classOf(name).prototype);
  view[RECORD] = element[RECORD];
  return view;
}

function addMembers(target, owner, [group, , , file, members]) {
  for (const member of JSON.parse(members)) define(target, member[1], describe(group, member));
  if (file) load(file).additions?.[owner]?.(target);
  return target;
}

function describe(group, { 0: kind, 1: name, 2: operation, 3: types, 4: result }) {
  if (types) return { value: method(group, kind, name, operation, types, result), writable: true };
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
        return cached(this, name, () => look([operation, this[HANDLE]]));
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
  const isStable = table.stable.includes(operation);
  const attribute = table.derived.includes(operation) && name.toLowerCase();
  function get() {
    const read = () => look([operation, this[HANDLE]], isStable);
    const value = attribute ? known.byAttribute(this, attribute, `${operation}`, read) : read();
    if (kind === "get" && result) return fixedCollection(collection(result), value);
    return result === "number" ? (value ?? NaN) : value;
  }
  if (kind === "get") return { get };
  if (kind === "url") {
    return {
      // Before a bundler adds a `link`, it reads the address of each that the page has.
      get() {
        const read = () => get.call(this);
        return this.localName === "link"
          ? known.byAttribute(this, name, `link ${window.document.baseURI}`, read)
          : read();
      },
      set: mirror(name.toLowerCase(), "string").set,
    };
  }
  const convert = converter(result);
  return {
    get,
    set(value) {
      const call = [operation + 1, this[HANDLE], convert(value)];
      if (kind === "rewrite") state.isTreeDirty = true;
      if (kind !== "rewrite" || !(state.custom || state.aroundFocus.includes(call[1]))) return tell(call);
      change(call);
      if (result === "markup" && !this.isConnected && this.localName !== "template") state.custom?.upgradeIn(this);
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

function method(group, kind, name, operation, types, result) {
  let converters;
  const repeats = types.at(-1)?.endsWith("...");
  const hasToken = types[0] === "token";
  const mayWait = kind === "later" && group === "view";
  // Python gives null for nothing, which only our own services may mean as a value.
  const isVoid = kind === "call" && group !== "service";
  const send = kind === "look" && table.stable.includes(operation) ? (call) => look(call, true) : SENDERS[kind];
  return {
    [name](...values) {
      converters ??= types.map(converter);
      const call = [operation, null];
      const count = repeats ? values.length : converters.length;
      for (let index = 0; index < count; index++) call[index + 2] = converters[repeats ? 0 : index](values[index]);
      const target = this ?? window;
      if (mayWait && target[RECORD]?.handle === null) {
        target[RECORD].hasDeferredAttributes = true;
        return onceBuilt(target[RECORD], () => tell([operation, target[HANDLE], ...call.slice(2)]));
      }
      call[1] = target[HANDLE];
      if (kind === "live") return liveCollection(collection(result), call);
      if (hasToken && !PLAIN_TOKEN.test(call[2])) return void change(call);
      const answer = send(call);
      return result ? fixedCollection(collection(result), answer) : (answer ?? (isVoid ? undefined : answer));
    },
  }[name];
}

for (const name in table.services) {
  const make = () => defineProperty(host, name, { value: addMembers({}, name, table.services[name]) })[name];
  defineProperty(host, name, { get: make, configurable: true });
}
