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

/** What a script has selected holds until the value changes, which puts the caret at the end. */
function selectionOf(field) {
  const [selection, value] = [cached(field, "selection", () => ({})), field.value];
  if (selection.value !== value) Object.assign(selection, { value, start: value.length, end: value.length });
  return selection;
}

const CARET = {
  get selectionStart() {
    return selectionOf(this).start;
  },
  set selectionStart(start) {
    this.setSelectionRange(start, Math.max(start, this.selectionEnd));
  },
  get selectionEnd() {
    return selectionOf(this).end;
  },
  set selectionEnd(end) {
    this.setSelectionRange(this.selectionStart, end);
  },
  select() {
    this.setSelectionRange(0, -1);
  },
  setSelectionRange(start, end) {
    const selection = selectionOf(this);
    selection.end = Math.min(end >>> 0, selection.value.length);
    selection.start = Math.min(start >>> 0, selection.end);
  },
  setRangeText(text, start = this.selectionStart, end = this.selectionEnd, mode = "preserve") {
    const [old, after] = [{ ...selectionOf(this) }, start + `${text}`.length];
    const moved = (offset, inside) => (offset > end ? offset + after - end : offset > start ? inside : offset);
    const ranges = { select: [start, after], start: [start, start], end: [after, after] };
    this.value = old.value.slice(0, start) + text + old.value.slice(end);
    this.setSelectionRange(...(ranges[mode] ?? [moved(old.start, start), moved(old.end, after)]));
  },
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
