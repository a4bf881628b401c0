// Where the page is, and where it has been.

import { load } from "./engine.js";
import { interfaceWith, window } from "./globals.js";
import { host } from "./interfaces.js";
import { addUrlParts } from "./url-parts.js";

export const Location = interfaceWith("Location", {});

export const location = addUrlParts({
  __proto__: Location.prototype,
  get href() {
    return window.document.URL;
  },
  set href(url) {
    host.history.navigate(url, false);
  },
  assign: (url) => host.history.navigate(url, false),
  replace: (url) => host.history.navigate(url, true),
  reload: () => host.history.reload(),
});
Object.defineProperty(location, "hash", {
  set(hash) {
    location.href = `${location.href.split("#")[0]}#${`${hash}`.replace(/^#/, "")}`;
  },
});

let stateText, state;

const written = (value) => (value === null ? "null" : load("./cloning.js").serialize(value));

export const History = interfaceWith("History", {
  scrollRestoration: "auto",
  get length() {
    return host.history.length();
  },
  get state() {
    const text = host.history.state();
    if (text !== stateText)
      [stateText, state] = [text, text === "null" ? null : load("./cloning.js").deserialize(text)];
    return state;
  },
  pushState: (state, _, url) => host.history.pushState(written(state), url, false),
  replaceState: (state, _, url) => host.history.pushState(written(state), url, true),
  go: (delta) => host.history.go(delta),
  back: () => host.history.go(-1),
  forward: () => host.history.go(1),
});

export const history = Object.create(History.prototype);
