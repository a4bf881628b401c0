// Listeners, handlers and what they throw. Python does the dispatching, and calls back for each listener.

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
    fire(window, newEvent("ErrorEvent", "error", { message, filename, lineno, error, cancelable: true }));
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
    const event = newEvent("PromiseRejectionEvent", "unhandledrejection", { promise, reason, cancelable: true });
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

additions.EventTarget = (prototype) =>
  extend(prototype, {
    addEventListener(type, callback, options) {
      const { once, passive, signal } = typeof options === "object" ? (options ?? {}) : {};
      if (!callback || signal?.aborted) return;
      const [target, number] = [this ?? window, numberOf(callback)];
      host.listeners.add(target, type, number, captures(options), once, passive);
      signal?.addEventListener("abort", () => host.listeners.remove(target, type, number, captures(options)));
    },
    removeEventListener(type, callback, options) {
      if (callbackNumbers.has(callback))
        host.listeners.remove(this ?? window, type, numberOf(callback), captures(options));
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

entries.runListener = (number, event, target) =>
  withEvent(event, () => {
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
    const make = evaluateGlobally(
      `${"\n".repeat(line - 1)}(function () { ${scopes} return function (event) {${source}\n}})`,
    );
    return make(document, element.form ?? {}, element);
  });
}

entries.runHandler = (stored, event, target) =>
  withEvent(event, () => {
    const handler = handlerFrom(stored);
    if (target === window && event instanceof plainEvent("ErrorEvent")) {
      handler?.call(target, event.message, event.filename, event.lineno, event.colno, event.error);
    } else if (handler?.call(target, event) === false) {
      event.preventDefault();
    }
  });

function addHandlers(target, types) {
  for (const type of types) {
    defineProperty(target, `on${type}`, {
      get() {
        return handlerFrom(host.listeners.handler(this ?? window, type));
      },
      set(value) {
        host.listeners.setHandler(this ?? window, type, typeof value === "function" ? numberOf(value) : null);
      },
      configurable: true,
    });
  }
  return target;
}
