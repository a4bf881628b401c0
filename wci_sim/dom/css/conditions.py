"""Media queries and `@supports`: https://drafts.csswg.org/mediaqueries-4/ and https://drafts.csswg.org/css-conditional/"""

import math
import operator
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from wci_sim.dom.css.properties import declarations
from wci_sim.dom.css.screen import Screen
from wci_sim.dom.css.tokens import Token, component_values, function_name, significant, word, written
from wci_sim.dom.selectors.selector import rule_selectors

Answer: TypeAlias = bool | None
"""None is "unknown", which `not` leaves as it is."""

_KEYWORD_FEATURES = {
    **dict.fromkeys(("any-hover", "hover"), "hover"),
    **dict.fromkeys(("any-pointer", "pointer"), "fine"),
    **{f"prefers-{name}": "no-preference" for name in ("contrast", "reduced-motion", "reduced-transparency")},
    "color-gamut": "srgb",
    "display-mode": "browser",
    "dynamic-range": "standard",
    "forced-colors": "none",
    "overflow-block": "scroll",
    "overflow-inline": "scroll",
    "prefers-color-scheme": "light",
    "update": "fast",
}
_UNITS = {"px": 1, "em": 16, "rem": 16, "ex": 8, "ch": 8, "in": 96, "cm": 96 / 2.54, "mm": 9.6 / 2.54, "pt": 4 / 3}
_UNITS |= {"pc": 16, "dppx": 1, "x": 1, "dpi": 1 / 96, "dpcm": 2.54 / 96}
_COMPARISONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt}
_BOUND = re.compile(r"(-webkit-|)(min-|max-|)(.*)", re.DOTALL)


class _Malformed(Exception):  # noqa: N818
    pass


@lru_cache(maxsize=1024)
def matches_media(queries: str, screen: Screen) -> bool:
    """Whether a media query list, such as `screen and (min-width: 40em), print`, holds."""
    return _matches_any(_tokens(queries), screen)


@lru_cache(maxsize=1024)
def matches_container(query: str, screen: Screen) -> bool:
    """With no layout, every container is as large as the viewport."""
    tokens = _tokens(query)
    is_named = bool(tokens) and word(tokens[0]) not in ("", "not")
    return _holds(lambda rest: _condition(rest, _Media(screen).feature), tokens[is_named:])


@lru_cache(maxsize=1024)
def supports(condition: str) -> bool:
    """Whether the condition of an `@supports` holds."""
    return _holds(lambda tokens: _condition(tokens, _is_supported), _tokens(condition))


class Import(NamedTuple):
    href: str
    layer: str | None
    """Empty for a layer without a name."""


def read_import(prelude: str, screen: Screen) -> Import | None:
    """What an `@import` asks for, unless it is malformed or its conditions do not hold."""
    target, *rest = _tokens(prelude) or component_values("!")
    if function_name(target) == "url" and (inside := significant(target.arguments)):
        target = inside[0]
    layer = None
    if rest and "layer" in (word(rest[0]), function_name(rest[0])):
        layer = written(getattr(rest.pop(0), "arguments", ()))
    if rest and function_name(rest[0]) == "supports" and not supports(f"({written(rest.pop(0).arguments)})"):
        return None
    is_wanted = target.type in ("string", "url") and _matches_any(rest, screen)
    return Import(target.value, layer) if is_wanted else None


def _matches_any(tokens: Sequence[Token], screen: Screen) -> bool:
    return not tokens or any(_holds(_Media(screen).query, each) for each in _split(tokens, ","))


def _holds(evaluate: Callable[[Sequence[Token]], Answer], tokens: Sequence[Token]) -> bool:
    try:
        return bool(evaluate(tokens))
    except _Malformed:
        return False


def _condition(tokens: Sequence[Token], leaf: Callable[[Token], Answer]) -> Answer:
    if len(tokens) == 2 and word(tokens[0]) == "not":
        return _negated(_in_brackets(tokens[1], leaf))
    joiners = {word(token) for token in tokens[1::2]}
    if len(tokens) % 2 == 0 or joiners not in (set(), {"and"}, {"or"}):
        raise _Malformed
    answers = [_in_brackets(token, leaf) for token in tokens[::2]]
    deciding = joiners == {"or"}
    return deciding if deciding in answers else None if None in answers else not deciding


def _in_brackets(token: Token, leaf: Callable[[Token], Answer]) -> Answer:
    if token.type not in ("() block", "function"):
        raise _Malformed
    try:
        return _condition(significant(token.content), leaf) if token.type == "() block" else leaf(token)
    except _Malformed:
        return leaf(token)


