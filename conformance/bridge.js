// The WCI bridge on the browser's own DOM. A verb returns nothing, or throws the code of its refusal.
// Form members are called through prototypes, because a control named "elements" shadows them.

const NOT_FOUND = "NODE_NOT_FOUND";
const UNSUPPORTED = "ACTION_NOT_SUPPORTED";
const UNMET = "PRECONDITION_UNMET";
const INVALID = "VALIDATION_FAILED";

const NOT_FILLABLE = ["checkbox", "radio", "file", "hidden", "submit", "image", "reset", "button"];
const LISTED = "button, fieldset, input, object, output, select, textarea";
const INTERACTIVE = "a[href], button, details, input:not([type=hidden i]), label, select, textarea";

function need(condition, code) {
  if (!condition) throw code;
}

const findNode = (document, id) => document.body.querySelector(`[data-wci-id="${CSS.escape(id)}"]`);
const isInput = (element, ...types) => element.localName === "input" && types.includes(element.type);
const isText = (value) => typeof value === "string" || typeof value === "number";
const isSubmitButton = (element) => element.matches("button, input") && ["submit", "image"].includes(element.type);
const controlsOf = (form) => [...Reflect.get(HTMLFormElement.prototype, "elements", form)];

function fire(element, ...types) {
  for (const type of types) element.dispatchEvent(new Event(type, { bubbles: true }));
}

function isEmpty(control, controls) {
  if (isInput(control, "radio") && control.name) {
    return !controls.some((other) => isInput(other, "radio") && other.name === control.name && other.checked);
  }
  if (isInput(control, "checkbox", "radio")) return !control.checked;
  if (control.localName === "select") return [...control.selectedOptions].every((option) => option.value === "");
  return control.value === "";
}

function needRequiredControls(form) {
  const controls = controlsOf(form).filter((control) => control.matches("input, select, textarea"));
  const required = ":enabled:is([data-wci-required=''], [data-wci-required=true i])";
  need(!controls.some((control) => control.matches(required) && isEmpty(control, controls)), UNMET);
}

// The submit button that a click would activate: the element, an ancestor, or a label's control.
function submitterFor(element) {
  for (let at = element.closest(INTERACTIVE); at; at = at.parentElement?.closest(INTERACTIVE)) {
    const control = at.localName === "label" && at === element.closest(INTERACTIVE) ? at.control : at;
    if (control && isSubmitButton(control) && control.form) return control.matches(":disabled") ? null : control;
    if (at.matches("a") || isInput(at, "checkbox", "radio") || (at.type === "reset" && at.form)) return null;
  }
  return null;
}

function fill(element, value) {
  need(element.matches("input, textarea") && !NOT_FILLABLE.includes(element.type), UNSUPPORTED);
  need(!element.readOnly || isInput(element, "range", "color"), UNMET);
  need(isText(value), INVALID);
  const trial = element.cloneNode();
  trial.value = value;
  need(trial.value !== "" || String(value).trim() === "", INVALID);
  element.value = value;
  fire(element, "input", "change");
}

const VERBS = {
  fill,

  clear: (element) => fill(element, ""),

  click(element) {
    const submitter = submitterFor(element);
    if (submitter && !submitter.formNoValidate) needRequiredControls(submitter.form);
    if (element.click) element.click();
    else element.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true })); // SVG has no click().
  },

  select(element, value) {
    need(element.localName === "select", UNSUPPORTED);
    const values = element.multiple && Array.isArray(value) ? value : [value];
    need(values.every(isText), INVALID);
    const enabled = [...element.options].filter((option) => !option.matches(":disabled"));
    const chosen = values.map((wanted) => enabled.find((option) => option.value === String(wanted)));
    need(chosen.every(Boolean), INVALID);
    element.selectedIndex = -1;
    for (const option of chosen) option.selected = true;
    fire(element, "change");
  },

  check(element, value) {
    need(isInput(element, "checkbox", "radio"), UNSUPPORTED);
    const wanted = value ?? true;
    need([true, false, "true", "false"].includes(wanted), INVALID);
    element.checked = String(wanted) === "true";
    fire(element, "change");
  },

  focus(element) {
    // A label that cannot take focus hands it to its control, and a refusal must change nothing.
    const control = element.getAttribute("for");
    if (element.localName === "label") element.htmlFor = "";
    element.focus();
    if (control === null) element.removeAttribute("for");
    else element.setAttribute("for", control);
    need(element.matches(":focus"), UNSUPPORTED);
  },

  submit(element) {
    const form = (element.matches(LISTED) && element.form) || element.closest("form");
    need(form, UNSUPPORTED);
    needRequiredControls(form);
    HTMLFormElement.prototype.requestSubmit.call(form);
  },

  navigate(element, value) {
    const href = element.getAttribute("href") || value;
    need(typeof href === "string" && href.trim() !== "", INVALID);
    const link = element.ownerDocument.createElement("a"); // Resolves with the page's base URL and charset.
    link.href = href;
    need(link.protocol !== ":", INVALID);
    need(["http:", "https:"].includes(link.protocol), UNSUPPORTED);
    element.ownerDocument.location.assign(link.href);
  },

  upload(element, value) {
    need(isInput(element, "file"), UNSUPPORTED);
    const files = Array.isArray(value) ? value : [value];
    need(files.every((file) => typeof file?.name === "string"), INVALID);
    need(element.multiple || files.length <= 1, INVALID);
    const transfer = new DataTransfer();
    for (const { name, content = "", type = "text/plain" } of files) {
      transfer.items.add(new File([content], name, { type }));
    }
    element.files = transfer.files;
    fire(element, "input", "change");
  },
};

// Returns the refusal's code, or null.
function dispatch(document, { nodeId, action, value }) {
  try {
    const element = findNode(document, nodeId);
    need(element, NOT_FOUND);
    need(!element.matches(":disabled, [data-wci-precondition]:is([disabled], [aria-disabled=true])"), UNMET);
    need(Object.hasOwn(VERBS, action), UNSUPPORTED);
    VERBS[action](element, value);
    return null;
  } catch (thrown) {
    if (typeof thrown === "string") return thrown;
    throw thrown;
  }
}
