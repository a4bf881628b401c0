// Listeners and `on…` handlers. They are kept on their targets. Python knows only which types each node listens for,
// works out an event's path, and does what follows from the event.

import { entries, notices, startRun, state as channel, wrappers } from "./channel.js";
import { HANDLE } from "./conversions.js";
import { load, table } from "./engine.js";
import { guarded, reportError } from "./errors.js";
import { STATE, eventClass, eventFromPython, fieldsForPython } from "./events.js";
import { define, extend, window } from "./globals.js";
import { KIND, host } from "./interfaces.js";
import { knownAttribute } from "./known-attributes.js";
import { LISTENERS, RECORD } from "./records.js";
import { rootOf } from "./tree.js";

/** The event whose listener is running. */
export const running = { event: undefined };

/** The types that something in the page listens for, or may. Those of handlers can also have effects of their own. */
const heardTypes = new Set(table.handlerTypes);
notices.heard = (types) => types.forEach((type) => heardTypes.add(type));

// Lists of listeners, which are replaced and never changed, as a dispatch may be going through the old one

const hasAny = (listeners, capture) => listeners.some((each) => each.capture === capture);
const captures = (options) => (Object(options) === options ? !!options.capture : !!options);
/** Python learns of a local node's listeners when it builds that. */
const isInPython = (target) => typeof target[RECORD]?.handle === "number";

function add(target, type, listener, isFirst = false) {
  if (type === "compositionupdate" && listener.capture) load("./react-props.js").watchProps(target);
  heardTypes.add(type);
  const listeners = (target[LISTENERS] ??= new Map());
  const old = listeners.get(type);
  listeners.set(type, !old ? [listener] : isFirst ? [listener, ...old] : [...old, listener]);
  if (!isInPython(target) || (old && hasAny(old, listener.capture))) return;
  const { handle } = target[RECORD];
  const isAlike = channel.run?.[0] === table.listen && channel.run[2] === handle;
  (isAlike ? channel.run : startRun(table.listen, null, handle)).push([type, listener.capture]);
  channel.effects++;
}

function remove(target, type, listener) {
  if (!listener || listener.isRemoved) return;
  listener.isRemoved = true;
  const kept = target[LISTENERS].get(type).filter((each) => each !== listener);
  target[LISTENERS].set(type, kept);
  if (isInPython(target) && !hasAny(kept, listener.capture)) host.listeners.remove(target, type, listener.capture);
}

entries.forgetPageListeners = () => {
  for (const target of [window, window.document]) {
    for (const [type, listeners] of target[LISTENERS] ?? []) for (const each of listeners) remove(target, type, each);
  }
};

const find = (target, type, callback, capture) =>
  target[LISTENERS]?.get(type)?.find(
    (each) => each.callback === callback && each.capture === capture && !each.isHandler,
  );

// Dispatch: https://dom.spec.whatwg.org/#concept-event-dispatch

/** Go through the stops from `first` to `last`. An event stops at each target on its way down, and again on its way up. */
function* propagate(event, path, first, last) {
  const state = event[STATE];
  state.path = path;
  for (let stop = first; stop <= last && !state.isStopped; stop++) {
    const capture = stop < path.length;
    const target = path[capture ? path.length - 1 - stop : stop - path.length];
    const listeners = target[LISTENERS]?.get(state.type);
    if (listeners === undefined) continue;
    state.currentTarget = target;
    state.eventPhase = target === state.target ? 2 : capture ? 1 : 3;
    for (let at = 0; at < listeners.length && !state.isStoppedAtOnce; at++) {
      const listener = listeners[at];
      if (listener.capture !== capture || listener.isRemoved) continue;
      if (listener.once) remove(target, state.type, listener);
      const outer = running.event;
      running.event = event;
      state.isPassive = listener.passive;
      try {
        call(listener, target, event);
      } catch (error) {
        reportError(error);
      }
      running.event = outer;
      state.isPassive = false;
      yield;
    }
  }
  state.path = [];
  state.currentTarget = null;
  state.eventPhase = 0;
}

function call(listener, target, event) {
  if (!listener.isHandler) {
    const { callback } = listener;
    if (typeof callback === "function") callback.call(target, event);
    else callback.handleEvent(event);
  } else if (target === window && event instanceof eventClass("ErrorEvent")) {
    const { message, filename, lineno, colno, error } = event;
    if (compiled(listener)?.call(target, message, filename, lineno, colno, error) === true) event.preventDefault();
  } else if (compiled(listener)?.call(target, event) === false) {
    event.preventDefault();
  }
}

/** The events that Python is dispatching, by number. Those that scripts made are below zero. */
const dispatched = new Map();
let depth = 0;

