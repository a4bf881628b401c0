"""Reads a selector and builds its test: https://drafts.csswg.org/selectors-4/#grammar

cssselect's own parser refuses `:not(a, b)`, a nested `:not()`, `:is(a b)` and `:nth-child(2 of a)`, so only its
tokenizer is used.
"""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from wci_sim.dom.selectors import prefilter
from wci_sim.dom.selectors.attributes import has_attribute, has_tag
from wci_sim.dom.selectors.combinators import LEFTWARDS, RIGHTWARDS
from wci_sim.dom.selectors.language import in_language
from wci_sim.dom.selectors.pseudo_classes import PSEUDO_CLASSES, in_direction, nth
from wci_sim.dom.selectors.query import Test, all_of, any_of, negation, never, remembered
from wci_sim.dom.selectors.tokens import InvalidSelectorError, Tokens, UnsupportedSelectorError
from wci_sim.dom.text import ascii_lower

# Closures call each other, so these bound the stack that a match needs, at about 500 frames.
MAX_COMBINATORS = 128
MAX_NESTING = 32

_LEGACY_PSEUDO_ELEMENTS = ("after", "before", "first-letter", "first-line")
_PSEUDO_ELEMENTS = (
    *_LEGACY_PSEUDO_ELEMENTS,
    *("backdrop", "cue", "details-content", "file-selector-button", "marker", "placeholder", "selection"),
)
_NTH = ("nth-child", "nth-last-child", "nth-of-type", "nth-last-of-type")
_SERIES_WORD = re.compile(r"odd|even|-?n(-[0-9]*)?", re.I)
_SERIES = re.compile(r"(?P<sign>[+-]?)(?P<stride>[0-9]*)n *(?P<offset>[+-] *[0-9]+)?|(?P<only>[+-]?[0-9]+)")


class Part(NamedTuple):
    test: Test
    prefilter: str = ""
    combinators: int = 0  # on the longest path through the test's closures


