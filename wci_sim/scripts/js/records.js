// What this side keeps about each of Python's objects, and the plain nodes that it makes by itself. Such a node is
// local until something needs its handle. Then Python is told to build the whole tree that it is in, in one go.

import { note, wrappers } from "./channel.js";
import { table } from "./engine.js";

const BUILD_CHARACTERS = 4000;

export const RECORD = Symbol("record");
/** On a target: its listeners, by type. */
export const LISTENERS = Symbol("listeners");

/** A link is undefined where it is unknown. It is known both ways or not at all, and a list stands for its two ends. */
export class Record {
  /** The list of children that it is in. @type {any} */
  list = null;
  previous = undefined;
  next = undefined;
  /** Its own list. Without one, `text` is its data or all that it holds, or null where only Python knows. @type {any} */
  children = null;
  text = null;
  attributes = null;
  /** An input's, once it has been asked for and until it may have changed. */
  value = null;
  isHost = false;
  /** What must be done to a local node once Python has it, and whether that changes attributes. */
  deferred = null;
  hasDeferredAttributes = false;

  /** `kind` is its interface and the values of its `fixed` members. A local node's handle is null. */
  constructor(wrapper, handle, kind) {
    this.wrapper = wrapper;
    this.handle = handle;
    this.kind = kind;
  }
}

export const parentRecord = (record) => (record.list === null ? null : record.list.parent);

let lastOwnHandle = 0;

/** The handles that this side gives out are below zero. */
export function register(record) {
  wrappers.set((record.handle = --lastOwnHandle), record.wrapper);
}

export function handleOf(record) {
  if (record.handle === null) {
    let root = record;
    while (parentRecord(root)) root = parentRecord(root);
    build(root);
  }
  return record.handle;
}

/** Run `step` now, or for a local node, once Python has it. */
export function onceBuilt(record, step) {
  if (record.handle === null) (record.deferred ??= []).push(step);
  else step();
}

/** As `listeners.add` takes them: each type, and whether that is for the capturing phase. */
function listenedTypes(listeners) {
  const pairs = [];
  listeners.forEach((all, type) => {
    for (let at = 0; at < all.length; at++) pairs[pairs.length] = [type, all[at].capture];
  });
  return pairs;
}

/** Each row comes after those of its children, and says how many it has. */
function build(root) {
  const ordered = [];
  for (const pending = [root]; pending.length;) {
    const record = (ordered[ordered.length] = pending.pop());
    const list = record.children;
    for (let child = list?.next; list && child !== list; child = child.next) pending[pending.length] = child;
  }
  let rows = [];
  let characters = 0;
  for (let index = ordered.length; index--;) {
    const record = ordered[index];
    const { attributes, children, kind, text } = record;
    register(record);
    const listeners = record.wrapper[LISTENERS];
    const types = listeners === undefined ? null : listenedTypes(listeners);
    rows[rows.length] = [record.handle, kind.plainName, attributes, text ?? "", children?.size ?? 0, types];
    characters += 40 + (text?.length ?? 0);
    for (const name in attributes) characters += attributes[name].length;
    if (characters > BUILD_CHARACTERS || !index) {
      note([table.build, null, rows, !index]);
      rows = [];
      characters = 0;
    }
  }
  for (let index = ordered.length; index--;) {
    const steps = ordered[index].deferred;
    if (steps === null) continue;
    ordered[index].deferred = null;
    ordered[index].hasDeferredAttributes = false;
    for (let at = 0; at < steps.length; at++) steps[at]();
  }
}
