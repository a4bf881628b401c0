// Module scripts: https://html.spec.whatwg.org/multipage/webappapis.html#fetching-scripts
// Python resolves specifiers and fetches, and reports what it could not.

import { compileModule, linkModule, namespaceOf, requestsOf, runModule } from "./engine.js";
import { reportError } from "./errors.js";
import { host } from "./interfaces.js";
import { prepare, sourceOf } from "./scripts.js";
import { queueTask } from "./timers.js";

const { parse, stringify } = JSON;

/** Each module that was asked for, by its type and URL. It is null if it could not be fetched. */
const modules = new Map();

class FetchError extends TypeError {}

/** The code of a module whose file holds something else. */
const WRAPPERS = {
  json: (text) => (parse(text), `export default JSON.parse(${stringify(text)})`),
  css: (text) => `const sheet = new CSSStyleSheet(); sheet.replaceSync(${stringify(text)}); export default sheet`,
};

function compile(module) {
  const { source, url, line, type } = module;
  try {
    module.number ??= compileModule(WRAPPERS[type]?.(source) ?? source, url, line);
  } catch (error) {
    throw Object.assign(error, { stack: `${error}\n    at ${url}:${line}:1` });
  }
  return module.number;
}

function fetchModule(url, importer = null, type = "javascript") {
  const key = `${type} ${url}`;
  if (!modules.has(key)) {
    const file = host.modules.fetch(url, type, importer);
    modules.set(key, file && { source: sourceOf(file[0]), url: file[1], line: 1, type });
  }
  if (!modules.get(key)) throw new FetchError(`Failed to fetch dynamically imported module: ${url}`);
  return modules.get(key);
}

/** Fetch and link all that a module imports, however indirectly. */
function link(root) {
  const graph = new Map([[root, []]]);
  for (const [module, imported] of graph) {
    if (module.isLinked) continue;
    const requests = parse(requestsOf(compile(module)));
    const scripts = requests.flatMap(({ specifier, attributes }) => (attributes?.type ? [] : [specifier]));
    const urls = new Map(scripts.length > 1 ? host.modules.expect(scripts, module.url) : []);
    for (const { specifier, attributes } of requests) {
      const url = urls.get(specifier) ?? host.modules.resolve(specifier, module.url);
      const other = fetchModule(url, module.url, attributes?.type);
      imported.push(compile(other));
      if (!graph.has(other)) graph.set(other, []);
    }
  }
  for (const [module, imported] of graph) {
    if (!module.isLinked) linkModule(module.number, stringify(imported));
    module.isLinked = true;
  }
}

function run(module, fulfil, reject) {
  link(module);
  prepare();
  runModule(module.number, fulfil, reject);
}

/** `source` is null for a script that is yet to be fetched. */
export function runModuleScript(url, source, line) {
  const report = (error) => reportError(error, `${url}:${line}`);
  try {
    const module = source === null ? fetchModule(url) : { source, url, line };
    run(module, () => {}, report);
  } catch (error) {
    if (error instanceof FetchError) host.modules.failed();
    else report(error);
  }
}

/** `import()`. Whatever the engine hands in here, it must not reach the page. */
export function importModule(specifier, base, type, fulfil, reject) {
  if (!type) host.modules.expect([specifier], base);
  queueTask(() => {
    try {
      const module = fetchModule(host.modules.resolve(specifier, base), base, type);
      run(module, () => fulfil(module.number), reject);
    } catch (error) {
      reject(error);
    }
  });
}

export function describeModule(meta, url) {
  Object.assign(meta, { url, resolve: (specifier) => host.modules.resolve(specifier, url) });
  // The engine calls this in place of `import()`.
  const value = (specifier, options) =>
    new Promise((fulfil, reject) =>
      importModule(`${specifier}`, url, options?.with?.type, (module) => fulfil(namespaceOf(module)), reject),
    );
  Object.defineProperty(meta, "import", { value });
}
