// An element's attributes as objects.

import { ITEMS, listClass, indexed } from "./collections.js";
import { DOMException } from "./exceptions.js";
import { addConstants, asInterface, cached, extend } from "./globals.js";
import { host } from "./interfaces.js";

const OWNER = Symbol("owner");

/** The namespace and the local name. */
const splitName = (element, name) =>
  element && /:|^xmlns$/.test(name) ? host.markup.splitAttribute(element, name) : [null, name];

/** The name that an attribute is stored under, or null. A prefix that nothing declares passes for any namespace. */
export function storedName(element, namespace, local) {
  const fits = (name) =>
    [namespace || null, namespace && name !== local ? null : ""].includes(splitName(element, name)[0]);
  return (
    element
      .getAttributeNames()
      .find((name) => (name === local || (namespace && name.endsWith(`:${local}`))) && fits(name)) ?? null
  );
}

export class Attr {
  #name;
  #value;
  constructor(name, owner = null) {
    this.#name = name;
    this[OWNER] = owner;
    this.#value = owner?.getAttribute(name) ?? "";
  }
  get ownerElement() {
    return this[OWNER]?.hasAttribute(this.#name) ? this[OWNER] : null;
  }
  get name() {
    return this.#name;
  }
  get namespaceURI() {
    return splitName(this[OWNER], this.#name)[0];
  }
  get prefix() {
    return this.#name.slice(0, -this.localName.length - 1) || null;
  }
  get localName() {
    return splitName(this[OWNER], this.#name)[1];
  }
  get textContent() {
    return this.value;
  }
  get nodeName() {
    return this.#name;
  }
  get value() {
    return (this.#value = this[OWNER]?.getAttribute(this.#name) ?? this.#value);
  }
  set value(value) {
    this.#value = `${value}`;
    this.ownerElement?.setAttribute(this.#name, value);
  }
  get nodeValue() {
    return this.value;
  }
  set nodeValue(value) {
    this.value = value;
  }
  cloneNode() {
    return Object.assign(new Attr(this.#name), { value: this.value });
  }
}
addConstants(Attr.prototype, "nodeType", 2);
addConstants(Attr.prototype, "specified", true);

export const NamedNodeMap = asInterface(listClass(), "NamedNodeMap");

extend(NamedNodeMap.prototype, {
  getNamedItem(name) {
    return this[ITEMS]().find((each) => each.name === name) ?? null;
  },
  namedItem(name) {
    return this.getNamedItem(name);
  },
  setNamedItem(attribute) {
    const old = this.getNamedItem(attribute.name)?.cloneNode() ?? null;
    this[OWNER].setAttribute(attribute.name, attribute.value);
    attribute[OWNER] = this[OWNER];
    return old;
  },
  removeNamedItem(name) {
    const old = this.getNamedItem(name);
    if (!old) throw new DOMException(`there is no attribute ${name}`, "NotFoundError");
    this[OWNER].removeAttribute(name);
    return old;
  },
});

export function attributesOf(element) {
  const attribute = (name) => cached(element, `attribute ${name}`, () => new Attr(name, element));
  return indexed(Object.assign(new NamedNodeMap(), { [OWNER]: element }), () =>
    element.getAttributeNames().map(attribute),
  );
}
