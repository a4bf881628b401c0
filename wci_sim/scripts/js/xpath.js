// XPath, of which there is very little.

import { unsupported } from "./errors.js";
import { DOMException } from "./exceptions.js";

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
