// What scripts throw, and what they ask for that cannot be done.

import { HostError } from "./channel.js";
import { newEvent } from "./events.js";
import { window } from "./globals.js";
import { classOf, host } from "./interfaces.js";

const { stringify } = JSON;
let isReporting = false;

/** Where an error goes that no listener has dealt with. A worker passes it to its owner. */
export const uncaught = { report: (message, stack) => host.reporter.uncaught(message, stack) };

export function describeThrown(thrown) {
  try {
    return typeof thrown === "object" && thrown && !("message" in thrown) ? stringify(thrown) : String(thrown);
  } catch {
    return "an exception";
  }
}

export function stackOf(error) {
  try {
    return typeof error?.stack === "string" ? error.stack : "";
  } catch {
    return "";
  }
}

export const fireAtWindow = (event) => classOf("EventTarget").prototype.dispatchEvent.call(window, event);

/** `place` is a URL and a line, for an error that does not tell its own. */
export function reportError(error, place = "") {
  if (error instanceof HostError) return;
  const [message, stack] = [`Uncaught ${describeThrown(error)}`, `${stackOf(error)}\n    at ${place}:1`];
  if (isReporting || isLeftUncaught(error, message, stack)) uncaught.report(message, stack);
}

/** Tells the page's listeners, one of which may say that it has dealt with the error. */
function isLeftUncaught(error, message, stack) {
  isReporting = true;
  try {
    const [filename, lineno] = host.reporter.place(stack);
    return fireAtWindow(newEvent("ErrorEvent", "error", { message, filename, lineno, error, cancelable: true }));
  } catch {
    return true; // Dispatches are nested too deep for one more.
  } finally {
    isReporting = false;
  }
}

export function reportRejection(promise, reason) {
  if (reason instanceof HostError) return;
  if (fireAtWindow(newEvent("PromiseRejectionEvent", "unhandledrejection", { promise, reason, cancelable: true }))) {
    host.reporter.uncaught(`Uncaught (in promise) ${describeThrown(reason)}`, stackOf(reason));
  }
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
