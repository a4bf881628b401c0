"""An event loop on a thread of its own, so that plain code can wait for a coroutine even inside a running loop."""

import asyncio
import threading
from collections.abc import Awaitable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")

# How long the collector, or the interpreter's exit, waits for a loop to end.
_JOIN_SECONDS = 2.0


class LoopThread:
    def __init__(self, name: str, loop: asyncio.AbstractEventLoop | None = None) -> None:
        self._loop = loop or asyncio.new_event_loop()
        self._stopped = asyncio.Event()
        self._thread = threading.Thread(target=self._serve, name=name, daemon=True)
        self._thread.start()

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._stopped.wait())

    def start(self, work: Awaitable[T]) -> Future[T | BaseException]:
        return asyncio.run_coroutine_threadsafe(outcome_of(work), self._loop)

    def run(self, work: Awaitable[T], seconds: float | None = None, if_late: Exception | None = None) -> T:
        """The time is kept here and not on the loop, which the work may have blocked."""
        future = self.start(work)
        try:
            outcome = future.result(seconds)
        except TimeoutError as error:
            raise if_late or error from None
        finally:
            future.cancel()
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    def stop(self) -> None:
        self._loop.call_soon_threadsafe(self._stopped.set)
        self.join()

    def join(self) -> None:
        if threading.current_thread() is not self._thread:
            self._thread.join(_JOIN_SECONDS)


async def outcome_of(work: Awaitable[T]) -> T | BaseException:
    """An exception as a value: raised, asyncio would swap some for others, and SystemExit would end the loop."""
    try:
        return await work
    except BaseException as error:
        return error
