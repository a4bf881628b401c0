// What this side knows of the tree, which spares most round trips: the parent of every node that has a wrapper, and
// the links between siblings that have been asked for. Python tells of each change that was not made from here.

import { expectDraft, notices, settle, state, wrappers } from "./channel.js";
import { HANDLE } from "./conversions.js";
import { DRAFT, addDraft, appendDraft, setDraftText } from "./drafts.js";
import { load } from "./engine.js";
import { KIND, classOf, host } from "./interfaces.js";
import { ATTRIBUTES } from "./known-attributes.js";

const { create } = Object;
const PARENT = Symbol("parent");
const CHILDREN = Symbol("children");
const IS_HOST = Symbol("is host");
const SEARCHED_NODES = 64;

/** The children of one node. In the links, null stands for either end, and a link is known both ways or not at all. */
class Children {
  members = new Set();
  next = new Map();
  previous = new Map();
  /** All of them, and those that are elements, while that is known. */
  nodes = null;
  elements = null;

  link(first, second) {
    if (first !== undefined && second !== undefined) {
      this.next.set(first, second);
      this.previous.set(second, first);
    } else {
      this.next.delete(first);
      this.previous.delete(second);
    }
    this.nodes = this.elements = null;
  }

  forgetLinkAfter(child) {
    this.link(undefined, this.next.get(child));
    this.link(child, undefined);
  }

  forgetLinksOf(child) {
    this.link(this.previous.get(child), undefined);
    this.link(undefined, child);
    this.forgetLinkAfter(child);
  }

  insert(node, child) {
    const { nodes } = this;
    this.link(this.previous.get(child), node);
    this.link(node, child);
    if (nodes && child === null) (this.nodes = nodes).push(node);
  }

  remove(node) {
    const { nodes } = this;
    const [before, after] = [this.previous.get(node), this.next.get(node)];
    this.forgetLinksOf(node);
    this.link(before, after);
    if (nodes && after === null) (this.nodes = nodes).pop();
    else if (nodes && before === null) (this.nodes = nodes).shift();
  }
}

// Most nodes are leaves, which need no links of their own.
const NO_CHILDREN = Symbol("no children");
const ONLY_TEXT = Symbol("only text");

function childrenOf(node) {
  const known = node[CHILDREN];
  if (known instanceof Children) return known;
  const children = (node[CHILDREN] = new Children());
  if (known === NO_CHILDREN) children.link(null, null);
  return children;
}

// Wrappers

const kinds = [];
let lastOwnHandle = 0;

/** @param {any} [object] */
export function wrap(handle, kind, object = create(classOf(kind[0]).prototype)) {
  object[HANDLE] = handle;
  object[KIND] = kind;
  object[PARENT] = object[CHILDREN] = object[ATTRIBUTES] = object[DRAFT] = null;
  if (kind[0] === "HTMLFormElement") object = load("./controls.js").withNamedControls(object);
  wrappers.set(handle, object);
  return object;
}

/** The wrapper of an empty node that Python has yet to be told to make. Its handle is below zero. */
export function wrapAhead(kind) {
  const node = wrap(--lastOwnHandle, kind);
  if (kind[1] === 1) node[ATTRIBUTES] = {};
  if (kind[1] === 1 || kind[1] === 11) node[CHILDREN] = NO_CHILDREN;
  return node;
}

/** Likewise, for a node that Python need not be told of yet. */
export function wrapDraft(kind, name, data) {
  expectDraft();
  const node = wrapAhead(kind);
  addDraft(node, node[HANDLE], name, node[ATTRIBUTES] ?? data);
  return node;
}

function setParent(node, parent) {
  node[PARENT]?.[CHILDREN].members.delete(node);
  node[PARENT] = parent;
  if (parent) childrenOf(parent).members.add(node);
}

notices.kind = (kind) => kinds.push(kind);
notices.new = (handle, kind, parent, attributes) => {
  const node = wrap(handle, kinds[kind]);
  node[ATTRIBUTES] = attributes;
  setParent(node, wrappers.get(parent) ?? null);
};
notices.children = (parent, handles) => {
  const children = childrenOf(wrappers.get(parent));
  let last = null;
  for (const handle of handles) children.link(last, (last = wrappers.get(handle)));
  children.link(last, null);
};
notices.host = (handle) => (wrappers.get(handle)[IS_HOST] = true);
notices.inserted = (parent, previous) =>
  childrenOf(wrappers.get(parent)).forgetLinkAfter(wrappers.get(previous) ?? null);
notices.moved = (handle, parent) => {
  const node = wrappers.get(handle);
  node[PARENT]?.[CHILDREN].forgetLinksOf(node);
  setParent(node, wrappers.get(parent) ?? null);
};

// Reading

