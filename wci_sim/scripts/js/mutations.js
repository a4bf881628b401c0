// https://dom.spec.whatwg.org/#mutation-observers

import { NodeList, fixedCollection } from "./collections.js";
import { guarded } from "./errors.js";
import { host } from "./interfaces.js";

const mutationObservers = [];

export class MutationObserver {
  #number;
  constructor(callback) {
    this.#number = mutationObservers.push([this, callback]) - 1;
  }
  observe(
    target,
    { childList, subtree, attributes, attributeFilter, attributeOldValue, characterData, characterDataOldValue },
  ) {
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
    return host.mutations.take(this.#number).map(([type, target, added, removed, attributeName, oldValue]) => ({
      type,
      target,
      attributeName,
      oldValue,
      addedNodes: fixedCollection(NodeList, added),
      removedNodes: fixedCollection(NodeList, removed),
    }));
  }
}

export function deliver(numbers) {
  for (const [observer, callback] of numbers.map((number) => mutationObservers[number])) {
    const records = observer.takeRecords();
    if (records.length) guarded(callback, observer, records, observer);
  }
}
