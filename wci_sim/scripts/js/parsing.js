// Markup to nodes and back.

import { unsupported } from "./errors.js";
import { window } from "./globals.js";
import { host } from "./interfaces.js";

export class DOMParser {
  parseFromString(markup, type) {
    if (type !== "text/html") unsupported(`${type} was parsed as HTML`);
    return host.loader.parseDocument(markup);
  }
}

export class XMLSerializer {
  serializeToString(node) {
    return (node.documentElement ?? node).outerHTML;
  }
}

export const implementation = {
  hasFeature: () => true,
  createHTMLDocument(title) {
    const made = host.loader.parseDocument("<!doctype html>");
    if (title !== undefined) made.head.appendChild(window.document.createElement("title")).textContent = title;
    return made;
  },
};
