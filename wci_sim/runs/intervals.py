"""Estimates with 95% confidence intervals."""

import math

import msgspec

from wci_sim.runs.tables import percent

_Z = 1.959964
# Student's t for the fewest degrees of freedom, where the series in `_student` is not yet close.
_SMALL_T = (12.706, 4.303, 3.182, 2.776, 2.571)


class Estimate(msgspec.Struct, frozen=True):
    """A share, and the ends of its 95% confidence interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return percent(self.value) + ("" if self.low == self.high else f" ({self.interval})")

    @property
    def interval(self) -> str:
        return f"{percent(self.low)} to {percent(self.high)}"


def rate(successes: float, trials: float) -> Estimate:
    """Wilson's score interval, which holds for few trials and for rates near 0 and 1."""
    share, weight = successes / trials, _Z**2 / trials
    centre = (share + weight / 2) / (1 + weight)
    margin = math.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return Estimate(share, centre - margin if share else 0.0, centre + margin if share < 1 else 1.0)


def mean(count: int, total: float, squares: float, *, least: float = 0.0) -> Estimate:
    """Student's interval for shares from `least` to 1, given their sum and that of their squares. One has none."""
    value = total / count
    variance = max(0.0, squares - total * value) / (count - 1) if count > 1 else 0.0
    margin = _student(count - 1) * math.sqrt(variance / count)
    return Estimate(*(round(each, 6) for each in (value, max(least, value - margin), min(1.0, value + margin))))


def _student(freedom: int) -> float:
    """By the Cornish-Fisher expansion."""
    if freedom <= len(_SMALL_T):
        return _SMALL_T[freedom - 1]
    return _Z + 2.37227 / freedom + 2.8225 / freedom**2 + 2.55585 / freedom**3
