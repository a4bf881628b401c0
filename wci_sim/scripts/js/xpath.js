// https://dom.spec.whatwg.org/#xpath. Python evaluates the expression.

import { DOMException } from "./exceptions.js";
import { extend } from "./globals.js";
import { host } from "./interfaces.js";

const TYPE_NAMES = `ANY NUMBER STRING BOOLEAN UNORDERED_NODE_ITERATOR ORDERED_NODE_ITERATOR UNORDERED_NODE_SNAPSHOT
  ORDERED_NODE_SNAPSHOT ANY_UNORDERED_NODE FIRST_ORDERED_NODE`.split(/\s+/);
/** XPath's functions that give the first types. */
const CONVERSIONS = ["", "number", "string", "boolean"];
const ITERATOR = 4;

export class XPathResult {
  #type;
  #value;
  #next = 0;
  constructor(type, value) {
    [this.#type, this.#value] = [type, value];
  }
  get resultType() {
    return this.#type;
  }
  get numberValue() {
    return this.#as("NUMBER");
  }
  get stringValue() {
    return this.#as("STRING");
  }
  get booleanValue() {
    return this.#as("BOOLEAN");
  }
  get singleNodeValue() {
    return this.#as("ORDERED_NODE")[0] ?? null;
  }
  get snapshotLength() {
    return this.#as("SNAPSHOT").length;
  }
  get invalidIteratorState() {
    return false;
  }
  snapshotItem(index) {
    return this.#as("SNAPSHOT")[index] ?? null;
  }
  iterateNext() {
    return this.#as("ITERATOR")[this.#next++] ?? null;
  }
  #as(kind) {
    if (!TYPE_NAMES[this.#type].endsWith(kind)) throw new TypeError(`The result type is not ${kind}.`);
    return this.#value;
  }
}
TYPE_NAMES.forEach((name, type) => (XPathResult[`${name}_TYPE`] = XPathResult.prototype[`${name}_TYPE`] = type));

export class XPathExpression {
  #text;
  #namespaces = {};
  constructor(text, resolver) {
    this.#text = text;
    for (const prefix of host.markup.prefixesIn(text)) {
      const namespace = typeof resolver === "function" ? resolver(prefix) : resolver?.lookupNamespaceURI(prefix);
      if (!namespace)
        throw new DOMException(`The string '${text}' contains unresolvable namespaces.`, "NamespaceError");
      this.#namespaces[prefix] = `${namespace}`;
    }
  }
  evaluate(context, type) {
    type |= 0;
    if ([2, 10, 11].includes(context?.nodeType) || !TYPE_NAMES[type]) {
      throw new DOMException("XPath cannot start at such a node, or give such a type.", "NotSupportedError");
    }
    const found = host.markup.evaluate(this.#text, context, this.#namespaces, CONVERSIONS[type] ?? "");
    if (Array.isArray(found)) {
      const nodes = found.map((each) => (Array.isArray(each) ? each[0].getAttributeNode(each[1]) : each));
      return new XPathResult(type || ITERATOR, nodes);
    }
    if (type >= ITERATOR) throw new TypeError("The result is not a node set.");
    const value = typeof found === "object" ? +found.number : found;
    return new XPathResult(CONVERSIONS.indexOf(typeof value), value);
  }
}

export class XPathEvaluator {}
extend(XPathEvaluator.prototype, {
  createExpression: (text, resolver) => new XPathExpression(`${text}`, resolver),
  createNSResolver: (node) => node,
  evaluate: (text, context, resolver, type) => new XPathExpression(`${text}`, resolver).evaluate(context, type),
});
