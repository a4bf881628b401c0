"""Time, always injected: virtual for in-process sites, real for live ones."""

import math
import time
from datetime import UTC, datetime
from functools import lru_cache
from typing import Protocol, Self

from wci_sim.errors import UsageError

START = datetime(2026, 1, 1, tzinfo=UTC).timestamp()
_END = datetime(9999, 1, 1, tzinfo=UTC).timestamp()


class Clock(Protocol):
    def now(self) -> float:
        """Seconds since the Unix epoch."""

    def sleep(self, seconds: float) -> None:
        """Let that much time pass."""

    def fork(self) -> Self:
        """A clock that shows the same time and moves on its own."""


class VirtualClock:
    """Stands still until something sleeps on it, which takes no real time."""

    def __init__(self, start: float = START) -> None:
        self._now = start

    def now(self) -> float:
        """Seconds since the Unix epoch."""
        return self._now

    def sleep(self, seconds: float) -> None:
        """Let that much time pass."""
        self._now = deadline(self, seconds)

    def fork(self) -> Self:
        """The clock for a fork of the session."""
        return type(self)(self._now)


class RealClock:
    """The machine's own time, for live sites."""

    def now(self) -> float:
        """Seconds since the Unix epoch."""
        return time.time()

    def sleep(self, seconds: float) -> None:
        """Let that much time pass."""
        time.sleep(seconds)

    def fork(self) -> Self:
        """The clock for a fork of the session."""
        return self


def deadline(clock: Clock, seconds: float) -> float:
    """The time after a wait of `seconds`, which must be a wait that a clock can make."""
    if not isinstance(seconds, int | float):
        raise UsageError(f"a wait takes a number of seconds, not {type(seconds).__name__}")
    now = clock.now()
    if not 0 <= seconds <= _END - now:
        raise UsageError(f"cannot wait {seconds} seconds: time moves forward, and no further than the year 9998")
    return now + seconds


@lru_cache(maxsize=1)
def timestamp(seconds: float) -> str:
    """The wire form of a time, such as `2026-01-01T00:00:00.000Z`."""
    whole, milliseconds = divmod(math.floor(seconds * 1000 + 0.5), 1000)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(whole))}.{milliseconds:03}Z"
