// Builds the classes of interfaces.idl and carries their calls to Python.
//
// The files that worker.py calls the core are joined into the body of one function, whose parameters are `table`,
// `callHost`, `evaluate` and `readPart`. The others are run inside that function when a page first needs them.

// Taken now, since a page may use these names for things of its own, such as a `Map` that shows streets.
const { Array, DOMException, Error, Map, Number, Object, Promise, Proxy, Reflect, Set, String, Symbol } = globalThis;
const { parse, stringify } = JSON;
const { create, defineProperty, getOwnPropertyDescriptors, defineProperties, setPrototypeOf } = Object;
const { isArray } = Array;
const window = globalThis;
for (const name of ["callHost", "evaluate", "readPart", "Atomics", "SharedArrayBuffer"]) delete window[name];

const HANDLE = Symbol("handle");
const FIXED = Symbol("fixed");
const CACHE = Symbol("cache");
const BATCH_CALLS = 500;
const BATCH_CHARACTERS = 1 << 20;

const wrappers = [];
const classes = {};
const host = {};
/** What Python can ask for, by name. */
const entries = {};
let waiting = [];
let waitingCharacters = 0;
/** Grows whenever the page may have changed. */
let epoch = 0;
let now = 0;

// Talking to Python

/** Thrown through the script's stack when the host program's own code has raised; Python raises it again. */
class HostError extends Error {}

function takeWaiting() {
  const calls = waiting;
  waiting = [];
  waitingCharacters = 0;
  const text = stringify(calls);
  return text.includes("\\ud") ? stringify(calls, (_, value) => value?.toWellFormed?.() ?? value) : text;
}

function ask(call) {
  waiting[waiting.length] = call;
  const answer = parse(callHost(takeWaiting()));
  if (isArray(answer)) return revive(answer[0]);
  const kind = { "": HostError, RangeError, TypeError }[answer.name];
  throw kind ? new kind(answer.message) : new DOMException(answer.message, answer.name);
}

function change(call) {
  try {
    return ask(call);
  } finally {
    epoch++;
  }
}

function tell(call) {
  epoch++;
  if (waiting.length >= BATCH_CALLS || waitingCharacters > BATCH_CHARACTERS) ask(call);
  else waiting[waiting.length] = call;
}

function revive(value) {
  if (typeof value !== "object" || value === null) return value;
  if (isArray(value)) {
    for (let index = 0; index < value.length; index++) value[index] = revive(value[index]);
    return value;
  }
  if (value.$ === undefined) return value;
  return value.as === undefined ? wrappers[value.$] : wrap(value);
}

/** The object that a constructor is making, which the next new handle belongs to. */
let unborn = null;

function wrap({ $: handle, as: name, with: fixed }) {
  const object = unborn ?? create(classOf(name).prototype);
  unborn = null;
  object[HANDLE] = handle;
  object[FIXED] = fixed;
  return (wrappers[handle] = name === "HTMLFormElement" ? withNamedControls(object) : object);
}

function construct(object, make) {
  // Waiting writes can run listeners, which would be given the unborn object.
  if (waiting.length) host.loader.readyState();
  unborn = object;
  try {
    make();
  } finally {
    unborn = null;
  }
}

// Arguments

function toText(value) {
  const text = `${value}`;
  waitingCharacters += text.length;
  return text;
}

const toHandle = (value) => (value?.[HANDLE] === undefined ? 0 : { $: value[HANDLE] });
const CONVERTERS = {
  string: toText,
  token: toText,
  text: (value) => (value === null ? "" : toText(value)),
  bool: (value) => !!value,
  int: (value) => value | 0,
  number: (value) => +value,
  data: (value) => value ?? null,
  child: (value) => toHandle(value) || toText(value),
  "bool?": (value) => (value === undefined ? null : !!value),
};

