"""Media queries: https://drafts.csswg.org/mediaqueries-5/"""

import math
import operator
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple, TypeAlias

from wci_sim.dom.css.conditions import Answer, MalformedError, condition, holds, negated, supports
from wci_sim.dom.css.quantities import Quantity, quantity
from wci_sim.dom.css.screen import Screen
from wci_sim.dom.css.tokens import Token, component_values, function_name, significant, split, word, written

Features: TypeAlias = Mapping[str, Quantity | list[str]]
"""The value of each feature. For one with keywords, all that it knows, with the one that holds first."""

_KEYWORDS = {
    **dict.fromkeys(("any-hover", "hover"), "hover none"),
    **dict.fromkeys(("any-pointer", "pointer"), "fine coarse none"),
    **dict.fromkeys(("prefers-reduced-motion", "prefers-reduced-transparency"), "no-preference reduce"),
    "color-gamut": "srgb p3 rec2020",
    "device-posture": "continuous folded",
    "display-mode": "browser fullscreen minimal-ui picture-in-picture standalone tabbed window-controls-overlay",
    "dynamic-range": "standard high",
    "forced-colors": "none active",
    "overflow-block": "scroll none paged",
    "overflow-inline": "scroll none",
    "prefers-color-scheme": "light dark",
    "prefers-contrast": "no-preference custom less more",
    "scan": "none interlace progressive",
    "update": "fast none slow",
}
_COUNTS = {"color": 8, "color-index": 0, "grid": 0, "monochrome": 0, "-webkit-transform-3d": 1}
_COUNTS |= {"horizontal-viewport-segments": 1, "vertical-viewport-segments": 1}
_FLAGS = ("grid", "-webkit-transform-3d")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt}
_BOUND = re.compile(r"(-webkit-|)(min-|max-|)(.*)", re.DOTALL)


@lru_cache(maxsize=1024)
def matches_media(queries: str, screen: Screen) -> bool:
    """Whether a media query list, such as `screen and (min-width: 40em), print`, holds."""
    return _matches_any(significant(component_values(queries)), screen)


class Import(NamedTuple):
    href: str
    layer: str | None
    """Empty for a layer without a name."""


def read_import(prelude: str, screen: Screen) -> Import | None:
    """What an `@import` asks for, unless it is malformed or its conditions do not hold."""
    target, *rest = significant(component_values(prelude)) or component_values("!")
    if function_name(target) == "url" and (inside := significant(target.arguments)):
        target = inside[0]
    layer = None
    if rest and "layer" in (word(rest[0]), function_name(rest[0])):
        layer = written(getattr(rest.pop(0), "arguments", ()))
    if rest and function_name(rest[0]) == "supports" and not supports(f"({written(rest.pop(0).arguments)})"):
        return None
    is_wanted = target.type in ("string", "url") and _matches_any(rest, screen)
    return Import(target.value, layer) if is_wanted else None


def size_features(screen: Screen) -> dict[str, Quantity | list[str]]:
    """Those that a container has too."""
    width, height, _ = screen
    return {
        "aspect-ratio": Quantity(width / height, "ratio"),
        "height": Quantity(height, "length"),
        "orientation": ["landscape", "portrait"] if width > height else ["portrait", "landscape"],
        "width": Quantity(width, "length"),
    }


def _matches_any(tokens: Sequence[Token], screen: Screen) -> bool:
    features = size_features(screen)
    features |= {f"device-{name}": features[name] for name in ("aspect-ratio", "height", "width")}
    features |= {name: keywords.split() for name, keywords in _KEYWORDS.items()}
    features |= {name: Quantity(count, "integer") for name, count in _COUNTS.items()}
    features["-webkit-device-pixel-ratio"], features["resolution"] = Quantity(1, "number"), Quantity(1, "resolution")
    features["scripting"] = ["enabled" if screen.has_scripts else "none", "enabled", "initial-only", "none"]
    return not tokens or any(holds(partial(_query, features, screen), each) for each in split(tokens, ","))


def _query(features: Features, screen: Screen, tokens: Sequence[Token]) -> Answer:
    leaf = partial(feature, features, screen)
    first, second, *_ = [*map(word, tokens[:2]), "", ""]
    if not first or (first == "not" and not second):
        return condition(tokens, leaf)
    kind, *rest = tokens[first in ("not", "only") :] or [None]
    if kind is None or word(kind) in ("", "and", "layer", "not", "only", "or"):
        raise MalformedError
    if rest and (word(rest[0]) != "and" or "or" in map(word, rest)):
        raise MalformedError
    answer = condition(rest[1:], leaf) if rest else True
    answer = answer if word(kind) in ("all", "screen") else False
    return negated(answer) if first == "not" else answer


def feature(features: Features, screen: Screen, token: Token) -> Answer:
    """One test in brackets, such as `(hover)`, `(min-width: 5em)` or `(1px < width <= 5em)`."""
    tokens = significant(token.content) if token.type == "() block" else []
    if len(tokens) == 1:
        actual = features.get(word(tokens[0]))
        return actual and actual[0] not in (0, "none", "no-preference")  # type: ignore[return-value]
    if len(tokens) < 3 or tokens[1] != ":":
        return _range(features, screen, tokens)
    vendor, bound, name = _BOUND.findall(word(tokens[0]))[0]
    actual = features.get(vendor + name)
    if isinstance(actual, list):
        return word(tokens[2]) == actual[0] if len(tokens) == 3 and word(tokens[2]) in actual and not bound else None
    if actual is None or (bound and vendor + name in _FLAGS):
        return None
    return _compare(actual.value, {"min-": ">=", "max-": "<=", "": "="}[bound], _number(tokens[2:], actual, screen))


def _range(features: Features, screen: Screen, tokens: Sequence[Token]) -> Answer:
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
    names = [word(side[0]) if len(side) == 1 else "" for side in sides]
    is_between = len(signs) == 2 and signs[0][0] == signs[1][0] != "=" and bool(names[1])
    place = 1 if is_between or not names[0] else 0
    if not (is_between or len(signs) == 1) or not isinstance(actual := features.get(names[place]), Quantity):
        return None
    if names[place] in _FLAGS:
        return None
    values = [actual.value if at == place else _number(side, actual, screen) for at, side in enumerate(sides)]
    answers = [_compare(*each) for each in zip(values, signs, values[1:], strict=False)]
    return None if None in answers else all(answers)


def _number(tokens: Sequence[Token], actual: Quantity, screen: Screen) -> float | None:
    """The value to compare with, if it is of the feature's kind."""
    terms = [quantity(side[0], screen) if len(side) == 1 else None for side in split(tokens, "/")]
    if actual.kind == "ratio":
        numbers = [each.value for each in terms if each and each.kind == "number" and each.value >= 0]
        if len(numbers) != len(terms) or len(terms) > 2:
            return None
        return numbers[0] if len(numbers) == 1 else numbers[0] / numbers[1] if numbers[1] else math.inf
    if len(terms) != 1 or (found := terms[0]) is None:
        return None
    if actual.kind == "integer":
        return found.value if found.kind == "number" and getattr(tokens[0], "is_integer", True) else None
    return found.value if found.kind == actual.kind or (found, actual.kind) == ((0, "number"), "length") else None


def _compare(left: float | None, sign: str, right: float | None) -> Answer:
    if left is None or right is None or sign not in _COMPARISONS:
        return None
    return bool(_COMPARISONS[sign](round(left, 6), round(right, 6)))
