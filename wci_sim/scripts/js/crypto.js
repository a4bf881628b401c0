// Seeded like Math.random, so fit for ids and never for secrets.

import { random32 } from "./determinism.js";
import { load } from "./engine.js";
import { interfaceWith } from "./globals.js";
import { host } from "./interfaces.js";

export const Crypto = interfaceWith("Crypto", {
  subtle: {
    async digest(algorithm, data) {
      const { toArray, toBytes } = load("./files.js");
      return toArray(host.network.digest(algorithm.name ?? algorithm, toBytes(data))).buffer;
    },
  },
  getRandomValues(array) {
    new Uint8Array(array.buffer, array.byteOffset, array.byteLength).forEach(
      (_, index, bytes) => (bytes[index] = random32()),
    );
    return array;
  },
  randomUUID: () =>
    "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (digit) =>
      (digit === "x" ? random32() % 16 : 8 + (random32() % 4)).toString(16),
    ),
});

export const crypto = Object.create(Crypto.prototype);
