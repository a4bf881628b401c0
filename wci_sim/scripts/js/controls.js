// Forms and their controls.

class RadioNodeList extends NodeList {
  get value() {
    return [...this].find((each) => each.checked)?.value ?? "";
  }
  set value(value) {
    const radio = [...this].find((each) => each.value === `${value}`);
    if (radio) radio.checked = true;
  }
}

function namedControl(form, name) {
  const known = cached(form, "names", () => ({}));
  const names = known.epoch !== epoch && host.forms.controlNames(form);
  Object.assign(known, { epoch }, names && { names: new Set(names) });
  if (!known.names.has(name)) return null;
  const controls = host.forms.controlsNamed(form, name);
  return controls.length > 1 ? fixedCollection(RadioNodeList, controls) : controls[0];
}

class HTMLFormControlsCollection extends HTMLCollection {
  namedItem(name) {
    return namedControl(this.owner, name);
  }
}

/** A control's name hides the form's own member, as in `form.name.value`. */
function withNamedControls(form) {
  return new Proxy(form, {
    get(_, key, receiver) {
      if (isIndex(key)) return form.elements[key];
      return (typeof key === "string" && namedControl(form, key)) || Reflect.get(form, key, receiver);
    },
    has: (_, key) => key in form || (typeof key === "string" && namedControl(form, key) !== null),
  });
}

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

class HTMLOptionsCollection extends HTMLCollection {
  get length() {
    return super.length;
  }
  set length(length) {
    if (length > MOST_OPTIONS) return;
    for (const option of [...this].slice(length)) option.remove();
    while (this.length < length) this.add(document.createElement("option"));
  }
  get selectedIndex() {
    return this.owner.selectedIndex;
  }
  set selectedIndex(index) {
    this.owner.selectedIndex = index;
  }
  add(option, before) {
    this.owner.add(option, before);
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
  setPrototypeOf(
    prototype,
    new Proxy(create(classes.Control.prototype), {
      get: (parent, key, select) => (isIndex(key) ? select.options[key] : Reflect.get(parent, key, select)),
    }),
  );
};

additions.Control = (prototype) => {
  const { get: validity } = Object.getOwnPropertyDescriptor(prototype, "validity");
  const camelCase = ([name, flag]) => [name.replace(/_./g, (match) => match[1].toUpperCase()), flag];
  extend(prototype, {
    get validity() {
      return Object.fromEntries(Object.entries(validity.call(this)).map(camelCase));
    },
  });
};

// Nobody types here, so the caret is always at the end.
const CARET = {
  get selectionStart() {
    return this.value.length;
  },
  set selectionStart(_) {},
  get selectionEnd() {
    return this.value.length;
  },
  set selectionEnd(_) {},
  select: nothing,
  setSelectionRange: nothing,
};

additions.HTMLTextAreaElement = (prototype) => extend(prototype, CARET);
additions.HTMLInputElement = (prototype) =>
  extend(extend(prototype, CARET), {
    get files() {
      return part("bodies").filesOf(this);
    },
    set files(files) {
      part("bodies").setFiles(this, files);
    },
    get valueAsDate() {
      return isNaN(this.valueAsNumber) ? null : new Date(this.valueAsNumber);
    },
    set valueAsDate(date) {
      this.value = date?.toISOString().slice(0, 10) ?? "";
    },
    showPicker: nothing,
  });

expose({ RadioNodeList, HTMLFormControlsCollection, HTMLOptionsCollection });
