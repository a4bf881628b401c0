// What this side knows of the tree, which spares most round trips: the parent of every node that has a wrapper, and
// the links between siblings that have been asked for. Python tells of each change that was not made from here.

import { flush, notices, startRun, state, wrappers } from "./channel.js";
import { load, table } from "./engine.js";
import { KIND, classOf, host } from "./interfaces.js";
import { RECORD, Record, handleOf, parentRecord, register } from "./records.js";

const { create, hasOwn } = Object;
const SEARCHED_NODES = 64;
const LONGEST_RUN = 32;

export const SVG = "http://www.w3.org/2000/svg";
export const XHTML = "http://www.w3.org/1999/xhtml";

// The kinds of the nodes that may be local

const plainKind = (plainName, ...kind) => Object.assign(kind, { plainName });

export const TEXT = plainKind("#text", "Text", 3, "#text");
export const COMMENT = plainKind("#comment", "Comment", 8, "#comment");
export const FRAGMENT = plainKind("#document-fragment", "DocumentFragment", 11, "#document-fragment");
const plainKinds = new Map([TEXT, COMMENT, FRAGMENT].map((kind) => [kind[0], kind]));

/** Undefined for an element that only Python can make. */
export function plainElementKind(namespace, name) {
  const key = namespace === SVG ? `svg/${name}` : name;
  if ((namespace !== XHTML && namespace !== SVG) || name.includes("/") || !hasOwn(table.plain, key)) return undefined;
  if (!plainKinds.has(key)) {
    const tag = namespace === SVG ? name : name.toUpperCase();
    plainKinds.set(key, plainKind(key, table.plain[key], 1, tag, name, tag, namespace));
  }
  return plainKinds.get(key);
}

/** The plain kind that is the same as one of Python's, if there is one. */
export function plainKindLike(kind) {
  const plain = kind[1] === 1 ? plainElementKind(kind[5], kind[3]) : plainKinds.get(kind[0]);
  return plain?.[2] === kind[2] ? plain : undefined;
}

/** The children of one node. */
class ChildList {
  next = undefined;
  previous = undefined;
  /** How many there are, if the parent is local. */
  size = 0;
  /** The wrappers of all of them, and of those that are elements, while that is known. */
  nodes = null;
  elements = null;

  constructor(parent) {
    this.parent = parent;
  }
}

function link(first, second) {
  if (first !== undefined) first.next = second;
  if (second !== undefined) second.previous = first;
}

/** Python has put something, or may have, after this child or at the start of this list. */
function forgetLinkAfter(list, before) {
  link(undefined, before.next);
  before.next = undefined;
  list.nodes = list.elements = null;
}

const holdsData = ({ kind }) => kind[1] === 3 || kind[1] === 8;

function childrenOf(record) {
  if (record.children !== null) return record.children;
  const { text } = record;
  const list = (record.children = new ChildList(record));
  record.text = null;
  if (text === "" || (text && record.handle === null)) link(list, list);
  if (text && record.handle === null) attach(localNode(TEXT, text)[RECORD], list, list);
  return list;
}

function spliceIn(wrappers, record, after) {
  if (after === undefined) wrappers.push(record.wrapper);
  else wrappers.splice(wrappers.indexOf(after), 0, record.wrapper);
}

/** Put a node that has no parent before a child, or before the end of the list. */
function attach(record, list, after) {
  record.list = list;
  list.size++;
  link(after.previous, record);
  link(record, after);
  if (list.nodes) spliceIn(list.nodes, record, after.wrapper);
  if (list.elements && record.kind[1] === 1) {
    while (after !== list && after.kind[1] !== 1) after = after.next;
    spliceIn(list.elements, record, after.wrapper);
  }
}

function spliceOut(wrappers, { wrapper }) {
  if (wrappers.at(-1) === wrapper) wrappers.pop();
  else wrappers.splice(wrappers.indexOf(wrapper), 1);
}

function detach(record) {
  const { list } = record;
  if (list === null) return;
  link(record.previous, record.next);
  record.list = null;
  record.previous = record.next = undefined;
  list.size--;
  if (list.nodes) spliceOut(list.nodes, record);
  if (list.elements && record.kind[1] === 1) spliceOut(list.elements, record);
}

// Wrappers

const kinds = [];
const recordFor = (handle) => wrappers.get(handle)[RECORD];

