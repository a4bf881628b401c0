// Text as bytes, and bytes as Base64.

import { DOMException } from "./exceptions.js";
import { toArray, toBytes } from "./files.js";
import { host } from "./interfaces.js";

export class TextEncoder {
  encoding = "utf-8";
  encode(text = "") {
    return toArray(toBytes(`${text}`));
  }
}

export class TextDecoder {
  constructor(label = "utf-8") {
    this.encoding = label;
  }
  decode(data) {
    return data === undefined ? "" : host.network.decode(toBytes(data), this.encoding);
  }
}

export function btoa(bytes) {
  if (/[\u0100-\uffff]/.test(bytes)) throw new DOMException("only Latin-1 can be encoded", "InvalidCharacterError");
  return toArray(`${bytes}`).toBase64();
}

export function atob(text) {
  try {
    return toBytes(Uint8Array.fromBase64(`${text}`));
  } catch {
    throw new DOMException("the string is not correctly encoded", "InvalidCharacterError");
  }
}
