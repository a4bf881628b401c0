// The parts of a URL, for anything that has an `href`.

import { define, extend } from "./globals.js";
import { host } from "./interfaces.js";

const URL_PARTS = ["protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"];

export function addUrlParts(target) {
  for (const name of ["origin", ...URL_PARTS]) {
    define(target, name, {
      get() {
        return host.network.urlParts(this.href)?.[name] ?? "";
      },
      set(value) {
        this.href = host.network.withUrlPart(this.href, name, value);
      },
    });
  }
  return extend(target, {
    toString() {
      return this.href;
    },
  });
}
