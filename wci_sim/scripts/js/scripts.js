// Running classic scripts.

import { entries } from "./channel.js";
import { lineOfSyntaxError, load, longText, runScript } from "./engine.js";
import { reportError } from "./errors.js";
import { host } from "./interfaces.js";
import { declareId, declareName } from "./names.js";

/** What the page's Content-Security-Policy has left it so far. */
export const allowed = { eval: true, webAssembly: true };

/** Before any code runs: make the page's ids and names global, and take away what its policy forbids. */
export function prepare([ids, names, allowsEval, allowsWebAssembly] = host.loader.prelude()) {
  ids.forEach(declareId);
  names.forEach(declareName);
  if (allowed.eval && !(allowed.eval = allowsEval)) load("./no-eval.js").forbidEval();
  if (allowed.webAssembly && !(allowed.webAssembly = allowsWebAssembly)) load("./no-eval.js").forbidWebAssembly();
}

export function evaluate(source, url, line) {
  prepare();
  return runScript(source, url, line);
}

/** The text of what `ScriptContext.source` made. */
export const sourceOf = (sent) => (typeof sent === "string" ? sent : longText(sent[0]));

entries.runScript = (sent, url, line, prelude) => {
  const source = sourceOf(sent);
  try {
    prepare(prelude);
    runScript(source, url, line);
  } catch (error) {
    const isUncompiled = error instanceof SyntaxError && !error.stack;
    reportError(error, `${url}:${isUncompiled ? line + lineOfSyntaxError(source) - 1 : line}`);
  }
};

entries.evaluate = (number, source) => void load("./evaluation.js").evaluateForHost(number, source);
entries.becomeWorker = (...settings) => load("./worker-scope.js").becomeWorker(...settings);
entries.runModule = (url, source, line) => load("./modules.js").runModuleScript(url, source, line);
