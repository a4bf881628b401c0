// https://dom.spec.whatwg.org/#mutation-observers

import { state } from "./channel.js";
import { NodeList, fixedCollection } from "./collections.js";
import { guarded } from "./errors.js";
import { interfaceWith } from "./globals.js";
import { host } from "./interfaces.js";

const mutationObservers = [];

export const MutationRecord = interfaceWith("MutationRecord", { attributeNamespace: null });

function recordFrom([
  type,
  target,
  added,
  removed,
  attributeName,
  oldValue,
  previousSibling = null,
  nextSibling = null,
]) {
  const [addedNodes, removedNodes] = [added, removed].map((nodes) => fixedCollection(NodeList, nodes));
  const fields = { type, target, addedNodes, removedNodes, attributeName, oldValue, previousSibling, nextSibling };
  return { __proto__: MutationRecord.prototype, ...fields };
}

export class MutationObserver {
  #number;
  constructor(callback) {
    this.#number = mutationObservers.push([this, callback]) - 1;
  }
  observe(
    target,
    { childList, subtree, attributes, attributeFilter, attributeOldValue, characterData, characterDataOldValue },
  ) {
    state.isObserved = true;
    host.mutations.observe(this.#number, target, {
      childList: !!childList,
      subtree: !!subtree,
      attributes: !!(attributes ?? attributeFilter ?? attributeOldValue),
      attributeFilter: attributeFilter && Array.from(attributeFilter, String),
      characterData: !!(characterData ?? characterDataOldValue),
    });
  }
  disconnect() {
    host.mutations.disconnect(this.#number);
  }
  takeRecords() {
    return host.mutations.take(this.#number).map(recordFrom);
  }
}

export function deliver(numbers) {
  for (const [observer, callback] of numbers.map((number) => mutationObservers[number])) {
    const records = observer.takeRecords();
    if (records.length) guarded(callback, observer, records, observer);
  }
}
