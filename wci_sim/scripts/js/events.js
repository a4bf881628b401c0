// Events, listeners and handlers. Python does the dispatching, and calls back for each listener.

const FIELDS = Symbol("fields");
// The bridge makes these with a script, so in a browser they are not trusted either.
const SYNTHETIC_TYPES = ["click", "input", "change"];

const callbacks = [];
const callbackNumbers = new WeakMap();

function numberOf(callback) {
  if (!callbackNumbers.has(callback)) callbackNumbers.set(callback, callbacks.push(callback) - 1);
  return callbackNumbers.get(callback);
}

// Errors

const unhandledRejections = new Map();
let isReporting = false;

function describeThrown(thrown) {
  try {
    return typeof thrown === "object" && thrown && !("message" in thrown) ? stringify(thrown) : String(thrown);
  } catch {
    return "an exception";
  }
}

function reportError(error, prefix = "Uncaught") {
  if (error instanceof HostError) return;
  const message = `${prefix} ${describeThrown(error)}`;
  const stack = typeof error?.stack === "string" ? error.stack : "";
  host.reporter.uncaught(message, stack);
  if (isReporting || prefix !== "Uncaught") return;
  isReporting = true;
  try {
    const [filename, lineno] = host.loader.place(stack);
    fire(window, new window.ErrorEvent("error", { message, filename, lineno, error, cancelable: true }));
  } catch {
    // Dispatches are nested too deep for one more, and the error is on record already.
  } finally {
    isReporting = false;
  }
}

function guarded(callback, receiver, ...values) {
  try {
    return callback.apply(receiver, values);
  } catch (error) {
    reportError(error);
  }
}

const unsupported = (what) => host.reporter.unsupported(what, new Error().stack);

// The engine calls this, without a reason when a promise has got a handler after all.
defineProperty(window, "trackRejection", {
  value(promise, ...reason) {
    if (reason.length) unhandledRejections.set(promise, reason[0]);
    else unhandledRejections.delete(promise);
  },
});

entries.jobsDone = () => {
  for (const [promise, reason] of unhandledRejections) {
    unhandledRejections.delete(promise);
    const event = new window.PromiseRejectionEvent("unhandledrejection", { promise, reason, cancelable: true });
    fire(window, event);
    reportError(reason, "Uncaught (in promise)");
  }
};

// Targets

const fire = (target, event) => dispatchEvent.call(target, event);
const captures = (options) => (typeof options === "object" ? !!options?.capture : !!options);

classes.EventTarget = class EventTarget {
  constructor() {
    construct(this, () => host.listeners.newTarget());
  }
};

additions.EventTarget = (prototype) => extend(prototype, {
  addEventListener(type, callback, options) {
    const { once, passive, signal } = typeof options === "object" ? options ?? {} : {};
    if (!callback || signal?.aborted) return;
    const [target, number] = [this ?? window, numberOf(callback)];
    host.listeners.add(target, type, number, captures(options), once, passive);
    signal?.addEventListener("abort", () => host.listeners.remove(target, type, number, captures(options)));
  },
  removeEventListener(type, callback, options) {
    if (callbackNumbers.has(callback)) host.listeners.remove(this ?? window, type, numberOf(callback), captures(options));
  },
});

const EventTarget = classOf("EventTarget");
const { dispatchEvent } = EventTarget.prototype;
let currentEvent;

function withEvent(event, run) {
  const outer = currentEvent;
  currentEvent = event;
  guarded(run);
  currentEvent = outer;
}

entries.runListener = (number, event, target) => withEvent(event, () => {
  const callback = callbacks[number];
  if (typeof callback === "function") callback.call(target, event);
  else callback.handleEvent(event);
});

// Handlers: https://html.spec.whatwg.org/multipage/webappapis.html#event-handler-attributes

function handlerFrom(stored) {
  if (!isArray(stored)) return callbacks[stored] ?? null;
  const [source, line, element] = stored;
  return cached(element, `${line}`, () => {
    nameElements();
    const scopes = "with (arguments[0]) with (arguments[1]) with (arguments[2])";
    const make = evaluateGlobally(`${"\n".repeat(line - 1)}(function () { ${scopes} return function (event) {${source}\n}})`);
    return make(document, element.form ?? {}, element);
  });
}

entries.runHandler = (stored, event, target) => withEvent(event, () => {
  const handler = handlerFrom(stored);
  if (target === window && event instanceof window.ErrorEvent) {
    handler?.call(target, event.message, event.filename, event.lineno, event.colno, event.error);
  } else if (handler?.call(target, event) === false) {
    event.preventDefault();
  }
});

function addHandlers(target, types) {
  for (const type of types) {
    defineProperty(target, `on${type}`, {
      get() { return handlerFrom(host.listeners.handler(this ?? window, type)); },
      set(value) { host.listeners.setHandler(this ?? window, type, typeof value === "function" ? numberOf(value) : null); },
      configurable: true,
    });
  }
  return target;
}

// Events

/** A copy of the part of a value that Python listeners can read. */
function asData(value, depth = 0) {
  if (typeof value !== "object" || value === null) return /string|number|boolean/.test(typeof value) ? value : null;
  const isPlain = isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
  if (!isPlain || depth > 4) return null;
  if (isArray(value)) return value.map((each) => asData(each, depth + 1));
  return Object.fromEntries(Object.keys(value).map((key) => [key, asData(value[key], depth + 1)]));
}

classes.Event = class Event {
  constructor(type, init) {
    if (!arguments.length) throw new TypeError("an event needs a type");
    const kind = this instanceof window.CustomEvent ? "custom" : this instanceof window.MouseEvent ? "mouse" : "";
    const detail = kind === "custom" ? asData(init?.detail) : null;
    construct(this, () => host.listeners.newEvent(kind, type, init?.bubbles, init?.cancelable, detail));
    this[FIELDS] = { ...init, isTrusted: false, timeStamp: performance.now() };
  }
};