/** Each row is a `_Leg` of `listeners.py`. They are taken in turn, until something comes of one. */
entries.propagate = function* (handlers, ...rows) {
  const { effects } = channel;
  for (let index = 0; index < rows.length; index++) {
    const { 0: number, 1: type, 2: className, 3: fields, 4: target, 5: path, 6: first, 7: last } = rows[index];
    const { 8: isCancelled, 9: relatedTarget } = rows[index];
    if (className) dispatched.set(number, eventFromPython(className, type, fields));
    const event = dispatched.get(number);
    const state = event[STATE];
    if (!index && handlers) for (const [holder, attribute] of handlers) takeUpAttribute(holder, type, attribute);
    state.number = number;
    state.target = wrappers.get(target);
    state.defaultPrevented = isCancelled;
    if (relatedTarget) state.fields.relatedTarget = relatedTarget;
    for (let at = 0; at < path.length; at++) path[at] = wrappers.get(path[at]);
    yield* propagate(event, path, first, last);
    const { defaultPrevented, isStopped, isStoppedAtOnce } = state;
    state.isStopped = state.isStoppedAtOnce = false;
    if (isStopped || defaultPrevented !== isCancelled || (effects !== channel.effects && index < rows.length - 1)) {
      return host.listeners.outcome(number, defaultPrevented, isStopped, isStoppedAtOnce);
    }
  }
};

/** Dispatch an event, and give false if it was cancelled. */
export function fire(target, event) {
  const state = event[STATE];
  if (state.eventPhase) {
    const { DOMException } = load("./exceptions.js");
    throw new DOMException(`this ${state.type} event is already being dispatched`, "InvalidStateError");
  }
  state.target = target;
  const isUnheard = !heardTypes.has(state.type) && target[RECORD] && rootOf(target) === wrappers.get(1);
  if (isUnheard || target[HANDLE] === undefined) {
    for (const steps = propagate(event, [target], 0, 1); !steps.next().done;);
    state.isStopped = state.isStoppedAtOnce = false;
    return !state.defaultPrevented;
  }
  dispatched.set(--depth, event);
  try {
    const { className, type, defaultPrevented } = state;
    const goesOn = host.listeners.dispatch(target, depth, className, type, fieldsForPython(state), defaultPrevented);
    state.defaultPrevented = !goesOn;
    return goesOn;
  } finally {
    dispatched.delete(depth++);
  }
}

export const constructors = { EventTarget: class {} };

export const additions = {
  EventTarget: (prototype) =>
    extend(prototype, {
      addEventListener(type, callback, options) {
        const { once, passive, signal } = Object(options);
        const target = this ?? window;
        const capture = captures(options);
        if (!callback || signal?.aborted || find(target, `${type}`, callback, capture)) return;
        const listener = { callback, capture, once: !!once, passive: !!passive };
        add(target, `${type}`, listener);
        signal?.addEventListener("abort", () => remove(target, `${type}`, listener));
      },
      removeEventListener(type, callback, options) {
        remove(this ?? window, `${type}`, find(this ?? window, `${type}`, callback, captures(options)));
      },
      dispatchEvent(event) {
        if (!event?.[STATE]) throw new TypeError("EventTarget.dispatchEvent: parameter 1 is not of type 'Event'");
        if (!event[STATE].eventPhase) event[STATE].fields.isTrusted = false;
        return fire(this ?? window, event);
      },
    }),
  GlobalEventHandlers: (prototype) => addHandlers(prototype, table.handlerTypes),
};

// Handlers: https://html.spec.whatwg.org/multipage/webappapis.html#event-handler-attributes

const handlerOf = (target, type) => target[LISTENERS]?.get(type)?.find((each) => each.isHandler);

/** `attribute` is the code of an `on…` attribute, with its line and its element, until it is first needed. */
function setHandler(target, type, callback, attribute, isFirst = false) {
  const handler = handlerOf(target, type);
  if (!callback && !attribute) remove(target, type, handler);
  else if (handler) Object.assign(handler, { callback, attribute });
  else add(target, type, { callback, attribute, capture: false, isHandler: true }, isFirst);
}

function takeUpAttribute(target, type, [source, line, element, isFirst]) {
  setHandler(target, type, null, source === null ? null : [source, line, element], isFirst);
}

function compiled(handler) {
  if (handler?.attribute) {
    const [source, line, element] = handler.attribute;
    handler.attribute = null;
    const scopes = "with (arguments[0]) with (arguments[1]) with (arguments[2])";
    const code = `(function () { ${scopes} return function (event) {${source}\n}})`;
    const document = wrappers.get(1);
    handler.callback = load("./scripts.js").evaluate(code, document.URL, line)(document, element.form ?? {}, element);
  }
  return handler?.callback ?? null;
}

const holderOf = (target, type) =>
  target[KIND]?.[3] === "body" && table.windowHandlerTypes.includes(type) ? window : target;

const mayHaveAttribute = (target, type) =>
  isInPython(target) && (handlerOf(target, type) || knownAttribute(target, `on${type}`) !== null);

export function addHandlers(prototype, types) {
  for (const type of types) {
    define(prototype, `on${type}`, {
      get() {
        const target = holderOf(this ?? window, type);
        const attribute = mayHaveAttribute(target, type) && host.listeners.takeAttribute(target, type);
        if (attribute) takeUpAttribute(target, type, attribute);
        return guarded(compiled, null, handlerOf(target, type)) ?? null;
      },
      set(value) {
        const target = holderOf(this ?? window, type);
        if (value && handlerOf(target, type)?.callback === value) return;
        if (isInPython(target)) host.listeners.dropAttribute(target, type);
        setHandler(target, type, typeof value === "function" ? value : null, null);
      },
    });
  }
  return prototype;
}
