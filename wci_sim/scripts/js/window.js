// The global object: scripts, the console, dialogs, location and storage. It ends with the way in from Python.

const evaluateGlobally = eval;
const parts = {};
const part = (name) => (parts[name] ??= eval(`(() => {${readPart(name)}})()`));

const LAZY_GLOBALS = {
  urls: "URL URLSearchParams",
  bodies: "Blob File FileList FileReader FormData DataTransfer TextDecoder TextEncoder",
  requests: "AbortController AbortSignal Headers Request Response XMLHttpRequest fetch",
  observers: "IntersectionObserver MessageChannel MutationObserver ResizeObserver",
  extras:
    "Attr Audio CSS DOMParser EventSource Image NamedNodeMap NodeFilter Option Range ShadowRoot TreeWalker WebSocket " +
    "Worker XMLSerializer XPathEvaluator crypto customElements getSelection matchMedia structuredClone",
  locale: "Intl",
};
for (const file in LAZY_GLOBALS) {
  for (const name of LAZY_GLOBALS[file].split(" ")) {
    lazily(name, () => {
      const value = part(file)[name];
      if (/^[A-Z]/.test(name) && value.prototype) nameClass(value, name);
      return value;
    });
  }
}

for (const [kind, names] of [
  [Number, "toLocaleString"],
  [BigInt, "toLocaleString"],
  [String, "localeCompare"],
  [NativeDate, "toLocaleString toLocaleDateString toLocaleTimeString"],
]) {
  for (const name of names.split(" ")) {
    kind.prototype[name] = function (...values) {
      return part("locale").methods[name](this.valueOf(), kind === NativeDate, ...values);
    };
  }
}

// Scripts

const ERROR_CLASSES = { Error, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };

entries.runScript = (source, firstLine) => {
  nameElements();
  const thrown = evaluate(source, firstLine);
  if (typeof thrown !== "string") return;
  // Only the text of the exception comes back from the engine.
  const [, name, message, stack] = /^(?:(\w*Error): )?([^]*?)(?:\nundefined)?((?:\n +at .*)*)\n*$/.exec(thrown);
  if (message === "the host program raised an exception") return;
  const kind = ERROR_CLASSES[name] ?? Error;
  reportError(name ? Object.assign(new kind(message), { name, stack }) : message);
};

// The console

function show(value) {
  if (typeof value !== "object" || value === null || value instanceof Error) return String(value);
  if (value[HANDLE] !== undefined) return value.localName ? `<${value.localName}>` : String(value);
  try {
    return stringify(value);
  } catch {
    return Object.prototype.toString.call(value);
  }
}

function log(level, values) {
  const fill = (mark) => (!values.length ? mark : mark === "%c" ? (values.shift(), "") : show(values.shift()));
  const first = typeof values[0] === "string" ? [values.shift().replace(/%[sdifoOc]/g, fill)] : [];
  host.reporter.log(level, [...first, ...values.map(show)].join(" "));
}

const console = { assert: (holds, ...values) => holds || log("error", ["Assertion failed:", ...values]) };
for (const level of ["debug", "error", "info", "log", "warn"]) console[level] = (...values) => log(level, values);
for (const name of ["dir", "group", "groupCollapsed", "table", "trace"]) console[name] = console.log;
for (const name of ["clear", "count", "groupEnd", "time", "timeEnd", "timeLog"]) console[name] = nothing;

// Where the page is, and what it keeps

const location = addUrlParts({
  get href() {
    return document.URL;
  },
  set href(url) {
    host.history.navigate(url, false);
  },
  assign: (url) => host.history.navigate(url, false),
  replace: (url) => host.history.navigate(url, true),
  reload: () => host.history.reload(),
});
defineProperty(location, "hash", {
  set(hash) {
    location.href = `${location.href.split("#")[0]}#${`${hash}`.replace(/^#/, "")}`;
  },
});

const history = {
  scrollRestoration: "auto",
  get length() {
    return host.history.length();
  },
  get state() {
    return parse(host.history.state());
  },
  pushState: (state, _, url) => host.history.pushState(stringify(state) ?? "null", url, false),
  replaceState: (state, _, url) => host.history.pushState(stringify(state) ?? "null", url, true),
  go: (delta) => host.history.go(delta),
  back: () => host.history.go(-1),
  forward: () => host.history.go(1),
};

