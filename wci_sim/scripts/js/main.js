// Where a page begins: its global names, its window and its document, and the way in from Python.

import { takeReadAhead } from "./answers.js";
import { entries, invalidate, receive, revive, state, takeBatch, wrappers } from "./channel.js";
import "./clock.js";
import "./determinism.js";
import { load, table } from "./engine.js";
import { reportRejection } from "./errors.js";
import { eventClass } from "./events.js";
import { asInterface, define, extend, lazily, window } from "./globals.js";
import { classOf, host } from "./interfaces.js";
import { namedElements } from "./names.js";
import "./scripts.js";
import "./timers.js";
import { wrap } from "./tree.js";
import { windowMembers } from "./window.js";
import { addHandlers } from "./listeners.js";

const { setPrototypeOf } = Object;
const { apply } = Reflect;

for (const name in table.interfaces) lazily(name, () => classOf(name));
for (const name in table.events) lazily(name, () => eventClass(name));
for (const name in table.globals) {
  lazily(name, () => {
    const value = load(table.globals[name])[name];
    return /^[A-Z]/.test(name) && value.prototype?.constructor === value ? asInterface(value, name) : value;
  });
}

setPrototypeOf(classOf("Window").prototype, setPrototypeOf(namedElements, classOf("EventTarget").prototype));
wrap(0, ["Window"], setPrototypeOf(window, classOf("Window").prototype));
extend(addHandlers(window, table.handlerTypes), windowMembers);
define(window, "document", { value: wrap(1, ["HTMLDocument", 9, "#document"]).wrapper });

/** What nearly every page needs. A context is mostly made while no page is waiting. */
export function buildCommonParts() {
  for (const name of ["Html", "Head", "Body", "Div", "Span", "Input", "Button", "Anchor"])
    classOf(`HTML${name}Element`);
  for (const name of ["Text", "DocumentType", "DocumentFragment"]) classOf(name);
  for (const name of ["PointerEvent", "InputEvent", "FocusEvent", "KeyboardEvent"]) eventClass(name);
  for (const name of ["tree", "listeners", "tasks", "loader"]) void host[name];
}

entries.deliverMutations = (observers) => void (observers.length && load("./mutations.js").deliver(observers));
entries.sweep = (groups) => load("./sweep.js").sweep(groups);
entries.forget = (handles) => handles.forEach((handle) => wrappers.delete(handle));

/** Gives a function that takes the entry up to its next pause, and tells whether there is more. */
export function begin(message) {
  invalidate();
  const content = revive(receive(message));
  state.timeOrigin ??= content[0];
  state.now = content[0];
  const reportUnneeded = content[2] && takeReadAhead(content[2]);
  const steps = apply(entries[content[1]], null, content[3]);
  let hasPaused = false;
  return () => {
    // Promise jobs may need the answers too, so there is a pause even in an entry that has none.
    if (steps === undefined ? reportUnneeded && !hasPaused : !steps.next().done) return (hasPaused = true);
    reportUnneeded?.();
    return false;
  };
}

export function end() {
  invalidate();
  return takeBatch();
}

export const rejected = reportRejection;
