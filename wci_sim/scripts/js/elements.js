// What elements have beyond interfaces.idl: other shapes for the same data.

import { namedValues } from "./collections.js";
import { CONVERTERS } from "./conversions.js";
import { load, nothing } from "./engine.js";
import { addConstants, cached, extend } from "./globals.js";
import { viewOf } from "./interfaces.js";
import { addUrlParts } from "./url-parts.js";

const NAMED_ON_DOCUMENT = ["form", "iframe", "img"];

export const additions = {};

additions.Element = (prototype) => {
  const { attachShadow, setAttribute } = prototype;
  addConstants(prototype, "prefix", null);
  extend(prototype, {
    get classList() {
      return cached(this, "classList", () => load("./class-list.js").tokenList(this));
    },
    set classList(value) {
      this.className = value;
    },
    get attributes() {
      return cached(this, "attributes", () => load("./attributes.js").attributesOf(this));
    },
    setAttribute(name, value) {
      const isGlobalName = name === "id" || (name === "name" && NAMED_ON_DOCUMENT.includes(this.localName));
      setAttribute.call(this, name, isGlobalName ? CONVERTERS[name](value) : value);
    },
    getAttributeNode(name) {
      return this.attributes.getNamedItem(name);
    },
    hasAttributes() {
      return this.getAttributeNames().length > 0;
    },
    getAttributeNS(_, name) {
      return this.getAttribute(name);
    },
    hasAttributeNS(_, name) {
      return this.hasAttribute(name);
    },
    setAttributeNS(_, name, value) {
      this.setAttribute(name, value);
    },
    removeAttributeNS(_, name) {
      this.removeAttribute(name);
    },
    webkitMatchesSelector: prototype.matches,
    setPointerCapture: nothing,
    releasePointerCapture: nothing,
    getAnimations: () => [],
    animate: () => load("./stand-ins.js").finishedAnimation(),
    attachShadow({ mode, delegatesFocus, clonable, serializable, slotAssignment = "named" }) {
      return attachShadow.call(this, mode, delegatesFocus, clonable, serializable, slotAssignment);
    },
  });
};

additions.HTMLOrSVGElement = (prototype) =>
  extend(prototype, {
    get style() {
      return cached(this, "style", () => load("./styles.js").styleOf(this, "getPropertyValue"));
    },
    set style(text) {
      this.style.cssText = text;
    },
    get dataset() {
      return cached(this, "dataset", () => namedValues(viewOf(this, "DOMStringMap")));
    },
  });

additions.HTMLElement = (prototype) =>
  extend(prototype, {
    attachInternals() {
      return load("./element-internals.js").attachInternals(this);
    },
    showPopover() {
      this.togglePopover(true);
    },
    hidePopover() {
      this.togglePopover(false);
    },
  });

// Other elements

additions.HTMLAnchorElement = (prototype) =>
  extend(addUrlParts(prototype), {
    get text() {
      return this.textContent;
    },
    set text(text) {
      this.textContent = text;
    },
  });
additions.HTMLSlotElement = (prototype) => {
  const { assignedElements, assignedNodes } = prototype;
  extend(prototype, {
    assignedElements(options) {
      return assignedElements.call(this, options?.flatten);
    },
    assignedNodes(options) {
      return assignedNodes.call(this, options?.flatten);
    },
  });
};
additions.HTMLMediaElement = (prototype) => extend(prototype, { play: async () => {}, pause: nothing, load: nothing });
additions.HTMLCanvasElement = (prototype) =>
  extend(prototype, {
    getContext(kind) {
      return kind === "2d" ? cached(this, "context", () => load("./stand-ins.js").blindContext(this)) : null;
    },
    toDataURL: () => "data:,",
  });
