"""Values for the inputs that have a minimum, a maximum and a step: numbers, dates and times."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

from hypothesis import strategies as st

from wci_sim.dom import InputElement
from wci_sim.dom.syntax import steps
from wci_sim.dom.syntax.numbers import format_number

# How many steps to either side of the usual value are drawn from, where the input sets no limit.
_OPEN_RANGE = 120
# An input that takes no more values than this gets every one.
_ENUMERATED = 130
_DAYS = ("2028-02-29", "2026-12-31", "2026-01-01", "1970-01-01", "1969-12-31", "2038-01-20", "0001-01-01", "9999-12-31")
_NUMBERS = (*map(str, (0, -1, 1, 10, 18, 50, 99, 100, 255, 256, 1000, 65536, 2**31)), "1e19", "0.1", "0.001")


def _moment(milliseconds: Decimal) -> datetime:
    return datetime(1970, 1, 1) + timedelta(milliseconds=int(milliseconds))


def _time(milliseconds: Decimal) -> str:
    return _moment(milliseconds).time().isoformat("milliseconds").removesuffix(".000").removesuffix(":00")


# How to write a number, the ordinary values, and those at which programs tend to go wrong.
_SCALES: dict[steps.Scale, tuple[Callable[[Decimal], str], tuple[str, ...], tuple[str, ...]]] = {
    steps.NUMBER: (format_number, ("2", "1", "5", "30"), _NUMBERS),
    steps.RANGE: (format_number, ("2", "50"), _NUMBERS),
    steps.DATE: (lambda n: _moment(n).date().isoformat(), ("2036-06-16", "2036-06-19", "1990-05-17"), _DAYS),
    steps.MONTH: (
        lambda n: f"{1970 + int(n) // 12:04}-{int(n) % 12 + 1:02}",
        ("2036-06", "2036-09", "1990-05"),
        ("2026-01", "2028-02", "2026-12", "0001-01", "9999-12"),
    ),
    steps.WEEK: (
        lambda n: "{:04}-W{:02}".format(*_moment(n).isocalendar()),
        ("2036-W20", "2036-W23"),
        ("2026-W01", "2026-W53"),
    ),
    steps.TIME: (_time, ("10:00", "14:00", "19:00"), ("00:00", "12:00", "23:59")),
    steps.LOCAL_DATETIME: (
        lambda n: f"{_moment(n).date()}T{_time(n)}",
        ("2036-06-16T10:00", "2036-06-19T14:00", "1990-05-17T10:00"),
        tuple(f"{day}T{time}" for day, time in zip(_DAYS, ("00:00", "23:59") * 4, strict=True)),
    ),
}


def values_of(
    field: InputElement, scale: steps.Scale
) -> tuple[tuple[str, ...], tuple[str, ...], st.SearchStrategy[str]]:
    write, ordinary, tricky = _SCALES[scale]
    allowed = steps.StepRange.read(scale, field.attr)
    step = allowed.step or Decimal(scale.step_factor) / 100

    def written(numbers: Iterable[Decimal | None]) -> tuple[str, ...]:
        texts = []
        for number in numbers:
            if number is not None and number.is_finite():
                with suppress(OverflowError):  # outside the years 1 to 9999
                    texts.append(write(number))
        return tuple(dict.fromkeys(texts))

    def is_valid(text: str) -> bool:
        return scale.parse(text) is not None and not any(field.kind.problems(field, text))

    def steps_from_base(number: Decimal, rounding: str) -> Decimal:
        return ((number - allowed.base) / step).to_integral_value(rounding)

    lowest = allowed.base + step * steps_from_base(allowed.minimum, ROUND_CEILING)
    highest = allowed.base + step * steps_from_base(allowed.maximum, ROUND_FLOOR)
    # One step inside, so that a fault at a boundary does not stop every submission.
    inner = (lowest + step, highest - step) if highest - lowest >= 2 * step else (lowest, lowest)
    on_steps = (allowed.base + step * steps_from_base(scale.parse(each) or step, ROUND_FLOOR) for each in ordinary)
    middles = [max(inner[0], min(number, inner[1])) for number in on_steps]
    count = int((highest - lowest) / step) + 1 if (highest - lowest).is_finite() else 0
    # A program has boundaries of its own, such as the quantity at which a discount begins.
    between = [lowest + number * step for number in range(1, count - 1)] if count <= _ENUMERATED else []
    usual = written(middles + between) or (field.min,)

    limits = written([highest, lowest, highest - step, lowest + step, highest + step, lowest - step])
    # A number input sends its text as it was typed.
    spellings = [f"{usual[0]}.0", f"{usual[0]}e0"] if scale is steps.NUMBER else []
    boundaries = (*limits, *filter(is_valid, [*tricky, *spellings]), *written([middles[0] + step / 2]), "")

    below = int((middles[0] - lowest) / step) if lowest.is_finite() else _OPEN_RANGE
    above = int((highest - middles[0]) / step) if highest.is_finite() else _OPEN_RANGE
    counts = st.integers(-max(below, 0), max(above, 0))
    valid = counts.map(lambda count: (*written([middles[0] + count * step]), *usual)[0])
    return usual, tuple(dict.fromkeys(boundaries)), valid
