// What this side knows of the tree, which spares most round trips: the parent of every node that has a wrapper, and
// the links between siblings that have been asked for. Python tells of each change that was not made from here.

import { notices, state, wrappers } from "./channel.js";
import { HANDLE } from "./conversions.js";
import { load } from "./engine.js";
import { KIND, classOf, host } from "./interfaces.js";

const { create } = Object;
const PARENT = Symbol("parent");
const CHILDREN = Symbol("children");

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

const childrenOf = (node) => (node[CHILDREN] ??= new Children());

// Wrappers

const kinds = [];
let lastOwnHandle = 0;

/** @param {any} [object] */
export function wrap(handle, kind, object = create(classOf(kind[0]).prototype)) {
  object[HANDLE] = handle;
  object[KIND] = kind;
  object[PARENT] = object[CHILDREN] = null;
  if (kind[0] === "HTMLFormElement") object = load("./controls.js").withNamedControls(object);
  wrappers.set(handle, object);
  return object;
}

/** The wrapper of an empty node that Python has yet to be told to make. Its handle is below zero. */
export function wrapAhead(kind) {
  const node = wrap(--lastOwnHandle, kind);
  // A form asks Python for its controls' names whenever a member is read.
  if (kind[1] === 1 || kind[1] === 11) childrenOf(node).link(null, null);
  return node;
}

function setParent(node, parent) {
  node[PARENT]?.[CHILDREN].members.delete(node);
  node[PARENT] = parent;
  if (parent) childrenOf(parent).members.add(node);
}

notices.kind = (kind) => kinds.push(kind);
notices.new = (handle, kind, parent) => setParent(wrap(handle, kinds[kind]), wrappers.get(parent) ?? null);
notices.inserted = (parent, previous) =>
  wrappers.get(parent)[CHILDREN]?.forgetLinkAfter(wrappers.get(previous) ?? null);
notices.moved = (handle, parent) => {
  const node = wrappers.get(handle);
  node[PARENT]?.[CHILDREN].forgetLinksOf(node);
  setParent(node, wrappers.get(parent) ?? null);
};

// Reading

function settleDoubt() {
  if (state.isTreeInDoubt) host.tree.flush();
}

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
  settleDoubt();
  const children = childrenOf(parent);
  const links = isForward ? children.next : children.previous;
  if (!links.has(child)) {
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
  for (const each of node.nodeType === 11 ? [...childList(node)] : [node]) {
    unlink(each);
    setParent(each, parent);
    parent[CHILDREN].insert(each, child);
  }
  host.tree.insert(parent, node, child);
  return true;
}

export function remove(parent, node) {
  if (state.isEager || !parent || !node || parentOf(node) !== parent) return false;
  if (node.nodeType === 1 && mayMoveCustomElement(node)) return false;
  unlink(node);
  host.tree.remove(node);
  return true;
}

export function setText(parent, text) {
  if (state.isEager || !holdsAnything(parent) || mayMoveCustomElement(parent)) return false;
  settleDoubt();
  for (const child of parent[CHILDREN]?.members ?? []) child[PARENT] = null;
  parent[CHILDREN] = null;
  if (!text) childrenOf(parent).link(null, null);
  host.tree.setText(parent, text);
  return true;
}
