// Going through a tree by other means than selectors.

import { unsupported } from "./errors.js";
import { DOMException } from "./exceptions.js";

export const NodeFilter = {
  FILTER_ACCEPT: 1,
  FILTER_REJECT: 2,
  FILTER_SKIP: 3,
  SHOW_ALL: -1 >>> 0,
  SHOW_ELEMENT: 1,
  SHOW_TEXT: 4,
  SHOW_COMMENT: 128,
};

/** Only forwards. */
export class TreeWalker {
  constructor(root, whatToShow = NodeFilter.SHOW_ALL, filter = null) {
    this.root = this.currentNode = root;
    this.whatToShow = whatToShow;
    this.filter = filter;
  }
  nextNode() {
    let [node, verdict] = [this.currentNode, NodeFilter.FILTER_SKIP];
    while (verdict !== NodeFilter.FILTER_ACCEPT) {
      let next = verdict === NodeFilter.FILTER_REJECT ? null : node.firstChild;
      while (!next && node && node !== this.root) [next, node] = [node.nextSibling, node.parentNode];
      if (!(node = next)) return null;
      verdict = this.whatToShow & (1 << (node.nodeType - 1)) ? this.#judge(node) : NodeFilter.FILTER_SKIP;
    }
    return (this.currentNode = node);
  }
  #judge(node) {
    return +(this.filter ? (this.filter.acceptNode?.(node) ?? this.filter(node)) : NodeFilter.FILTER_ACCEPT);
  }
}

const BY_ATTRIBUTE_PREFIX = /^\.\/\/\*\[@\*\[(\s*starts-with\(name\(\), "[^"]*"\)\s*(or)?)+\]\]$/;

/** Only the one search that CSS cannot make, and that htmx needs: by the start of an attribute's name. */
export class XPathEvaluator {
  createExpression(text) {
    if (!BY_ATTRIBUTE_PREFIX.test(text)) {
      unsupported(`the XPath ${text} cannot be evaluated`);
      throw new DOMException("XPath is not supported", "NotSupportedError");
    }
    const prefixes = text.match(/"[^"]*"/g).map((each) => JSON.parse(each));
    const matches = (element) =>
      element.getAttributeNames().some((name) => prefixes.some((each) => name.startsWith(each)));
    return {
      evaluate(root) {
        const found = [...root.querySelectorAll("*")].filter(matches);
        return { iterateNext: () => found.shift() ?? null };
      },
    };
  }
}
