// The classes of events, made from Python's. An event crosses whole when it is dispatched, so reading one costs nothing.

import { revive } from "./channel.js";
import { elapsed } from "./clock.js";
import { HANDLE } from "./conversions.js";
import { load, table } from "./engine.js";
import { asInterface, cached, define, extend } from "./globals.js";

const { assign, create, fromEntries, getPrototypeOf, keys } = Object;
const { isArray } = Array;
const PHASES = { NONE: 0, CAPTURING_PHASE: 1, AT_TARGET: 2, BUBBLING_PHASE: 3 };
const FLAGS = ["bubbles", "cancelable", "composed"];
const COERCIONS = { boolean: (value) => !!value, number: (value) => +value || 0, string: (value) => `${value}` };

export const STATE = Symbol("state");

class State {
  timeStamp = elapsed();
  target = null;
  currentTarget = null;
  eventPhase = 0;
  path = [];
  /** What Python calls the event while it is being dispatched there. */
  number = undefined;
  defaultPrevented = false;
  isStopped = false;
  isStoppedAtOnce = false;
  isPassive = false;

  /** `fields` holds what differs from the class's defaults. */
  constructor(className, type, fields = create(null)) {
    this.fields = fields;
    this.className = className;
    this.type = type;
  }
}

const CLASS_NAME = Symbol("className");
const DEFAULTS = Symbol("defaults");

function initialize(event, type, init) {
  const defaults = event[DEFAULTS];
  const { fields } = (event[STATE] = new State(event[CLASS_NAME], `${type}`));
  for (const name of init ? keys(defaults) : []) {
    const value = init[name];
    if (value !== undefined && name !== "isTrusted") fields[name] = COERCIONS[typeof defaults[name]]?.(value) ?? value;
  }
}

function initializer(...names) {
  return function (type, ...values) {
    const given = ["bubbles", "cancelable", ...names].map((name, index) => [name, values[index]]);
    if (!this[STATE].eventPhase) initialize(this, type, fromEntries(given));
  };
}

class Event {
  constructor(type, init) {
    if (!arguments.length) throw new TypeError("an event needs a type");
    initialize(this, type, init);
  }
  get srcElement() {
    return this[STATE].target;
  }
  get cancelBubble() {
    return this[STATE].isStopped;
  }
  set cancelBubble(value) {
    if (value) this[STATE].isStopped = true;
  }
  get returnValue() {
    return !this[STATE].defaultPrevented;
  }
  set returnValue(value) {
    if (value === false) this.preventDefault();
  }
  composedPath() {
    return [...this[STATE].path];
  }
  preventDefault() {
    const state = this[STATE];
    if (state.fields.cancelable && !state.isPassive) state.defaultPrevented = true;
  }
  stopPropagation() {
    this[STATE].isStopped = true;
  }
  stopImmediatePropagation() {
    this[STATE].isStopped = this[STATE].isStoppedAtOnce = true;
  }
}

function addAliases(prototype, aliases) {
  for (const alias of keys(aliases)) {
    define(prototype, alias, {
      get() {
        return this[aliases[alias]];
      },
    });
  }
}

function getModifierState(key) {
  return this[{ Alt: "altKey", Control: "ctrlKey", Meta: "metaKey", Shift: "shiftKey" }[key]] ?? false;
}

/** What each class has beyond its fields. */
const ADDITIONS = {
  Event(prototype) {
    for (const name of ["type", "target", "currentTarget", "eventPhase", "defaultPrevented", "timeStamp"]) {
      define(prototype, name, {
        get() {
          return this[STATE][name];
        },
      });
    }
    assign(Event, PHASES);
    extend(prototype, { ...PHASES, initEvent: initializer() });
  },
  CustomEvent: (prototype) => extend(prototype, { initCustomEvent: initializer("detail") }),
  UIEvent: (prototype) => extend(prototype, { initUIEvent: initializer("view", "detail") }),
  InputEvent: (prototype) =>
    extend(prototype, {
      dataTransfer: null,
      getTargetRanges() {
        return this.type === "beforeinput" && this.target?.isContentEditable
          ? load("./ranges.js").selectedRanges()
          : [];
      },
    }),
  KeyboardEvent: (prototype) => extend(prototype, { getModifierState }),
  MouseEvent(prototype) {
    const rest = "screenX screenY clientX clientY ctrlKey altKey shiftKey metaKey button relatedTarget".split(" ");
    extend(prototype, { getModifierState, initMouseEvent: initializer("view", "detail", ...rest) });
    addAliases(prototype, { x: "clientX", y: "clientY", pageX: "clientX", pageY: "clientY" });
    addAliases(prototype, { layerX: "clientX", layerY: "clientY" });
  },
  PopStateEvent: (prototype) =>
    extend(prototype, {
      get state() {
        return this.isTrusted ? load("./location.js").history.state : (this[STATE].fields.state ?? null);
      },
    }),
  StorageEvent: (prototype) =>
    extend(prototype, {
      get storageArea() {
        const area = this[STATE].fields.storageArea ?? null;
        return this.isTrusted ? load("./storage.js")[area] : area;
      },
    }),
  FormDataEvent: (prototype) =>
    extend(prototype, {
      get formData() {
        return cached(this, "formData", () => load("./form-data.js").formDataOf(this[STATE].number));
      },
    }),
};

const classes = create(null);

/** @returns {any} */
export function eventClass(name) {
  if (classes[name]) return classes[name];
  const [parent, defaults] = table.events[name];
  const base = parent && eventClass(parent);
  const kind = (classes[name] = asInterface(base ? class extends base {} : Event, name));
  const { prototype } = kind;
  if (!parent) for (const flag of [...FLAGS, "isTrusted"]) defaults[flag] = false;
  prototype[CLASS_NAME] = name;
  prototype[DEFAULTS] = { ...prototype[DEFAULTS], ...defaults };
  for (const field of keys(defaults)) {
    define(prototype, field, {
      get() {
        const value = this[STATE].fields[field];
        return value === undefined ? defaults[field] : value;
      },
    });
  }
  ADDITIONS[name]?.(prototype);
  return kind;
}

/** An event of the browser's own. Its class is not found by way of `window`, where the page may have put another. */
export function newEvent(className, type, fields = {}) {
  const event = create(eventClass(className).prototype);
  event[STATE] = new State(className, type);
  assign(event[STATE].fields, { isTrusted: true }, fields);
  return event;
}

// Crossing

export function eventFromPython(className, type, fields) {
  for (const name in fields) if (typeof fields[name] === "object") fields[name] = revive(fields[name]);
  const event = create(eventClass(className).prototype);
  event[STATE] = new State(className, type, fields);
  return event;
}

/** A copy of the part of a value that Python listeners can read. */
function asData(value, depth = 0) {
  if (typeof value !== "object" || value === null) return (typeof value) in COERCIONS ? value : null;
  if (!depth && value[HANDLE] !== undefined) return { $: value[HANDLE] };
  const isPlain = isArray(value) || getPrototypeOf(value) === Object.prototype;
  if (!isPlain || depth > 4) return null;
  if (isArray(value)) return value.map((each) => asData(each, depth + 1));
  return fromEntries(keys(value).map((key) => [key, asData(value[key], depth + 1)]));
}

export const fieldsForPython = ({ fields }) => fromEntries(keys(fields).map((name) => [name, asData(fields[name])]));
