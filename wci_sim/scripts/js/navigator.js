// What a script can learn of the browser.

import { load } from "./engine.js";
import { interfaceWith } from "./globals.js";
import { host } from "./interfaces.js";

export const Navigator = interfaceWith("Navigator", {
  userAgent: host.network.userAgent(),
  appName: "Netscape",
  appVersion: host.network.userAgent().replace("Mozilla/", ""),
  product: "Gecko",
  hardwareConcurrency: 4,
  plugins: [],
  mimeTypes: [],
  webdriver: false,
  doNotTrack: null,
  javaEnabled: () => false,
  language: "en-US",
  languages: ["en-US", "en"],
  platform: "Linux x86_64",
  vendor: "Google Inc.",
  cookieEnabled: true,
  onLine: true,
  maxTouchPoints: 0,
  clipboard: {
    readText: async () => host.tree.clipboard().getData("text/plain"),
    writeText: async (text) => load("./clipboard.js").put([["text/plain", `${text}`]]),
    read: async () => load("./clipboard.js").read(),
    write: (items) => load("./clipboard.js").write(items),
  },
  get geolocation() {
    return load("./stand-ins.js").geolocation;
  },
  get permissions() {
    return load("./stand-ins.js").permissions;
  },
  sendBeacon: (url, body) => load("./requests.js").sendBeacon(url, body),
});

export const navigator = Object.create(Navigator.prototype);