/** @param {any} [object] */
export function wrap(handle, kind, object = create(classOf(kind[0]).prototype)) {
  const record = (object[RECORD] = new Record(object, handle, kind));
  object[KIND] = kind;
  if (kind[0] === "HTMLFormElement") record.wrapper = load("./controls.js").withNamedControls(object);
  if (handle !== null) wrappers.set(handle, record.wrapper);
  return record;
}

export function localNode(kind, text = "") {
  const record = wrap(null, kind);
  record.text = text;
  if (kind[1] === 1) record.attributes = {};
  return record.wrapper;
}

/** A node that Python must be told of at once. */
export function wrapAhead(kind, text = "") {
  const node = localNode(kind, text);
  register(node[RECORD]);
  return node;
}

notices.kind = (kind) => kinds.push(kind);
notices.new = (handle, kind, parent, content) => {
  const record = wrap(handle, kinds[kind]);
  if (holdsData(record)) record.text = content;
  else record.attributes = content;
  if (parent !== null) record.list = childrenOf(recordFor(parent));
};
notices.children = (parent, handles) => {
  const list = childrenOf(recordFor(parent));
  let last = list;
  for (let index = 0; index < handles.length; index++) link(last, (last = recordFor(handles[index])));
  link(last, list);
};
notices.text = (handle, text) => (recordFor(handle).text = text);
notices.host = (handle) => (recordFor(handle).isHost = true);
notices.inserted = (parent, previous) => {
  const list = childrenOf(recordFor(parent));
  const before = previous === null ? list : recordFor(previous);
  // A node that has only just come here has no links to forget.
  if (before === list || before.list === list) forgetLinkAfter(list, before);
};
notices.moved = (handle, parent) => {
  const record = recordFor(handle);
  if (record.list !== null) {
    link(record.previous, undefined);
    forgetLinkAfter(record.list, record);
    record.previous = undefined;
  }
  record.list = parent === null ? null : childrenOf(recordFor(parent));
  if (record.list !== null) record.list.nodes = record.list.elements = null;
};

// Reading

/** The node's record, with links that can be trusted. */
function current(node) {
  const record = node[RECORD];
  if (state.isTreeDirty && record.handle !== null) flush();
  return record;
}

/** The focused element, or the host that hides it from the document. */
export function focusedIn(document) {
  current(document);
  const focused = state.aroundFocus.find((handle) => rootOf(wrappers.get(handle)) === document);
  return wrappers.get(focused);
}

export const isHost = (element) => element[RECORD].isHost;

export const parentOf = (node) => parentRecord(current(node))?.wrapper ?? null;

export function rootOf(node) {
  let record = current(node);
  for (let parent = record; parent !== null; parent = parentRecord(record)) record = parent;
  return record.wrapper;
}

export function contains(node, other) {
  const wanted = node[RECORD];
  let record = other?.[KIND] ? current(other) : null;
  while (record !== null && record !== wanted) record = parentRecord(record);
  return record !== null;
}

/** A node's data, or the one text that an element holds. Null unless that is known here. */
export const knownText = (node) => (state.isTreeDirty ? null : node[RECORD].text);

/** Python has made a node of the text that this side gave an element. */
function wrapText(record) {
  const text = wrapAhead(TEXT, record.text);
  host.tree.numberText(record.wrapper, text[RECORD].handle);
  record.text = "";
  attach(text[RECORD], childrenOf(record), record.children);
}

/** The child after or before `child`. From null, that is the first or last. */
export function step(parent, child, isForward) {
  if (parent === null) return null;
  const record = parent[RECORD];
  if (holdsData(record)) return null;
  const isDirty = state.isTreeDirty && record.handle !== null;
  if (record.text === "" && !isDirty) return null;
  if (record.text && record.handle !== null && !isDirty) wrapText(record);
  const from = child === null ? childrenOf(record) : child[RECORD];
  if (isDirty || (isForward ? from.next : from.previous) === undefined) {
    let last = from;
    for (const sibling of host.tree.siblings(parent, child, isForward)) {
      const each = sibling === null ? record.children : sibling[RECORD];
      if (isForward) link(last, each);
      else link(each, last);
      last = each;
    }
  }
  return (isForward ? from.next : from.previous).wrapper ?? null;
}

/** Not a copy, so it may change when the children do. */
export function childList(parent) {
  if (holdsData(parent[RECORD])) return [];
  if (state.isTreeDirty || parent[RECORD].text) step(parent, null, true);
  const list = childrenOf(parent[RECORD]);
  if (!list.nodes) {
    const nodes = [];
    for (let child = step(parent, null, true); child; child = step(parent, child, true)) nodes.push(child);
    list.nodes = nodes;
  }
  return list.nodes;
}

