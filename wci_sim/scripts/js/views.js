// An element's class list, style and data set.

additions.DOMTokenList = (prototype) => {
  const { force, toggle } = prototype;
  delete prototype.force;
  extend(prototype, getMembers(Collection.prototype, NodeList.prototype));
  extend(prototype, {
    // When the caller decides, the answer need not be waited for.
    toggle(token, isWanted) {
      return isWanted === undefined ? toggle.call(this, token) : (force.call(this, token, isWanted), !!isWanted);
    },
    get value() {
      return wrappers[this[HANDLE]].getAttribute("class") ?? "";
    },
    set value(text) {
      wrappers[this[HANDLE]].className = text;
    },
    toString() {
      return this.value;
    },
  });
};

function getMembers(...prototypes) {
  const members = prototypes.reduce(extend, {});
  delete members.constructor;
  delete members[Symbol.toStringTag];
  return members;
}

function tokenList(element) {
  const view = viewOf(element, "DOMTokenList");
  return indexed(view, () => view.toArray());
}

const cssName = (key) =>
  key === "cssFloat" ? "float" : key.replace(/^webkit|[A-Z]/g, (part) => `-${part.toLowerCase()}`);

additions.CSSStyleDeclaration = (prototype) => {
  const { setProperty } = prototype;
  extend(prototype, {
    get length() {
      return this.names().length;
    },
    item(index) {
      return this.names()[index] ?? "";
    },
    setProperty(name, value, priority = "") {
      setProperty.call(this, name, value ?? "", priority);
    },
    [Symbol.iterator]() {
      return this.names().values();
    },
  });
};

function styleOf(element, reader) {
  const view = viewOf(element, "CSSStyleDeclaration");
  const isProperty = (key) => typeof key === "string" && /^-?[a-z][\w-]*$/.test(key) && !(key in view);
  if (reader === "computed") view.getPropertyValue = view.computed;
  return new Proxy(view, {
    get: (_, key) => (isProperty(key) ? view[reader](cssName(key)) : isIndex(key) ? view.names()[key] : view[key]),
    set(_, key, value) {
      if (!isProperty(key)) view[key] = value;
      else if (value !== undefined) view.setProperty(cssName(key), value);
      return true;
    },
    has: (_, key) => isProperty(key) || key in view,
  });
}

/** An object whose properties are kept by a store with `get`, `set`, `delete` and `names`. */
function namedValues(store, base = {}) {
  const read = (key) => (typeof key === "string" ? (store.get(key) ?? undefined) : undefined);
  return new Proxy(base, {
    get: (_, key) => (key in base ? base[key] : read(key)),
    set: (_, key, value) => (store.set(key, value), true),
    has: (_, key) => key in base || read(key) !== undefined,
    deleteProperty: (_, key) => (store.delete(key), true),
    ownKeys: () => store.names(),
    getOwnPropertyDescriptor(_, key) {
      const value = read(key);
      return value === undefined ? value : { value, writable: true, enumerable: true, configurable: true };
    },
  });
}
