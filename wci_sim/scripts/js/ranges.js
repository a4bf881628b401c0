// What ranges and the selection have beyond interfaces.idl.

import { nothing } from "./engine.js";
import { define, extend, window } from "./globals.js";
import { host } from "./interfaces.js";

const COMPARISONS = { START_TO_START: 0, START_TO_END: 1, END_TO_END: 2, END_TO_START: 3 };
const OLDER_NAMES = {
  baseNode: "anchorNode",
  baseOffset: "anchorOffset",
  extentNode: "focusNode",
  extentOffset: "focusOffset",
  setPosition: "collapse",
  empty: "removeAllRanges",
};
const elementAt = (node) => (node.nodeType === 1 ? node : node.parentElement);

export const getSelection = () => window.document.getSelection();

export class StaticRange {
  constructor({ startContainer, startOffset, endContainer, endOffset }) {
    const collapsed = startContainer === endContainer && startOffset === endOffset;
    Object.assign(this, { startContainer, startOffset, endContainer, endOffset, collapsed });
  }
}

export const selectedRanges = () => (getSelection().rangeCount ? [new StaticRange(getSelection().getRangeAt(0))] : []);

/** Without layout, a point lies after the text of the element that is there. */
export function caretAt(x, y) {
  let node = window.document.elementFromPoint(x, y);
  if (!node) return null;
  while (node.lastChild && node.lastChild.nodeName !== "BR") node = node.lastChild;
  const caret = window.document.createRange();
  caret.selectNodeContents(node);
  caret.collapse(false);
  return caret;
}

export const constructors = {
  Range: function () {
    return window.document.createRange();
  },
};

export const additions = {
  Range(prototype) {
    Object.assign(constructors.Range, COMPARISONS);
    extend(prototype, {
      ...COMPARISONS,
      detach: nothing,
      createContextualFragment(markup) {
        return host.loader.parseFragment(markup, elementAt(this.startContainer));
      },
    });
    // Without layout, a range lies where the element around it does.
    for (const name of ["getBoundingClientRect", "getClientRects"]) {
      extend(prototype, {
        [name]() {
          // Slate lends a range's method to the element.
          const element = elementAt(this.commonAncestorContainer) ?? window.document.documentElement;
          return Object.getPrototypeOf(element)[name].call(element);
        },
      });
    }
  },

  Selection(prototype) {
    extend(prototype, { getComposedRanges: selectedRanges });
    for (const [alias, name] of Object.entries(OLDER_NAMES)) {
      define(prototype, alias, Object.getOwnPropertyDescriptor(prototype, name));
    }
  },
};
