// What arrives on the page's connections. Python sends rows, each a kind of event and its values.

import { entries } from "./channel.js";
import { host } from "./interfaces.js";
import { queueTask } from "./timers.js";

const open = new Map();

const isLast = ([kind]) => kind === "end" || kind === "failed";

/** A request or a WebSocket. Its listener is given the rows that have come, in a task of its own. */
export class Connection {
  number = 0;
  #rows = [];
  #listener;

  constructor(listener) {
    this.#listener = listener;
  }

  /** Takes what Python gave for the request. Call it in a task, as the listener may be called at once. */
  begin([number, rows]) {
    this.number = number;
    if (!rows.some(isLast)) open.set(number, this);
    if (rows.length) this.#listener?.(rows);
  }

  receive(rows) {
    if (rows.some(isLast)) open.delete(this.number);
    this.#rows = this.#rows.concat(rows);
    queueTask(() => this.#rows.length && this.#listener?.(this.#rows.splice(0)));
  }

  close() {
    this.#listener = null;
    if (open.delete(this.number)) host.connections.close(this.number);
  }
}

entries.connectionEvents = (number, rows) => void open.get(number)?.receive(rows);

/** Gives a function that runs each job in a task of its own. They keep their order even if a task is put off. */
export function inOrder() {
  const jobs = [];
  let done = 0;
  function runNext() {
    const job = jobs[done++];
    if (done === jobs.length) jobs.length = done = 0;
    job();
  }
  return (job) => (jobs.push(job), queueTask(runNext));
}
