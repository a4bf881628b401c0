// Runs in Chromium before each page's own scripts, and notes what the DOM would not tell afterwards.
(() => {
  // A new window keeps its global object when its first page takes the place of the blank one.
  if (Symbol.for("wci-sim") in globalThis) return;
  const listeners = new WeakMap();
  const shadows = new WeakMap();
  const { addEventListener } = EventTarget.prototype;
  const { attachShadow } = Element.prototype;

  EventTarget.prototype.addEventListener = function (type, ...rest) {
    if (this instanceof Element) listeners.set(this, [...(listeners.get(this) ?? []), String(type)]);
    return addEventListener.call(this ?? globalThis, type, ...rest);
  };
  Element.prototype.attachShadow = function (options) {
    shadows.set(this, attachShadow.call(this, options));
    return shadows.get(this);
  };
  Object.defineProperty(globalThis, Symbol.for("wci-sim"), { value: { listeners, shadows } });
})();
