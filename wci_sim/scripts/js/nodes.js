// What every node has: ways through the tree, and ways to change it.

import { state, wrappers } from "./channel.js";
import { HTMLCollection, NodeList, fixedCollection, indexed } from "./collections.js";
import { CONVERTERS } from "./conversions.js";
import { localCopy } from "./copies.js";
import { cached, define, extend } from "./globals.js";
import { KIND, host } from "./interfaces.js";
import { RECORD } from "./records.js";
import {
  FRAGMENT,
  TEXT,
  childElements,
  childList,
  contains,
  insert,
  knownElements,
  knownText,
  localNode,
  parentOf,
  remove,
  rootOf,
  setText,
  step,
} from "./tree.js";

const { assign, create, getOwnPropertyDescriptor } = Object;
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
  DOCUMENT_POSITION_IMPLEMENTATION_SPECIFIC: 32,
};

const INERT_ROOTS = ["DocumentFragment", "InertDocument", "XMLDocument"];

const ONE_TAG = /^(?:\*|[a-z][a-z\d]*)$/;

const page = () => wrappers.get(1);

function elementStep(parent, child, isForward) {
  do child = step(parent, child, isForward);
  while (child && child.nodeType !== 1);
  return child;
}

const asNode = (item) => (typeof item === "string" ? localNode(TEXT, item) : item);
const isNew = (node) => node?.[RECORD]?.handle === null && node[KIND] !== FRAGMENT && parentOf(node) === null;

/** Put one node or text, or several new ones, before a child. False if that is left to Python. */
function insertItems(parent, items, findChild) {
  if (parent === null) return false;
  if (items.length === 1) return insert(parent, asNode(items[0]), findChild());
  if (!items.every((item) => typeof item === "string" || (isNew(item) && !contains(item, parent)))) return false;
  const fragment = localNode(FRAGMENT);
  for (const item of items) insert(fragment, asNode(item), null);
  return insert(parent, fragment, findChild());
}

/** Have a property of text work on what this side knows, where that is enough. */
function addText(prototype, name) {
  const applies = (node) => name === "textContent" || node[KIND][1] === 3 || node[KIND][1] === 8;
  const inPython = getOwnPropertyDescriptor(prototype, name);
  define(prototype, name, {
    get() {
      return (applies(this) ? knownText(this) : null) ?? inPython.get.call(this);
    },
    set(value) {
      const text = CONVERTERS.text(name === "data" ? value : (value ?? null));
      if (!applies(this) || !setText(this, text)) inPython.set.call(this, text);
    },
  });
}

export const constructors = {
  Text: function (data = "") {
    return page().createTextNode(data);
  },
  Comment: function (data = "") {
    return page().createComment(data);
  },
  DocumentFragment: function () {
    return page().createDocumentFragment();
  },
};

