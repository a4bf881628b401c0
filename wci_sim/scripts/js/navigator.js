// What a script can learn of the browser.

import { load } from "./engine.js";
import { interfaceWith } from "./globals.js";
import { host } from "./interfaces.js";

let clipboardText = "";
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
    readText: async () => clipboardText,
    async writeText(text) {
      clipboardText = `${text}`;
    },
  },
  sendBeacon: (url, body) => load("./requests.js").sendBeacon(url, body),
});

export const navigator = Object.create(Navigator.prototype);
