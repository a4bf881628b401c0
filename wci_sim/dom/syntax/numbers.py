"""Numbers as Chromium reads and writes them: https://html.spec.whatwg.org/#numbers"""

import math
import re
import sys
from decimal import ROUND_DOWN, ROUND_HALF_DOWN, ROUND_HALF_UP, Context, Decimal

# Chromium's decimal type keeps 18 digits and drops the rest. Naming a context also keeps the caller's out of it.
ARITHMETIC = Context(prec=18, rounding=ROUND_DOWN, Emin=-1006, Emax=1040, traps=[])

_QUOTIENTS = Context(prec=18, rounding=ROUND_HALF_DOWN, Emin=ARITHMETIC.Emin, Emax=ARITHMETIC.Emax, traps=[])
_FRACTION_DIGITS = Context(prec=15, rounding=ROUND_HALF_UP, traps=[])
_LARGEST = Decimal(repr(sys.float_info.max))
_INTEGER = re.compile(r"[ \t\n\f\r]*+([+-]?)(?=[0-9])0*+([0-9]{0,11})")
_NUMBER = re.compile(r"-?(?:[0-9]++(?:\.[0-9]++|\.(?=[eE]))?|\.[0-9]++)(?:[eE][+-]?[0-9]++)?")


def parse_integer(text: str) -> int | None:
    """The integer that `text` starts with; None if there is none or it overflows 32 bits."""
    match = _INTEGER.match(text)
    if match is None:
        return None
    value = int(f"{match[1]}0{match[2]}")
    return value if -(2**31) <= value < 2**31 else None


def parse_number(text: str) -> Decimal | None:
    """The number that is the whole of `text`, if a double can hold it."""
    if not _NUMBER.fullmatch(text):
        return None
    value = ARITHMETIC.create_decimal(text)
    if value.copy_abs() > _LARGEST:
        return None
    return value or Decimal(0)


def add(first: Decimal, second: Decimal) -> Decimal:
    """As Chromium adds: first the digits that lie 18 places below the larger number's first are dropped."""
    if not (first and second and first.is_finite() and second.is_finite()):
        return ARITHMETIC.add(first, second)
    last_place = max(first.adjusted(), second.adjusted()) - ARITHMETIC.prec + 1
    unit = Decimal((0, (1,), last_place))
    kept = [ARITHMETIC.quantize(n, unit) if int(n.as_tuple().exponent) < last_place else n for n in (first, second)]
    return ARITHMETIC.add(*kept)


def divide(first: Decimal, second: Decimal) -> Decimal:
    """Division is the one operation that Chromium rounds."""
    return _QUOTIENTS.divide(first, second)


def format_number(value: Decimal) -> str:
    """A range input's value. Unlike JavaScript, Chromium keeps a positive exponent: 1e2 is "1e+2"."""
    if not value:
        return "0"
    exponent = int(value.as_tuple().exponent)
    if exponent < 0:
        value = _FRACTION_DIGITS.plus(value)
    return _write(value, plain=exponent <= 0 and value.adjusted() >= -6)


def js_number(value: int | float) -> str:
    """JavaScript's `String(value)`: https://tc39.es/ecma262/#sec-numeric-types-number-tostring"""
    if abs(value) >= 2**1024 - 2**970:  # rounds to infinity
        return "Infinity" if value > 0 else "-Infinity"
    if math.isnan(value):
        return "NaN"
    if abs(value) < 2**53 and value == int(value):
        return str(int(value))
    shortest = Decimal(repr(float(value)))
    return _write(shortest, plain=-7 < shortest.adjusted() < 21)


def _write(value: Decimal, plain: bool) -> str:
    return format(value.normalize(ARITHMETIC), "f" if plain else "e")
