// Compiling, once for all contexts.

import vm from "node:vm";

const KEPT_CHARACTERS = 32 << 20;
// A page may give these names to things of its own, such as a `Map` that shows streets.
const BUILT_INS =
  "Array, Date, Error, JSON, Map, Math, Number, Object, Promise, Proxy, Reflect, Set, String, Symbol, " +
  "decodeURI, encodeURI, escape, unescape";
const DYNAMIC_IMPORT = /(?<![\w$#]|[^.]\.\s*)import(?=\s*(?:\(|\/[*/]))/g;
// Only code can hold this: it breaks a string, a template, a regular expression and a comment.
const ONLY_IN_CODE = "/*\n`\\u{*/";

export class Compiler {
  #kept = new Map();
  #characters = 0;
  #platform = new Map();
  #files;
  #importerFor;

  /** Gives what `platformFile` takes as its second argument. */
  builtIns = new vm.Script(`({ ${BUILT_INS} })`);

  /** `importerFor(url)` gives the function that serves `import()` in the code from there. */
  constructor(files, importerFor) {
    [this.#files, this.#importerFor] = [files, importerFor];
  }

  script(source, url, line) {
    return this.#once(`script ${url}:${line}`, source, () => this.#newScript(source, url, line));
  }

  /** V8 itself keeps what it has compiled of a module, but only of one that has no function to serve `import()`. */
  module(source, url, line, options) {
    const plain = this.#once(`module ${url}:${line}`, source, () => withoutDynamicImports(source));
    return new vm.SourceTextModule(plain ?? source, {
      ...options,
      identifier: url,
      lineOffset: line - 1,
      importModuleDynamically: plain === null ? this.#importerFor(url) : undefined,
    });
  }

  /** A file of `js/` as a function, since a real module could not be loaded late without waiting. */
  platformFile(name) {
    if (!this.#platform.has(name)) {
      const source = this.#files[name];
      const exports = source.matchAll(/^export (?:const|class|(?:async )?function\*?) (\w+)/gm);
      const body = source
        .replace(
          /^import (?:(\{[^}]*\}) from )?(".*");/gm,
          (_, wanted = "{}", file) => `const ${wanted.replaceAll(" as ", ": ")} = engine.load(${file});`,
        )
        .replace(/^export /gm, "");
      const names = Array.from(exports, (each) => each[1]);
      const code = `"use strict"; (engine, { ${BUILT_INS} }) => { ${body}\nreturn { ${names} } }`;
      this.#platform.set(name, new vm.Script(code, { filename: `wci_sim:${name}` }));
    }
    return this.#platform.get(name);
  }

  /** Only an error that comes out of a running script is told with its place. */
  lineOfSyntaxError(source) {
    try {
      vm.runInNewContext("(0, eval)(code)", { code: `throw 0; ${source}` });
    } catch (error) {
      return Number(/^.*:(\d+)\n/.exec(error.stack)?.[1] ?? 1);
    }
  }

  #newScript(source, url, line) {
    return new vm.Script(source, {
      filename: url,
      lineOffset: line - 1,
      importModuleDynamically: this.#importerFor(url),
    });
  }

  #once(place, source, make) {
    const key = `${place}:${source.length}`;
    if (this.#kept.get(key)?.source !== source) {
      if ((this.#characters += source.length) > KEPT_CHARACTERS) {
        this.#kept.clear();
        this.#characters = source.length;
      }
      this.#kept.set(key, { source, made: make() });
    }
    return this.#kept.get(key).made;
  }
}

/** A module's source with `import.meta.import()` for `import()`, or null unless V8 agrees that each one is code. */
function withoutDynamicImports(source) {
  const trial = source.replace(DYNAMIC_IMPORT, `import.meta.import${ONLY_IN_CODE}`);
  if (trial === source) return source;
  try {
    // With a function of its own, V8 does not keep the trial.
    void new vm.SourceTextModule(trial, { importModuleDynamically() {} });
  } catch {
    return null;
  }
  return source.replace(DYNAMIC_IMPORT, "import.meta.import");
}
