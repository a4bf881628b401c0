// Text as bytes, and bytes as Base64.

import { DOMException } from "./exceptions.js";
import { toArray, toBytes } from "./files.js";
import { host } from "./interfaces.js";

export class TextEncoder {
  encoding = "utf-8";
  encode(text = "") {
    return toArray(toBytes(`${text}`));
  }
  encodeInto(text, array) {
    const bytes = this.encode(text);
    let written = Math.min(bytes.length, array.length);
    while ((bytes[written] & 0xc0) === 0x80) written--; // No character is cut.
    array.set(bytes.subarray(0, written));
    return { read: new TextDecoder().decode(bytes.subarray(0, written)).length, written };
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
