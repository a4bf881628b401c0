// What nodes have in JavaScript beyond the table: other shapes for the same data, and layout that reads as zero.

const nothing = () => {};
const NODE_CONSTANTS = {
  ELEMENT_NODE: 1,
  ATTRIBUTE_NODE: 2,
  TEXT_NODE: 3,
  CDATA_SECTION_NODE: 4,
  PROCESSING_INSTRUCTION_NODE: 7,
  COMMENT_NODE: 8,
  DOCUMENT_NODE: 9,
  DOCUMENT_TYPE_NODE: 10,
  DOCUMENT_FRAGMENT_NODE: 11,
  DOCUMENT_POSITION_DISCONNECTED: 1,
  DOCUMENT_POSITION_PRECEDING: 2,
  DOCUMENT_POSITION_FOLLOWING: 4,
  DOCUMENT_POSITION_CONTAINS: 8,
  DOCUMENT_POSITION_CONTAINED_BY: 16,
};
const URL_PARTS = ["protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"];

/** Properties that read as `value` and ignore writes. */
function addConstants(target, names, value) {
  const descriptor = { get: () => value, set: nothing, configurable: true };
  for (const name of names.split(" ")) defineProperty(target, name, descriptor);
}

/** The parts of a URL, for anything that has an `href`. */
function addUrlParts(target) {
  for (const name of ["origin", ...URL_PARTS]) {
    defineProperty(target, name, {
      get() {
        return host.network.urlParts(this.href)?.[name] ?? "";
      },
      set(value) {
        this.href = host.network.withUrlPart(this.href, name, value);
      },
      configurable: true,
      enumerable: true,
    });
  }
  return extend(target, {
    toString() {
      return this.href;
    },
  });
}

function viewOf(element, name) {
  const view = create(classOf(name).prototype);
  view[HANDLE] = element[HANDLE];
  return view;
}

additions.Node = (prototype) => {
  Object.assign(prototype.constructor, NODE_CONSTANTS);
  extend(Object.assign(prototype, NODE_CONSTANTS), {
    isSameNode(other) {
      return this === other;
    },
  });
};

additions.ParentNode = (prototype) => {
  for (const name of ["appendChild", "insertBefore", "replaceChild", "removeChild", "normalize"]) {
    classes.Node.prototype[name] = prototype[name];
    delete prototype[name];
  }
};

additions.CharacterData = (prototype) =>
  extend(prototype, {
    get length() {
      return this.data.length;
    },
    appendData(text) {
      this.data += text;
    },
    splitText(offset) {
      const rest = document.createTextNode(this.data.slice(offset));
      this.data = this.data.slice(0, offset);
      this.after(rest);
      return rest;
    },
  });

classes.Text = function Text(data = "") {
  return document.createTextNode(data);
};
classes.Comment = function Comment(data = "") {
  return document.createComment(data);
};
classes.DocumentFragment = function DocumentFragment() {
  return document.createDocumentFragment();
};

const emptyRectangle = () => ({ x: 0, y: 0, top: 0, right: 0, bottom: 0, left: 0, width: 0, height: 0 });

additions.Element = (prototype) => {
  const { setAttribute } = prototype;
  addHandlers(prototype, handlerTypes);
  addConstants(
    prototype,
    "clientHeight clientLeft clientTop clientWidth scrollHeight scrollLeft scrollTop scrollWidth",
    0,
  );
  addConstants(prototype, "offsetHeight offsetLeft offsetTop offsetWidth", 0);
  addConstants(prototype, "assignedSlot offsetParent prefix shadowRoot", null);
  for (const name of [
    "scroll",
    "scrollBy",
    "scrollIntoView",
    "scrollTo",
    "setPointerCapture",
    "releasePointerCapture",
  ]) {
    prototype[name] = nothing;
  }
  extend(prototype, {
    get classList() {
      return cached(this, "classList", () => tokenList(this));
    },
    set classList(value) {
      this.className = value;
    },
    get style() {
      return cached(this, "style", () => styleOf(this, "getPropertyValue"));
    },
    set style(text) {
      this.style.cssText = text;
    },
    get dataset() {
      return cached(this, "dataset", () => namedValues(viewOf(this, "DOMStringMap")));
    },
    get attributes() {
      return cached(this, "attributes", () => part("extras").attributesOf(this));
    },
    setAttribute(name, value) {
      setAttribute.call(this, name, name === "id" ? CONVERTERS.id(value) : value);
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
    getBoundingClientRect: emptyRectangle,
    getClientRects: () => [],
    getAnimations: () => [],
    animate: () => part("extras").finishedAnimation(),
    attachShadow() {
      unsupported("shadow DOM is not supported, so what the page puts there does not show");
      return document.createDocumentFragment();
    },
  });
};

additions.HTMLElement = (prototype) =>
  extend(prototype, {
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
additions.HTMLMediaElement = (prototype) => extend(prototype, { play: async () => {}, pause: nothing, load: nothing });
additions.HTMLCanvasElement = (prototype) =>
  extend(prototype, {
    getContext(kind) {
      return kind === "2d" ? cached(this, "context", () => part("extras").blindContext(this)) : null;
    },
    toDataURL: () => "data:,",
  });

additions.Document = (prototype) => {
  const { createElement } = prototype;
  setPrototypeOf(prototype, withNamedElements(classes.ParentNode.prototype));
  addHandlers(prototype, [...handlerTypes, "readystatechange", "visibilitychange"]);
  addConstants(prototype, "hidden", false);
  addConstants(prototype, "visibilityState", "visible");
  addConstants(prototype, "contentType", "text/html");
  extend(prototype, {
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
    get styleSheets() {
      return [];
    },
    get fonts() {
      return { ready: Promise.resolve() };
    },
    get implementation() {
      return part("extras").implementation;
    },
    createElement(name) {
      const element = createElement.call(this, name);
      if (element.localName === "script") host.loader.created(element);
      return element;
    },
    createEvent: (name) => new window[name.replace(/^HTML|s$/g, "")](""),
    createRange: () => new (part("extras").Range)(),
    createTreeWalker: (...settings) => new (part("extras").TreeWalker)(...settings),
    importNode: (node, deep) => node.cloneNode(deep),
    adoptNode: (node) => (node.remove(), node),
    write: (...pieces) => host.loader.write(pieces.join("")),
    writeln: (...pieces) => host.loader.write(`${pieces.join("")}\n`),
    getSelection: () => window.getSelection(),
    hasFocus: () => true,
    elementFromPoint: () => null,
    execCommand: () => false,
  });
};
