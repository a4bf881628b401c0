// The engine's process: it holds a V8 context for each page, and runs with no permissions. `engine.py` is the other end.
//
// The first line of input holds the settings, and an empty line answers it. Each later one begins with a letter.
//
//     S id      what follows is for this context, which is made if it is new
//     D id      drop that context
//     L id json a long text, which a message will name by its id; `L` alone forgets them all
//     W1, W2    there is time to begin, or to finish, a context for the next page
//     Q1, Q0    what comes between is being played again, so send no replies
//     T         a new turn begins, with fresh time
//     E json    run an entry point; F does the same and runs the promise jobs
//     A json    the answer to a call
//
// Each reply is a list of calls: `C` ends in one that awaits an answer, `R` holds the last of an entry that has returned,
// and any number of `P` may come before either.

import { registerHooks } from "node:module";
import { setImmediate } from "node:timers";
import { types } from "node:util";
import vm from "node:vm";

const [STDIN, STDOUT, NEWLINE] = [0, 1, 10];
/** `runNextTicks` runs the promise jobs, and reports the rejections that nothing has handled. */
const { decode, encode, readSync, runNextTicks, writeSync } = Deno[Deno.internal].core;
/** The number of the turn, whether an entry is under way, and whether that waits for the host, for the watchdog. */
const progress = new Int32Array(new SharedArrayBuffer(12));

// The pipes

let input = new Uint8Array(1 << 16);
/** How many bytes of it hold the start of a line. */
let held = 0;
/** The whole lines that have come, the next one last. */
let lines = [];
let isQuiet = false;

function readLines() {
  let end = -1;
  while (end < 0) {
    if (held === input.length) input = new Uint8Array(input.buffer.transfer(2 * held));
    const count = readSync(STDIN, held ? input.subarray(held) : input) || Deno.exit();
    const last =
      input[held + count - 1] === NEWLINE ? count - 1 : input.subarray(held, held + count).lastIndexOf(NEWLINE);
    if (last >= 0) end = held + last;
    held += count;
  }
  lines = decode(input.subarray(0, end)).split("\n").reverse();
  input.copyWithin(0, end + 1, held);
  held -= end + 1;
}

function receive() {
  if (!lines.length) readLines();
  const line = lines.pop();
  if (line[0] !== "Q") return line;
  isQuiet = line === "Q1";
  return receive();
}

function send(line) {
  if (isQuiet) return;
  let bytes = encode(`${line}\n`);
  progress[2] = 1;
  for (let count; (count = writeSync(STDOUT, bytes)) < bytes.length;) bytes = bytes.subarray(count);
  progress[2] = 0;
}

const settings = JSON.parse(receive());

const asUrl = (source) => `data:text/javascript,${encodeURIComponent(source)}`;

// Contexts

const importerFor = (url) => (specifier, _, attributes) => current.import(specifier, url, attributes?.type);
const { Compiler } = await import(asUrl(settings.compiler));
const compiler = new Compiler(settings.files, importerFor);
const table = new vm.Script(`(${settings.table})`);
const longTexts = new Map();

/** One page's global object. Only plain values and the page's own objects are ever handed to it. */
class ScriptContext {
  #global = vm.createContext(vm.constants.DONT_CONTEXTIFY);
  #builtIns = this.#run(compiler.builtIns);
  #files = new Map();
  #modules = [];

