// For a page whose Content-Security-Policy lets no text or bytes be made into code.

import { define, window } from "./globals.js";

const forbidden = (what, keyword) => `${what} violates the Content Security Policy, as '${keyword}' is not allowed.`;

/** A proxy keeps the statics and the prototype, by which pages still tell functions. */
function refusing(kind, makeError) {
  const refuse = () => {
    throw makeError();
  };
  const proxy = new Proxy(kind, { apply: refuse, construct: refuse });
  define(kind.prototype, "constructor", { value: proxy, enumerable: false });
  return proxy;
}

export const evalError = () => new EvalError(forbidden("Evaluating a string as JavaScript", "unsafe-eval"));

export function forbidEval() {
  for (const sample of [async () => {}, function* () {}, async function* () {}])
    refusing(sample.constructor, evalError);
  window.Function = refusing((() => {}).constructor, evalError);
  const evaluate = (code) => {
    if (typeof code === "string") throw evalError();
    return code;
  };
  define(window, "eval", { value: evaluate, enumerable: false });
}

export function forbidWebAssembly() {
  const { WebAssembly } = window;
  const { instantiate, Module } = WebAssembly;
  const error = () => new WebAssembly.CompileError(forbidden("Compiling WebAssembly", "wasm-unsafe-eval"));
  Object.assign(WebAssembly, {
    Module: refusing(Module, error),
    compile: () => Promise.reject(error()),
    instantiate: (source, imports) =>
      source instanceof Module ? instantiate(source, imports) : Promise.reject(error()),
  });
}
