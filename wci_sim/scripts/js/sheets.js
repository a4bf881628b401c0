// Style sheets: https://drafts.csswg.org/cssom/#css-object-model

import { indexed, listClass } from "./collections.js";
import { converter } from "./conversions.js";
import { load } from "./engine.js";
import { asInterface, cached, extend } from "./globals.js";
import { host } from "./interfaces.js";

const RULES = Symbol("rules");
const rules = () => load("./css-rules.js");

export const StyleSheetList = asInterface(listClass(), "StyleSheetList");
export const MediaList = asInterface(listClass(), "MediaList");

/** The queries that an object keeps as one text. */
export function mediaList(read, write) {
  const queries = () => read().match(/[^\s,][^,]*/g) ?? [];
  const writeAll = (all) => write(all.join(", "));
  const list = extend(new MediaList(), {
    get mediaText() {
      return read();
    },
    set mediaText(text) {
      write(`${text}`);
    },
    toString: read,
    appendMedium: (query) => writeAll([...queries(), query]),
    deleteMedium: (query) => writeAll(queries().filter((each) => each !== query)),
  });
  return indexed(list, queries);
}

export const constructors = {
  CSSStyleSheet: function ({ media = "", disabled = false } = {}) {
    const sheet = host.sheets.create();
    if (media) sheet.mediaText = media;
    if (disabled) sheet.disabled = true;
    return Object.setPrototypeOf(sheet, new.target.prototype);
  },
};

/** They are made when a script first asks for them, and kept in step from then on. */
const rulesOf = (sheet) => (sheet[RULES] ??= host.sheets.rules(sheet).map((parsed) => rules().ruleFrom(parsed, sheet)));

/** An array that tells Python of each change. */
function adoptedBy(root) {
  const told = (change) => (list, key, value) => {
    const changed = [...list];
    Reflect[change](changed, key, value);
    tell(changed);
    return Reflect[change](list, key, value);
  };
  const tell = (list) => host.sheets.adopt(root, list.filter(Boolean).map(converter("StyleSheet")));
  return cached(root, "adopted", () => {
    const list = host.sheets.adopted(root);
    const replace = (sheets) => (tell(sheets), list.splice(0, list.length, ...sheets));
    return { replace, list: new Proxy(list, { set: told("set"), deleteProperty: told("deleteProperty") }) };
  });
}

export const additions = {
  StyleSheet: (prototype) =>
    extend(prototype, {
      type: "text/css",
      parentStyleSheet: null,
      get title() {
        return this.ownerNode?.getAttribute("title") || null;
      },
      get media() {
        return mediaList(
          () => this.mediaText,
          (text) => (this.mediaText = text),
        );
      },
    }),

  CSSStyleSheet: (prototype) =>
    extend(prototype, {
      ownerRule: null,
      get cssRules() {
        return cached(this, "cssRules", () => rules().ruleList(() => rulesOf(this)));
      },
      get rules() {
        return this.cssRules;
      },
      insertRule(text, index = 0) {
        const parsed = host.sheets.insert(this, text, index);
        this[RULES]?.splice(index, 0, rules().ruleFrom(parsed, this));
        return index;
      },
      deleteRule(index) {
        rules().takeRule(rulesOf(this), index);
        host.sheets.splice(this, index, 1, "");
      },
      addRule(selector, style, index = this.cssRules.length) {
        this.insertRule(`${selector} { ${style} }`, index);
        return -1;
      },
      removeRule(index = 0) {
        this.deleteRule(index);
      },
      replaceSync(text) {
        host.sheets.replace(this, text);
        this[RULES] = null;
      },
      async replace(text) {
        this.replaceSync(text);
        return this;
      },
    }),
};

export const sheetsOf = (root) => indexed(new StyleSheetList(), () => host.sheets.listed(root));
export const adoptedSheets = (root) => adoptedBy(root).list;
export const adoptSheets = (root, sheets) => adoptedBy(root).replace([...sheets]);