@dataclass(frozen=True)
class Grammar:
    tokens: Tokens
    quirks: bool
    nesting: int = 0
    in_has: bool = False

    def whole(self) -> Part:
        selectors = self._selector_list()
        if self.tokens.peek().type != "EOF":
            raise self.tokens.unexpected("a combinator or a comma")
        return selectors

    def _selector_list(self, relative: bool = False) -> Part:
        read = self._relative if relative else self._complex
        selectors = [read()]
        while self.tokens.accept(","):
            selectors.append(read())
        return _union(selectors)

    def _forgiving_list(self) -> Part:
        selectors = []
        while True:
            start = self.tokens.position
            try:
                selectors.append(self._complex())
            except InvalidSelectorError:
                self.tokens.position = start
                self.tokens.skip_argument()
            if not self.tokens.accept(","):
                return _union(selectors)

    def _complex(self) -> Part:
        self.tokens.skip_space()
        selector = self._compound()
        while combinator := self._combinator():
            selector = _join(self._compound(), LEFTWARDS[combinator](selector.test), selector)
        return selector

    def _relative(self) -> Part:
        self.tokens.skip_space()
        combinator = self.tokens.accept(">", "+", "~") or " "
        self.tokens.skip_space()
        steps = []
        while combinator:
            steps.append((combinator, self._compound()))
            combinator = self._combinator()
        combinator, rest = steps.pop()
        for earlier, compound in reversed(steps):
            combinator, rest = earlier, _join(compound, RIGHTWARDS[combinator](rest.test), rest)
        return Part(RIGHTWARDS[combinator](rest.test), "", rest.combinators)

    def _combinator(self) -> str:
        """The empty string where the selector ends."""
        spaced = self.tokens.skip_space()
        if self.tokens.at_argument_end():
            return ""
        if combinator := self.tokens.accept(">", "+", "~"):
            self.tokens.skip_space()
        elif not spaced:
            raise self.tokens.unexpected("a combinator or a comma")
        return combinator or " "

    def _compound(self) -> Part:
        start = self.tokens.position
        parts = self._type()
        while part := self._subclass():
            parts.append(part)
        if self.tokens.position == start:
            raise self.tokens.unexpected("a selector")
        return Part(
            all_of([part.test for part in parts]),
            "".join(part.prefilter for part in parts),
            max((part.combinators for part in parts), default=0),
        )

    def _type(self) -> list[Part]:
        namespace = self._namespace()
        parts = []
        if not self.tokens.accept("*") and (namespace or self.tokens.peek().type == "IDENT"):
            name = self.tokens.name("a tag name")
            parts.append(Part(has_tag(name), prefilter.by_tag(name)))
        return [Part(never)] if namespace == "|" else parts

    def _namespace(self) -> str:
        """`*|` for any, `|` for none, or the empty string. A query has no way to declare a prefix."""
        if self.tokens.peek().is_delim("*") and self.tokens.peek(1).is_delim("|"):
            return self.tokens.take() + self.tokens.take()
        return self.tokens.accept("|")

    def _subclass(self) -> Part | None:
        if self.tokens.peek().type == "HASH":
            return self._word("id", "=", self.tokens.take())
        if self.tokens.accept("."):
            return self._word("class", "~=", self.tokens.name("a class name"))
        if self.tokens.accept("["):
            return self._attribute()
        if self.tokens.accept("&"):
            return Part(PSEUDO_CLASSES["scope"])
        return self._pseudo() if self.tokens.accept(":") else None

    def _word(self, attribute: str, operator: str, word: str) -> Part:
        test = has_attribute(attribute, operator, word, ignore_case=self.quirks)
        return Part(test, prefilter.by_word(attribute, word, self.quirks))

    def _attribute(self) -> Part:
        tokens = self.tokens
        tokens.skip_space()
        any_namespace = self._namespace() == "*|"
        name = tokens.name("an attribute name")
        tokens.skip_space()
        value = flag = ""
        if operator := tokens.accept("~", "|", "^", "$", "*") + tokens.accept("="):
            if not operator.endswith("="):
                raise tokens.unexpected("'='")
            tokens.skip_space()
            value = tokens.take() if tokens.peek().type == "STRING" else tokens.name("a name or a quoted value")
            tokens.skip_space()
            # Chromium: the standard's `s` flag is refused.
            if tokens.peek() in (("IDENT", "i"), ("IDENT", "I")):
                flag = tokens.take()
        tokens.close("]")
        test = has_attribute(name, operator, value, ignore_case=bool(flag), any_namespace=any_namespace)
        return Part(test, "" if any_namespace else prefilter.by_attribute(name))

    def _pseudo(self) -> Part:
        is_element = self.tokens.accept(":")
        name = ascii_lower(self.tokens.name("a pseudo-class name"))
        if is_element or name in _LEGACY_PSEUDO_ELEMENTS:
            return self._pseudo_element(name)
        if self.tokens.accept("("):
            if self.nesting == MAX_NESTING:
                raise UnsupportedSelectorError(f"brackets nest more than {MAX_NESTING} deep")
            self.tokens.skip_space()
            part = replace(self, nesting=self.nesting + 1)._function(name)
            self.tokens.close(")")
            return part._replace(prefilter="")
        if name not in PSEUDO_CLASSES:
            raise UnsupportedSelectorError(f"the pseudo-class {':' + name[:40]!r} is unknown or not supported")
        return Part(PSEUDO_CLASSES[name])

    def _pseudo_element(self, name: str) -> Part:
        if self.nesting:
            raise InvalidSelectorError("a pseudo-element cannot stand inside a pseudo-class")
        if name not in _PSEUDO_ELEMENTS and not name.startswith("-webkit-"):
            raise UnsupportedSelectorError(f"the pseudo-element {'::' + name[:40]!r} is unknown or not supported")
        self.tokens.skip_space()
        if not self.tokens.at_argument_end():
            raise self.tokens.unexpected("nothing after a pseudo-element")
        return Part(never)

    def _function(self, name: str) -> Part:
        match name:
            case "is" | "where":
                return self._forgiving_list()
            case "not":
                argument = self._selector_list()
                return argument._replace(test=negation(argument.test))
            case "has":
                if self.in_has:
                    raise InvalidSelectorError(":has() cannot stand inside :has()")
                argument = replace(self, in_has=True)._selector_list(relative=True)
                return argument._replace(test=remembered(argument.test))
            case "lang":
                return Part(in_language(self.tokens.name("a language")))
            case "dir":
                return Part(in_direction(self.tokens.name("a direction")))
            case _ if name in _NTH:
                return self._nth(from_end="last" in name, of_type="type" in name)
        raise UnsupportedSelectorError(f"the pseudo-class {':' + name[:40] + '()'!r} is unknown or not supported")

    def _nth(self, from_end: bool, of_type: bool) -> Part:
        stride, offset = self._series()
        if of_type or self.tokens.at_argument_end():
            return Part(nth(stride, offset, from_end=from_end, of_type=of_type))
        self.tokens.take()
        among = self._selector_list()
        return among._replace(test=nth(stride, offset, from_end=from_end, among=among.test))

    def _series(self) -> tuple[int, int]:
        """https://drafts.csswg.org/css-syntax-3/#anb-microsyntax"""
        pieces = []
        while not self.tokens.at_argument_end() and self.tokens.peek() != ("IDENT", "of"):
            kind, value = self.tokens.peek()
            if kind in ("STRING", "HASH") or (kind == "IDENT" and not _SERIES_WORD.fullmatch(value or "")):
                raise self.tokens.unexpected("An+B, such as 2n+1")
            pieces.append(self.tokens.take())
        text = ascii_lower("".join(pieces)).strip(" ")
        series = _SERIES.fullmatch({"odd": "2n+1", "even": "2n"}.get(text, text))
        if series is None:
            raise InvalidSelectorError(f"expected An+B, such as 2n+1, found {text[:40]!r}")
        # `float` reads any number of digits, where `int` refuses.
        stride = 0 if series["only"] else float(series["sign"] + (series["stride"] or "1"))
        offset = float((series["only"] or series["offset"] or "0").replace(" ", ""))
        # Chromium: a number that needs more than 31 bits matches nothing.
        return (int(stride), int(offset)) if all(-(2**30) <= each < 2**30 for each in (stride, offset)) else (0, 0)


def _join(compound: Part, relation: Test, rest: Part) -> Part:
    combinators = max(compound.combinators, rest.combinators) + 1
    if combinators > MAX_COMBINATORS:
        raise UnsupportedSelectorError(f"it chains more than {MAX_COMBINATORS} combinators")
    return Part(all_of([compound.test, relation]), compound.prefilter, combinators)


def _union(selectors: list[Part]) -> Part:
    prefilters = dict.fromkeys(selector.prefilter for selector in selectors)
    return Part(
        any_of([selector.test for selector in selectors]),
        "" if "" in prefilters else ",".join(prefilters),
        max((selector.combinators for selector in selectors), default=0),
    )
