"""A WSGI app's stream or long poll, read on a thread so that the app may sleep or wait."""

import sys
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from contextvars import Context, ContextVar

from wci_sim.net.connections import Connection, End
from wci_sim.net.messages import Request, Response
from wci_sim.net.wsgi_polls import waiter_in

# A thread that has not come to rest by then goes by real time, and is no longer waited for.
_PATIENCE_SECONDS = 0.25
_POLL_SECONDS = 0.0005

prepare_thread: ContextVar[Callable[[], None]] = ContextVar("prepare_thread", default=lambda: None)


class WsgiStream(Connection):
    def __init__(self, request: Request, arrived: threading.Event, head: Response) -> None:
        """The app fills `head` in before its first chunk."""
        super().__init__(request, arrived)
        self._head = head
        self._is_overdue = False

    def add(self, chunk: bytes) -> None:
        if self.head is None and self._head.status:
            self.put(self._head)
        self.put(chunk)

    def start(self, chunks: Generator[bytes, None, None], context: Context) -> None:
        self._thread = threading.Thread(target=context.run, args=(self._read, chunks), name="wci-sim-wsgi", daemon=True)
        self._thread.start()

    def _read(self, chunks: Generator[bytes, None, None]) -> None:
        try:
            prepare_thread.get()()
            with closing(chunks):
                for chunk in chunks:
                    self.add(chunk)
                    if self.has_ended:
                        break
        except BaseException as error:
            self.put(error)
        self.put(End())

    def run_until_idle(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while self.is_working and time.monotonic() < end:
            self._thread.join(_POLL_SECONDS)
        self._is_overdue = self.is_working

    def settle(self) -> None:
        self.run_until_idle(0 if self._is_overdue else _PATIENCE_SECONDS)

    def abort(self) -> None:
        """A thread cannot be stopped. It ends at its next chunk."""
        self.run_until_idle(_PATIENCE_SECONDS)

    @property
    def is_released(self) -> bool:
        return not self._thread.is_alive()

    @property
    def is_working(self) -> bool:
        """False while it waits for a queue, an event or a condition that nobody has notified."""
        return self._thread.is_alive() and not waiter_in(sys._current_frames().get(self._thread.ident or 0))
