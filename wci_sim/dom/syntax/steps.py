"""The `min`, `max` and `step` of numeric inputs: https://html.spec.whatwg.org/#the-step-attribute"""

from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal, localcontext
from functools import lru_cache
from typing import Literal, NamedTuple

from wci_sim.dom.syntax import dates
from wci_sim.dom.syntax.numbers import ARITHMETIC, add, divide, js_number, parse_number

_ZERO, _ONE, _INFINITY = Decimal(0), Decimal(1), Decimal("Infinity")


class Scale(NamedTuple):
    """How one input type turns text into numbers and steps through them."""

    parse: Callable[[str], Decimal | None]
    write: Callable[[Decimal], str]
    default_step: int = 1
    step_factor: int = 1
    default_base: int = 0
    # Chromium rounds a date's step to whole days, weeks or months, and a time's to whole milliseconds.
    rounds_step: Literal["never", "before scaling", "after scaling"] = "never"
    wraps: bool = False
    default_bounds: tuple[Decimal, Decimal] = (-_INFINITY, _INFINITY)


def _write_number(n: Decimal) -> str:
    return js_number(float(n))


NUMBER = Scale(parse_number, _write_number)
RANGE = Scale(parse_number, _write_number, default_bounds=(_ZERO, Decimal(100)))
DATE = Scale(dates.parse_date, dates.write_date, step_factor=dates.DAY, rounds_step="before scaling")
MONTH = Scale(dates.parse_month, dates.write_month, rounds_step="before scaling")
WEEK = Scale(dates.parse_week, dates.write_week, 1, 7 * dates.DAY, -3 * dates.DAY, "before scaling")
TIME = Scale(dates.parse_time, dates.write_time, 60, 1000, rounds_step="after scaling", wraps=True)
LOCAL_DATETIME = Scale(dates.parse_local_datetime, dates.write_local_datetime, 60, 1000, rounds_step="after scaling")


class StepRange(NamedTuple):
    """The values that one input allows. A missing bound is infinite, and `step` is None for "any"."""

    scale: Scale
    minimum: Decimal
    maximum: Decimal
    step: Decimal | None
    base: Decimal

    @staticmethod
    def read(scale: Scale, attr: Callable[[str], str | None]) -> "StepRange":
        return _read(scale, attr("min") or "", attr("max") or "", attr("step") or "", attr("value") or "")

    def underflows(self, n: Decimal) -> bool:
        return n < self.minimum and (not self._wraps() or n > self.maximum)

    def overflows(self, n: Decimal) -> bool:
        return n > self.maximum and (not self._wraps() or n < self.minimum)

    def mismatches(self, n: Decimal) -> bool:
        """Whether `n` lies between steps. Chromium forgives what a float's rounding could explain."""
        if self.step is None:
            return False
        with localcontext(ARITHMETIC):
            distance = abs(n - self.base)
            if distance / 2**53 > self.step:
                return False
            tolerance = self.step / 2**24 if self.scale.rounds_step == "never" else _ZERO
            return abs(distance - self.step * _round(distance / self.step)) > tolerance

    def clamp(self, n: Decimal | None) -> Decimal:
        """The allowed value nearest to `n`, or to the middle of a range input when `n` is None."""
        with localcontext(ARITHMETIC):
            if n is None:
                n = add(self.minimum, self.maximum) / 2
            n = max(self.minimum, min(n, self.maximum))
            if self.step is None:
                return n
            stepped = add(self.base, _round(divide(add(n, -self.base), self.step)) * self.step)
            if stepped > self.maximum:
                stepped = add(stepped, -self.step)
            elif stepped < self.minimum:
                stepped = add(stepped, self.step)
            return stepped if self.minimum <= stepped <= self.maximum else n

    def stepped(self, n: Decimal, count: int) -> Decimal | None:
        """`count` steps on from `n`, if there is room: https://html.spec.whatwg.org/#dom-input-stepup"""
        step = self.step or Decimal(self.scale.default_step * self.scale.step_factor)

        def snapped(n: Decimal, rounding: str) -> Decimal:
            return n if self.step is None else self.base + ((n - self.base) / step).to_integral_value(rounding) * step

        with localcontext(ARITHMETIC):
            lowest, highest = snapped(self.minimum, ROUND_CEILING), snapped(self.maximum, ROUND_FLOOR)
            # From between two steps, the first is the way to the nearest.
            start = snapped(n, ROUND_FLOOR if count > 0 else ROUND_CEILING) if count and self.mismatches(n) else n
            new = max(lowest, min(start + count * step, highest))
            return None if lowest > highest or (new - n) * count < 0 else new

    def _wraps(self) -> bool:
        return self.scale.wraps and self.minimum > self.maximum


@lru_cache(maxsize=256)
def _read(scale: Scale, min_text: str, max_text: str, step_text: str, value_text: str) -> StepRange:
    given_minimum = scale.parse(min_text)
    minimum = _or(given_minimum, scale.default_bounds[0])
    maximum = _or(scale.parse(max_text), scale.default_bounds[1])
    if scale is RANGE:
        maximum = max(maximum, minimum)
    base = _or(given_minimum, _or(scale.parse(value_text), Decimal(scale.default_base)))
    return StepRange(scale, minimum, maximum, _parse_step(scale, step_text), base)


def _parse_step(scale: Scale, text: str) -> Decimal | None:
    if text.lower() == "any":
        return None
    step = parse_number(text)
    if step is None or step <= 0:
        step = Decimal(scale.default_step)
    if scale.rounds_step == "before scaling":
        step = max(_round(step), _ONE)
    step = ARITHMETIC.multiply(step, scale.step_factor)
    return max(_round(step), _ONE) if scale.rounds_step == "after scaling" else step


def _round(n: Decimal) -> Decimal:
    return n.to_integral_value(ROUND_HALF_UP)


def _or(n: Decimal | None, default: Decimal) -> Decimal:
    return default if n is None else n
