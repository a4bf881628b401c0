// The conversation with Python. A round trip is slow, so writes wait to travel with the next call that needs an answer.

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
  waitingCharacters: 0,
  /** The hooks of custom-elements.js, once the page has defined one. @type {any} */
  custom: null,
};
let waiting = [];

notices.eager = (isEager) => (state.isEager = isEager);

/** Thrown through the script's stack when the host program's own code has raised; Python raises it again. */
export class HostError extends Error {}

export function takeWaiting() {
  const calls = waiting;
  waiting = [];
  state.waitingCharacters = 0;
  state.isTreeInDoubt = false;
  const text = stringify(calls);
  return text.includes("\\ud") ? stringify(calls, (_, value) => value?.toWellFormed?.() ?? value) : text;
}

/** Take in a message's notices, and give the rest of it. */
export function receive(text) {
  const [told, [content, readAhead]] = parse(text);
  for (const notice of told) notices[notice[0]](notice[1], notice[2], notice[3]);
  for (const [operation, handle, value] of readAhead) remember(operation, handle, revive(value));
  return content;
}

const answers = new Map();
let answersEpoch = 0;

const keyOf = (operation, handle) => handle * table.operationCount + operation;

function remember(operation, handle, value) {
  if (answersEpoch !== state.epoch) forgetAnswers();
  answers.set(keyOf(operation, handle), value);
}

export function forgetAnswers() {
  answers.clear();
  answersEpoch = state.epoch;
}

/** A property's value, which holds until the page may have changed. */
export function read(operation, handle) {
  const key = keyOf(operation, handle);
  if (answersEpoch === state.epoch && answers.has(key)) return answers.get(key);
  const value = ask([operation, handle]);
  if (!isArray(value)) remember(operation, handle, value);
  return value;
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
    state.custom?.react();
  }
}

/** Make a call whose result nobody needs. */
export function tell(call) {
  state.epoch++;
  const isFull = waiting.length >= BATCH_CALLS || state.waitingCharacters > BATCH_CHARACTERS;
  if (state.isEager || isFull || state.custom?.owns(call[1])) change(call);
  else waiting[waiting.length] = call;
}

/** `value` with wrappers for its handles. */
export function revive(value) {
  if (typeof value !== "object" || value === null) return value;
  if (!isArray(value)) return value.$ === undefined ? value : wrappers.get(value.$);
  for (let index = 0; index < value.length; index++) value[index] = revive(value[index]);
  return value;
}
