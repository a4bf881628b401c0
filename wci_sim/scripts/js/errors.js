// What scripts throw, and what they ask for that cannot be done.

import { HostError } from "./channel.js";
import { newEvent } from "./events.js";
import { window } from "./globals.js";
import { classOf, host } from "./interfaces.js";

const { stringify } = JSON;
let isReporting = false;

function describeThrown(thrown) {
  try {
    return typeof thrown === "object" && thrown && !("message" in thrown) ? stringify(thrown) : String(thrown);
  } catch {
    return "an exception";
  }
}

function stackOf(error) {
  try {
    return typeof error?.stack === "string" ? error.stack : "";
  } catch {
    return "";
  }
}

const fireAtWindow = (event) => classOf("EventTarget").prototype.dispatchEvent.call(window, event);

/** `place` is a URL and a line, for an error that does not tell its own. */
export function reportError(error, place = "") {
  if (error instanceof HostError) return;
  const [message, stack] = [`Uncaught ${describeThrown(error)}`, `${stackOf(error)}\n    at ${place}:1`];
  host.reporter.uncaught(message, stack);
  if (isReporting) return;
  isReporting = true;
  try {
    const [filename, lineno] = host.reporter.place(stack);
    fireAtWindow(newEvent("ErrorEvent", "error", { message, filename, lineno, error, cancelable: true }));
  } catch {
    // Dispatches are nested too deep for one more, and the error is on record already.
  } finally {
    isReporting = false;
  }
}

export function reportRejection(promise, reason) {
  if (reason instanceof HostError) return;
  fireAtWindow(newEvent("PromiseRejectionEvent", "unhandledrejection", { promise, reason, cancelable: true }));
  host.reporter.uncaught(`Uncaught (in promise) ${describeThrown(reason)}`, stackOf(reason));
}

/** Call a script's function, and report what it throws. */
export function guarded(callback, receiver, ...values) {
  try {
    return Reflect.apply(callback, receiver, values);
  } catch (error) {
    reportError(error);
  }
}

export const unsupported = (what) => host.reporter.unsupported(what, stackOf(new Error()));