const IS_LOCAL = Symbol("isLocal");

class Storage {
  get length() {
    return host.storage.keys(this[IS_LOCAL]).length;
  }
  key(index) {
    return host.storage.keys(this[IS_LOCAL])[index] ?? null;
  }
  getItem(key) {
    return host.storage.get(this[IS_LOCAL], key);
  }
  setItem(key, value) {
    host.storage.set(this[IS_LOCAL], key, value);
  }
  removeItem(key) {
    host.storage.remove(this[IS_LOCAL], key);
  }
  clear() {
    host.storage.clear(this[IS_LOCAL]);
  }
}

function storage(isLocal) {
  const area = Object.assign(new Storage(), { [IS_LOCAL]: isLocal });
  const store = { __proto__: area, get: area.getItem, set: area.setItem, delete: area.removeItem };
  return namedValues(Object.assign(store, { names: () => host.storage.keys(isLocal) }), area);
}

lazily("localStorage", () => storage(true));
lazily("sessionStorage", () => storage(false));
lazily("navigator", () => part("extras").navigator);
lazily("HTMLDocument", () => classOf("Document"));

const nativeQueueMicrotask = queueMicrotask;
const [WIDTH, HEIGHT] = [1280, 720];

expose({
  Storage,
  console,
  history,
  performance,
  reportError: (error) => reportError(error),
  window,
  self: window,
  top: window,
  parent: window,
  frames: window,
  opener: null,
  frameElement: null,
  name: "",
  innerWidth: WIDTH,
  innerHeight: HEIGHT,
  outerWidth: WIDTH,
  outerHeight: HEIGHT,
  devicePixelRatio: 1,
  screen: { width: WIDTH, height: HEIGHT, availWidth: WIDTH, availHeight: HEIGHT, colorDepth: 24 },
  scrollX: 0,
  scrollY: 0,
  pageXOffset: 0,
  pageYOffset: 0,
  scroll: nothing,
  scrollBy: nothing,
  scrollTo: nothing,
  focus: nothing,
  blur: nothing,
  print: nothing,
  close: nothing,
  setTimeout: timer(false),
  setInterval: timer(true),
  clearTimeout: cancelTask,
  clearInterval: cancelTask,
  requestAnimationFrame: (callback) => schedule(() => callback(performance.now()), FRAME_MS),
  cancelAnimationFrame: cancelTask,
  requestIdleCallback: (callback) => schedule(() => callback({ didTimeout: false, timeRemaining: () => 50 }), 0),
  cancelIdleCallback: cancelTask,
  queueMicrotask: (callback) => nativeQueueMicrotask(() => guarded(callback)),
  postMessage(data) {
    queueTask(() =>
      fire(window, newEvent("MessageEvent", "message", { data, origin: location.origin, source: window })),
    );
  },
  alert(message = "") {
    host.reporter.dialog("alert", message);
  },
  confirm: (message = "") => host.reporter.dialog("confirm", message),
  prompt: (message = "") => host.reporter.dialog("prompt", message),
  open: (url = "") => (
    unsupported(`window.open(${stringify(`${url}`)}) opened nothing: there is only one window`),
    null
  ),
  getComputedStyle: (element) => styleOf(element, "computed"),
});
extend(window, {
  get location() {
    return location;
  },
  set location(url) {
    location.href = url;
  },
});
extend(classOf("Window").prototype, {
  get event() {
    return currentEvent;
  },
  set event(value) {
    expose({ event: value });
  },
  get origin() {
    return location.origin;
  },
  set origin(value) {
    expose({ origin: value });
  },
});

window[HANDLE] = 0;
setPrototypeOf(namedElements, classOf("Window").prototype);
wrappers[0] = setPrototypeOf(window, addHandlers(namedElements, handlerTypes));
const document = wrap({ $: 1, as: "Document", with: [9, "#document"] });
defineProperty(window, "document", { value: document, enumerable: true });

return (message, isDone) => {
  const [time, name, ...values] = parse(message);
  timeOrigin ??= time;
  now = time ?? now;
  epoch++;
  entries[name](...revive(values));
  return isDone ? takeWaiting() : "";
};
