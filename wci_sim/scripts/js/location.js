// Where the page is, and where it has been.

import { window } from "./globals.js";
import { host } from "./interfaces.js";
import { addUrlParts } from "./url-parts.js";

export const location = addUrlParts({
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

export const history = {
  scrollRestoration: "auto",
  get length() {
    return host.history.length();
  },
  get state() {
    return JSON.parse(host.history.state());
  },
  pushState: (state, _, url) => host.history.pushState(JSON.stringify(state) ?? "null", url, false),
  replaceState: (state, _, url) => host.history.pushState(JSON.stringify(state) ?? "null", url, true),
  go: (delta) => host.history.go(delta),
  back: () => host.history.go(-1),
  forward: () => host.history.go(1),
};