export const additions = {
  Node(prototype) {
    const { cloneNode, insertBefore, removeChild } = prototype;
    const isShadowRoot = (node) => node[KIND][0] === "ShadowRoot";
    assign(prototype.constructor, NODE_CONSTANTS);
    addText(prototype, "textContent");
    addText(prototype, "nodeValue");
    extend(assign(prototype, NODE_CONSTANTS), {
      get ownerDocument() {
        const root = rootOf(this);
        return this.nodeType === 9 ? null : root.nodeType === 9 ? root : page();
      },
      get parentNode() {
        return parentOf(this);
      },
      get parentElement() {
        return parentOf(this)?.nodeType === 1 ? parentOf(this) : null;
      },
      get firstChild() {
        return step(this, null, true);
      },
      get lastChild() {
        return step(this, null, false);
      },
      get nextSibling() {
        return step(parentOf(this), this, true);
      },
      get previousSibling() {
        return step(parentOf(this), this, false);
      },
      get childNodes() {
        return cached(this, "childNodes", () => indexed(create(NodeList.prototype), () => childList(this)));
      },
      get isConnected() {
        const root = rootOf(this);
        return root === page() || (isShadowRoot(root) && cached(root, "host", () => root.host).isConnected);
      },
      getRootNode(options) {
        const root = rootOf(this);
        return options?.composed && isShadowRoot(root) ? root.host.getRootNode(options) : root;
      },
      hasChildNodes() {
        return step(this, null, true) !== null;
      },
      contains(other) {
        return contains(this, other);
      },
      cloneNode(deep) {
        const copy = (!this.isConnected && localCopy(this, deep)) || cloneNode.call(this, deep);
        // A copy from a template or another document stays inert until it is in the page.
        if (state.custom && !INERT_ROOTS.includes(rootOf(this)[KIND][0])) state.custom.upgradeIn(copy);
        return copy;
      },
      lookupNamespaceURI(prefix) {
        return host.markup.lookupNamespace(this, prefix ?? "");
      },
      lookupPrefix(namespace) {
        return host.markup.lookupPrefix(this, namespace);
      },
      isDefaultNamespace(namespace) {
        return this.lookupNamespaceURI(null) === (namespace || null);
      },
      isSameNode(other) {
        return this === other;
      },
      appendChild(node) {
        return insert(this, node, null) ? node : insertBefore.call(this, node, null);
      },
      insertBefore(node, child) {
        return insert(this, node, child ?? null) ? node : insertBefore.call(this, node, child);
      },
      removeChild(node) {
        return remove(this, node) ? node : removeChild.call(this, node);
      },
    });
  },

  ParentNode(prototype) {
    const { append, prepend, querySelectorAll } = prototype;
    extend(prototype, {
      append(...items) {
        if (!insertItems(this, items, () => null)) append.apply(this, items);
      },
      prepend(...items) {
        if (!insertItems(this, items, () => step(this, null, true))) prepend.apply(this, items);
      },
      querySelectorAll(selector) {
        const found = typeof selector === "string" && ONE_TAG.test(selector) && knownElements(this, selector);
        return found ? fixedCollection(NodeList, found) : querySelectorAll.call(this, selector);
      },
      getElementsByTagNameNS(namespace, name) {
        return fixedCollection(HTMLCollection, host.markup.elementsNamed(this, namespace, name));
      },
      get firstElementChild() {
        return elementStep(this, null, true);
      },
      get lastElementChild() {
        return elementStep(this, null, false);
      },
      get childElementCount() {
        return childElements(this).length;
      },
      get children() {
        return cached(this, "children", () => indexed(create(HTMLCollection.prototype), () => childElements(this)));
      },
    });
  },

  ChildNode(prototype) {
    const { after, before, remove: removeInPython } = prototype;
    extend(prototype, {
      before(...items) {
        if (!insertItems(parentOf(this), items, () => this)) before.apply(this, items);
      },
      after(...items) {
        if (!insertItems(parentOf(this), items, () => step(parentOf(this), this, true))) after.apply(this, items);
      },
      get nextElementSibling() {
        return elementStep(parentOf(this), this, true);
      },
      get previousElementSibling() {
        return elementStep(parentOf(this), this, false);
      },
      remove() {
        if (parentOf(this) && !remove(parentOf(this), this)) removeInPython.call(this);
      },
    });
  },

  CharacterData(prototype) {
    addText(prototype, "data");
    extend(prototype, {
      get length() {
        return this.data.length;
      },
      substringData(offset, count) {
        return this.data.substr(offset, count);
      },
      appendData(text) {
        this.replaceData(this.length, 0, text);
      },
      insertData(offset, text) {
        this.replaceData(offset, 0, text);
      },
      deleteData(offset, count) {
        this.replaceData(offset, count, "");
      },
    });
  },

  Text: (prototype) =>
    extend(prototype, {
      get wholeText() {
        let [node, text] = [this, ""];
        while (node.previousSibling?.nodeType === 3) node = node.previousSibling;
        for (; node?.nodeType === 3; node = node.nextSibling) text += node.data;
        return text;
      },
    }),
};
