// `performance`, on the session's clock. Loading takes no time there, so its timings are all zero.

import { state } from "./channel.js";
import { elapsed } from "./clock.js";
import { nothing } from "./engine.js";
import { interfaceWith, window } from "./globals.js";

const TIMINGS = `connectEnd connectStart domComplete domContentLoadedEventEnd domContentLoadedEventStart domInteractive
  domainLookupEnd domainLookupStart fetchStart loadEventEnd loadEventStart requestStart responseEnd responseStart`;
const timings = (time) => Object.fromEntries(TIMINGS.split(/\s+/).map((name) => [name, time]));
const KEPT_ENTRIES = 1000;

let entries = [];

function all() {
  const page = { name: window.location.href, entryType: "navigation", type: "navigate", startTime: 0, duration: 0 };
  return [{ ...page, ...timings(0) }, ...entries];
}

function add(entryType, name, startTime, duration, detail = null) {
  if (entries.length === KEPT_ENTRIES) entries.shift();
  entries.push({ name: `${name}`, entryType, startTime, duration, detail });
  return entries.at(-1);
}

const timeOf = (mark) => (typeof mark === "string" ? entries.findLast((each) => each.name === mark)?.startTime : mark);

const clearing = (type) => (name) => {
  entries = entries.filter((each) => each.entryType !== type || (name !== undefined && each.name !== name));
};

export const Performance = interfaceWith("Performance", {
  get timeOrigin() {
    return state.timeOrigin;
  },
  get timing() {
    return { navigationStart: state.timeOrigin, ...timings(state.timeOrigin) };
  },
  navigation: { type: 0, redirectCount: 0 },
  now: elapsed,
  mark: (name, options) => add("mark", name, options?.startTime ?? elapsed(), 0, options?.detail),
  measure(name, from, to) {
    const { start, end, detail } = Object(from) === from ? from : { start: from, end: to, detail: null };
    const startTime = timeOf(start) ?? 0;
    return add("measure", name, startTime, (timeOf(end) ?? elapsed()) - startTime, detail);
  },
  clearMarks: clearing("mark"),
  clearMeasures: clearing("measure"),
  clearResourceTimings: nothing,
  getEntries: all,
  getEntriesByName: (name, type) =>
    all().filter((each) => each.name === name && (type ?? each.entryType) === each.entryType),
  getEntriesByType: (type) => all().filter((each) => each.entryType === type),
});

export const performance = Object.create(Performance.prototype);
