// Runs in the harness page, beside bridge.js: loads a case into a frame or a window and records each step.

const labelOf = (element) => element.getAttribute?.("data-wci-id") || element.localName;
const nextFrame = (view) => new Promise((resolve) => view.requestAnimationFrame(() => setTimeout(resolve)));
const nextTask = (view) => view.scheduler.postTask(() => {}, { priority: "background" });

const loaded = (target) => new Promise((resolve) => target.addEventListener("load", resolve, { once: true }));

function inTime(work) {
  const late = new Promise((_, reject) => setTimeout(() => reject(new Error("no answer in 30 seconds")), 30_000));
  return Promise.race([work(), late]);
}

async function openWindow(url) {
  const view = window.open(url);
  await loaded(view);
  view.focus();
  await nextFrame(view); // Autofocus waits for the first rendering.
  return view;
}

async function addFrame(url, charset) {
  const frame = Object.assign(document.createElement("iframe"), { src: url, name: charset, width: 1, height: 1 });
  document.body.append(frame);
  await loaded(frame);
}

// Parsing a page into a frame that exists is several times faster than loading it. The frame keeps its charset.
async function rewriteFrame(url, charset, html) {
  const view = frames[charset];
  const ready = loaded(view.frameElement);
  view.document.open();
  view.history.replaceState(null, "", url);
  view.document.write(html);
  view.document.close();
  await ready;
  view.focus();
  return view;
}

class Recorder {
  constructor(view, { steps, cancel = [] }, eventTypes) {
    Object.assign(this, { view, pending: [...steps], events: [], destination: null });
    for (const type of eventTypes) {
      view.document.addEventListener(type, (event) => this.events.push(`${type} ${labelOf(event.target)}`), true);
    }
    for (const { nodeId, type } of cancel) {
      findNode(view.document, nodeId)?.addEventListener(type, (event) => event.preventDefault());
    }
    view.navigation.onnavigate = (event) => {
      const url = new URL(event.destination.url);
      if (url.origin !== location.origin) event.preventDefault();
      this.destination = event.destination.sameDocument ? null : url;
    };
  }

  // Runs steps until one sends a request, which the caller collects from the server before it calls again.
  async advance() {
    this.view.stop(); // Chromium ignores a navigation that repeats one still under way.
    const steps = [];
    while (this.pending.length && !steps.at(-1)?.request) steps.push(await this.step(this.pending.shift()));
    return steps;
  }

  async step(request) {
    Object.assign(this, { events: [], destination: null });
    let error = dispatch(this.view.document, request);
    const fired = (type) => this.events.some((event) => event.startsWith(`${type} `));
    if (fired("invalid")) error = INVALID;
    if (fired("submit")) await nextTask(this.view); // A form navigates from a task of its own.
    if (this.focusIsStale()) await nextFrame(this.view);

    const url = this.destination;
    const sent = url?.origin === location.origin;
    if (url && !sent && url.protocol.startsWith("http")) error = UNSUPPORTED;
    const target = sent ? url.href.slice(url.origin.length).split("#")[0] : null;
    return { error, events: [...this.events], request: target };
  }

  // An element that can no longer hold the focus keeps it until the next rendering.
  focusIsStale() {
    const { activeElement, body } = this.view.document;
    if (activeElement === body) return false;
    return !activeElement.checkVisibility({ visibilityProperty: true }) || !!body.querySelector(":modal");
  }

  finish() {
    const { document } = this.view;
    const controls = {};
    for (const control of document.querySelectorAll(":is(input, select, textarea)[data-wci-id]")) {
      controls[labelOf(control)] ??= isInput(control, "checkbox", "radio") ? control.checked : control.value;
    }
    const focus = document.activeElement.getAttribute("data-wci-id");
    this.view.stop();
    if (!this.view.frameElement) this.view.close();
    return { controls, focus };
  }
}
