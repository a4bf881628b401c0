// Timers and other tasks. Python keeps their order, on the session's clock.

import { entries } from "./channel.js";
import { elapsed } from "./clock.js";
import { load } from "./engine.js";
import { guarded } from "./errors.js";
import { extend, window } from "./globals.js";
import { host } from "./interfaces.js";
import { allowed, evaluate } from "./scripts.js";

export const FRAME_MS = 16;

const { queueMicrotask } = window;
const tasks = new Map();
let lastTask = 0;

export function schedule(run, delay, repeats = false) {
  tasks.set(++lastTask, { run, delay, repeats });
  host.tasks.schedule(lastTask, delay);
  return lastTask;
}

export const queueTask = (run) => schedule(run, null);

export function cancelTask(number) {
  if (tasks.delete(+number)) host.tasks.cancel(number);
}

function addTimer(run, delay, repeats = false) {
  const number = schedule(run, delay, repeats);
  tasks.get(number).isTimer = true;
  return number;
}

/** Only what the page has scheduled: some pages clear every number, and a request is a task too. */
function clearTimer(number) {
  if (tasks.get(+number)?.isTimer) cancelTask(number);
}

function setTimer(repeats, callback, delay, values) {
  const code = typeof callback === "function" ? null : `${callback}`;
  if (code !== null && !allowed.eval) {
    const { message, stack } = load("./no-eval.js").evalError();
    host.reporter.uncaught(message, stack);
    return 0;
  }
  const run = code === null ? () => callback.apply(window, values) : () => evaluate(code, window.location.href, 1);
  return addTimer(run, Math.max(delay | 0, 0), repeats);
}

entries.runTask = (number) => {
  const { run, delay, repeats } = tasks.get(number);
  if (!repeats) tasks.delete(number);
  guarded(run);
  if (tasks.has(number)) host.tasks.schedule(number, delay);
};

extend(window, {
  setTimeout: (callback, delay, ...values) => setTimer(false, callback, delay, values),
  setInterval: (callback, delay, ...values) => setTimer(true, callback, delay, values),
  clearTimeout: clearTimer,
  clearInterval: clearTimer,
  requestAnimationFrame: (callback) => addTimer(() => callback(elapsed()), FRAME_MS),
  cancelAnimationFrame: clearTimer,
  requestIdleCallback: (callback) => addTimer(() => callback({ didTimeout: false, timeRemaining: () => 50 }), 0),
  cancelIdleCallback: clearTimer,
  queueMicrotask: (callback) => queueMicrotask(() => guarded(callback)),
});
