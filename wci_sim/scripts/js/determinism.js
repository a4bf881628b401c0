// The same steps give the same page: chance is seeded, and neither the collector nor other threads can be seen.

import { define, lazily, window } from "./globals.js";
import { host } from "./interfaces.js";

// Mulberry32, seeded anew for each page so that two pages do not make the same "unique" ids.
let randomState;

export function random32() {
  let bits = (randomState = ((randomState ?? Math.imul(host.foreign.own(), 0x9e3779b9)) + 0x6d2b79f5) | 0);
  bits = Math.imul(bits ^ (bits >>> 15), bits | 1);
  bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
  return (bits ^ (bits >>> 14)) >>> 0;
}

const random = () => (random32() * 2 ** 21 + (random32() >>> 11)) / 2 ** 53;
define(Math, "random", { value: random, enumerable: false });

export const NativeWeakRef = WeakRef;

lazily(
  "WeakRef",
  () =>
    class WeakRef {
      #target;
      constructor(target) {
        this.#target = target;
      }
      deref() {
        return this.#target;
      }
    },
);
lazily(
  "FinalizationRegistry",
  () =>
    class FinalizationRegistry {
      register() {}
      unregister() {}
    },
);

// The engine's own would finish on another thread, at no fixed time.
const { Instance, Module } = window.WebAssembly;
const bytesOf = async (response) => (await response).arrayBuffer();
Object.assign(window.WebAssembly, {
  compile: async (bytes) => new Module(bytes),
  compileStreaming: async (response) => window.WebAssembly.compile(await bytesOf(response)),
  instantiateStreaming: async (response, imports) => window.WebAssembly.instantiate(await bytesOf(response), imports),
  async instantiate(source, imports) {
    if (source instanceof Module) return new Instance(source, imports);
    const module = new Module(source);
    return { module, instance: new Instance(module, imports) };
  },
});
for (const name of ["Atomics", "SharedArrayBuffer", "gc"])
  if (!Reflect.deleteProperty(window, name)) window[name] = undefined;
