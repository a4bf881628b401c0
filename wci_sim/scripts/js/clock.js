// The session's clock, wherever a script can read the time.

import { state } from "./channel.js";
import { define, window } from "./globals.js";

const now = () => Math.floor(state.now);

export const elapsed = () => Math.round((state.now - state.timeOrigin) * 10) / 10;

define(Date, "now", { value: now, enumerable: false });
window.Date = Date.prototype.constructor = new Proxy(Date, {
  apply: () => new Date(now()).toString(),
  construct: (_, values, kind) => Reflect.construct(Date, values.length ? values : [now()], kind),
});

const formats = Intl.DateTimeFormat.prototype;
const { get: formatterOf } = Object.getOwnPropertyDescriptor(formats, "format");
const { formatToParts } = formats;
Object.defineProperties(formats, {
  format: {
    get() {
      const format = formatterOf.call(this);
      return (date = now()) => format(date);
    },
  },
  formatToParts: {
    value(date = now()) {
      return formatToParts.call(this, date);
    },
  },
});

if (window.Temporal) {
  const { Temporal } = window;
  const instant = () => Temporal.Instant.fromEpochMilliseconds(now());
  const zoned = (zone = "UTC") => instant().toZonedDateTimeISO(zone);
  Object.assign(Temporal.Now, {
    instant,
    zonedDateTimeISO: zoned,
    plainDateTimeISO: (zone) => zoned(zone).toPlainDateTime(),
    plainDateISO: (zone) => zoned(zone).toPlainDate(),
    plainTimeISO: (zone) => zoned(zone).toPlainTime(),
  });
}
