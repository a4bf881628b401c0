// The conversation with Python. A call that needs no answer waits in a batch, and a full batch is sent ahead, so that
// Python carries it out while the script goes on.

import { callHost, load, sendAhead, table } from "./engine.js";

const { parse, stringify } = JSON;
const { isArray } = Array;
const BATCH_CHARACTERS = 2000;

/** The object that stands for each of Python's, by its handle. */
export const wrappers = new Map();
/** What Python can ask for, by name. One that is a generator has the promise jobs run at each `yield`. */
export const entries = {};
/** What Python tells along with any message, by name. */
export const notices = {};

export const state = {
  /** The session's time, in milliseconds, and what it was when the page began. */
  now: 0,
  timeOrigin: undefined,
  /** Grows whenever the page may have changed. */
  epoch: 0,
  /** The epoch of Python's last message, and the version that it gave of the page's elements and their names. */
  heardAt: 0,
  structure: 0,
  /** How many calls have been made that were more than questions. */
  effects: 0,
  /** The cache of answers.js. @type {any} */
  answers: null,
  /** The handles of the scripts that have yet to start, and of what holds them. A write to one may start it at once. */
  aroundScripts: [],
  /** Likewise for the focused element, since removing that fires `blur`. */
  aroundFocus: [],
  /** Whether a write since that message moves nodes in a way that only Python can tell. */
  isTreeDirty: false,
  /** Likewise, the handles of the elements whose attributes may have changed. Undefined stands for all. */
  dirtyAttributes: new Set(),
  /** The last call, while more arguments may join it. @type {any} */
  run: null,
  /** Whether a MutationObserver would notice that. */
  isObserved: false,
  /** The hooks of custom-elements.js, once the page has defined one. @type {any} */
  custom: null,
};
let batch = "";

notices.scripts = (handles) => (state.aroundScripts = handles);
notices.focus = (handles) => (state.aroundFocus = handles);

/** Thrown through the script's stack when the host program's own code has raised; Python raises it again. */
export class HostError extends Error {}

function add(call) {
  endRun();
  let text = stringify(call);
  if (text.includes("\\ud")) text = stringify(call, (_, each) => each?.toWellFormed?.() ?? each);
  batch += batch ? `,${text}` : text;
}

function endRun() {
  const { run } = state;
  state.run = null;
  if (run !== null) add(run);
}

/** Tell of something by a call that later arguments may join. */
export function startRun(...call) {
  endRun();
  return (state.run = call);
}

export function takeBatch() {
  endRun();
  const calls = `[${batch}]`;
  batch = "";
  return calls;
}

/** Take in a message's notices, and give the rest of it. */
export function receive(text) {
  const message = parse(text);
  const told = message[0];
  for (let index = 0; index < told.length; index++) {
    const notice = told[index];
    notices[notice[0]](notice[1], notice[2], notice[3], notice[4]);
  }
  state.heardAt = state.epoch;
  state.structure = message[2];
  state.isTreeDirty = false;
  if (state.dirtyAttributes.size) state.dirtyAttributes = new Set();
  return message[1];
}

/** Anything may have changed. */
export function invalidate() {
  state.epoch++;
  state.answers = null;
}

/** Make a call that changes nothing. A call is an operation's number, the receiver's handle, and the arguments. */
export function ask(call) {
  add(call);
  const answer = receive(callHost(takeBatch()));
  if (isArray(answer)) return revive(answer[0]);
  const kind = { "": HostError, RangeError, TypeError }[answer.name];
  throw kind ? new kind(answer.message) : new (load("./exceptions.js").DOMException)(answer.message, answer.name);
}

export function change(call) {
  try {
    return ask(call);
  } finally {
    state.effects++;
    invalidate();
    state.custom?.react();
  }
}

/** Send the batch, and hear what came of it. */
export const flush = () => ask([table.flush, null]);

/** Make a call whose result nobody needs. */
export function tell(call) {
  if (state.aroundScripts.includes(call[1]) || state.custom?.owns(call[1])) return void change(call);
  state.dirtyAttributes.add(call[1]);
  invalidate();
  note(call);
}

/** Tell of a change that this side has already made to all that it knows. */
export function repeat(call) {
  state.epoch++;
  note(call);
}

/** Tell of something that changes nothing in the page. */
export function note(call) {
  state.effects++;
  add(call);
  if (batch.length < BATCH_CHARACTERS) return;
  try {
    sendAhead(`[${batch}]`);
    batch = "";
  } catch {
    // The stack is full, so the batch waits.
  }
}

/** `value` with wrappers for its handles. */
export function revive(value) {
  if (typeof value !== "object" || value === null) return value;
  if (!isArray(value)) return value.$ === undefined ? value : wrappers.get(value.$);
  for (let index = 0; index < value.length; index++) value[index] = revive(value[index]);
  return value;
}
