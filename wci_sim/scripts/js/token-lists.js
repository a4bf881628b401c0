// An attribute as a set of words, such as a class list: https://dom.spec.whatwg.org/#interface-domtokenlist

import { indexed, listClass } from "./collections.js";
import { load } from "./engine.js";
import { asInterface, extend } from "./globals.js";
import { getAttribute, setAttribute } from "./known-attributes.js";

const WORDS = /[^ \t\n\f\r]+/g;
const ONE_WORD = /^[^ \t\n\f\r]+$/;
const LINK_KINDS = new Set(["modulepreload", "noopener", "noreferrer", "prefetch", "preload", "stylesheet"]);
const ELEMENT = Symbol("element");
const ATTRIBUTE = Symbol("attribute");

const textOf = (list) => getAttribute(list[ELEMENT], list[ATTRIBUTE]);
const wordsOf = (list) => textOf(list)?.match(WORDS) ?? [];

function write(list, words) {
  if (words.length || textOf(list) !== null)
    setAttribute(list[ELEMENT], list[ATTRIBUTE], [...new Set(words)].join(" "));
}

function checked(value) {
  const word = `${value}`;
  if (ONE_WORD.test(word)) return word;
  const { DOMException } = load("./exceptions.js");
  throw new DOMException(`'${word}' is not one token`, word ? "InvalidCharacterError" : "SyntaxError");
}

export const DOMTokenList = asInterface(listClass("forEach", "entries", "keys", "values"), "DOMTokenList");

extend(DOMTokenList.prototype, {
  contains(word) {
    return wordsOf(this).includes(`${word}`);
  },
  add(...words) {
    write(this, [...wordsOf(this), ...words.map(checked)]);
  },
  remove(...words) {
    const unwanted = words.map(checked);
    const kept = wordsOf(this).filter((each) => !unwanted.includes(each));
    write(this, kept);
  },
  toggle(word, force) {
    const words = wordsOf(this);
    const isThere = words.includes((word = checked(word)));
    const isWanted = force === undefined ? !isThere : !!force;
    if (isWanted !== isThere) write(this, isWanted ? [...words, word] : words.filter((each) => each !== word));
    return isWanted;
  },
  replace(old, word) {
    [old, word] = [checked(old), checked(word)];
    if (!wordsOf(this).includes(old)) return false;
    const words = wordsOf(this).map((each) => (each === old ? word : each));
    write(this, words);
    return true;
  },
  supports(word) {
    return this[ATTRIBUTE] === "rel" && LINK_KINDS.has(word);
  },
  get value() {
    return textOf(this) ?? "";
  },
  set value(text) {
    setAttribute(this[ELEMENT], this[ATTRIBUTE], `${text}`);
  },
  toString() {
    return this.value;
  },
});

export function tokenList(element, attribute) {
  const list = Object.assign(new DOMTokenList(), { [ELEMENT]: element, [ATTRIBUTE]: attribute });
  return indexed(list, () => [...new Set(wordsOf(list))]);
}