export function childElements(parent) {
  const nodes = childList(parent);
  return (parent[RECORD].children.elements ??= nodes.filter((each) => each[KIND][1] === 1));
}

/** The elements of a name below a small tree, or null unless all of that tree is known here. */
export function knownElements(root, name) {
  if (state.isTreeDirty) return null;
  const found = [];
  let room = SEARCHED_NODES;
  function search({ children, text }) {
    if (children === null) return text !== null;
    for (let child = children.next; child !== children; child = child.next) {
      if (child === undefined || !room--) return false;
      if (child.kind[1] !== 1) continue;
      if (name === "*" || child.kind[3] === name) found.push(child.wrapper);
      if (!search(child)) return false;
    }
    return true;
  }
  return search(root[RECORD]) ? found : null;
}

// Writing. Each of these does its work and gives true, unless the outcome is for Python to decide.

const holdsAnything = ({ kind }) => kind[1] === 1 || kind[0] === "DocumentFragment";
const isMovable = (record) => holdsAnything(record) || holdsData(record);

function mayHoldCustomElement(node) {
  const elements = node[RECORD].handle === null ? [] : knownElements(node, "*");
  return elements === null || [node, ...elements].some((each) => isHost(each) || state.custom.mayTake(each));
}

/** Whether a script may run at once when the node, or what it holds, leaves its place or comes into `parent`. */
function mayRunScript(node, parent = null) {
  const { aroundFocus, aroundScripts, custom } = state;
  const { handle } = node[RECORD];
  if (aroundFocus.includes(handle) || aroundScripts.includes(handle)) return true;
  if (parent !== null && aroundScripts.includes(parent[RECORD].handle)) return true;
  if (custom === null || !holdsAnything(node[RECORD])) return false;
  return (parent?.isConnected || node.isConnected) && mayHoldCustomElement(node);
}

/** The last call, if it is of this operation and another node may join it. */
function openRun(operation) {
  const { run } = state;
  state.epoch++;
  state.effects++;
  return run?.[0] === operation && run.length < LONGEST_RUN && !state.isObserved ? run : null;
}

/** A list is mostly filled forwards or backwards, one new node after another. */
function insertInRun(holder, record, anchor) {
  const { run } = state;
  state.run = null; // Building the node can go ahead of the run.
  const handle = handleOf(record);
  state.run = run;
  const isAlike = openRun(table.insertNew)?.[2] === holder.handle;
  if (isAlike && anchor === run[3]) run.push(handle);
  else if (isAlike && anchor === run[4]) run.splice(4, 0, handle);
  else startRun(table.insertNew, null, holder.handle, anchor, handle);
}

export function insert(parent, node, child) {
  const holder = parent[RECORD];
  const record = node?.[RECORD];
  if (!holdsAnything(holder) || !node?.[KIND] || !isMovable(record)) return false;
  if (state.isTreeDirty && (holder.handle !== null || record.handle !== null)) flush();
  if (contains(node, parent) || (child && (child === node || !child[KIND] || parentOf(child) !== parent))) return false;
  if (mayRunScript(node, parent)) return false;
  const moved = record.kind[1] === 11 ? [...childList(node)] : null;
  if (holder.handle !== null || record.handle !== null) {
    if (record.handle !== null || record.list !== null || moved) host.tree.insert(parent, node, child);
    else insertInRun(holder, record, child ? child[RECORD].handle : null);
  }
  const list = childrenOf(holder);
  const after = child ? child[RECORD] : list;
  for (let index = 0; index < (moved?.length ?? 1); index++) {
    const each = moved ? moved[index][RECORD] : record;
    detach(each);
    attach(each, list, after);
  }
  return true;
}

export function remove(parent, node) {
  if (!parent || !node?.[KIND] || parentOf(node) !== parent) return false;
  const record = node[RECORD];
  if (mayRunScript(node)) return false;
  if (record.handle !== null) (openRun(table.remove) ?? startRun(table.remove, null)).push(record.handle);
  detach(record);
  return true;
}

export function setText(node, text) {
  const isData = holdsData(node[RECORD]);
  if (!isData && (!holdsAnything(node[RECORD]) || mayRunScript(node))) return false;
  const record = current(node);
  if (!isData && !text && record.text === "") return true;
  if (record.handle !== null) host.tree.setText(node, text);
  if (record.children !== null) record.children.parent = null;
  record.children = null;
  record.text = text;
  return true;
}