  /** What `js/engine.js` describes. */
  #engine = {
    table: this.#run(table),
    load: (name) => this.#load(name),
    callHost,
    sendAhead: (calls) => send(`P${calls}`),
    collectGarbage: () => void (isQuiet || globalThis.gc()),
    isProxy: (value) => types.isProxy(value),
    longText: (name) => longTexts.get(name),
    runScript: (source, url, line) => this.#run(compiler.script(source, url, line)),
    compileModule: (source, url, line) => this.#modules.push(this.#compileModule(source, url, line)) - 1,
    requestsOf: (module) => JSON.stringify(this.#modules[module].moduleRequests),
    linkModule: (module, requested) =>
      this.#modules[module].linkRequests(JSON.parse(requested).map((each) => this.#modules[each])),
    runModule: (module, fulfil, reject) => {
      if (this.#modules[module].status === "unlinked") this.#modules[module].instantiate();
      this.#modules[module].evaluate().then(() => fulfil(), reject);
    },
    lineOfSyntaxError: (source) => compiler.lineOfSyntaxError(source),
    namespaceOf: (module) => this.#modules[module].namespace,
    isEngineError: (error) => error instanceof Error,
  };

  main = this.#load("./main.js");

  import(specifier, url, type) {
    return new Promise((fulfil, reject) =>
      this.#load("./modules.js").importModule(specifier, url, type, (module) => fulfil(this.#modules[module]), reject),
    );
  }

  #run(script) {
    return script.runInContext(this.#global, { displayErrors: false });
  }

  #load(name) {
    if (!this.#files.has(name))
      this.#files.set(name, this.#run(compiler.platformFile(name))(this.#engine, this.#builtIns));
    return this.#files.get(name);
  }

  #compileModule(source, url, line) {
    const initializeImportMeta = (meta) => this.#load("./modules.js").describeModule(meta, url);
    return compiler.module(source, url, line, { context: this.#global, initializeImportMeta });
  }
}

// Running

const contexts = new Map();
const rejections = [];
let current, spare;

function prepare(isWhole) {
  spare ??= new ScriptContext();
  if (isWhole) spare.main.buildCommonParts();
  // All that a context is made of outlives the young generation. Moving it out would otherwise hold up some action.
  else globalThis.gc({ type: "minor" });
  return spare;
}

function select(name) {
  if (!contexts.has(name)) {
    contexts.set(name, prepare(true));
    spare = undefined;
  }
  current = contexts.get(name);
}

function keepText(message) {
  const space = message.indexOf(" ");
  if (message) longTexts.set(message.slice(0, space), JSON.parse(message.slice(space)));
  else longTexts.clear();
}

function callHost(calls) {
  send(`C${calls}`);
  for (;;) {
    progress[2] = 1;
    const line = receive();
    progress[2] = 0;
    if (line[0] === "A") return line.slice(1);
    if (line[0] === "L") keepText(line.slice(1));
    else enter(line.slice(1), false);
  }
}

function enter(message, runsJobs) {
  const { main } = current;
  const step = main.begin(message);
  for (let hasMore = true; hasMore;) {
    hasMore = step();
    if (runsJobs) runJobs(main);
  }
  send(`R${main.end()}`);
}

/** All contexts share one queue of promise jobs. */
function runJobs(main) {
  for (runNextTicks(); rejections.length; runNextTicks()) {
    for (const { promise, reason } of rejections.splice(0)) main.rejected(promise, reason);
  }
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  rejections.push(event);
});

// A stack trace can hand a page an object of this context. It must lead neither to code that runs here nor to its data.
for (const sample of [() => {}, async () => {}, function* () {}, async function* () {}]) {
  Object.defineProperty(Object.getPrototypeOf(sample), "constructor", { value: undefined });
}
for (const kind of [Object, Function]) Object.preventExtensions(kind.prototype);

// An `import()` that belongs to no script, as in `promise.then(eval)`, would go to Deno's own loader.
registerHooks({
  resolve() {
    throw new TypeError("import() is not allowed here");
  },
});

const watchdog = new Worker(asUrl(settings.watchdog), { type: "module" });
watchdog.postMessage({ progress, ...settings.limits });
send("");

function serve() {
  for (;;) {
    const line = receive();
    const [kind, rest] = [line[0], line.slice(1)];
    if (kind === "E" || kind === "F") {
      progress[1] = 1;
      enter(rest, kind === "F");
      progress[1] = 0;
    } else if (kind === "S") select(rest);
    else if (kind === "T") progress[0]++;
    else if (kind === "D") contexts.delete(rest);
    else if (kind === "L") keepText(rest);
    else prepare(rest === "2");
  }
}

// This file is itself run by a promise job, and no others can run until that has ended.
setImmediate(() => {
  try {
    serve();
  } catch (error) {
    // Entries report what scripts throw, so this is a page that broke what they stand on, or a fault of ours.
    const words = String(error?.stack ?? error).replace(/\s+/g, " ");
    console.error(words.slice(0, 500));
    Deno.exit(1);
  }
});
