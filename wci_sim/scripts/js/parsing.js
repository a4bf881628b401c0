// Markup to nodes and back.

import { interfaceWith, window } from "./globals.js";
import { host } from "./interfaces.js";

export class DOMParser {
  parseFromString(markup, type) {
    if (type === "text/html") return host.loader.parseDocument(markup);
    if (!/^(text|application)\/xml$|\+xml$/.test(type)) throw new TypeError(`${type} cannot be parsed`);
    return host.loader.parseXml(markup);
  }
}

export class XMLSerializer {
  serializeToString(node) {
    const root = node.documentElement ?? node;
    if (root.nodeType !== 1)
      return Array.from(root.childNodes, this.serializeToString, this).join("") || root.textContent;
    const isDeclared = !root.namespaceURI || root.hasAttribute("xmlns") || root.tagName.includes(":");
    return isDeclared ? root.outerHTML : root.outerHTML.replace(/(?=[ >])/, ` xmlns="${root.namespaceURI}"`);
  }
}

export const DOMImplementation = interfaceWith("DOMImplementation", {
  hasFeature: () => true,
  createDocument(namespace, name) {
    const made = host.loader.parseXml("<empty/>");
    made.documentElement.remove();
    if (name) made.appendChild(window.document.createElementNS(namespace, name));
    return made;
  },
  createHTMLDocument(title) {
    const made = host.loader.parseDocument("<!doctype html>");
    if (title !== undefined) made.head.appendChild(window.document.createElement("title")).textContent = title;
    return made;
  },
});

export const implementation = Object.create(DOMImplementation.prototype);
