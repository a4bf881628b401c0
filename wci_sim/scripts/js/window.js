// The window's own members. What few pages use is listed under `globals` in interfaces.idl.

import { HEIGHT, WIDTH } from "./boxes.js";
import { load, nothing } from "./engine.js";
import { reportError, unsupported } from "./errors.js";
import { newEvent } from "./events.js";
import { define, window } from "./globals.js";
import { host } from "./interfaces.js";
import { fire, running } from "./listeners.js";
import { queueTask } from "./timers.js";

const replace = (name, value) => define(window, name, { value, writable: true });

export const windowMembers = {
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
  postMessage(data) {
    queueTask(() =>
      fire(window, newEvent("MessageEvent", "message", { data, origin: window.location.origin, source: window })),
    );
  },
  alert(message = "") {
    host.reporter.dialog("alert", message);
  },
  confirm: (message = "") => host.reporter.dialog("confirm", message),
  prompt: (message = "") => host.reporter.dialog("prompt", message),
  open: (url = "") => (
    unsupported(`window.open(${JSON.stringify(`${url}`)}) opened nothing: there is only one window`),
    null
  ),
  get location() {
    return load("./location.js").location;
  },
  set location(url) {
    window.location.href = url;
  },
  get event() {
    return running.event;
  },
  set event(value) {
    replace("event", value);
  },
  get origin() {
    return window.location.origin;
  },
  set origin(value) {
    replace("origin", value);
  },
};
