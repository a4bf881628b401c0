// The window's own members. What few pages use is listed under `globals` in interfaces.idl.

import { entries } from "./channel.js";
import { load, nothing } from "./engine.js";
import { reportError } from "./errors.js";
import { define, window } from "./globals.js";
import { host } from "./interfaces.js";
import { running } from "./listeners.js";

const replace = (name, value) => define(window, name, { value, writable: true });
const windows = () => load("./windows.js");

entries.receiveMessage = (...message) => load("./messages.js").receive(...message);
entries.handOverBlob = (url) => load("./urls.js").handOverBlob(url);
entries.serveForeign = (request) => load("./foreign.js").serve(request);

/** What a page may replace with a variable of its own. */
const REPLACEABLE = {
  parent: () => windows().related("parent"),
  opener: () => windows().related("opener"),
  frames: () => (windows().countFrames(), window),
  length: () => windows().countFrames(),
  innerWidth: () => load("./media.js").viewport.width,
  innerHeight: () => load("./media.js").viewport.height,
  outerWidth: () => load("./media.js").viewport.width,
  outerHeight: () => load("./media.js").viewport.height,
  scrollY: () => window.document.documentElement.scrollTop,
  pageYOffset: () => window.document.documentElement.scrollTop,
  isSecureContext: () => host.windows.isSecure(),
  event: () => running.event,
  origin: () => host.windows.origin(),
};
for (const name in REPLACEABLE) define(window, name, { get: REPLACEABLE[name], set: (value) => replace(name, value) });

export const windowMembers = {
  reportError: (error) => reportError(error),
  window,
  self: window,
  get top() {
    return windows().related("top");
  },
  get frameElement() {
    return windows().frameElement() ?? null;
  },
  get name() {
    return host.windows.name();
  },
  set name(name) {
    host.windows.rename(name);
  },
  get closed() {
    return host.windows.isClosed(host.windows.own());
  },
  devicePixelRatio: 1,
  scrollX: 0,
  pageXOffset: 0,
  scroll: (...place) => window.document.documentElement.scrollTo(...place),
  scrollBy: (...distance) => window.document.documentElement.scrollBy(...distance),
  scrollTo: (...place) => window.document.documentElement.scrollTo(...place),
  focus: nothing,
  blur: nothing,
  print: nothing,
  stop: nothing,
  status: "",
  screenX: 0,
  screenY: 0,
  close: () => host.windows.close(host.windows.own()),
  postMessage: (...message) => load("./messages.js").postToWindow(host.windows.own(), ...message),
  alert(message = "") {
    host.reporter.dialog("alert", message);
  },
  confirm: (message = "") => host.reporter.dialog("confirm", message),
  prompt: (message = "") => host.reporter.dialog("prompt", message),
  open: (url = "", target = "", features = "") => windows().open(url, target ?? "", features),
  get location() {
    return load("./location.js").location;
  },
  set location(url) {
    window.location.href = url;
  },
};
