// The conversation with Python. A round trip is slow, so writes wait to travel with the next call that needs an answer.

import { takeDrafts } from "./drafts.js";
import { callHost, load, table } from "./engine.js";

const { parse, stringify } = JSON;
const { isArray } = Array;
const BATCH_CALLS = 2000;
const BATCH_CHARACTERS = 1 << 20;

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
  /** Whether a write can run a script at once, so that none may wait. */
  isEager: false,
  /** Whether a waiting write moves nodes in a way that only Python can tell. */
  isTreeInDoubt: false,
  /** The handles of the elements whose attributes a waiting write may change. Undefined stands for all. */
  rewritten: new Set(),
  /** The values of `steady` members, or null when they may have changed. @type {any} */
  steady: null,
  /** The one element whose steady values may have changed since. */
  unsteady: null,
  waitingCharacters: 0,
  /** The hooks of custom-elements.js, once the page has defined one. @type {any} */
  custom: null,
};
let waiting = [];

notices.eager = (isEager) => (state.isEager = isEager);

/** Thrown through the script's stack when the host program's own code has raised; Python raises it again. */
export class HostError extends Error {}

/** The call that will make the drafts. It keeps its place ahead of the notes that name them. */
let building = null;

export function expectDraft() {
  if (state.waitingCharacters > BATCH_CHARACTERS) settle();
  if (building === null) note((building = [table.build, null]));
  state.waitingCharacters += 100;
}

function endDrafts() {
  if (building === null) return;
  // Later changes to attributes must not show in this call, so it is text from here on.
  building[2] = asJson(takeDrafts());
  building = null;
}

function asJson(value) {
  const text = stringify(value);
  return text.includes("\\ud") ? stringify(value, (_, each) => each?.toWellFormed?.() ?? each) : text;
}

export function takeWaiting() {
  endDrafts();
  const calls = waiting;
  waiting = [];
  state.waitingCharacters = 0;
  state.isTreeInDoubt = false;
  if (state.rewritten.size) state.rewritten = new Set();
  return calls.length ? asJson(calls) : "[]";
}

/** Take in a message's notices, and give the rest of it. */
export function receive(text) {
  const message = parse(text);
  const told = message[0];
  for (let index = 0; index < told.length; index++) {
    const notice = told[index];
    notices[notice[0]](notice[1], notice[2], notice[3], notice[4]);
  }
  if (message[2] !== null) {
    state.steady = message[2];
    state.unsteady = null;
  }
  return message[1];
}

export function doubtSteady(handle) {
  if (state.unsteady !== null && state.unsteady !== handle) state.steady = null;
  state.unsteady = handle;
}

/** Make a call that changes nothing. A call is an operation's number, the receiver's handle, and the arguments. */
export function ask(call) {
  waiting[waiting.length] = call;
  const answer = receive(callHost(takeWaiting()));
  if (isArray(answer)) return revive(answer[0]);
  const kind = { "": HostError, RangeError, TypeError }[answer.name];
  throw kind ? new kind(answer.message) : new (load("./exceptions.js").DOMException)(answer.message, answer.name);
}

export function change(call) {
  try {
    return ask(call);
  } finally {
    state.epoch++;
    state.steady = null;
    state.custom?.react();
  }
}

/** Send what is waiting, and hear what came of it. */
export const settle = () => ask([table.flush, null]);

/** Make a call whose result nobody needs. */
export function tell(call) {
  if (state.isEager || state.custom?.owns(call[1])) return void change(call);
  state.rewritten.add(call[1]);
  if (state.isTreeInDoubt || call[1] === undefined) state.steady = null;
  else doubtSteady(call[1]);
  foresee(call);
}

/** Tell of a change that this side has already made to all that it knows. */
export function foresee(call) {
  state.epoch++;
  endDrafts();
  if (state.isEager) change(call);
  else note(call);
}

/** Tell of something that changes nothing in the page. */
export function note(call) {
  waiting[waiting.length] = call;
  if (building !== call && (waiting.length >= BATCH_CALLS || state.waitingCharacters > BATCH_CHARACTERS)) settle();
}

/** `value` with wrappers for its handles. */
export function revive(value) {
  if (typeof value !== "object" || value === null) return value;
  if (!isArray(value)) return value.$ === undefined ? value : wrappers.get(value.$);
  for (let index = 0; index < value.length; index++) value[index] = revive(value[index]);
  return value;
}
