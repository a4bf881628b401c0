// The rules of a style sheet. When one changes, Python is given the new text of the outermost rule that holds it.

import { indexed, listClass } from "./collections.js";
import { DOMException } from "./exceptions.js";
import { asInterface, cached, window } from "./globals.js";
import { host } from "./interfaces.js";
import { mediaList } from "./sheets.js";
import { styleOf } from "./styles.js";

/** @type {any} */
const STATE = Symbol("state");
const TYPES = { "": 1, import: 3, media: 4, "font-face": 5, page: 6, keyframes: 7, namespace: 10, supports: 12 };

export const CSSRuleList = asInterface(listClass(), "CSSRuleList");
export const ruleList = (rules) => indexed(new CSSRuleList(), rules);

export function takeRule(rules, index) {
  if (!(index in rules)) throw new DOMException(`there is no rule ${index}`, "IndexSizeError");
  Object.assign(rules.splice(index, 1)[0][STATE], { sheet: null, parent: null });
}

function changed(rule) {
  const { parent, sheet } = rule[STATE];
  if (parent) return changed(parent);
  const index = [...(sheet?.cssRules ?? [])].indexOf(rule);
  if (index >= 0) host.sheets.splice(sheet, index, 1, rule.cssText);
}

function setPrelude(rule, text) {
  rule[STATE].prelude = `${text}`;
  changed(rule);
}

/** An element that is in no page keeps the declarations, as its inline style. */
function declarationsOf(rule) {
  return cached(rule, "style", () => {
    const keeper = window.document.createElement("div");
    keeper.style.cssText = rule[STATE].declarations;
    return styleOf(keeper, () => changed(rule));
  });
}

export class CSSRule {
  get type() {
    return this[STATE].parent instanceof CSSKeyframesRule ? 8 : (TYPES[this[STATE].keyword] ?? 0);
  }
  get parentStyleSheet() {
    return this[STATE].sheet;
  }
  get parentRule() {
    return this[STATE].parent;
  }
  get cssText() {
    const { keyword, prelude, declarations, rules } = this[STATE];
    const head = [keyword && `@${keyword}`, prelude].filter(Boolean).join(" ");
    if (!rules) return `${head};`;
    const own = keyword ? declarations.trim() : declarationsOf(this).cssText;
    const lines = [own, ...rules.map((rule) => rule.cssText)].filter(Boolean);
    if (!rules.length && !(this instanceof CSSConditionRule)) return [head, "{", ...lines, "}"].join(" ");
    return `${[`${head} {`, ...lines].join("\n  ")}\n}`;
  }
}
for (const [keyword, type] of Object.entries({ ...TYPES, keyframe: 8 })) {
  const name = `${(keyword || "style").replace("-", "_").toUpperCase()}_RULE`;
  CSSRule[name] = CSSRule.prototype[name] = type;
}

export class CSSGroupingRule extends CSSRule {
  get cssRules() {
    return cached(this, "cssRules", () => ruleList(() => this[STATE].rules));
  }
  insertRule(text, index = 0) {
    const { rules, sheet } = this[STATE];
    if (index > rules.length) throw new DOMException(`the rule has no place ${index}`, "IndexSizeError");
    rules.splice(index, 0, ruleFrom(host.sheets.parseRule(text), sheet, this));
    changed(this);
    return index;
  }
  deleteRule(index) {
    takeRule(this[STATE].rules, index);
    changed(this);
  }
}

export class CSSStyleRule extends CSSGroupingRule {
  get selectorText() {
    return this[STATE].prelude;
  }
  set selectorText(text) {
    // Anything else would not be one rule, and the sheet's rules here and in Python would be out of step.
    if (/^\s*[^\s@;]/.test(text) && !/[{}]/.test(`${text}`.replace(/\\.|"[^"]*"|'[^']*'/g, ""))) setPrelude(this, text);
  }
  get style() {
    return declarationsOf(this);
  }
  set style(text) {
    this.style.cssText = text;
  }
}

export class CSSConditionRule extends CSSGroupingRule {
  get conditionText() {
    return this[STATE].prelude;
  }
}

export class CSSMediaRule extends CSSConditionRule {
  get media() {
    return mediaList(
      () => this.conditionText,
      (text) => setPrelude(this, text),
    );
  }
}

export class CSSKeyframesRule extends CSSGroupingRule {
  get name() {
    return this[STATE].prelude;
  }
  appendRule(text) {
    this.insertRule(text, this.cssRules.length);
  }
}

export class CSSSupportsRule extends CSSConditionRule {}
export class CSSContainerRule extends CSSConditionRule {}
export class CSSLayerBlockRule extends CSSGroupingRule {}
export class CSSImportRule extends CSSRule {}
export class CSSFontFaceRule extends CSSRule {
  get style() {
    return declarationsOf(this);
  }
}

const CLASSES = {
  "": CSSStyleRule,
  container: CSSContainerRule,
  "font-face": CSSFontFaceRule,
  import: CSSImportRule,
  keyframes: CSSKeyframesRule,
  layer: CSSLayerBlockRule,
  media: CSSMediaRule,
  supports: CSSSupportsRule,
};

/** From what `dom/css/sheets.py` has cut. */
export function ruleFrom([keyword, prelude, content], sheet, parent = null) {
  const rule = new ((content || keyword === "import" ? CLASSES[keyword] : null) ?? CSSRule)();
  const declarations = content?.filter((each) => typeof each === "string").join(";");
  const rules = content?.filter(Array.isArray).map((each) => ruleFrom(each, sheet, rule));
  rule[STATE] = { keyword, prelude, declarations, rules, sheet, parent };
  return rule;
}
