// Elements by name, as `total` for an id and `document.order` for a form:
// https://html.spec.whatwg.org/multipage/nav-history-apis.html#named-access-on-the-window-object
//
// A proxy behind the global object would hide every ReferenceError, so each id is declared as it comes by.

const namedElements = {};
const IDENTIFIER = /^[A-Za-z_$][\w$\x80-\uffff]*$/;
const NAMES_IN_MARKUP = [/\sid=["']?([\w$]+)(?![\w$-])/g, /<form[^<>]*\sname=["']?([\w$]+)(?![\w$-])/g];

function nameElement(name) {
  if (name in namedElements || !IDENTIFIER.test(name)) return;
  defineProperty(namedElements, name, {
    get: () => document.getElementById(name) ?? elementsNamed(name),
    set(value) {
      defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
    },
    configurable: true,
  });
}

const nameElements = () => host.loader.elementNames().forEach(nameElement);

function elementsNamed(name) {
  const found = document.querySelectorAll(`:is(embed, form, iframe, img, object)[name="${name}"]`);
  return found.length > 1 ? fixedCollection(HTMLCollection, [...found]) : found[0];
}

/** Makes a prototype for `document` that falls back on its named elements. */
function withNamedElements(parent) {
  return new Proxy(create(parent), {
    get(target, key, receiver) {
      const isName = typeof key === "string" && !(key in target) && receiver === document && /^[\w$-]+$/.test(key);
      return isName ? elementsNamed(key) : Reflect.get(target, key, receiver);
    },
  });
}

CONVERTERS.id = (value) => {
  const text = toText(value);
  nameElement(text);
  return text;
};

CONVERTERS.markup = (value) => {
  const text = CONVERTERS.text(value);
  if (!text.includes(" id=") && !text.includes("<form")) return text;
  for (const pattern of NAMES_IN_MARKUP) for (const [, name] of text.matchAll(pattern)) nameElement(name);
  return text;
};
