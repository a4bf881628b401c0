// Lists of nodes, fixed and live.

const ITEMS = Symbol("items");
const isIndex = (key) => typeof key === "string" && key === `${key >>> 0}`;

class Collection {
  get length() {
    return this[ITEMS]().length;
  }
  item(index) {
    return this[ITEMS]()[index] ?? null;
  }
}
Collection.prototype[Symbol.iterator] = Array.prototype.values;

class NodeList extends Collection {}
for (const name of ["forEach", "entries", "keys", "values"]) NodeList.prototype[name] = Array.prototype[name];

class HTMLCollection extends Collection {
  namedItem(name) {
    return this[ITEMS]().find((each) => isNamed(each, name)) ?? null;
  }
}

const isNamed = (element, name) => name !== "" && (element.id === name || element.getAttribute("name") === name);

function fixedCollection(kind, items) {
  const list = create(kind.prototype);
  for (let index = 0; index < items.length; index++) list[index] = items[index];
  return defineProperty(list, ITEMS, { value: () => items });
}

function liveCollection(kind, call) {
  const last = cached(wrappers[call[1]], stringify(call), () => ({ items: [], epoch: -1 }));
  return indexed(
    defineProperty(create(kind.prototype), "owner", { value: wrappers[call[1]], configurable: true }),
    () => {
      if (last.epoch !== epoch) {
        last.items = ask(call) ?? last.items;
        last.epoch = epoch;
      }
      return last.items;
    },
  );
}

/** An object whose numbered properties are whatever `items()` returns at the time. */
function indexed(object, items) {
  defineProperty(object, ITEMS, { value: items, configurable: true });
  return new Proxy(object, {
    get(target, key, receiver) {
      if (isIndex(key)) return items()[key];
      if (typeof key === "symbol" || key in target) return Reflect.get(target, key, receiver);
      return target.namedItem?.(key) ?? undefined;
    },
    set: (target, key, value, receiver) =>
      isIndex(key) ? (target.setItem?.(+key, value), true) : Reflect.set(target, key, value, receiver),
    has: (target, key) => (isIndex(key) ? key < items().length : key in target),
    ownKeys: () => Object.keys(items()),
    getOwnPropertyDescriptor: (_, key) =>
      isIndex(key) && key < items().length ? { value: items()[key], enumerable: true, configurable: true } : undefined,
  });
}

expose({ NodeList, HTMLCollection });
