// An element's attributes as objects.

import { state } from "./channel.js";
import { ITEMS, listClass, indexed } from "./collections.js";

export class Attr {
  #value;
  constructor(ownerElement, name) {
    this.ownerElement = ownerElement;
    this.name = this.nodeName = this.localName = name;
    this.specified = true;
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

export class NamedNodeMap extends listClass() {
  getNamedItem(name) {
    return this[ITEMS]().find((each) => each.name === name) ?? null;
  }
  namedItem(name) {
    return this.getNamedItem(name);
  }
}

export function attributesOf(element) {
  let attributes, readAt;
  return indexed(new NamedNodeMap(), () => {
    if (readAt !== state.epoch)
      [attributes, readAt] = [element.getAttributeNames().map((name) => new Attr(element, name)), state.epoch];
    return attributes;
  });
}
