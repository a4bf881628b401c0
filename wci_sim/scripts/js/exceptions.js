// https://webidl.spec.whatwg.org/#idl-DOMException

import { asInterface } from "./globals.js";

/** The older names, each at the place of its code. */
const CODES =
  `- IndexSize - HierarchyRequest WrongDocument InvalidCharacter - NoModificationAllowed NotFound NotSupported
  InUseAttribute InvalidState Syntax InvalidModification Namespace InvalidAccess - TypeMismatch Security Network Abort
  URLMismatch QuotaExceeded Timeout InvalidNodeType DataClone`.split(/\s+/);

export class DOMException extends Error {
  #name;
  constructor(message = "", name = "Error") {
    super(message);
    this.#name = `${name}`;
  }
  get name() {
    return this.#name;
  }
  get code() {
    return Math.max(0, CODES.indexOf(this.#name.replace(/Error$/, "")));
  }
}
asInterface(DOMException);
