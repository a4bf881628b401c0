// The observers, and message channels.

const mutationObservers = [];

class MutationObserver {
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

function deliver(numbers) {
  for (const [observer, callback] of numbers.map((number) => mutationObservers[number])) {
    const records = observer.takeRecords();
    if (records.length) guarded(callback, observer, records, observer);
  }
}

/** Without layout, each target is reported once. */
class LayoutObserver {
  #callback;
  #tasks = new Map();
  constructor(callback) {
    this.#callback = callback;
  }
  observe(target) {
    this.unobserve(target);
    this.#tasks.set(
      target,
      schedule(() => this.#callback([{ target, ...this.constructor.entry() }], this), FRAME_MS),
    );
  }
  unobserve(target) {
    cancelTask(this.#tasks.get(target));
  }
  disconnect() {
    this.#tasks.forEach(cancelTask);
  }
  takeRecords() {
    return [];
  }
}

// An agent sees the whole page, so everything counts as in view.
class IntersectionObserver extends LayoutObserver {
  static entry = () => ({ isIntersecting: true, intersectionRatio: 1, boundingClientRect: emptyRectangle() });
}

class ResizeObserver extends LayoutObserver {
  static entry = () => ({ contentRect: emptyRectangle() });
}

class MessagePort extends EventTarget {
  #other;
  constructor(other) {
    super();
    this.#other = other;
    if (other) other.#other = this;
  }
  postMessage(data) {
    queueTask(() => fire(this.#other, newEvent("MessageEvent", "message", { data })));
  }
  start() {}
  close() {}
}
addHandlers(MessagePort.prototype, ["message"]);

class MessageChannel {
  port1 = new MessagePort();
  port2 = new MessagePort(this.port1);
}

return { IntersectionObserver, MessageChannel, MutationObserver, ResizeObserver, deliver };
