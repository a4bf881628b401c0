// What a document has beyond interfaces.idl, and the nodes that it makes without waiting for Python.

import { state } from "./channel.js";
import { HANDLE } from "./conversions.js";
import { load, table } from "./engine.js";
import { eventClass } from "./events.js";
import { addConstants, cached, extend, window } from "./globals.js";
import { KIND, host } from "./interfaces.js";
import { addHandlers } from "./listeners.js";
import {
  COMMENT,
  FRAGMENT,
  TEXT,
  XHTML,
  childElements,
  focusedIn,
  localNode,
  plainElementKind,
  wrapAhead,
} from "./tree.js";

/** What Python made of each name the first time. */
const elementKinds = new Map();

function newElement(namespace, name, askPython) {
  const plain = plainElementKind(namespace ?? XHTML, name);
  if (plain) return localNode(plain);
  const key = `${name} ${namespace}`;
  if (elementKinds.has(key) && !name.includes(" ")) {
    const element = wrapAhead(elementKinds.get(key));
    host.tree.createElement(element[HANDLE], namespace, name);
    return element;
  }
  const element = askPython();
  if (element.localName === "script") host.loader.created(element);
  else elementKinds.set(key, element[KIND]);
  return element;
}

let createInPython;

/** An HTML element that no custom element's class has taken. */
export const plainElement = (name) => newElement(null, name, () => createInPython.call(window.document, name));

/** The root's child of one of these names. */
const topLevel = ({ documentElement: root }, ...names) =>
  (root && childElements(root).find((each) => names.includes(each[KIND][3]))) ?? null;

const evaluator = () => new (load("./xpath.js").XPathEvaluator)();

export const additions = {};

additions.SheetHolder = (prototype) =>
  extend(prototype, {
    getAnimations: () => [],
    get styleSheets() {
      return cached(this, "styleSheets", () => load("./sheets.js").sheetsOf(this));
    },
    get adoptedStyleSheets() {
      return load("./sheets.js").adoptedSheets(this);
    },
    set adoptedStyleSheets(sheets) {
      load("./sheets.js").adoptSheets(this, sheets);
    },
  });

additions.Document = (prototype) => {
  const { createElementNS } = prototype;
  createInPython = prototype.createElement;
  addHandlers(prototype, ["readystatechange", "visibilitychange"]);
  addConstants(prototype, "fullscreenEnabled", false);
  addConstants(prototype, "contentType", "text/html");
  extend(prototype, {
    get documentElement() {
      return childElements(this)[0] ?? null;
    },
    get head() {
      return topLevel(this, "head");
    },
    get body() {
      return topLevel(this, "body", "frameset");
    },
    get activeElement() {
      return focusedIn(this) ?? this.body;
    },
    get hidden() {
      return host.history.isHidden();
    },
    get visibilityState() {
      return this.hidden ? "hidden" : "visible";
    },
    get readyState() {
      return host.loader.readyState();
    },
    get currentScript() {
      return host.loader.currentScript();
    },
    get referrer() {
      return host.history.referrer();
    },
    get cookie() {
      return host.network.cookie();
    },
    set cookie(text) {
      host.network.setCookie(text);
    },
    get location() {
      return window.location;
    },
    set location(url) {
      window.location = url;
    },
    get documentURI() {
      return this.URL;
    },
    get domain() {
      return window.location.hostname;
    },
    get scrollingElement() {
      return this.documentElement;
    },
    get scripts() {
      return this.getElementsByTagName("script");
    },
    get images() {
      return this.getElementsByTagName("img");
    },
    get links() {
      return this.querySelectorAll("a[href], area[href]");
    },
    get anchors() {
      return this.querySelectorAll("a[name]");
    },
    get fonts() {
      return load("./stand-ins.js").fonts;
    },
    get implementation() {
      return load("./parsing.js").implementation;
    },
    get charset() {
      return this.characterSet;
    },
    get defaultView() {
      return this === window.document ? window : null;
    },
    createElement(name, options) {
      return state.custom?.create(`${name}`.toLowerCase(), options?.is) ?? plainElement(`${name}`);
    },
    createElementNS(namespace, name) {
      if (namespace === XHTML && /^[a-z][a-z\d-]*$/.test(name)) return this.createElement(name);
      return newElement(`${namespace ?? ""}`, `${name}`, () => createElementNS.call(this, namespace, name));
    },
    createTextNode: (data) => localNode(TEXT, `${data}`),
    createComment: (data) => localNode(COMMENT, `${data}`),
    createDocumentFragment: () => localNode(FRAGMENT),
    createEvent(name) {
      const wanted = `${name}`.toLowerCase().replace(/^html|s$/g, "");
      const className = Object.keys(table.events).find((each) => each.toLowerCase() === wanted);
      if (!className)
        throw new (load("./exceptions.js").DOMException)(`${name} is no kind of event`, "NotSupportedError");
      return new (eventClass(className))("");
    },
    caretRangeFromPoint: (x, y) => load("./ranges.js").caretAt(x, y),
    caretPositionFromPoint(x, y) {
      const caret = this.caretRangeFromPoint(x, y);
      return caret && { offsetNode: caret.startContainer, offset: caret.startOffset };
    },
    createAttribute: (name) => new (load("./attributes.js").Attr)(`${name}`.toLowerCase()),
    createNodeIterator: (...settings) => new (load("./traversal.js").NodeIterator)(...settings),
    get designMode() {
      return cached(this, "design", () => ({ mode: "off" })).mode;
    },
    set designMode(mode) {
      cached(this, "design", () => ({})).mode = mode = /^on$/i.test(mode) ? "on" : "off";
      if (this.body) this.body.contentEditable = mode === "on" ? "true" : "inherit";
    },
    get dir() {
      return this.documentElement.dir;
    },
    set dir(direction) {
      this.documentElement.dir = direction;
    },
    evaluate: (...query) => evaluator().evaluate(...query),
    createExpression: (text, resolver) => evaluator().createExpression(text, resolver),
    createNSResolver: (node) => node,
    createProcessingInstruction: (target, data) => host.markup.createInstruction(target, data),
    createTreeWalker: (...settings) => new (load("./traversal.js").TreeWalker)(...settings),
    importNode(node, options) {
      const copy = node.cloneNode(typeof options === "object" && options ? !options.selfOnly : options);
      state.custom?.upgradeIn(copy);
      return copy;
    },
    adoptNode(node) {
      if (node.nodeType === 9 || node[KIND]?.[0] === "ShadowRoot") {
        const name = node.nodeType === 9 ? "NotSupportedError" : "HierarchyRequestError";
        throw new (load("./exceptions.js").DOMException)(`a ${node.nodeName} cannot be adopted`, name);
      }
      if (node.nodeType === 2) node.ownerElement?.removeAttributeNode(node);
      else node.parentNode?.removeChild(node);
      return node;
    },
    open() {
      host.loader.open();
      return this;
    },
    close: () => host.loader.close(),
    write: (...pieces) => host.loader.write(pieces.join("")),
    writeln: (...pieces) => host.loader.write(`${pieces.join("")}\n`),
    hasFocus: () => true,
  });
};
