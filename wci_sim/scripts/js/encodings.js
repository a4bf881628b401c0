// Text as bytes, and bytes as Base64.

import { DOMException } from "./exceptions.js";
import { decodeWithMark, toArray, toBytes } from "./files.js";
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

/** The start of a character in UTF-8, whose end is in the next chunk. */
const UNFINISHED = /(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})$/;

export class TextDecoder {
  #unfinished = "";
  #isAtStart = true;
  constructor(label = "utf-8", options = undefined) {
    this.encoding = host.network.encodingName(label)?.toLowerCase() ?? "replacement";
    if (this.encoding === "replacement") throw new RangeError(`The encoding label provided ('${label}') is invalid.`);
    this.fatal = !!options?.fatal;
    this.ignoreBOM = !!options?.ignoreBOM;
  }
  decode(data, options) {
    const [bytes, isAtStart] = [this.#unfinished + (data === undefined ? "" : toBytes(data)), this.#isAtStart];
    this.#unfinished = (options?.stream && this.encoding === "utf-8" && UNFINISHED.exec(bytes.slice(-3))?.[0]) || "";
    const whole = bytes.slice(0, bytes.length - this.#unfinished.length);
    this.#isAtStart = !options?.stream || (isAtStart && !whole);
    const text = decodeWithMark(whole, this.encoding, this.fatal);
    if (text === null) throw new TypeError("The encoded data was not valid.");
    return isAtStart && !this.ignoreBOM ? text.replace(/^\ufeff/, "") : text;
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
