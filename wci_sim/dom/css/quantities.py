"""Numbers with their units, and math functions: https://drafts.csswg.org/css-values-4/#numeric-types"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from wci_sim.dom.css.screen import Screen
from wci_sim.dom.css.tokens import Token, function_name, significant, split, word

_FONT_LENGTHS = {"cap": 10.5, "ch": 8, "em": 16, "ex": 7.3, "ic": 16, "lh": 18}
_UNITS: dict[str, dict[str, float]] = {
    "angle": {"deg": 1, "grad": 0.9, "rad": 180 / math.pi, "turn": 360},
    "flex": {"fr": 1},
    "length": {
        "cm": 96 / 2.54,
        "in": 96,
        "mm": 9.6 / 2.54,
        "pc": 16,
        "pt": 4 / 3,
        "px": 1,
        "q": 2.4 / 2.54,
        **{root + unit: size for root in ("", "r") for unit, size in _FONT_LENGTHS.items()},
    },
    "resolution": {"dpcm": 2.54 / 96, "dpi": 1 / 96, "dppx": 1, "x": 1},
    "time": {"ms": 0.001, "s": 1},
}
_VIEWPORTS = ("cq", "dv", "lv", "sv", "v")
_CONSTANTS = {"e": math.e, "infinity": math.inf, "-infinity": -math.inf, "pi": math.pi}
_KEEPING_KIND: dict[str, Callable[..., float]] = {
    **dict.fromkeys(("-webkit-calc", "calc"), lambda value: value),
    "abs": abs,
    "clamp": lambda least, value, most: max(least, min(value, most)),
    "hypot": math.hypot,
    "max": lambda *values: max(values),
    "min": lambda *values: min(values),
    "mod": lambda value, step: value % step,
    "rem": math.fmod,
    "round": lambda value, step=1: math.floor(value / step + 0.5) * step,
}
_GIVING_NUMBERS: dict[str, Callable[..., float]] = {
    **{name: getattr(math, name) for name in ("cos", "exp", "log", "pow", "sin", "sqrt", "tan")},
    "sign": lambda value: (value > 0) - (value < 0),
}


class Quantity(NamedTuple):
    value: float
    """In pixels, degrees, seconds or dots to the pixel."""
    kind: str
    """`number`, `percentage`, or what its unit measures."""


def quantity(token: Token, screen: Screen) -> Quantity | None:
    """None if the token is no valid number, dimension or math function."""
    if token.type in ("number", "percentage"):
        return Quantity(float(token.representation), token.type)
    if token.type == "dimension":
        unit = _unit(token.lower_unit, screen)
        return unit and unit._replace(value=unit.value * float(token.representation))
    name = function_name(token)
    if (function := _KEEPING_KIND.get(name) or _GIVING_NUMBERS.get(name)) is None:
        return None
    found = [_sum(each, screen) for each in split(significant(token.arguments), ",")]
    arguments = [each for each in found if each is not None]
    if len(arguments) < len(found) or (kind := _common_kind(arguments)) is None:
        return None
    in_radians = kind == "angle" and name in _GIVING_NUMBERS
    try:
        value = function(*(math.radians(each.value) if in_radians else each.value for each in arguments))
    except TypeError:  # Too few arguments, or too many.
        return None
    except (ArithmeticError, ValueError):
        value = 0
    return Quantity(value, kind if name in _KEEPING_KIND else "number")


def _unit(name: str, screen: Screen) -> Quantity | None:
    width, height, _ = screen
    sides = {"b": height, "h": height, "i": width, "max": max(width, height), "min": min(width, height), "w": width}
    for prefix in _VIEWPORTS:
        if name.startswith(prefix) and (side := sides.get(name.removeprefix(prefix))):
            return Quantity(side / 100, "length")
    return next((Quantity(sizes[name], kind) for kind, sizes in _UNITS.items() if name in sizes), None)


def _common_kind(terms: Sequence[Quantity]) -> str | None:
    kinds = {each.kind for each in terms}
    return "length" if kinds == {"length", "percentage"} else kinds.pop() if len(kinds) == 1 else None


def _sum(tokens: Sequence[Token], screen: Screen) -> Quantity | None:
    terms: list[Quantity] = []
    for sign, token in zip(["+", *tokens[1::2]], tokens[::2], strict=False):
        if word(token) in _CONSTANTS:
            term: Quantity | None = Quantity(_CONSTANTS[word(token)], "number")
        else:
            term = _sum(significant(token.content), screen) if token.type == "() block" else quantity(token, screen)
        if term is not None and sign in ("*", "/"):
            term = _product(terms.pop(), term, is_division=sign == "/")
        if term is None or sign not in ("+", "-", "*", "/"):
            return None
        terms.append(term._replace(value=-term.value) if sign == "-" else term)
    kind = _common_kind(terms)
    return Quantity(sum(each.value for each in terms), kind) if kind and len(tokens) % 2 else None


def _product(left: Quantity, right: Quantity, *, is_division: bool) -> Quantity | None:
    value = left.value * (right.value if not is_division else 1 / right.value if right.value else math.inf)
    if right.kind == "number":
        return Quantity(value, left.kind)
    if is_division:
        return Quantity(value, "number") if left.kind == right.kind else None
    return Quantity(value, right.kind) if left.kind == "number" else None
