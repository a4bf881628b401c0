"""Cutting the steps that led to a fault down to those that it needs."""

from collections.abc import Container, Iterator
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any

from wci_sim.fuzz.visit import SetupError, Target, Visit
from wci_sim.session.outcomes import within
from wci_sim.session.steps import Fields, format_line

#: For one fault.
SHRINKING_RUNS = 1000
_PLAIN_VALUES = ("a", "1")


class Shrinker:
    """Every candidate runs in a new session, and `best` is always a visit in which the fault did happen."""

    def __init__(self, target: Target, key: tuple[str, str], first: Visit, entrances: Container[str]) -> None:
        self.best = first
        self.was_repeated = False
        self._target, self._key, self._entrances = target, key, entrances
        self._tried: set[str] = set()

    @property
    def steps(self) -> list[Fields]:
        return self.best.steps[: self.best.faults[self._key][1]]

    def shrink(self) -> None:
        self.was_repeated = self._attempt(self.steps)
        size = None
        while self.was_repeated and size != (size := self._size()):
            self._remove_steps()
            self._simplify_values()

    def _size(self) -> str:
        return repr(self.steps)

    def _attempt(self, steps: list[Fields]) -> bool:
        text = "".join(map(format_line, steps))
        if text in self._tried or len(self._tried) >= SHRINKING_RUNS:
            return False
        self._tried.add(text)
        with suppress(SetupError), Visit(self._target) as visit:
            for step in steps:
                if self._key not in visit.faults:
                    visit.take(step)
            if self._key in visit.faults:
                self.best = visit
                return True
        return False

    def _remove_steps(self) -> None:
        """Runs of steps, long before short. Halving finds most; only a short list can afford every length."""
        length = len(self.steps) - 1
        while length > 0:
            start = 0
            while start + length < len(self.steps):
                if not any(map(self._attempt, self._without(start, start + length))):
                    start += 1 if len(self.steps) <= 20 else max(1, length // 3)
            length = min(length - 1 if len(self.steps) <= 20 or length < 8 else length * 2 // 3, len(self.steps) - 1)

    def _without(self, start: int, end: int) -> Iterator[list[Fields]]:
        steps, urls = self.steps, self.best.urls
        if end - start > 1 and urls[end] in self._entrances and urls[start] != urls[end]:
            yield [*steps[:start], {"open": within(self.best.session.trace.origin, urls[end])}, *steps[end:]]
        yield steps[:start] + steps[end:]

    def _simplify_values(self) -> None:
        for number in range(len(self.steps)):
            while number < len(self.steps) and self.steps[number].get("action") == "fill":
                steps = self.steps
                simpler = _simpler(steps[number]["value"])
                if not any(self._attempt(_with_value(steps, number, value)) for value in simpler):
                    break


def _with_value(steps: list[Fields], number: int, value: Any) -> list[Fields]:
    """Fields that had the same value keep having it, since they may have to, like a password and its repetition."""
    old = steps[number]["value"]
    twins = [at for at in (number, number + 1) if at < len(steps) and steps[at].get("value") == old]
    return [{**step, "value": value} if at in twins else step for at, step in enumerate(steps)]


def _simpler(text: str) -> Iterator[str]:
    """Nearer to zero, shorter or plainer, the boldest first."""
    if text in _PLAIN_VALUES:
        return
    yield from _PLAIN_VALUES
    with suppress(InvalidOperation):
        if (number := Decimal(text)).is_finite() and text.isascii() and len(text) < 30 and number.adjusted() < 30:
            whole = int(number)
            yield from [str(whole)] if str(whole) != text and len(str(whole)) <= len(text) else []
            for power in range(1, abs(whole).bit_length()):
                yield str(whole - (abs(whole) >> power) * (1 if whole > 0 else -1))
            return
    cut = len(text) // 2
    while cut:
        starts = range(0, len(text), cut) if len(set(text)) > 1 and len(text) <= 60 else (0, len(text) - cut)
        yield from (text[:start] + text[start + cut :] for start in starts)
        cut //= 2
