// The common part of Intl, which the engine lacks. Every locale is written as en-US, and every time zone as UTC.

const MONTHS = "January February March April May June July August September October November December".split(" ");
const DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const SYMBOLS = {
  USD: "$",
  EUR: "€",
  GBP: "£",
  JPY: "¥",
  INR: "₹",
  KRW: "₩",
  CAD: "CA$",
  AUD: "A$",
  CNY: "CN¥",
  BRL: "R$",
  MXN: "MX$",
};
const reported = new Set();

class Formatter {
  constructor(locales, options) {
    this.options = { ...options };
    const locale = [locales].flat()[0] ?? "en";
    const other = /^en(-US)?$|^default$/i.test(locale) ? this.options.timeZone?.replace(/^UTC$/i, "") : locale;
    if (other && !reported.has(other)) unsupported(`${other} was written as en-US in UTC`);
    reported.add(other);
  }
  static supportedLocalesOf() {
    return ["en-US"];
  }
  resolvedOptions() {
    return { ...this.options, locale: "en-US", timeZone: "UTC" };
  }
}

// Numbers

/** Rounds the shortest decimal form, with halves away from zero, where toFixed would round the binary one. */
function fixed(number, least, most) {
  const [mantissa, exponent] = number.toExponential().split("e");
  const digits = mantissa.replace(".", "");
  const shift = +exponent + 1 - digits.length + most;
  const unit = 10n ** BigInt(Math.abs(shift));
  const text = `${shift >= 0 ? BigInt(digits) * unit : (BigInt(digits) + unit / 2n) / unit}`.padStart(most + 1, "0");
  const point = text.length - most;
  return [text.slice(0, point), text.slice(point).replace(/0+$/, "").padEnd(least, "0")];
}

function formatNumber(value, options) {
  const { style, currency, notation, signDisplay, maximumSignificantDigits, minimumIntegerDigits = 1 } = options;
  let size = Math.abs(Number(value));
  if (style === "percent" && isFinite(size))
    size = +size.toExponential().replace(/(?<=e).*/, (exponent) => +exponent + 2);
  let suffix = style === "percent" ? "%" : "";
  const cents = style === "currency" && !/JPY|KRW/.test(currency) ? 2 : 0;
  let [usualLeast, usualMost] = [cents, style === "currency" || style === "percent" ? cents : 3];
  if (notation === "compact") {
    const power = Math.min(4, Math.max(0, Math.floor(Math.log10(size * 1.0005) / 3)));
    size /= 1000 ** power;
    [suffix, usualLeast, usualMost] = [
      ["", "K", "M", "B", "T"][power] + suffix,
      0,
      size && Math.max(0, 1 - Math.floor(Math.log10(size))),
    ];
  }
  if (maximumSignificantDigits) [size, usualLeast, usualMost] = [+size.toPrecision(maximumSignificantDigits), 0, 10];
  const most = options.maximumFractionDigits ?? Math.max(usualMost, options.minimumFractionDigits ?? 0);
  let text = isNaN(size) ? "NaN" : "∞";
  if (isFinite(size)) {
    const [digits, fraction] = fixed(size, options.minimumFractionDigits ?? Math.min(usualLeast, most), most);
    const whole = digits.padStart(minimumIntegerDigits, "0");
    text =
      (options.useGrouping === false ? whole : whole.replace(/\B(?=(\d{3})+$)/g, ",")) + (fraction && `.${fraction}`);
  }
  const isSigned = signDisplay === "always" || (signDisplay === "exceptZero" && value > 0);
  const sign = value < 0 || Object.is(value, -0) ? "-" : isSigned ? "+" : "";
  return sign + (style === "currency" ? (SYMBOLS[currency] ?? `${currency}\xa0`) : "") + text + suffix;
}

class NumberFormat extends Formatter {
  format = (value) => formatNumber(value, this.options);
}

// Dates

const DATE = { year: "numeric", month: "numeric", day: "numeric" };
const TIME = { hour: "numeric", minute: "numeric", second: "numeric" };
const DATE_STYLES = {
  full: { ...DATE, month: "long", weekday: "long" },
  long: { ...DATE, month: "long" },
  medium: { ...DATE, month: "short" },
  short: { ...DATE, year: "2-digit" },
};
const TIME_STYLES = {
  short: { hour: "numeric", minute: "numeric" },
  medium: TIME,
  long: { ...TIME, timeZoneName: "short" },
};

const digits = (number, form) => form && (form === "2-digit" ? `${number % 100}`.padStart(2, "0") : `${number}`);
const word = (name, form) => form && name.slice(0, { short: 3, narrow: 1 }[form]);
const joined = (separator, ...pieces) => pieces.filter(Boolean).join(separator);

function formatDay(date, { weekday, year, month, day }) {
  const [yearText, dayText] = [digits(date.getFullYear(), year), digits(date.getDate(), day)];
  const text = /long|short|narrow/.test(month)
    ? joined(day ? ", " : " ", joined(" ", word(MONTHS[date.getMonth()], month), dayText), yearText)
    : joined("/", digits(date.getMonth() + 1, month), dayText, yearText);
  return joined(", ", word(DAYS[date.getDay()], weekday), text);
}

