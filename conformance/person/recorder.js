// Runs in the harness page: says where the real mouse and keyboard should go, and records what they set off.
/* global labelOf, nextFrame, nextTask, findNode, isInput */
/* exported PersonRecorder, fillWindowWith */

// Each element gets room of its own to be pointed at, no line wraps, and nothing is painted.
const ROOMY = `
  html { opacity: 0; font: 8px monospace }
  form, div, fieldset, details, label, button, a { padding: 3px }
  form, div, details, dialog { overflow: visible }
  dialog, [popover] { inset: auto 0 0 auto; margin: 0; max-width: 48% }
  body { width: 50% }
  input:not([type=checkbox], [type=radio], [type=submit], [type=reset], [type=button]), textarea { width: 300px }
  textarea { height: 120px; resize: none }
  [contenteditable] { padding: 0; min-height: 10px; width: 300px }
  [contenteditable] * { padding: 0; margin: 0 }
  ::-webkit-inner-spin-button, ::-webkit-search-cancel-button { display: none }`;

const isShown = (element) => element.checkVisibility({ visibilityProperty: true });
// What editing has made inside rich text goes by the name of the whole.
const nameOf = (node) => labelOf(node.closest?.("[contenteditable]") ?? node) ?? "document";

/** The buttons stand for the browser's own controls, where Tab goes from either end of a page. */
function fillWindowWith(frame) {
  frame.style = "position: fixed; inset: 0; width: 1270px; height: 710px; border: 0";
  frame.before(document.createElement("button"));
  frame.after(document.createElement("button"));
}

function aim(element) {
  const shown = [...element.childNodes].filter((node) => (node.nodeType === 1 ? isShown(node) : node.data.trim()));
  const [only] = shown;
  const isInside = shown.length === 1 && only.firstChild && !only.matches("button, fieldset, input, select, textarea");
  return isInside && element.localName !== "select" ? aim(only) : element;
}

/** From the bottom right, so that a click in text leaves the caret at its end. */
function pointOn(element) {
  for (const box of [...element.getClientRects()].reverse()) {
    for (const y of [box.bottom - 2, (box.top + box.bottom) / 2, box.top + 2]) {
      for (const x of [box.right - 2, box.right - 5, (box.left + box.right) / 2, box.left + 2]) {
        const point = [Math.floor(x), Math.floor(y)];
        if (element.ownerDocument.elementFromPoint(...point) === element) return point;
      }
    }
  }
  return null;
}

function isWithinReach(element) {
  const modal = [...element.ownerDocument.querySelectorAll(":modal")].at(0);
  const blocker = element.closest("[inert], :modal");
  return isShown(element) && (modal ? blocker === modal && !modal.inert : !blocker);
}

const FILTERS = {
  digits(event) {
    const { target } = event;
    const typed = event.key ?? event.data ?? "";
    if (event.type !== "input") return typed.length === 1 && /\D/.test(typed) && event.preventDefault();
    if (/\D/.test(target.value)) target.value = target.value.replace(/\D/g, "");
  },
  onward: ({ target }, sendFocus) => target.value.length === target.maxLength && sendFocus(),
};

class PersonRecorder {
  constructor(view, { cancel = [] }, types, fields) {
    const { document } = view;
    Object.assign(this, { view, document, events: [], destination: null, pointer: null, isDisplaced: false });
    this.edited = new Set();
    document.addEventListener("input", (event) => this.edited.add(event.target), true);
    const sheet = new view.CSSStyleSheet();
    sheet.replaceSync(ROOMY);
    document.adoptedStyleSheets = [sheet];
    const written = (value) => (value?.nodeType ? nameOf(value) : value);
    for (const type of types) {
      const note = (event) => {
        if (type === "scroll" && event.target.localName === "select") return; // A list box follows its choice.
        const set = fields.filter((name) => event[name]).map((name) => `${name}=${written(event[name])}`);
        this.events.push([type, nameOf(event.target), event.constructor.name, ...set].join(" ").replaceAll("=true", ""));
      };
      document.addEventListener(type, note, { capture: true, passive: false });
    }
    for (const { nodeId, type, focus, filter } of cancel) {
      const sendFocus = () => findNode(document, focus)?.focus();
      const act = filter ? (event) => FILTERS[filter](event, sendFocus) : focus ? sendFocus : (event) => event.preventDefault();
      findNode(document, nodeId)?.addEventListener(type, act);
    }
    // The browser's own menu would take the release of the button.
    view.addEventListener("contextmenu", (event) => event.preventDefault());
    view.navigation.onnavigate = (event) => {
      this.destination = event.destination.sameDocument ? null : new URL(event.destination.url);
    };
  }

