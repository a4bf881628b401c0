// The console.

import { HANDLE } from "./conversions.js";
import { nothing } from "./engine.js";
import { host } from "./interfaces.js";

function show(value) {
  if (typeof value !== "object" || value === null || value instanceof Error) return String(value);
  if (value[HANDLE] !== undefined) return value.localName ? `<${value.localName}>` : String(value);
  try {
    return JSON.stringify(value);
  } catch {
    return Object.prototype.toString.call(value);
  }
}

function log(level, values) {
  const fill = (mark) => (!values.length ? mark : mark === "%c" ? (values.shift(), "") : show(values.shift()));
  const first = typeof values[0] === "string" ? [values.shift().replace(/%[sdifoOc]/g, fill)] : [];
  host.reporter.log(level, [...first, ...values.map(show)].join(" "));
}

export const console = { assert: (holds, ...values) => holds || log("error", ["Assertion failed:", ...values]) };
for (const level of ["debug", "error", "info", "log", "warn"]) console[level] = (...values) => log(level, values);
for (const name of ["dir", "group", "groupCollapsed", "table", "trace"]) console[name] = console.log;
for (const name of ["clear", "count", "countReset", "groupEnd", "time", "timeEnd", "timeLog", "timeStamp"])
  console[name] = nothing;
