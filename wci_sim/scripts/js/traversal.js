// Walking a tree through a filter: https://dom.spec.whatwg.org/#traversal

import { define } from "./globals.js";

const [ACCEPT, REJECT, SKIP] = [1, 2, 3];
const SETTINGS = Symbol("settings");

export const NodeFilter = {
  FILTER_ACCEPT: ACCEPT,
  FILTER_REJECT: REJECT,
  FILTER_SKIP: SKIP,
  SHOW_ALL: -1 >>> 0,
  SHOW_ELEMENT: 1,
  SHOW_ATTRIBUTE: 2,
  SHOW_TEXT: 4,
  SHOW_CDATA_SECTION: 8,
  SHOW_PROCESSING_INSTRUCTION: 64,
  SHOW_COMMENT: 128,
  SHOW_DOCUMENT: 256,
  SHOW_DOCUMENT_TYPE: 512,
  SHOW_DOCUMENT_FRAGMENT: 1024,
};

function judge(traverser, node) {
  const { whatToShow, filter } = traverser[SETTINGS];
  if (!(whatToShow & (1 << (node.nodeType - 1)))) return SKIP;
  return filter ? +(typeof filter === "function" ? filter(node) : filter.acceptNode(node)) : ACCEPT;
}

/** The next node in tree order that is not inside `node`. */
function after(node, root) {
  while (node && node !== root && !node.nextSibling) node = node.parentNode;
  return node && node !== root ? node.nextSibling : null;
}

const firstOf = (node, isForward) => (isForward ? node.firstChild : node.lastChild);
const siblingOf = (node, isForward) => (isForward ? node.nextSibling : node.previousSibling);

export class TreeWalker {
  #current;
  constructor(root, whatToShow = NodeFilter.SHOW_ALL, filter = null) {
    this[SETTINGS] = { root, whatToShow, filter };
    this.#current = root;
  }
  get currentNode() {
    return this.#current;
  }
  set currentNode(node) {
    this.#current = node;
  }
  parentNode() {
    for (let node = this.#current; node !== this[SETTINGS].root && (node = node.parentNode);) {
      if (judge(this, node) === ACCEPT) return (this.#current = node);
    }
    return null;
  }
  firstChild() {
    return this.#moveTo(this.#among(this.#current.firstChild, true));
  }
  lastChild() {
    return this.#moveTo(this.#among(this.#current.lastChild, false));
  }
  nextSibling() {
    return this.#sibling(true);
  }
  previousSibling() {
    return this.#sibling(false);
  }
  nextNode() {
    for (let [node, verdict] = [this.#current, SKIP]; ;) {
      node = (verdict !== REJECT && node.firstChild) || after(node, this[SETTINGS].root);
      if (!node || (verdict = judge(this, node)) === ACCEPT) return this.#moveTo(node);
    }
  }
  previousNode() {
    for (let node = this.#current; node !== this[SETTINGS].root;) {
      let verdict;
      if (node.previousSibling) {
        node = node.previousSibling;
        while ((verdict = judge(this, node)) !== REJECT && node.lastChild) node = node.lastChild;
      } else if ((node = node.parentNode)) verdict = judge(this, node);
      if (!node || verdict === ACCEPT) return this.#moveTo(node);
    }
    return null;
  }
  #moveTo(node) {
    return node && (this.#current = node);
  }
  /** The first accepted node among `node` and its siblings on one side, looking into those that are skipped. */
  #among(node, isForward) {
    for (; node; node = siblingOf(node, isForward)) {
      const verdict = judge(this, node);
      const found = verdict === SKIP ? this.#among(firstOf(node, isForward), isForward) : verdict === ACCEPT && node;
      if (found) return found;
    }
    return null;
  }
  #sibling(isForward) {
    const { root } = this[SETTINGS];
    for (let node = this.#current; node !== root;) {
      const found = this.#among(siblingOf(node, isForward), isForward);
      node = node.parentNode;
      if (found || !node || node === root || judge(this, node) === ACCEPT) return this.#moveTo(found);
    }
    return null;
  }
}

/** It keeps the way that it came, so that it can go on from there when a script removes the node that it stands at. */
export class NodeIterator {
  #trail = [];
  #isBefore = true;
  constructor(root, whatToShow = NodeFilter.SHOW_ALL, filter = null) {
    this[SETTINGS] = { root, whatToShow, filter };
    this.#trail.push(root);
  }
  get referenceNode() {
    while (!this[SETTINGS].root.contains(this.#trail.at(-1))) {
      this.#trail.pop();
      this.#isBefore = false;
    }
    return this.#trail.at(-1);
  }
  get pointerBeforeReferenceNode() {
    return this.#isBefore;
  }
  nextNode() {
    for (let node = this.referenceNode; ;) {
      if (!this.#isBefore) {
        if (!(node = node.firstChild ?? after(node, this[SETTINGS].root))) return null;
        this.#trail.push(node);
      }
      this.#isBefore = false;
      if (judge(this, node) === ACCEPT) return node;
    }
  }
  previousNode() {
    for (;;) {
      if (this.referenceNode && this.#isBefore) {
        if (this.#trail.length === 1) return null;
        this.#trail.pop();
      }
      const node = this.referenceNode;
      this.#isBefore = true;
      if (judge(this, node) === ACCEPT) return node;
    }
  }
  detach() {}
}

for (const { prototype } of [TreeWalker, NodeIterator]) {
  for (const name of ["root", "whatToShow", "filter"]) {
    define(prototype, name, {
      get() {
        return this[SETTINGS][name];
      },
    });
  }
}
