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
  list = null;

  link(first, second) {
    if (first !== undefined && second !== undefined) {
      this.next.set(first, second);
      this.previous.set(second, first);
    } else {
      this.next.delete(first);
      this.previous.delete(second);
    }
    this.list = null;
  }

  forgetLinks() {
    this.next.clear();
    this.previous.clear();
    this.list = null;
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
notices.moved = (handle, parent) => setParent(wrappers.get(handle), wrappers.get(parent) ?? null);
notices.rearranged = (handle) => wrappers.get(handle)[CHILDREN]?.forgetLinks();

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

/** The same array for as long as the children stay as they are. */
export function childList(parent) {
  settleDoubt();
  if (!childrenOf(parent).list) {
    const list = [];
    for (let child = step(parent, null, true); child; child = step(parent, child, true)) list.push(child);
    parent[CHILDREN].list = list;
  }
  return parent[CHILDREN].list;
}

// Writing. Each of these does its work and gives true, unless the outcome is for Python to decide.

const holdsAnything = (node) => node.nodeType === 1 || node[KIND][0] === "DocumentFragment";
const MOVABLE_TYPES = new Set([1, 3, 8, 11]);

function unlink(node) {
  const children = node[PARENT]?.[CHILDREN];
  if (!children) return;
  children.link(children.previous.get(node), children.next.get(node));
  children.next.delete(node);
  children.previous.delete(node);
  setParent(node, null);
}

/** A custom element hears at once that it has come into the page or left it. */
const mayMoveCustomElement = (node) => state.custom !== null && node.isConnected;

export function insert(parent, node, child) {
  if (state.isEager || !holdsAnything(parent) || !node?.[KIND] || !MOVABLE_TYPES.has(node.nodeType)) return false;
  if (contains(node, parent) || (child && (child === node || child[PARENT] !== parent))) return false;
  if (node.nodeType === 11 && !holdsAnything(node)) return false;
  if (holdsAnything(node) && (mayMoveCustomElement(parent) || mayMoveCustomElement(node))) return false;
  for (const each of node.nodeType === 11 ? childList(node) : [node]) {
    unlink(each);
    setParent(each, parent);
    parent[CHILDREN].link(parent[CHILDREN].previous.get(child), each);
    parent[CHILDREN].link(each, child);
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
  const children = childrenOf(parent);
  for (const child of children.members) setParent(child, null);
  children.forgetLinks();
  if (!text) children.link(null, null);
  host.tree.setText(parent, text);
  return true;
}
