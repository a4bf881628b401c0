"""An app's event loop, which tells when it is idle, and whose time can follow a session's clock."""

import asyncio
import heapq
import math
import selectors
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import filterfalse
from typing import Any, NamedTuple
from weakref import WeakSet

from wci_sim.errors import RequestError
from wci_sim.loops import LoopThread
from wci_sim.net import bodies, connections

# A loop that has turned this often without a break will never take one.
_BUSY_TURNS = 20_000
# After this many timers, the rest of a wait passes at once.
_TIMERS_IN_A_WAIT = 5000
# Sums of seconds since 1970 are only this exact.
_SLACK_SECONDS = 1e-5
_POLL_SECONDS = 0.02
# What waits for a future made in these waits for another task or a timer. Any other may wait for a thread or a socket.
_COORDINATING = ("asyncio.locks", "asyncio.queues", "asyncio.tasks", "asyncio.taskgroups")


class IdleState(NamedTuple):
    """How things stand when the loop has nothing left to run."""

    next_timer: float = math.inf
    """In seconds, if the loop's time stands still."""
    awaited: frozenset[object] = frozenset()
    """Work outside the loop that is worth waiting for."""
    has_threads: bool = False
    has_sockets: bool = False


class _Selector(selectors.DefaultSelector):
    """The loop calls `select` with the time to its next timer, which is zero if it has more to run."""

    def __init__(self) -> None:
        super().__init__()
        self.is_paused = False
        self.idle_waiters: list[asyncio.Future[float]] = []
        self.has_woken = threading.Event()
        self._turns = 0

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if not self.idle_waiters:
            events = super().select(None if self.is_paused and timeout else timeout)
            if timeout != 0:
                self.has_woken.set()
            return events
        events, self._turns = super().select(0), self._turns + 1
        if not (events or timeout == 0) or self._turns > _BUSY_TURNS:
            idle_waiters, self.idle_waiters, self._turns = self.idle_waiters, [], 0
            for idle in idle_waiters:
                if not idle.done():
                    idle.set_result(timeout if self.is_paused and timeout else math.inf)
        return events


class _Loop(asyncio.SelectorEventLoop):
    _scheduled: list[Any]
    """The base class's heap of timers."""

    def __init__(self) -> None:
        self.selector = _Selector()
        self.overdue: set[object] = set()
        """Tasks and threads that have been waited for long enough."""
        self._coordinating: WeakSet[asyncio.Future[Any]] = WeakSet()
        self._threads: WeakSet[asyncio.Future[Any]] = WeakSet()
        self._suspended: list[tuple[Any, float]] = []
        """Timers, each with the time that it has left."""
        self._origin, self._paused_at = time.monotonic(), 0.0
        super().__init__(self.selector)

    def time(self) -> float:
        return self._paused_at if self.selector.is_paused else time.monotonic() - self._origin

    def create_future(self) -> asyncio.Future[Any]:
        future, caller = super().create_future(), sys._getframe(1)
        if caller.f_globals.get("__name__") in _COORDINATING or caller.f_code.co_name == "__aexit__":
            self._coordinating.add(future)
        return future

    def run_in_executor(self, executor: Any, func: Callable[..., Any], *args: Any) -> asyncio.Future[Any]:  # type: ignore[override]
        self._threads.add(future := super().run_in_executor(executor, func, *args))
        return future

    def resume(self) -> None:
        self._origin, self.selector.is_paused = time.monotonic() - self.time(), False

    async def when_idle(self, skipped: float | None) -> IdleState:
        """With `skipped`, time moves on by that much, and then stands still."""
        self._suspend_timers()
        if skipped is not None:
            self._paused_at = self.time() + skipped
            self.selector.is_paused = True
        self.selector.idle_waiters.append(idle := self.create_future())
        next_timer = await idle
        self.selector.has_woken.clear()
        threads = {*(each for each in self._threads if not each.done()), *_anyio_calls()}
        outside = threads.union(filter(self._waits_outside, asyncio.all_tasks(self)))
        self.overdue &= outside
        has_sockets = len(self.selector.get_map()) > 1
        return IdleState(next_timer, frozenset(outside - self.overdue), bool(threads), has_sockets)

    def _suspend_timers(self) -> None:
        """Take out those of forks that are not in use, and put the others back."""
        now, own = self.time(), connections.current_timeline.get()

        def is_suspended(timer: Any) -> bool:
            timeline = timer._context.get(connections.current_timeline)
            return timeline is not None and timeline is not own and timeline.is_suspended and not timer.cancelled()

        taken = [(timer, timer.when() - now) for timer in self._scheduled if is_suspended(timer)]
        woken = [each for each in self._suspended if not is_suspended(each[0])]
        if taken or woken:
            self._suspended = [each for each in self._suspended if is_suspended(each[0])] + taken
            for timer, left in woken:
                timer._when = now + left
            self._scheduled[:] = [*filterfalse(is_suspended, self._scheduled), *(timer for timer, _ in woken)]
            heapq.heapify(self._scheduled)

    def _waits_outside(self, task: asyncio.Task[Any]) -> bool:
        awaited = getattr(task, "_fut_waiter", None)
        return type(awaited) is asyncio.Future and awaited not in self._coordinating


