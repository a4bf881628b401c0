// The twin of simulated.py.

const withIds = (root) =>
  [root, ...(root.shadowRoot?.children ?? []), ...root.children].flatMap((each) =>
    each !== root ? withIds(each) : root.id ? [root] : [],
  );
const findById = (page, id) => withIds(page.documentElement).find((each) => each.id === id);

const STYLE_CHANGES = {
  class: (element, name) => element.classList.toggle(name),
  set: (element, name, value) => element.setAttribute(name, value),
  unset: (element, name) => element.removeAttribute(name),
  focus: (element) => element.focus(),
  remove: (element) => element.remove(),
  sheet: (element, text) => void (element.textContent = text),
  move(element, id) {
    const parent = findById(element.ownerDocument, id);
    if (parent?.firstChild && !withIds(element).includes(parent)) parent.append(element);
  },
  use(element) {
    if (element.type === "checkbox" || element.type === "radio") element.checked = !element.checked;
    else if (element.localName === "input") element.value = "x";
    else if (element.hasAttribute("popover")) element.open || element.togglePopover();
    else if (element.localName === "dialog") element.open ? element.close() : element.showModal();
  },
};

// Chromium misses some changes under `:has()` and `::part()`. A rule for everything makes it match all rules afresh.
function restyle(page) {
  const sheet = new page.defaultView.CSSStyleSheet();
  sheet.replaceSync("*, :host, ::part(p) { --restyled: 1 }");
  for (const root of [page, ...withIds(page.body).map((each) => each.shadowRoot)]) {
    if (root) root.adoptedStyleSheets = [sheet];
  }
}

function shownStyles(page) {
  restyle(page);
  const styles = { words: (page.body.innerText.match(/[stw][0-9]+/g) ?? []).join(" ") };
  for (const element of withIds(page.body)) {
    const { display, visibility, cursor, whiteSpaceCollapse } = page.defaultView.getComputedStyle(element);
    const isVisible = element.checkVisibility({ visibilityProperty: true });
    const isControl = element.matches("button, input") && display !== "none";
    const facts = [isControl ? "box" : display, visibility, cursor.split(" ").pop(), whiteSpaceCollapse];
    styles[element.id] = [isVisible, ...(display ? facts : [])].join();
  }
  return styles;
}

async function observeStyles(markup, changes) {
  window.styleFrame ??= document.body.appendChild(document.createElement("iframe"));
  const frame = Object.assign(window.styleFrame, { width: 1280, height: 720 });
  const page = frame.contentDocument;
  page.open();
  const loaded = new Promise((resolve) => (window.sheetsLoaded = resolve));
  // A script waits for the sheets before it. The tag is split since this file is served inside one.
  page.write(`${markup}<${"script"}>document.currentScript.remove(); parent.sheetsLoaded()</${"script"}>`);
  page.close();
  await loaded;
  const seen = [shownStyles(page)];
  for (const [kind, id, ...rest] of changes) {
    const element = findById(page, id);
    if (element) STYLE_CHANGES[kind](element, ...rest);
    seen.push(shownStyles(page));
  }
  return seen;
}
