// Forms and their controls.

import { state } from "./channel.js";
import { HTMLCollection, NodeList, OWNER, amended, fixedCollection, isIndex } from "./collections.js";
import { load, nothing } from "./engine.js";
import { DOMException } from "./exceptions.js";
import { asInterface, cached, define, extend, illegalConstructor, window } from "./globals.js";
import { host } from "./interfaces.js";
import { knownValue } from "./known-attributes.js";

export class RadioNodeList extends NodeList {
  get value() {
    return [...this].find((each) => each.checked)?.value ?? "";
  }
  set value(value) {
    const radio = [...this].find((each) => each.value === `${value}`);
    if (radio) radio.checked = true;
  }
}

function namedControl(form, name) {
  const known = cached(form, "names", Object);
  if (known.structure !== state.structure || state.epoch !== state.heardAt) {
    known.names = amended(known.names ?? [], host.forms.controlNames(form));
    known.structure = state.structure;
  }
  if (!known.names.includes(name)) return null;
  const controls = host.forms.controlsNamed(form, name);
  return controls.length > 1 ? fixedCollection(RadioNodeList, controls) : controls[0];
}

export class HTMLFormControlsCollection extends HTMLCollection {
  namedItem(name) {
    return namedControl(this[OWNER], name);
  }
}

/** A control's name hides an inherited member, as in `form.name.value`, but not what a script has put on the form. */
export function withNamedControls(form) {
  return new Proxy(form, {
    get(_, key, receiver) {
      if (isIndex(key)) return form.elements[key];
      const mayBeName = typeof key === "string" && !Object.hasOwn(form, key);
      return (mayBeName && namedControl(form, key)) || Reflect.get(form, key, receiver);
    },
    has: (_, key) => key in form || (typeof key === "string" && namedControl(form, key) !== null),
  });
}

export const additions = {};

additions.HTMLFormElement = (prototype) => {
  const { get: elements } = Object.getOwnPropertyDescriptor(prototype, "elements");
  extend(prototype, {
    get length() {
      return elements.call(this).length;
    },
    [Symbol.iterator]() {
      return elements.call(this)[Symbol.iterator]();
    },
  });
};

const MOST_OPTIONS = 100000;

export class HTMLOptionsCollection extends HTMLCollection {
  get length() {
    return super.length;
  }
  set length(length) {
    if (length > MOST_OPTIONS) return;
    for (const option of [...this].slice(length)) option.remove();
    while (this.length < length) this.add(window.document.createElement("option"));
  }
  get selectedIndex() {
    return this[OWNER].selectedIndex;
  }
  set selectedIndex(index) {
    this[OWNER].selectedIndex = index;
  }
  add(option, before) {
    this[OWNER].add(option, before);
  }
  remove(index) {
    this.item(index)?.remove();
  }
  setItem(index, option) {
    if (!option) this.remove(index);
    else if (index < this.length) this.item(index).replaceWith(option);
    else this.add(option);
  }
}

additions.HTMLSelectElement = (prototype) => {
  const { add, remove } = prototype;
  extend(prototype, {
    get length() {
      return this.options.length;
    },
    set length(length) {
      this.options.length = length;
    },
    item(index) {
      return this.options.item(index);
    },
    add(option, before) {
      add.call(this, option, typeof before === "number" ? this.item(before) : before);
    },
    remove(...index) {
      return index.length ? this.options.remove(index[0]) : remove.call(this);
    },
    [Symbol.iterator]() {
      return this.options[Symbol.iterator]();
    },
  });
  Object.setPrototypeOf(
    prototype,
    new Proxy(Object.create(Object.getPrototypeOf(prototype)), {
      get: (parent, key, select) => (isIndex(key) ? select.options[key] : Reflect.get(parent, key, select)),
    }),
  );
};

const FLAGS = Symbol("flags");
const FLAG_NAMES = `valueMissing typeMismatch patternMismatch tooLong tooShort rangeUnderflow rangeOverflow stepMismatch
  badInput customError valid`;

export const ValidityState = asInterface(illegalConstructor(), "ValidityState");
for (const name of FLAG_NAMES.split(/\s+/)) {
  define(ValidityState.prototype, name, {
    get() {
      return this[FLAGS]()[name.replace(/[A-Z]/, (capital) => `_${capital.toLowerCase()}`)];
    },
  });
}

additions.Control = (prototype) => {
  const { get: validity } = Object.getOwnPropertyDescriptor(prototype, "validity");
  extend(prototype, {
    get validity() {
      return Object.assign(Object.create(ValidityState.prototype), { [FLAGS]: () => validity.call(this) });
    },
  });
};

const DATED_TYPES = ["date", "month", "week", "time"];

additions.HTMLInputElement = (prototype) => {
  const value = Object.getOwnPropertyDescriptor(prototype, "value");
  extend(prototype, {
    get value() {
      return knownValue(this, value.get);
    },
    set value(text) {
      value.set.call(this, text);
    },
    get files() {
      return load("./files.js").filesOf(this);
    },
    set files(files) {
      load("./files.js").setFiles(this, files);
    },
    get valueAsDate() {
      const { type, valueAsNumber } = this;
      if (!DATED_TYPES.includes(type) || isNaN(valueAsNumber)) return null;
      return new Date(type === "month" ? Date.UTC(1970, valueAsNumber) : valueAsNumber);
    },
    set valueAsDate(date) {
      const { type } = this;
      if (!(date === null || date === undefined || date instanceof Date))
        throw new TypeError("The value is not a Date.");
      if (!DATED_TYPES.includes(type)) throw new DOMException(`a ${type} input holds no date`, "InvalidStateError");
      if (!date) this.value = "";
      else this.valueAsNumber = type === "month" ? (date.getUTCFullYear() - 1970) * 12 + date.getUTCMonth() : +date;
    },
    showPicker: nothing,
  });
};
