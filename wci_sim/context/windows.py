"""Rate limits as sliding windows."""

import math
from collections import deque
from collections.abc import Iterable

from wci_sim.context.rules import Rate
from wci_sim.forks import Forkable, Shallow


class RateWindow(Forkable):
    _events: Shallow[deque[tuple[float, int]]]

    def __init__(self, rate: Rate, events: Iterable[tuple[float, int]] = ()) -> None:
        self.rate = rate
        # How many happened at each time, oldest first. On a clock that stands still, that is a single entry.
        self._events = deque(events)
        self._used = sum(count for _, count in self._events)

    def record(self, now: float) -> None:
        events = self._events
        self._used += 1
        if events and events[-1][0] == now:
            events[-1] = (now, events[-1][1] + 1)
        else:
            events.append((now, 1))
            while events[0][0] + self.rate.seconds < now:
                self._used -= events.popleft()[1]

    def delay(self, now: float) -> float:
        """Seconds until there is room for one more."""
        excess = self._used - self.rate.count
        if excess < 0:
            return 0.0
        for time, count in self._events:
            excess -= count
            if excess < 0:
                return _wait(now, time + self.rate.seconds)
        return math.inf


def _wait(now: float, until: float) -> float:
    seconds = max(0.0, until - now)
    while now + seconds < until:  # rounding fell short
        seconds = math.nextafter(seconds, math.inf)
    return seconds


def with_rates(windows: tuple[RateWindow, ...], rates: frozenset[Rate]) -> tuple[RateWindow, ...]:
    """A window for each rate. A new one starts with the events that the longest of the others remembers."""
    if not rates:
        return windows
    longest = max(windows, key=lambda window: window.rate.seconds, default=None)
    new_rates = sorted(rates.difference(window.rate for window in windows))
    return windows + tuple(RateWindow(rate, longest._events if longest else ()) for rate in new_rates)