def _anyio_calls() -> tuple[object, ...]:
    """Starlette runs plain functions on anyio's threads, for each of which something borrows a token."""
    to_thread = sys.modules.get("anyio.to_thread")
    return () if to_thread is None else to_thread.current_default_thread_limiter().statistics().borrowers


class PacedLoop(LoopThread):
    """From the first `pass_time` on, its timers fire only there, and while a request is waited for."""

    _loop: _Loop

    def __init__(self, name: str) -> None:
        super().__init__(name, _Loop())
        self.idle_state = IdleState()

    def call(self, function: Callable[..., object], *arguments: object) -> None:
        with suppress(RuntimeError):  # The app has shut down.
            self._loop.call_soon_threadsafe(function, *arguments)

    def pass_time(self, seconds: float) -> None:
        idle = self._poll(0)
        for _ in range(_TIMERS_IN_A_WAIT):
            if idle.next_timer > seconds + _SLACK_SECONDS:
                break
            seconds -= idle.next_timer
            idle = self.run_until_idle(idle.next_timer)
        if seconds > 0:
            self._poll(seconds)

    def run_until_idle(self, skipped: float | None = None) -> IdleState:
        idle = self._poll(skipped)
        end = time.monotonic() + connections.GRACE_SECONDS
        while idle.awaited:
            if time.monotonic() > end:
                self.call(self._loop.overdue.update, idle.awaited)
                break
            self._loop.selector.has_woken.wait(_POLL_SECONDS)
            idle = self._poll()
        return idle

    def run_until(self, done: threading.Event, seconds: float, *, or_idle: bool = False) -> bool:
        """Timers take their real time here, so that a thread or a database can answer before a time-out does."""
        end, waited, timer = time.monotonic() + seconds, 0.0, math.inf
        if done.wait(min(seconds, 0.002)) or not self._loop.selector.is_paused:
            return done.wait(seconds)
        last_chance, idle = end + seconds, self._poll()
        while not done.is_set():
            waited, timer, now = waited if idle.next_timer == timer else 0.0, idle.next_timer, time.monotonic()
            has_timer, has_work = timer <= seconds, idle.awaited or idle.has_sockets
            if now > (last_chance if has_timer else end) or (or_idle and not (has_timer or has_work)):
                if or_idle and seconds:
                    self.call(self._loop.overdue.update, idle.awaited)
                return False
            self._loop.selector.has_woken.wait(min(_POLL_SECONDS, timer - waited))
            waited += time.monotonic() - now
            if has_timer and waited >= timer and not done.is_set():
                seconds, waited, idle = seconds - timer, 0.0, self._poll(timer)
            else:
                idle = self._poll()
        return True

    def resume(self) -> None:
        """Let its time run by itself again."""
        self.call(self._loop.resume)

    def _poll(self, skipped: float | None = None) -> IdleState:
        late = RequestError("the app timed out, as something blocks its event loop")
        self.idle_state = self.run(self._loop.when_idle(skipped), bodies.ANSWER_SECONDS, late)
        return self.idle_state