  /** What the mouse or keyboard is to do for a step: nothing, if a person could not do it. */
  begin({ nodeId, action, value }) {
    this.view.stop(); // Chromium ignores a navigation that repeats one still under way.
    this.view.focus();
    Object.assign(this, { events: [], destination: null, isClicking: action.includes("click") });
    let element = findNode(this.document, nodeId);
    if (!element || element.matches(":disabled")) return {};
    const isCheckable = isInput(element, "checkbox", "radio");
    const label = isCheckable && action !== "press" && !isShown(element) && [...element.labels].find(isWithinReach);
    if (!label && !isWithinReach(element)) return {};
    if (action === "press") return this.focusForKeys(element, value);
    if (action === "fill" || action === "clear") return this.focusForTyping(element);
    if (action === "check" && (!isCheckable || element.checked === value)) return {};
    if (action !== "hover" && element.closest("button:disabled")) return {};
    element = aim(label || element);
    this.view.scrollBy(0, Math.max(0, element.getBoundingClientRect().bottom - 700));
    const point = pointOn(element);
    this.pointer = point && { point, element };
    const target = action === "drag" && findNode(this.document, value);
    if (action === "drag" && !(target && isWithinReach(target) && pointOn(target))) return { isBeyondUs: true };
    const whole = Math.max(element.scrollHeight, element.clientHeight);
    const distance = { down: element.clientHeight, up: -element.clientHeight, bottom: whole, top: -whole }[value];
    return point ? { point, end: target && pointOn(target), distance } : { isBeyondUs: true };
  }

  focusForKeys(element, key) {
    const { activeElement, body } = this.document;
    const takesFocus = (each) => each?.matches(":is(a[href], button, input, select, textarea, summary, dialog, [tabindex], [contenteditable]):not(:disabled:not(fieldset))") && isWithinReach(each);
    const around = [];
    for (let each = element; each; each = each.parentElement) around.push(each);
    const hasFocus = activeElement !== body && element.contains(activeElement);
    const isOwn = takesFocus(element) && element.localName !== "dialog";
    const target = isOwn ? element : hasFocus ? activeElement : [element.control, ...around].find(takesFocus);
    if (target) target.focus();
    else {
      activeElement.blur();
      this.startTabbingFrom(element);
    }
    const opensList = target?.localName === "select" && ["Enter", "Space"].includes(key);
    return opensList ? { isBeyondUs: true } : { keys: true };
  }

  startTabbingFrom(element) {
    const heard = [...this.events];
    element.tabIndex = -1;
    element.focus();
    element.blur();
    element.removeAttribute("tabindex");
    this.events = heard;
  }

  focusForTyping(element) {
    if (element.readOnly || !(element.matches("input, textarea") || element.isContentEditable)) return {};
    element.focus();
    if (element.localName === "input") element.select();
    return { keys: true, selectsByKey: element.localName !== "input" };
  }

  async scrollingEnd() {
    for (let still = 0, count; still < 4; count = this.events.length) {
      await nextFrame(this.view);
      still = count === this.events.length ? still + 1 : 0;
    }
  }

  async end() {
    const { document, view, pointer } = this;
    if (this.events.some((event) => event.startsWith("submit "))) await nextTask(view);
    if (document.activeElement !== document.body && !isWithinReach(document.activeElement)) await nextFrame(view);
    const values = {};
    for (const each of document.querySelectorAll("input, select, textarea, [contenteditable]")) {
      values[labelOf(each)] = isInput(each, "checkbox", "radio") ? each.checked : (each.value ?? [each.innerHTML]);
    }
    for (const each of document.querySelectorAll("[style*=overflow]")) if (each.scrollTop) values[labelOf(each)] = each.scrollTop;
    const { activeElement: focused } = document;
    const url = this.destination;
    return {
      events: this.events,
      request: url && url.pathname + url.href.slice((url.origin + url.pathname).length).split("#")[0],
      values,
      focus: nameOf(focused),
      caret: [focused.selectionStart ?? null, focused.selectionEnd ?? null],
      open: [...document.querySelectorAll("[open], :popover-open")].map(nameOf),
      isInEditedText: !!pointer && this.edited.has(pointer.element.closest("[contenteditable]")),
      hasOpenList: !!document.querySelector("select:open"),
      isNearRichText: this.isClicking && focused.isContentEditable && !!pointer && !pointer.element.isContentEditable && pointer.element.contains(focused),
      isInListBox: focused.localName === "select" && focused.size > 1,
      hasLeft: !document.hasFocus(),
      isDisplaced: !!pointer && document.elementFromPoint(...pointer.point) !== pointer.element,
    };
  }
}
