// Ruling out a match without a round trip. Python says what an element must have, and does the matching itself.

import { host } from "./interfaces.js";
import { knownAttributes } from "./known-attributes.js";
import { RECORD } from "./records.js";
import { parentOf } from "./tree.js";

/** A feature is written as a selector starts it: `div`, `.open`, `#menu` or `[href`. */
function mayHave(element, attributes, feature) {
  const name = feature.slice(1).toLowerCase();
  if (feature[0] === "[") return Object.keys(attributes).some((each) => each.toLowerCase() === name);
  if (feature[0] === ".") return attributes.class?.toLowerCase().includes(name);
  if (feature[0] === "#") return attributes.id?.toLowerCase() === name;
  return element[RECORD].kind[3].toLowerCase() === feature.toLowerCase();
}

function meets(element, alternatives) {
  const attributes = knownAttributes(element);
  const isMet = (features) => features.some((feature) => mayHave(element, attributes, feature));
  return !attributes || alternatives.some((needs) => needs.every(isMet));
}

/** Whether the element, or with `orAbove` one of its ancestors, could match. */
export function mayMatch(element, selector, orAbove) {
  const alternatives = host.tree.selectorNeeds(selector);
  for (let each = element; each?.[RECORD].kind[1] === 1; each = orAbove ? parentOf(each) : null) {
    if (meets(each, alternatives)) return true;
  }
  return false;
}
