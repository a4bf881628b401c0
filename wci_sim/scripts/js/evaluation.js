// `session.evaluate`: the host program's own code, whose value goes back as JSON.

import { describeThrown, stackOf } from "./errors.js";
import { classOf, host } from "./interfaces.js";
import { evaluate, sourceOf } from "./scripts.js";

const { rawJSON, stringify } = /** @type {any} */ (JSON);

/** What JSON alone would refuse, or write as `{}`. */
function asData(_, value) {
  if (typeof value === "bigint") return rawJSON(`${value}`);
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  if (value instanceof classOf("Node")) return value.outerHTML ?? value.nodeValue ?? value.nodeName;
  if (value instanceof Error) return `${value}`;
  if (value instanceof Map) return Object.fromEntries(value);
  return Symbol.iterator in value ? [...value] : value;
}

export async function evaluateForHost(number, source) {
  try {
    const result = evaluate(sourceOf(source), "<evaluate>", 1);
    const value = await (typeof result === "function" ? result() : result);
    host.evaluation.settle(number, stringify(value, asData) ?? "null", null);
  } catch (error) {
    host.evaluation.settle(number, describeThrown(error), stackOf(error));
  }
}
