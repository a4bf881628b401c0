"""The selectors of a style rule, summed up without being compiled. Most of them never match, and most of the rest are
plain enough for the native engine.
"""

from __future__ import annotations

import re
from functools import cached_property, partial

from wci_sim.dom.selectors import prefilter
from wci_sim.dom.selectors.parts import CLASS, ID, MAX_COMBINATORS, NOTHING, TAG, Part, rarest
from wci_sim.dom.selectors.pseudo_classes import HOLDERS
from wci_sim.dom.selectors.selector import compile_list
from wci_sim.dom.text import ascii_lower

_SPACE = r"[ \t\n\r\f]"
_ESCAPE = r"\\[!-/:-@\[-`{-~]"
_NAME = rf"(?!-?[0-9]|-(?![\w-]))(?:[^\0-,./:-@\[-^`{{-\x7f]++|{_ESCAPE})++"
_ATTRIBUTE = rf"""\[[a-z][\w-]*+(?:[~|^$*]?=(?:{_NAME}|"[^"\\\0-\x1f]*+"|'[^'\\\0-\x1f]*+')(?: i)?)?\]"""
_ARGUMENT = r"""\((?:[^()&"'\\/]++|"[^"\\]*+"|\([^()&"'\\/]*+\))*+\)"""
_TOKENS = re.compile(
    rf"[.#]{_NAME}|[a-zA-Z][\w-]*+|{_ATTRIBUTE}|::?[\w-]++(?:{_ARGUMENT})?|{_SPACE}*+[>+~,]{_SPACE}*+|{_SPACE}++|.",
    re.ASCII,
).findall
_ATTRIBUTE_NAME = re.compile(r"\[[\w-]+").match
_IS_LOCAL = re.compile(r"\.|\[type\b[^-]|\[[\w-]+\]").match
_NATIVE_STATES = frozenset(
    (":disabled", *(f":{end}-{kind}" for end in ("first", "last", "only") for kind in ("child", "of-type")))
)
_PSEUDO_ELEMENTS = ("::", ":after", ":before", ":first-letter", ":first-line")
_CROSSING = (":host", "::part", "::slotted")
_UNESCAPED = partial(re.compile(r"\\(.)").sub, r"\1")


class _SelectorList:
    def __init__(self, text: str, quirks: bool = False) -> None:
        self._text, self._quirks = text, quirks

    @cached_property
    def parts(self) -> list[Part] | None:
        return compile_list(self._text, self._quirks)


class RuleSelector:
    """One selector of a rule's list. For what a *feature* is, see `parts`."""

    subject = ""
    """A feature of every element that it matches, if there is one."""
    skeleton = ""
    """A selector for the native engine that matches at least what this one does, if its text gives one."""
    is_plain = False
    """Whether the skeleton is all of it. But see `rule_first` on `:disabled`."""
    is_local = False
    """Whether an element's tag, classes, id, `type` and names of attributes decide it."""
    is_vetted = False
    """Whether its whole list is plain, and so known to be valid. One bad selector drops a rule."""
    needs: frozenset[str] = frozenset()
    """Features that must all be somewhere in a page for it to match."""

    def __init__(self, whole: _SelectorList, place: int) -> None:
        self._whole, self._place = whole, place

    @cached_property
    def part(self) -> Part:
        parts = self._whole.parts
        return NOTHING if parts is None else parts[self._place]

    @cached_property
    def specificity(self) -> int:
        return self.part.specificity

    @property
    def is_valid(self) -> bool:
        return self.is_vetted or self._whole.parts is not None

    def subjects(self, quirks: bool) -> set[str]:
        """Compound selectors, for a `Search`, of which every element that it matches also matches one."""
        part = self.part
        if not part.needs or part.crossing is not None:
            return {"*"}
        return {prefilter.by_feature(each, quirks) or "*" for each in rarest(part.needs)}

    def _read(self, tokens: list[str], quirks: bool) -> bool:
        """False if it takes the grammar to tell what the tokens mean."""
        needs, skeleton, compound, subject = list[str](), "", None, ""
        specificity, is_plain, is_local = 0, True, True
        for token in tokens:
            first = token[0]
            if first in " \t\n\r\f>+~":
                if compound is None:
                    return False
                skeleton, compound, subject, is_local = skeleton + (compound or "*") + token, None, "", False
                continue
            if first in ".#" and len(token) > 1:
                subject = ascii_lower(token) if quirks else token
                needs.append(subject := _UNESCAPED(subject) if "\\" in subject else subject)
                specificity += ID if first == "#" else CLASS
            elif first == "*" and compound is None:
                pass
            elif first.isalpha() and first.isascii() and compound is None:
                needs.append(subject := token.lower())
                specificity += TAG
            elif name := _plain_attribute(token):
                subject, specificity = subject or name, specificity + CLASS
                is_local &= _IS_LOCAL(token) is not None
            elif _is_plain_test(test := token[5:-1] if token.startswith(":not(") else token):
                needs += ["[disabled"] * (token == ":disabled")
                is_local, specificity = is_local and _IS_LOCAL(test) is not None, specificity + CLASS
            elif first == ":" and len(token) > 1 and not token.lower().startswith(_CROSSING):
                if token in HOLDERS or token.startswith(_PSEUDO_ELEMENTS):
                    needs.append(token)  # No page has a pseudo-element among its features.
                # The native engine takes an element with only white space for empty too.
                token, is_plain, is_local = token * (token == ":empty"), False, False
            else:
                return False
            compound = (compound or "") + token
        self.needs = frozenset((*needs, subject) if subject else needs)
        self.subject, self.is_plain, self.is_local = subject, is_plain, is_local
        self.skeleton = skeleton + (compound or "*")
        if is_plain:
            self.specificity = specificity
        return compound is not None and len(tokens) <= MAX_COMBINATORS


def read_selectors(text: str, quirks: bool) -> list[RuleSelector]:
    """Those of a rule that is not nested."""
    whole = _SelectorList(text, quirks)
    groups: list[list[str]] = [[]]
    for token in _TOKENS(text):
        if "," in token and token.strip(" \t\n\r\f") == ",":
            groups.append([])
        else:
            groups[-1].append(token)
    selectors = [RuleSelector(whole, place) for place in range(len(groups))]
    if not all(each._read(tokens, quirks) for each, tokens in zip(selectors, groups, strict=True)):
        return from_parts(whole.parts or [])
    if all(each.is_plain for each in selectors):
        for each in selectors:
            each.is_vetted = True
    return selectors


def from_parts(parts: list[Part]) -> list[RuleSelector]:
    """For selectors that have been compiled."""
    whole = _SelectorList("")
    whole.parts = parts
    selectors = [RuleSelector(whole, place) for place in range(len(parts))]
    for selector, part in zip(selectors, parts, strict=True):
        own = [min(each) for each in part.needs if len(each) == 1 and prefilter.by_feature(min(each))]
        selector.subject = next((each for each in own if each[0] in ".#"), own[0] if own else "")
        selector.needs = frozenset(each for each in own if each[0] != "[" or each == selector.subject)
    return selectors


def _plain_attribute(token: str) -> str:
    """Its feature, if the token is an attribute selector that the native engine reads as we do."""
    found = _ATTRIBUTE_NAME(token)
    return found[0].lower() if found and prefilter.by_attribute(found[0][1:]) else ""


def _is_plain_test(text: str) -> bool:
    """Whether it is one class, attribute or pseudo-class that the native engine reads as we do."""
    is_one = len(text) > 1 and _TOKENS(text) == [text]
    return is_one and (text[0] == "." or text in _NATIVE_STATES or bool(_plain_attribute(text)))