function formatTime(date, { hour, minute, second, hour12, hourCycle, timeZoneName }) {
  const hours = date.getHours();
  const isHalfDay = hour && (hour12 ?? !/h2/.test(hourCycle));
  const clock = joined(
    ":",
    isHalfDay ? digits(hours % 12 || 12, hour) : digits(hours, hour && "2-digit"),
    digits(date.getMinutes(), minute && (hour || second ? "2-digit" : "numeric")),
    digits(date.getSeconds(), second && (minute ? "2-digit" : "numeric")),
  );
  return joined(" ", clock, isHalfDay && (hours < 12 ? "AM" : "PM"), timeZoneName && "UTC");
}

/** `defaults` fill in when the options name none of the `needed` fields. */
function formatDate(time, given, needed, defaults) {
  if (isNaN(time)) return "Invalid Date";
  const styled = {
    ...DATE_STYLES[given.dateStyle],
    ...TIME_STYLES[given.timeStyle?.replace("full", "long")],
    ...given,
  };
  const options = Object.keys(needed).some((name) => styled[name]) ? styled : { ...styled, ...defaults };
  const date = new Date(time);
  return joined(options.month === "long" ? " at " : ", ", formatDay(date, options), formatTime(date, options));
}

const ANY_DAY = { ...DATE, weekday: "" };
const ANY = { ...ANY_DAY, ...TIME };

class DateTimeFormat extends Formatter {
  format = (date = now) => formatDate(+date, this.options, ANY, DATE);
}

// Order and number

const order = (one, other) => (one < other ? -1 : +(one > other));

/** Letters decide first, then accents, then case. Punctuation comes before digits, and digits before letters. */
function sortKeys(text, numeric) {
  const accented = (numeric ? text.replace(/\d+/g, (run) => run.padStart(30, "0")) : text).normalize("NFD");
  const bare = accented.replace(/\p{M}/gu, "");
  const letters = bare.toLowerCase().replace(/[^\p{L}\d]/gu, (char) => `\x01${char === "_" ? "!" : char}`);
  return [letters, accented.toLowerCase(), bare.replace(/./gs, (char) => +(char !== char.toLowerCase()))];
}

class Collator extends Formatter {
  compare = (one, other) => {
    const [first, second] = [one, other].map((text) => sortKeys(`${text}`, this.options.numeric));
    const levels = { base: [0], accent: [0, 1], case: [0, 2] }[this.options.sensitivity] ?? [0, 1, 2];
    return levels.reduce((result, level) => result || order(first[level], second[level]), 0);
  };
}

class PluralRules extends Formatter {
  select(count) {
    if (this.options.type !== "ordinal") return count === 1 ? "one" : "other";
    return (Math.floor(count / 10) % 10 !== 1 && { 1: "one", 2: "two", 3: "few" }[count % 10]) || "other";
  }
}

class RelativeTimeFormat extends Formatter {
  format(count, units) {
    const unit = units.replace(/s$/, "");
    const words =
      unit === "day" ? ["yesterday", "today", "tomorrow"] : ["last", "this", "next"].map((each) => `${each} ${unit}`);
    if (this.options.numeric === "auto" && /day|week|month|year/.test(unit) && words[count + 1])
      return words[count + 1];
    const span = `${formatNumber(Math.abs(count), {})} ${unit}${Math.abs(count) === 1 ? "" : "s"}`;
    return count < 0 ? `${span} ago` : `in ${span}`;
  }
}

class ListFormat extends Formatter {
  format([...items]) {
    const last = `${this.options.type === "disjunction" ? "or" : "and"} ${items.at(-1)}`;
    return items.length < 2 ? items.join("") : [...items.slice(0, -1), last].join(items.length > 2 ? ", " : " ");
  }
}

const callable = (kind) => new Proxy(kind, { apply: (_, __, values) => new kind(...values) });
const optionsOf = (settings) => new Formatter(...settings).options;

return {
  Intl: {
    Collator: callable(Collator),
    DateTimeFormat: callable(DateTimeFormat),
    NumberFormat: callable(NumberFormat),
    ListFormat,
    PluralRules,
    RelativeTimeFormat,
  },
  methods: {
    localeCompare: (text, _, other, ...settings) => new Collator(...settings).compare(text, other),
    toLocaleString: (value, isDate, ...settings) =>
      isDate
        ? formatDate(value, optionsOf(settings), ANY, { ...DATE, ...TIME })
        : formatNumber(value, optionsOf(settings)),
    toLocaleDateString: (time, _, ...settings) => formatDate(time, optionsOf(settings), ANY_DAY, DATE),
    toLocaleTimeString: (time, _, ...settings) => formatDate(time, optionsOf(settings), TIME, TIME),
  },
};