def _is_supported(token: Token) -> bool:
    if token.type == "() block":
        return len(declarations(written(token.content))) == 1
    if token.lower_name == "selector":
        return len(rule_selectors(written(token.arguments), False) or ()) == 1
    return token.lower_name in ("font-format", "font-tech")


class _Media(NamedTuple):
    screen: Screen

    def query(self, tokens: Sequence[Token]) -> Answer:
        first, second, *_ = [*map(word, tokens[:2]), "", ""]
        if not first or (first == "not" and not second):
            return _condition(tokens, self.feature)
        kind, *rest = tokens[first in ("not", "only") :] or [None]
        if kind is None or word(kind) in ("", "and", "layer", "not", "only", "or"):
            raise _Malformed
        if rest and (word(rest[0]) != "and" or "or" in map(word, rest)):
            raise _Malformed
        answer = _condition(rest[1:], self.feature) if rest else True
        answer = answer if word(kind) in ("all", "screen") else False
        return _negated(answer) if first == "not" else answer

    def feature(self, token: Token) -> Answer:
        tokens = significant(token.content) if token.type == "() block" else []
        if len(tokens) == 1:
            actual = self._value(word(tokens[0]))
            return None if actual is None else actual not in (0, "none", "no-preference")
        if len(tokens) < 3 or tokens[1] != ":":
            return self._range(tokens)
        _, bound, name = _BOUND.findall(word(tokens[0]))[0]
        actual = self._value(name)
        if isinstance(actual, str):
            return actual == word(tokens[2]) if len(tokens) == 3 and word(tokens[2]) and not bound else None
        return _compare(actual, {"min-": ">=", "max-": "<=", "": "="}[bound], self._number(tokens[2:]))

    def _range(self, tokens: Sequence[Token]) -> Answer:
        sides: list[list[Token]] = [[]]
        signs: list[str] = []
        for token in tokens:
            if token not in ("<", ">", "="):
                sides[-1].append(token)
            elif signs and not sides[-1]:
                signs[-1] += token.value
            else:
                signs.append(token.value)
                sides.append([])
        values = [self._value(word(side[0])) if side and word(side[0]) else self._number(side) for side in sides]
        answers = [_compare(*each) for each in zip(values, signs, values[1:], strict=False)]
        return all(answers) if 0 < len(answers) <= 2 and None not in answers else None

    def _value(self, name: str) -> float | str | None:
        width, height, has_scripts = self.screen
        values: dict[str, float | str] = {
            **dict.fromkeys(("device-width", "inline-size", "width"), width),
            **dict.fromkeys(("block-size", "device-height", "height"), height),
            **dict.fromkeys(("aspect-ratio", "device-aspect-ratio"), width / height),
            **dict.fromkeys(("device-pixel-ratio", "resolution", "transform-3d"), 1),
            **dict.fromkeys(("color-index", "grid", "monochrome"), 0),
            "color": 8,
            "orientation": "landscape" if width > height else "portrait",
            "scripting": "enabled" if has_scripts else "none",
        }
        return values.get(name, _KEYWORD_FEATURES.get(name))

    def _number(self, tokens: Sequence[Token]) -> float | None:
        """A length in pixels, a ratio or the inside of a `calc()`."""
        terms: list[float] = []
        for sign, token in zip(["+", *tokens[1::2]], tokens[::2], strict=False):
            value = self._operand(token)
            if value is None or sign not in ("+", "-", "*", "/"):
                return None
            if sign in ("+", "-"):
                terms.append(value if sign == "+" else -value)
            else:
                terms[-1] *= value if sign == "*" else 1 / value if value else math.inf
        return sum(terms) if len(tokens) % 2 else None

    def _operand(self, token: Token) -> float | None:
        if token.type == "number":
            return float(token.representation)
        if token.type == "dimension":
            unit = (_UNITS | {"vw": self.screen.width / 100, "vh": self.screen.height / 100}).get(token.lower_unit)
            return None if unit is None else float(token.representation) * unit
        if function_name(token) == "calc":
            return self._number(significant(token.arguments))
        return self._number(significant(token.content)) if token.type == "() block" else None


def _compare(left: float | str | None, sign: str, right: float | str | None) -> Answer:
    if not isinstance(left, int | float) or not isinstance(right, int | float) or sign not in _COMPARISONS:
        return None
    return bool(_COMPARISONS[sign](round(left, 6), round(right, 6)))


def _negated(answer: Answer) -> Answer:
    return None if answer is None else not answer


def _tokens(text: str) -> list[Token]:
    return significant(component_values(text))


def _split(tokens: Sequence[Token], mark: str) -> list[list[Token]]:
    pieces: list[list[Token]] = [[]]
    for token in tokens:
        if token == mark:
            pieces.append([])
        else:
            pieces[-1].append(token)
    return pieces
