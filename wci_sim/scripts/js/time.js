// The session's clock, seeded chance, and timers.

let timeOrigin;
const NativeDate = Date;
NativeDate.now = () => Math.floor(now);
window.Date = NativeDate.prototype.constructor = new Proxy(NativeDate, {
  apply: () => new NativeDate(now).toString(),
  construct: (_, values, kind) => Reflect.construct(NativeDate, values.length ? values : [now], kind),
});

// Mulberry32, seeded anew for each page so that two pages do not make the same "unique" ids.
let randomState;
function random32() {
  let bits = (randomState = ((randomState ?? Math.imul(host.loader.seed(), 0x9e3779b9)) + 0x6d2b79f5) | 0);
  bits = Math.imul(bits ^ (bits >>> 15), bits | 1);
  bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
  return (bits ^ (bits >>> 14)) >>> 0;
}
Math.random = () => (random32() * 2 ** 21 + (random32() >>> 11)) / 2 ** 53;

const performance = {
  get timeOrigin() {
    return timeOrigin;
  },
  now: () => Math.round((now - timeOrigin) * 10) / 10,
  mark: nothing,
  measure: nothing,
  clearMarks: nothing,
  clearMeasures: nothing,
  getEntriesByName: () => [],
  getEntriesByType: () => [],
};

// Tasks

const FRAME_MS = 16;
const tasks = new Map();
let lastTask = 0;

function schedule(run, delay, repeats) {
  tasks.set(++lastTask, { run, delay, repeats });
  host.tasks.schedule(lastTask, delay);
  return lastTask;
}

const queueTask = (run) => schedule(run, null);

function cancelTask(number) {
  if (tasks.delete(+number)) host.tasks.cancel(number);
}

function timer(repeats) {
  return (callback, delay, ...values) => {
    const run =
      typeof callback === "function" ? () => callback.apply(window, values) : () => evaluateGlobally(`${callback}`);
    return schedule(run, Math.max(delay | 0, 0), repeats);
  };
}

entries.runTask = (number) => {
  const { run, delay, repeats } = tasks.get(number);
  if (!repeats) tasks.delete(number);
  guarded(run);
  if (tasks.has(number)) host.tasks.schedule(number, delay);
};

entries.deliverMutations = (observers) => observers.length && part("observers").deliver(observers);
