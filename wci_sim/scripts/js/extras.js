// What few pages use, and what can only be reported as missing.

class Attr {
  #value;
  constructor(ownerElement, name) {
    Object.assign(this, { ownerElement, name, nodeName: name, localName: name, specified: true });
    this.#value = ownerElement.getAttribute(name);
  }
  get value() {
    return (this.#value = this.ownerElement.getAttribute(this.name) ?? this.#value);
  }
  set value(value) {
    this.ownerElement.setAttribute(this.name, value);
  }
  get nodeValue() {
    return this.value;
  }
}

class NamedNodeMap extends Collection {
  getNamedItem(name) {
    return this[ITEMS]().find((each) => each.name === name) ?? null;
  }
  namedItem(name) {
    return this.getNamedItem(name);
  }
}

function attributesOf(element) {
  let attributes, readAt;
  return indexed(new NamedNodeMap(), () => {
    if (readAt !== epoch)
      [attributes, readAt] = [element.getAttributeNames().map((name) => new Attr(element, name)), epoch];
    return attributes;
  });
}

function Option(text = "", value, defaultSelected = false, selected = false) {
  const option = Object.assign(document.createElement("option"), { text }, value === undefined ? {} : { value });
  return Object.assign(option, { defaultSelected, selected });
}
Option.prototype = create(classOf("HTMLOptionElement").prototype);

function Image() {
  return document.createElement("img");
}

function Audio(src) {
  return Object.assign(document.createElement("audio"), src === undefined ? {} : { src });
}

class DOMParser {
  parseFromString(markup, type) {
    if (type !== "text/html") unsupported(`${type} was parsed as HTML`);
    return host.loader.parseDocument(markup);
  }
}

class XMLSerializer {
  serializeToString(node) {
    return (node.documentElement ?? node).outerHTML;
  }
}

const implementation = {
  hasFeature: () => true,
  createHTMLDocument(title) {
    const made = host.loader.parseDocument("<!doctype html>");
    if (title !== undefined) made.head.appendChild(document.createElement("title")).textContent = title;
    return made;
  },
};

/** Only for parsing markup in the context of an element. */
class Range {
  #context = null;
  selectNode(node) {
    this.#context = node.parentElement;
  }
  selectNodeContents(node) {
    this.#context = node;
  }
  createContextualFragment(markup) {
    return host.loader.parseFragment(markup, this.#context);
  }
}

const NodeFilter = {
  FILTER_ACCEPT: 1,
  FILTER_REJECT: 2,
  FILTER_SKIP: 3,
  SHOW_ALL: -1 >>> 0,
  SHOW_ELEMENT: 1,
  SHOW_TEXT: 4,
  SHOW_COMMENT: 128,
};

/** Only forwards. */
class TreeWalker {
  constructor(root, whatToShow = NodeFilter.SHOW_ALL, filter = null) {
    Object.assign(this, { root, whatToShow, filter, currentNode: root });
  }
  nextNode() {
    let [node, verdict] = [this.currentNode, NodeFilter.FILTER_SKIP];
    while (verdict !== NodeFilter.FILTER_ACCEPT) {
      let next = verdict === NodeFilter.FILTER_REJECT ? null : node.firstChild;
      while (!next && node && node !== this.root) [next, node] = [node.nextSibling, node.parentNode];
      if (!(node = next)) return null;
      verdict = this.whatToShow & (1 << (node.nodeType - 1)) ? this.#judge(node) : NodeFilter.FILTER_SKIP;
    }
    return (this.currentNode = node);
  }
  #judge(node) {
    return +(this.filter ? (this.filter.acceptNode?.(node) ?? this.filter(node)) : NodeFilter.FILTER_ACCEPT);
  }
}

const BY_ATTRIBUTE_PREFIX = /^\.\/\/\*\[@\*\[(\s*starts-with\(name\(\), "[^"]*"\)\s*(or)?)+\]\]$/;

/** Only the one search that CSS cannot make, and that htmx needs: by the start of an attribute's name. */
class XPathEvaluator {
  createExpression(text) {
    if (!BY_ATTRIBUTE_PREFIX.test(text)) {
      unsupported(`the XPath ${text} cannot be evaluated`);
      throw new DOMException("XPath is not supported", "NotSupportedError");
    }
    const prefixes = text.match(/"[^"]*"/g).map(parse);
    const matches = (element) =>
      element.getAttributeNames().some((name) => prefixes.some((each) => name.startsWith(each)));
    return {
      evaluate(root) {
        const found = [...root.querySelectorAll("*")].filter(matches);
        return { iterateNext: () => found.shift() ?? null };
      },
    };
  }
}

const CSS = {
  supports: () => false,
  escape: (text) =>
    `${text}`
      .replace(/[^\w\x80-\uffff\0-\x1f-]|^-$/g, "\\$&")
      .replace(/(?<=^-?)\d|[\x01-\x1f]/g, (char) => `\\${char.charCodeAt(0).toString(16)} `),
};

function matchesFeature(feature) {
  const [, bound, side, size, unit] = /(min|max)-(width|height)\s*:\s*([\d.]+)(r?em)?/.exec(feature) ?? [];
  if (!bound) return /^\W*(all|(only )?screen)\W*$|:\s*(light|no-preference|landscape|hover|fine)\b/.test(feature);
  const excess = (side === "width" ? WIDTH : HEIGHT) - size * (unit ? 16 : 1);
  return bound === "min" ? excess >= 0 : excess <= 0;
}

function matchMedia(media) {
  const matches = media.split(",").some((query) => query.split(/\band\b/).every(matchesFeature));
  return Object.assign(new EventTarget(), { media, matches, addListener: nothing, removeListener: nothing });
}

function structuredClone(value, copies = new Map()) {
  if (typeof value === "function" || value?.[HANDLE] !== undefined)
    throw new DOMException("could not be cloned", "DataCloneError");
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value);
  if (value instanceof Date || value instanceof RegExp || ArrayBuffer.isView(value))
    return new value.constructor(value);
  const copy = value instanceof Map ? new Map() : value instanceof Set ? new Set() : isArray(value) ? [] : {};
  const clone = (each) => structuredClone(each, copies);
  copies.set(value, copy);
  if (value instanceof Map) value.forEach((each, key) => copy.set(clone(key), clone(each)));
  else if (value instanceof Set) value.forEach((each) => copy.add(clone(each)));
  else for (const key of Object.keys(value)) copy[key] = clone(value[key]);
  return copy;
}

// Seeded like Math.random, so fit for ids and never for secrets.
const crypto = {
  getRandomValues(array) {
    new Uint8Array(array.buffer, array.byteOffset, array.byteLength).forEach(
      (_, index, bytes) => (bytes[index] = random32()),
    );
    return array;
  },
  randomUUID: () =>
    "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (digit) =>
      (digit === "x" ? random32() % 16 : 8 + (random32() % 4)).toString(16),
    ),
};

let clipboardText = "";
const navigator = {
  userAgent: host.network.userAgent(),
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
  sendBeacon: (url, body) => (part("requests").fetch(url, { method: "POST", body }).catch(nothing), true),
};

function finishedAnimation() {
  const animation = addHandlers(Object.assign(new EventTarget(), { cancel: nothing, finish: nothing, play: nothing }), [
    "finish",
  ]);
  queueTask(() => fire(animation, newEvent("Event", "finish")));
  return Object.assign(animation, { finished: Promise.resolve(animation) });
}

/** A canvas context that takes every call and draws nothing, so that the code around a chart goes on. */
function blindContext(canvas) {
  const result = { width: 0, height: 0, data: [], addColorStop: nothing };
  return new Proxy({ canvas }, { get: (state, key) => (key in state || key === "then" ? state[key] : () => result) });
}

const getSelection = () => ({ rangeCount: 0, addRange: nothing, removeAllRanges: nothing, toString: () => "" });

const customElements = {
  define: (name) => unsupported(`the custom element <${name}> was not set up`),
  get: nothing,
  whenDefined: () => new Promise(nothing),
};

/** A connection that never opens. */
function unconnected(name) {
  return class extends EventTarget {
    readyState = 0;
    constructor(url) {
      super();
      unsupported(`the ${name} for ${url} was not started`);
    }
    send() {}
    postMessage() {}
    close() {}
    terminate() {}
  };
}

return {
  Attr,
  Audio,
  CSS,
  DOMParser,
  Image,
  NamedNodeMap,
  NodeFilter,
  Option,
  Range,
  TreeWalker,
  XMLSerializer,
  XPathEvaluator,
  EventSource: unconnected("EventSource"),
  ShadowRoot: illegalConstructor(),
  WebSocket: unconnected("WebSocket"),
  Worker: unconnected("Worker"),
  attributesOf,
  blindContext,
  crypto,
  customElements,
  finishedAnimation,
  getSelection,
  implementation,
  matchMedia,
  navigator,
  structuredClone: (value) => structuredClone(value),
};
