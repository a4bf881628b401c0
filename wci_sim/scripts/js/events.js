// The classes of events. What Python has no use for, such as a key, stays on this side.

const FIELDS = Symbol("fields");
// The bridge makes these with a script, so in a browser they are not trusted either.
const SYNTHETIC_TYPES = ["click", "input", "change"];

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
    const kind = this instanceof classes.CustomEvent ? "custom" : this instanceof classes.MouseEvent ? "mouse" : "";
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
    const {
      [HANDLE]: handle,
      [FIXED]: fixed,
      [FIELDS]: all,
    } = new this.constructor(type, { ...fields, bubbles, cancelable });
    wrappers[handle] = Object.assign(this, { [HANDLE]: handle, [FIXED]: fixed, [FIELDS]: all });
  };
}

additions.Event = (prototype) => {
  const { get: isStopped } = Object.getOwnPropertyDescriptor(prototype, "cancelBubble");
  const phases = { NONE: 0, CAPTURING_PHASE: 1, AT_TARGET: 2, BUBBLING_PHASE: 3 };
  Object.assign(prototype.constructor, phases);
  addFields(Object.assign(prototype, phases), { composed: false });
  extend(prototype, {
    get isTrusted() {
      return this[FIELDS]?.isTrusted ?? !SYNTHETIC_TYPES.includes(this.type);
    },
    get timeStamp() {
      return ((this[FIELDS] ??= {}).timeStamp ??= performance.now());
    },
    get srcElement() {
      return this.target;
    },
    get cancelBubble() {
      return isStopped.call(this);
    },
    set cancelBubble(value) {
      if (value) this.stopPropagation();
    },
    get returnValue() {
      return !this.defaultPrevented;
    },
    set returnValue(value) {
      if (value === false) this.preventDefault();
    },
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
    get() {
      return this[FIELDS]?.isTrusted === false ? (this[FIELDS][name] ?? null) : get.call(this);
    },
  });
}

additions.CustomEvent = (prototype) =>
  preferField(
    extend(prototype, {
      get detail() {
        return cached(this, "detail", () => parse(host.listeners.detail(this)));
      },
      initCustomEvent: initializer("detail"),
    }),
    "detail",
  );
additions.UIEvent = (prototype) => addFields(prototype, { view: window, detail: 0, which: 0 });
additions.MouseEvent = (prototype) => {
  const zeros = "button buttons clientX clientY offsetX offsetY pageX pageY screenX screenY x y".split(" ");
  addFields(prototype, {
    ...MODIFIERS,
    ...Object.fromEntries(zeros.map((name) => [name, 0])),
    relatedTarget: null,
    which: 1,
  });
  prototype.initMouseEvent = initializer("view", "detail");
};
additions.FocusEvent = (prototype) => preferField(prototype, "relatedTarget");
additions.SubmitEvent = (prototype) => preferField(prototype, "submitter");
additions.FormDataEvent = (prototype) =>
  extend(prototype, {
    get formData() {
      return cached(this, "formData", () => part("bodies").formDataOf(this));
    },
  });

/** The classes that differ from their parent only in what they carry. */
const PLAIN_EVENTS = {
  AnimationEvent: ["Event", { animationName: "", elapsedTime: 0 }],
  DragEvent: ["MouseEvent", { dataTransfer: null }],
  ErrorEvent: ["Event", { message: "", filename: "", lineno: 0, colno: 0, error: undefined }],
  HashChangeEvent: ["Event", { oldURL: "", newURL: "" }],
  InputEvent: ["UIEvent", { data: null, inputType: "", isComposing: false }],
  KeyboardEvent: [
    "UIEvent",
    { ...MODIFIERS, key: "", code: "", keyCode: 0, charCode: 0, repeat: false, isComposing: false },
  ],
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

/** Not by way of `window`, where the page may have put something else. */
const newEvent = (name, type, init) => new (name in rows ? classOf(name) : plainEvent(name))(type, init);

for (const name in PLAIN_EVENTS) lazily(name, () => plainEvent(name));

entries.describeEvent = (event, name, fields) => {
  event[FIELDS] = parse(fields);
  setPrototypeOf(event, plainEvent(name).prototype);
};