/** Getters for what a constructor was given, or else the default. */
function addFields(prototype, defaults) {
  for (const name in defaults) {
    const get = function () {
      const value = this[FIELDS]?.[name];
      return value === undefined ? defaults[name] : value;
    };
    defineProperty(prototype, name, { get, configurable: true, enumerable: true });
  }
}

function initializer(...names) {
  return function (type, bubbles, cancelable, ...values) {
    const fields = Object.fromEntries(names.map((name, index) => [name, values[index]]));
    const { [HANDLE]: handle, [FIXED]: fixed, [FIELDS]: all } = new this.constructor(type, { ...fields, bubbles, cancelable });
    wrappers[handle] = Object.assign(this, { [HANDLE]: handle, [FIXED]: fixed, [FIELDS]: all });
  };
}

additions.Event = (prototype) => {
  const { get: isStopped } = Object.getOwnPropertyDescriptor(prototype, "cancelBubble");
  const phases = { NONE: 0, CAPTURING_PHASE: 1, AT_TARGET: 2, BUBBLING_PHASE: 3 };
  Object.assign(prototype.constructor, phases);
  addFields(Object.assign(prototype, phases), { composed: false });
  extend(prototype, {
    get isTrusted() { return this[FIELDS]?.isTrusted ?? !SYNTHETIC_TYPES.includes(this.type); },
    get timeStamp() { return ((this[FIELDS] ??= {}).timeStamp ??= performance.now()); },
    get srcElement() { return this.target; },
    get cancelBubble() { return isStopped.call(this); },
    set cancelBubble(value) { if (value) this.stopPropagation(); },
    get returnValue() { return !this.defaultPrevented; },
    set returnValue(value) { if (value === false) this.preventDefault(); },
    initEvent: initializer(),
  });
};

for (const name of ["CustomEvent", "UIEvent", "MouseEvent", "FocusEvent", "SubmitEvent"]) {
  classes[name] = { [name]: class extends classes.Event {} }[name];
}

const MODIFIERS = { altKey: false, ctrlKey: false, metaKey: false, shiftKey: false, getModifierState: () => false };

function preferField(prototype, name) {
  const { get } = Object.getOwnPropertyDescriptor(prototype, name);
  defineProperty(prototype, name, {
    get() { return this[FIELDS]?.isTrusted === false ? this[FIELDS][name] ?? null : get.call(this); },
  });
}

additions.CustomEvent = (prototype) => preferField(extend(prototype, {
  get detail() { return cached(this, "detail", () => parse(host.listeners.detail(this))); },
  initCustomEvent: initializer("detail"),
}), "detail");
additions.UIEvent = (prototype) => addFields(prototype, { view: window, detail: 0, which: 0 });
additions.MouseEvent = (prototype) => {
  const zeros = "button buttons clientX clientY offsetX offsetY pageX pageY screenX screenY x y".split(" ");
  addFields(prototype, { ...MODIFIERS, ...Object.fromEntries(zeros.map((name) => [name, 0])), relatedTarget: null, which: 1 });
  prototype.initMouseEvent = initializer("view", "detail");
};
additions.FocusEvent = (prototype) => preferField(prototype, "relatedTarget");
additions.SubmitEvent = (prototype) => preferField(prototype, "submitter");
additions.FormDataEvent = (prototype) => extend(prototype, {
  get formData() { return cached(this, "formData", () => part("bodies").formDataOf(this)); },
});

/** The classes that differ from their parent only in what they carry. */
const PLAIN_EVENTS = {
  AnimationEvent: ["Event", { animationName: "", elapsedTime: 0 }],
  DragEvent: ["MouseEvent", { dataTransfer: null }],
  ErrorEvent: ["Event", { message: "", filename: "", lineno: 0, colno: 0, error: undefined }],
  HashChangeEvent: ["Event", { oldURL: "", newURL: "" }],
  InputEvent: ["UIEvent", { data: null, inputType: "", isComposing: false }],
  KeyboardEvent: ["UIEvent", { ...MODIFIERS, key: "", code: "", keyCode: 0, charCode: 0, repeat: false, isComposing: false }],
  MessageEvent: ["Event", { data: null, origin: "", source: null, ports: [] }],
  PageTransitionEvent: ["Event", { persisted: false }],
  PointerEvent: ["MouseEvent", { pointerId: 0, pointerType: "", isPrimary: false }],
  PopStateEvent: ["Event", { state: null }],
  ProgressEvent: ["Event", { lengthComputable: false, loaded: 0, total: 0 }],
  PromiseRejectionEvent: ["Event", { promise: undefined, reason: undefined }],
  StorageEvent: ["Event", { key: null, oldValue: null, newValue: null, url: "", storageArea: null }],
  ToggleEvent: ["Event", { oldState: "", newState: "" }],
  TransitionEvent: ["Event", { propertyName: "", elapsedTime: 0 }],
  WheelEvent: ["MouseEvent", { deltaX: 0, deltaY: 0, deltaZ: 0, deltaMode: 0 }],
};

function plainEvent(name) {
  if (!classes[name]) {
    const [parent, defaults] = PLAIN_EVENTS[name];
    nameClass({ [name]: class extends classOf(parent) {} }[name], name);
    addFields(classes[name].prototype, defaults);
  }
  return classes[name];
}

for (const name in PLAIN_EVENTS) lazily(name, () => plainEvent(name));

entries.describeEvent = (event, name, fields) => {
  event[FIELDS] = parse(fields);
  setPrototypeOf(event, plainEvent(name).prototype);
};
