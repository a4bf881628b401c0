// Markup to nodes and back, and what only XML has.

import { DOMException } from "./exceptions.js";
import { extend, interfaceWith, window } from "./globals.js";
import { host } from "./interfaces.js";
import { SVG, XHTML } from "./tree.js";

const XML_TYPES = ["application/xml", "text/xml", "application/xhtml+xml", "image/svg+xml"];

export class DOMParser {
  parseFromString(markup, type) {
    if (type === "text/html") return host.loader.parseDocument(markup);
    if (!XML_TYPES.includes(type)) throw new TypeError(`${type} cannot be parsed`);
    return host.markup.parseXml(markup, type);
  }
}

export class XMLSerializer {
  serializeToString(node) {
    return host.markup.serializeXml(node);
  }
}

export const DOMImplementation = interfaceWith("DOMImplementation", {
  hasFeature: () => true,
  createDocument(namespace, name) {
    const type = { [XHTML]: XML_TYPES[2], [SVG]: XML_TYPES[3] }[namespace];
    const made = host.markup.parseXml("<empty/>", type ?? XML_TYPES[0]);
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

export const additions = {
  XMLDocument: (prototype) =>
    extend(prototype, {
      createElement(name) {
        return window.document.createElementNS(this.contentType === XML_TYPES[2] ? XHTML : null, name);
      },
      createCDATASection(data) {
        if (`${data}`.includes("]]>")) throw new DOMException("CDATA cannot hold ]]>", "InvalidCharacterError");
        return host.markup.createCdata(data);
      },
    }),
};
