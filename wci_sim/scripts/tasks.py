"""The page's event loop, on the session's clock: https://html.spec.whatwg.org/multipage/webappapis.html#event-loops"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from wci_sim.scripts.service import Service

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm

# The standard slows down timers that set each other without end.
_FREE_NESTING, _NESTED_TIMER_MS = 5, 4
# Other tasks take no time here, so a chain of them, such as polling, gets a pause now and then for the same reason.
_FREE_CHAIN, _CHAIN_PAUSE_MS = 50, 100
# Sums of seconds since 1970 are only this exact.
_SLACK_SECONDS = 1e-5


class Tasks(Service):
    def __init__(self, realm: Realm) -> None:
        super().__init__(realm)
        self.is_running = False
        self._heap: list[tuple[float, int, int, int, Callable[..., object], tuple[Any, ...]]] = []
        self._queued = 0
        self._scheduled: dict[int, None] = {}
        self._nesting = self.chain = 0
        self._deadline: float | None = None

    @property
    def next_due(self) -> float | None:
        heap = self._heap
        while heap and heap[0][4] is _run_callback and heap[0][5][0] not in self._scheduled:
            heapq.heappop(heap)
        return heap[0][0] if heap else None

    def schedule(self, callback: int, delay_ms: float | None) -> None:
        """Run one of the script's callbacks: as a timer, or without a delay as any other task."""
        self._scheduled[callback] = None
        if delay_ms is None:
            self.queue(_run_callback, callback)
        else:
            delay_ms = max(delay_ms, _NESTED_TIMER_MS if self._nesting > _FREE_NESTING else 0)
            self._push(delay_ms, self._nesting + 1, _run_callback, (callback,))

    def cancel(self, callback: int) -> None:
        self._scheduled.pop(callback, None)

    def queue(self, function: Callable[..., object], *arguments: object, delay_ms: float = 0) -> None:
        """Call `function(realm, *arguments)` soon. It must hold no state, as a fork shares it."""
        self._push(delay_ms, 0, function, arguments)

    def queue_for(self, other: Realm, function: Callable[..., object], *arguments: object) -> None:
        """As `queue`, for another page. The chain goes on there, or two pages could answer each other without end."""
        with other.tasks.carrying_on(self.chain):
            other.tasks.queue(function, *arguments)

    @contextmanager
    def carrying_on(self, chain: int) -> Iterator[None]:
        """What is queued in here follows a chain of that many tasks."""
        own_chain, self.chain = self.chain, chain
        try:
            yield
        finally:
            self.chain = own_chain

    def catch_up(self) -> None:
        """Take what has fallen due since `due_now` began."""
        self._deadline = self.realm.document.clock.now()

    @contextmanager
    def due_now(self) -> Iterator[None]:
        """A real clock moves on while tasks run. In here, what they queue without a delay is due all the same."""
        self._deadline = self.realm.document.clock.now()
        try:
            yield
        finally:
            self._deadline = None

    def run_next(self) -> bool:
        due = self.next_due
        if due is None or self._deadline is None or due > self._deadline + _SLACK_SECONDS:
            return False
        _, _, self._nesting, self.chain, function, arguments = heapq.heappop(self._heap)
        self.is_running = True
        try:
            function(self.realm, *arguments)
            self.realm.run_jobs()
        finally:
            self.is_running, self._nesting, self.chain = False, 0, 0
        return True

    def clear(self) -> None:
        self._heap.clear()

    def _push(self, delay_ms: float, nesting: int, function: Callable[..., object], arguments: tuple[Any, ...]) -> None:
        if not delay_ms and self.chain >= _FREE_CHAIN:
            delay_ms = _CHAIN_PAUSE_MS
        start = self.realm.document.clock.now() if delay_ms or self._deadline is None else self._deadline
        due = round(start + delay_ms / 1000, 5)
        self._queued += 1
        heapq.heappush(self._heap, (due, self._queued, nesting, 0 if delay_ms else self.chain + 1, function, arguments))


def _run_callback(realm: Realm, callback: int) -> None:
    realm.tasks.cancel(callback)
    realm.calls.enter("runTask", callback, runs_jobs=True)