function settleDoubt() {
  if (state.isTreeInDoubt) settle();
}

export const isHost = (element) => element[IS_HOST] === true;

export function parentOf(node) {
  settleDoubt();
  return node[PARENT] ?? null;
}

export function rootOf(node) {
  settleDoubt();
  while (node[PARENT]) node = node[PARENT];
  return node;
}

export function contains(node, other) {
  settleDoubt();
  while (other && other !== node) other = other[PARENT];
  return other === node;
}

/** The child after or before `child`. From null, that is the first or last. */
export function step(parent, child, isForward) {
  if (parent === null || parent.nodeType === 3 || parent.nodeType === 8) return null;
  if (parent[CHILDREN] === NO_CHILDREN && !state.isTreeInDoubt) return null;
  const children = childrenOf(parent);
  const links = isForward ? children.next : children.previous;
  if (state.isTreeInDoubt && child !== null) settle();
  if (state.isTreeInDoubt || !links.has(child)) {
    let last = child;
    for (const sibling of host.tree.siblings(parent, child, isForward)) {
      if (isForward) children.link(last, sibling);
      else children.link(sibling, last);
      last = sibling;
    }
  }
  return links.get(child);
}

/** Not a copy, so it may change when the children do. */
export function childList(parent) {
  if (state.isTreeInDoubt) step(parent, null, true);
  settleDoubt();
  if (!childrenOf(parent).nodes) {
    const nodes = [];
    for (let child = step(parent, null, true); child; child = step(parent, child, true)) nodes.push(child);
    parent[CHILDREN].nodes = nodes;
  }
  return parent[CHILDREN].nodes;
}

export function childElements(parent) {
  const nodes = childList(parent);
  return (parent[CHILDREN].elements ??= nodes.filter((each) => each.nodeType === 1));
}

/** The elements of a name below a small tree, or null unless all of that tree is known here. */
export function knownElements(root, name) {
  if (state.isTreeInDoubt) return null;
  const found = [];
  let room = SEARCHED_NODES;
  function search(parent) {
    const known = parent[CHILDREN];
    if (known === NO_CHILDREN || known === ONLY_TEXT) return true;
    for (let child = known?.next.get(null); child !== null; child = known.next.get(child)) {
      if (child === undefined || !room--) return false;
      if (child[KIND][1] !== 1) continue;
      if (name === "*" || child[KIND][3] === name) found.push(child);
      if (!search(child)) return false;
    }
    return true;
  }
  return search(root) ? found : null;
}

// Writing. Each of these does its work and gives true, unless the outcome is for Python to decide.

const holdsAnything = (node) => node.nodeType === 1 || node[KIND][0] === "DocumentFragment";
const MOVABLE_TYPES = new Set([1, 3, 8, 11]);

function unlink(node) {
  node[PARENT]?.[CHILDREN].remove(node);
  setParent(node, null);
}

/** A custom element hears at once that it has come into the page or left it. */
const mayMoveCustomElement = (node) => state.custom !== null && node.isConnected;

export function insert(parent, node, child) {
  if (state.isEager || !holdsAnything(parent) || !node?.[KIND] || !MOVABLE_TYPES.has(node.nodeType)) return false;
  if (contains(node, parent) || (child && (child === node || child[PARENT] !== parent))) return false;
  if (node.nodeType === 11 && !holdsAnything(node)) return false;
  if (holdsAnything(node) && (mayMoveCustomElement(parent) || mayMoveCustomElement(node))) return false;
  // A node that moves loses the focus, and a new child of the root may be the body.
  if (node[PARENT] || parent[PARENT]?.[KIND][1] === 9) state.steady = null;
  for (const each of node.nodeType === 11 ? [...childList(node)] : [node]) {
    unlink(each);
    setParent(each, parent);
    parent[CHILDREN].insert(each, child);
  }
  if (child !== null || !appendDraft(parent, node)) host.tree.insert(parent, node, child);
  return true;
}

export function remove(parent, node) {
  if (state.isEager || !parent || !node || parentOf(node) !== parent) return false;
  if (node.nodeType === 1 && mayMoveCustomElement(node)) return false;
  unlink(node);
  state.steady = null;
  host.tree.remove(node);
  return true;
}

export function setText(parent, text) {
  if (state.isEager || !holdsAnything(parent) || mayMoveCustomElement(parent)) return false;
  settleDoubt();
  if (!text && parent[CHILDREN] === NO_CHILDREN) return true;
  for (const child of parent[CHILDREN]?.members ?? []) child[PARENT] = null;
  parent[CHILDREN] = text ? ONLY_TEXT : NO_CHILDREN;
  if (!setDraftText(parent, text)) {
    state.steady = null;
    host.tree.setText(parent, text);
  }
  return true;
}
