// Answers that need not be asked for again.

import { ask, note, state } from "./channel.js";
import { table } from "./engine.js";

const { stringify } = JSON;
const PURE_ANSWERS = 2000;
const KEPT_ANSWERS = 2000;

const pureAnswers = new Map();

const keyOf = (call) => (call.length > 2 ? stringify(call) : (call[1] ?? 0) * table.operationCount + call[0]);

function keep(key, value) {
  if (state.answers === null || state.answers.size > KEPT_ANSWERS) state.answers = new Map();
  const answer = { value, epoch: state.epoch, isUsed: false };
  state.answers.set(key, answer);
  return answer;
}

/** A call whose answer holds until the page may have changed. A stable one outlasts the most common writes. */
export function look(call, isStable = false) {
  const key = keyOf(call);
  const known = state.answers?.get(key);
  if (!known || (known.epoch !== state.epoch && !isStable)) return keep(key, ask(call)).value;
  known.isUsed = true;
  return known.value;
}

/** Take the calls that Python has answered unasked. Gives a function that tells it which of them were not needed. */
export function takeReadAhead(rows) {
  const answers = rows.map((row) => keep(keyOf(row[0]), row[1]));
  return () => {
    for (let at = 0; at < rows.length; at++) if (!answers[at].isUsed) note([table.unneeded, null, at]);
  };
}

/** What `work` gives, which depends on the key alone. */
export function memoized(key, work) {
  if (!pureAnswers.has(key)) {
    if (pureAnswers.size >= PURE_ANSWERS) pureAnswers.clear();
    pureAnswers.set(key, work());
  }
  return pureAnswers.get(key);
}

/** A call whose answer depends on its arguments alone. */
export const compute = (call) => memoized(stringify(call), () => ask(call));
