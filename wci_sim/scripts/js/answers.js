// Answers that need not be asked for again.

import { ask, revive, state } from "./channel.js";
import { table } from "./engine.js";

const { stringify } = JSON;
const PURE_ANSWERS = 2000;

let answers = new Map();
let answersEpoch = 0;
const pureAnswers = new Map();

export function forgetAnswers() {
  if (answers.size) answers = new Map();
  answersEpoch = state.epoch;
}

function remembered(key, call) {
  if (answersEpoch === state.epoch && answers.has(key)) return answers.get(key);
  const value = ask(call);
  if (answersEpoch !== state.epoch) forgetAnswers();
  answers.set(key, value);
  return value;
}

const keyOf = (operation, handle) => handle * table.operationCount + operation;

/** A property's value, which holds until the page may have changed. */
export const read = (operation, handle) => remembered(keyOf(operation, handle), [operation, handle]);

/** Likewise for a call. */
export const look = (call) => remembered(stringify(call), call);

export function readSteady(operation, handle) {
  const value = handle === state.unsteady ? undefined : state.steady?.[keyOf(operation, handle)];
  return value === undefined ? read(operation, handle) : revive(value);
}

/** A call whose answer depends on its arguments alone. */
export function compute(call) {
  const key = stringify(call);
  if (!pureAnswers.has(key)) {
    if (pureAnswers.size >= PURE_ANSWERS) pureAnswers.clear();
    pureAnswers.set(key, ask(call));
  }
  return pureAnswers.get(key);
}
