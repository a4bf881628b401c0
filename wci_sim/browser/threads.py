"""Playwright gets a thread of its own. An app stays in its caller's, with its database and without an event loop."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any, TypeVar

Value = TypeVar("Value")


class Threads(ThreadPoolExecutor):
    def __init__(self) -> None:
        super().__init__(1, "wci-sim-browser")
        self._asked: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()

    def in_browser(self, work: Callable[[], Value]) -> Value:
        """Until it is done, this thread does what `in_caller` asks."""
        done = self.submit(work)
        done.add_done_callback(lambda _: self._asked.put(None))
        while not done.done():
            if asked := self._asked.get():
                call, answer = asked
                try:
                    answer.set_result(call())
                except Exception as error:
                    answer.set_exception(error)
                finally:
                    answer.cancel()  # if it was interrupted
        return done.result()

    def in_caller(self, call: Callable[[], Value]) -> Value:
        answer: Future[Value] = Future()
        self._asked.put((call, answer))
        return answer.result()
