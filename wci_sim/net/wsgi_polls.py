"""Taking the caller's thread back from a WSGI view that turns out to be a long poll."""

import sys
import threading
import time
from collections.abc import Callable
from types import FrameType
from typing import NamedTuple, TypeVar

T = TypeVar("T")

_POLL_SECONDS = 0.05
# Who waits in these waits for work that is under way, and not for news.
_POOLS = ("asgiref.", "concurrent.futures.", "multiprocessing.", "wci_sim.")


class _Interruption(BaseException):
    """No framework makes an error page of it."""


class _WatchedCall(NamedTuple):
    thread: int
    deadline: float
    lock: "threading.Lock"
    """Held to end it, so that it is not interrupted afterwards."""


class _Watchdog:
    """One thread for all calls, as starting one takes as long as a request. It ends when it finds none."""

    def __init__(self) -> None:
        self.calls: set[_WatchedCall] = set()
        self._thread: threading.Thread | None = None

    def watch(self, call: _WatchedCall) -> None:
        self.calls.add(call)
        if (thread := self._thread) is None or not thread.is_alive():  # It is not, in a process that was forked.
            self._thread = thread = threading.Thread(target=self._run, name="wci-sim-watchdog", daemon=True)
            thread.start()

    def _run(self) -> None:
        while self.calls or self._thread is threading.current_thread():
            time.sleep(_POLL_SECONDS)
            for call in self.calls.copy():
                with call.lock:
                    if call in self.calls and time.monotonic() > call.deadline and _interrupt(call.thread):
                        self.calls.discard(call)
            if not self.calls:
                self._thread = None  # Before the last look, so that any later call starts another.


_watchdog = _Watchdog()


def unless_it_waits(work: Callable[[], T], seconds: float) -> T | None:
    """None if, after that long, it was found waiting for news. It has then been unwound by an exception."""
    call = _WatchedCall(threading.get_ident(), time.monotonic() + seconds, threading.Lock())
    try:
        try:
            _watchdog.watch(call)
            return work()
        finally:
            with call.lock:
                _watchdog.calls.discard(call)
    except _Interruption:
        return None


def waiter_in(frame: FrameType | None) -> "threading.Lock | None":
    """The lock by which a thread waits for a queue, an event or a condition that nobody has notified."""
    if frame is None or frame.f_code is not threading.Condition.wait.__code__:
        return None
    waiter = frame.f_locals.get("waiter")
    return waiter if waiter in frame.f_locals["self"]._waiters else None


def _interrupt(thread: int) -> bool:
    """Only if it waits for news: https://docs.python.org/3/c-api/init.html#c.PyThreadState_SetAsyncExc"""
    import ctypes

    frame = sys._current_frames().get(thread)
    waiter = None if _is_in_a_pool(frame) else waiter_in(frame)
    if frame is None or not (waiter or _sleeps_in_a_loop(frame)):
        return False
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(_Interruption))
    if waiter:
        waiter.release()
    return True


def _is_in_a_pool(frame: FrameType | None) -> bool:
    while frame is not None and frame.f_globals.get("__name__") in ("queue", "threading"):
        frame = frame.f_back
    return frame is not None and frame.f_globals.get("__name__", "").startswith(_POOLS)


def _sleeps_in_a_loop(frame: FrameType) -> bool:
    import dis

    jumps = (each for each in dis.get_instructions(frame.f_code) if "JUMP_BACKWARD" in each.opname)
    return "sleep" in frame.f_code.co_names and any(each.argval <= frame.f_lasti <= each.offset for each in jumps)
