// What elements have beyond interfaces.idl: other shapes for the same data.

import { addAria } from "./aria.js";
import { namedValues } from "./collections.js";
import { CONVERTERS } from "./conversions.js";
import { load, nothing } from "./engine.js";
import { unsupported } from "./errors.js";
import { addConstants, cached, define, extend } from "./globals.js";
import { KIND, host } from "./interfaces.js";
import { dataStore } from "./known-attributes.js";
import { mayMatch } from "./selectors.js";
import { isHost } from "./tree.js";
import { queueTask } from "./timers.js";
import { addUrlParts } from "./url-parts.js";

const BLANK_CANVAS = "a script asked for the picture of a canvas, on which nothing is drawn here";
const NAMED_ON_DOCUMENT = ["form", "iframe", "img"];

export const additions = {};

function addTokenList(prototype, name, attribute) {
  define(prototype, name, {
    get() {
      return cached(this, name, () => load("./token-lists.js").tokenList(this, attribute));
    },
    set(text) {
      this.setAttribute(attribute, text);
    },
  });
  return prototype;
}

/** A boolean that an attribute holds as one of two words. */
function addSwitch(prototype, name, [on, off], byDefault) {
  define(prototype, name, {
    get() {
      const word = this.getAttribute(name)?.toLowerCase();
      return word === on || (word !== off && byDefault(this));
    },
    set(isOn) {
      this.setAttribute(name, isOn ? on : off);
    },
  });
}

const writeAttribute = (element, name, value) =>
  value === null ? element.removeAttribute(name) : element.setAttribute(name, value);

const storedName = (element, namespace, local) => load("./attributes.js").storedName(element, namespace, `${local}`);

additions.Element = (prototype) => {
  const { get: shadowRoot } = Object.getOwnPropertyDescriptor(prototype, "shadowRoot");
  const { attachShadow, closest, matches, setAttribute } = prototype;
  addAria(prototype, (element, name) => element.getAttribute(name), writeAttribute);
  addTokenList(prototype, "classList", "class");
  addTokenList(prototype, "part", "part");
  extend(prototype, {
    get namespaceURI() {
      return this[KIND][5] || null;
    },
    get prefix() {
      return this.tagName.slice(0, -this.localName.length - 1) || null;
    },
    get shadowRoot() {
      return isHost(this) ? shadowRoot.call(this) : null;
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
    setAttributeNode(attribute) {
      return this.attributes.setNamedItem(attribute);
    },
    removeAttributeNode(attribute) {
      return this.attributes.removeNamedItem(attribute.name);
    },
    hasAttributes() {
      return this.getAttributeNames().length > 0;
    },
    getAttributeNS(namespace, name) {
      return this.getAttributeNodeNS(namespace, name)?.value ?? null;
    },
    getAttributeNodeNS(namespace, name) {
      return this.getAttributeNode(storedName(this, namespace, name));
    },
    hasAttributeNS(namespace, name) {
      return storedName(this, namespace, name) !== null;
    },
    setAttributeNS(_, name, value) {
      this.setAttribute(name, value);
    },
    removeAttributeNS(namespace, name) {
      const stored = storedName(this, namespace, name);
      if (stored !== null) this.removeAttribute(stored);
    },
    matches(selector) {
      return mayMatch(this, selector, false) && matches.call(this, selector);
    },
    closest(selector) {
      return mayMatch(this, selector, true) ? closest.call(this, selector) : null;
    },
    webkitMatchesSelector: matches,
    getAnimations: () => [],
    animate(keyframes, timing) {
      return load("./animations.js").animate(this, keyframes, timing);
    },
    attachShadow({ mode, delegatesFocus, clonable, serializable, slotAssignment = "named" }) {
      return attachShadow.call(this, mode, delegatesFocus, clonable, serializable, slotAssignment);
    },
  });
};

additions.HTMLOrSVGElement = (prototype) =>
  extend(prototype, {
    get style() {
      return cached(this, "style", () => load("./styles.js").styleOf(this));
    },
    set style(text) {
      this.style.cssText = text;
    },
    get dataset() {
      return cached(this, "dataset", () => namedValues(dataStore(this)));
    },
  });

additions.HTMLElement = (prototype) => {
  addSwitch(prototype, "draggable", ["true", "false"], (element) => element.matches("a[href], img"));
  addSwitch(prototype, "spellcheck", ["true", "false"], (element) => element.parentElement?.spellcheck ?? true);
  addSwitch(prototype, "translate", ["yes", "no"], (element) => element.parentElement?.translate ?? true);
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
};

// Other elements

additions.HTMLAnchorElement = (prototype) =>
  extend(addTokenList(addUrlParts(prototype), "relList", "rel"), {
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
additions.HTMLIFrameElement = (prototype) => addTokenList(prototype, "sandbox", "sandbox");
additions.LinkStyle = (prototype) =>
  extend(prototype, {
    get sheet() {
      return host.sheets.owned(this);
    },
  });
additions.HTMLStyleElement = (prototype) =>
  extend(prototype, {
    get disabled() {
      return this.sheet?.disabled ?? false;
    },
    set disabled(isDisabled) {
      if (this.sheet) this.sheet.disabled = isDisabled;
    },
  });
additions.HTMLScriptElement = (prototype) =>
  extend(prototype.constructor, { supports: (type) => ["classic", "importmap", "module"].includes(type) });
additions.HTMLAreaElement = addUrlParts;
additions.HTMLLinkElement = (prototype) => addTokenList(prototype, "relList", "rel");
additions.HTMLImageElement = (prototype) => {
  addConstants(prototype, "complete", true);
  extend(prototype, {
    get naturalWidth() {
      return +host.images.loads(this);
    },
    get naturalHeight() {
      return this.naturalWidth;
    },
    async decode() {
      if (!this.naturalWidth) throw new (load("./exceptions.js").DOMException)("The image is broken.", "EncodingError");
    },
  });
};
additions.HTMLMediaElement = (prototype) => {
  addConstants(prototype, "paused", true);
  addConstants(prototype, "readyState networkState currentTime", 0);
  addConstants(prototype, "duration", NaN);
  addConstants(prototype, "error", null);
  extend(prototype, { ended: false, muted: false, volume: 1, playbackRate: 1 });
  extend(prototype, { play: async () => {}, pause: nothing, load: nothing, canPlayType: () => "" });
};
additions.HTMLCanvasElement = (prototype) =>
  extend(prototype, {
    getContext(kind) {
      return kind === "2d" ? cached(this, "context", () => load("./stand-ins.js").blindContext(this)) : null;
    },
    toDataURL: () => (unsupported(BLANK_CANVAS), "data:,"),
    toBlob: (callback) => (unsupported(BLANK_CANVAS), void queueTask(() => callback(null))),
  });
