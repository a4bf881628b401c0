// The tab's other windows: frames, the page around a frame, and what `window.open` opens.

import { load, nothing } from "./engine.js";
import { DOMException } from "./exceptions.js";
import { define, extend, window } from "./globals.js";
import { host } from "./interfaces.js";
import { namedElements } from "./names.js";

const OWN = host.windows.own();
const windows = new Map([[OWN, window]]);
const numbers = new WeakMap([[window, OWN]]);

export const numberOfWindow = (value) => numbers.get(value);

export function windowNumbered(number) {
  if (number === null) return null;
  if (!windows.has(number)) {
    windows.set(number, otherWindow(number));
    numbers.set(windows.get(number), number);
  }
  return windows.get(number);
}

export const related = (relation, number = OWN) => windowNumbered(host.windows.related(number, relation));

/** The global object of the page that is now in a window, or null if it is of another origin. */
function inside(number) {
  const page = number === null ? null : host.windows.pageIn(number);
  return page === null ? null : load("./foreign.js").globalOf(page);
}

/** A proxy with the members that any origin may use. The rest are those of `whole()`, unless that is null. */
function acrossOrigins(open, whole, other = undefined) {
  function demand() {
    const object = whole();
    if (object) return object;
    throw new DOMException("a frame of another origin cannot be looked into", "SecurityError");
  }
  const isProbe = (key) => typeof key === "symbol" || key === "then";
  return new Proxy(Object.create(null), {
    get: (_, key) => (key in open ? open[key] : isProbe(key) ? undefined : (other?.(key) ?? demand()[key])),
    set: (_, key, value) => Reflect.set(key in open ? open : demand(), key, value),
    has: (_, key) => key in open || key in demand(),
    deleteProperty: (_, key) => delete demand()[key],
    defineProperty: (_, key, descriptor) => Reflect.defineProperty(demand(), key, descriptor),
    getOwnPropertyDescriptor: (_, key) => Reflect.getOwnPropertyDescriptor(whole() ?? {}, key),
    getPrototypeOf: () => (whole() ? Object.getPrototypeOf(whole()) : null),
    ownKeys: () => Reflect.ownKeys(whole() ?? {}),
  });
}

function otherLocation(number) {
  const whole = () => inside(number)?.location;
  return acrossOrigins(
    {
      __proto__: null,
      get href() {
        return acrossOrigins({}, whole).href;
      },
      set href(url) {
        host.windows.navigate(number, url, false);
      },
      replace: (url) => host.windows.navigate(number, url, true),
    },
    whole,
  );
}

function otherWindow(number) {
  const location = otherLocation(number);
  const open = {
    __proto__: null,
    postMessage: (data, options, transfer) => load("./messages.js").postToWindow(number, data, options, transfer),
    close: () => host.windows.close(number),
    focus: nothing,
    blur: nothing,
    get closed() {
      return host.windows.isClosed(number);
    },
    get length() {
      return host.windows.children(number).length;
    },
    get location() {
      return location;
    },
    set location(url) {
      location.href = url;
    },
  };
  for (const name of ["window", "self", "frames"]) define(open, name, { get: () => windows.get(number) });
  for (const name of ["parent", "top", "opener"]) define(open, name, { get: () => related(name, number), set() {} });
  function child(key) {
    if (host.windows.pageIn(number) !== null) return undefined;
    const found = host.windows.children(number).find(([, name], index) => key === name || key === `${index}`);
    return found && windowNumbered(found[0]);
  }
  return acrossOrigins(open, () => inside(number), child);
}

/** How many frames the page has. From now on, each is a numbered property of the window. */
export function countFrames() {
  const { length } = host.windows.children(OWN);
  for (let index = 0; index < length; index++) {
    const get = () => windowNumbered(host.windows.children(OWN)[index]?.[0] ?? null) ?? undefined;
    define(namedElements, index, { get });
  }
  return length;
}

export function frameElement() {
  const parent = related("parent");
  const around = parent === window ? null : inside(numbers.get(parent) ?? null);
  return [...(around?.document.querySelectorAll("iframe, frame") ?? [])].find((each) => each.contentWindow === window);
}

export function open(url, target, features) {
  return windowNumbered(host.windows.open(url, target, !/\bno(opener|referrer)\b/i.test(features)));
}

export const additions = {
  FrameContent: (prototype) =>
    extend(prototype, {
      get contentWindow() {
        return windowNumbered(host.windows.content(this));
      },
      get contentDocument() {
        return inside(host.windows.content(this))?.document ?? null;
      },
    }),
};
