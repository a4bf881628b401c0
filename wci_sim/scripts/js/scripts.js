// Running classic scripts.

import { entries } from "./channel.js";
import { lineOfSyntaxError, load, longText, runScript } from "./engine.js";
import { reportError } from "./errors.js";
import { host } from "./interfaces.js";
import { declareId, declareName } from "./names.js";

/** Make the page's ids and names global, as any code that runs next may use them so. */
export function declareNames() {
  const [ids, names] = host.loader.elementNames();
  ids.forEach(declareId);
  names.forEach(declareName);
}

export function evaluate(source, url, line) {
  declareNames();
  return runScript(source, url, line);
}

/** The text of what `Context.source` made. */
export const sourceOf = (sent) => (typeof sent === "string" ? sent : longText(sent[0]));

entries.runScript = (sent, url, line) => {
  const source = sourceOf(sent);
  try {
    evaluate(source, url, line);
  } catch (error) {
    const isUncompiled = error instanceof SyntaxError && !error.stack;
    reportError(error, `${url}:${isUncompiled ? line + lineOfSyntaxError(source) - 1 : line}`);
  }
};

entries.runModule = (url, source, line) => load("./modules.js").runModuleScript(url, source, line);