function converter(type) {
  if (CONVERTERS[type]) return CONVERTERS[type];
  if (type.endsWith("...")) return converter(type.slice(0, -3));
  if (!type.endsWith("?")) return toHandle;
  const convert = converter(type.slice(0, -1));
  return (value) => (value === undefined || value === null ? null : convert(value));
}

// Members

const PLAIN_TOKEN = /^[\w:-]+$/;

function method(kind, operation, types, result) {
  let converters, repeats, hasTokens;
  const send = kind === "later" ? tell : kind === "call" ? change : ask;
  return function (...values) {
    if (!converters) {
      converters = types.map(converter);
      repeats = types.at(-1)?.endsWith("...");
      hasTokens = types[0]?.startsWith("token");
    }
    const call = [operation, (this ?? window)[HANDLE]];
    const count = repeats ? values.length : converters.length;
    for (let index = 0; index < count; index++) call[index + 2] = converters[repeats ? 0 : index](values[index]);
    if (kind === "live") return liveCollection(classes[result], call);
    if (hasTokens && !call.slice(2, repeats ? undefined : 3).every((token) => PLAIN_TOKEN.test(token))) change(call);
    else return result ? fixedCollection(classes[result], send(call)) : send(call);
  };
}

function describe([kind, name, operation, types, result]) {
  if (types) return { value: method(kind, operation, types, result), writable: true };
  if (kind === "fixed")
    return {
      get() {
        return this[FIXED][operation];
      },
    };
  if (kind === "live") {
    return {
      get() {
        return cached(this, name, () => liveCollection(classes[result], [operation, this[HANDLE]]));
      },
    };
  }
  function get() {
    const value = ask([operation, this[HANDLE]]);
    if (kind === "get" && result) return fixedCollection(classes[result], value);
    return result === "number" ? (value ?? NaN) : value;
  }
  if (kind === "get") return { get };
  return {
    get,
    set(value) {
      tell([operation + 1, this[HANDLE], CONVERTERS[result](value)]);
    },
  };
}

function addMembers(target, members) {
  for (const member of members) {
    const descriptor = describe(member);
    descriptor.configurable = descriptor.enumerable = true;
    defineProperty(target, member[1], descriptor);
  }
  return target;
}

function cached(object, key, make) {
  return ((object[CACHE] ??= create(null))[key] ??= make());
}

/** Add members that are written in JavaScript. */
function extend(target, members) {
  return defineProperties(target, getOwnPropertyDescriptors(members));
}

function expose(values) {
  for (const name in values) {
    const value = values[name];
    defineProperty(window, name, { value, writable: true, configurable: true });
    if (/^[A-Z]/.test(name) && value.prototype) nameClass(value, name);
  }
}

function nameClass(kind, name) {
  classes[name] = kind;
  defineProperty(kind.prototype, Symbol.toStringTag, { value: name, configurable: true });
}

function lazily(name, make) {
  const set = (value) => defineProperty(window, name, { value, writable: true, configurable: true });
  defineProperty(window, name, { get: () => (set(make()), window[name]), set, configurable: true });
}

// Classes, each built when a page first meets it

const rows = {};
const built = {};
/** The JavaScript half of each class, as a function of its prototype. */
const additions = {};

function classOf(name) {
  if (built[name]) return built[name];
  const [, , parent, members] = rows[name];
  const kind = (built[name] = classes[name] ?? defineProperty(illegalConstructor(), "name", { value: name }));
  if (parent) setPrototypeOf(setPrototypeOf(kind, classOf(parent)).prototype, classOf(parent).prototype);
  nameClass(kind, name);
  addMembers(kind.prototype, members);
  additions[name]?.(kind.prototype);
  return kind;
}

function illegalConstructor() {
  return function () {
    throw new TypeError("Illegal constructor");
  };
}

const { handlerTypes } = table;
for (const row of table.rows) {
  const [group, name, , members] = row;
  if (group === "service") host[name] = addMembers({}, members);
  else lazily(name, () => classOf(name));
  rows[name] = row;
}
