"""Taking the caller's thread back from a WSGI view that turns out to be a long poll."""

import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import TypeVar

T = TypeVar("T")

_POLL_SECONDS = 0.05
# Who waits in these waits for work that is under way, and not for news.
_POOLS = ("asgiref.", "concurrent.futures.", "multiprocessing.", "wci_sim.")


class _Interruption(BaseException):
    """No framework makes an error page of it."""


def unless_it_waits(work: Callable[[], T], seconds: float) -> T | None:
    """None if, after that long, it was found waiting for news. It has then been unwound by an exception."""
    done = threading.Event()
    watcher = threading.Thread(target=_watch, args=(threading.get_ident(), done, seconds), name="wci-sim-poll")
    watcher.start()
    try:
        try:
            return work()
        finally:
            done.set()
            watcher.join()
    except _Interruption:
        return None


def waiter_in(frame: FrameType | None) -> "threading.Lock | None":
    """The lock by which a thread waits for a queue, an event or a condition that nobody has notified."""
    if frame is None or frame.f_code is not threading.Condition.wait.__code__:
        return None
    waiter = frame.f_locals.get("waiter")
    return waiter if waiter in frame.f_locals["self"]._waiters else None


def _watch(thread: int, done: threading.Event, seconds: float) -> None:
    while not done.wait(seconds):
        import ctypes

        frame, seconds = sys._current_frames()[thread], _POLL_SECONDS
        waiter = None if _is_in_a_pool(frame) else waiter_in(frame)
        if waiter or _sleeps_in_a_loop(frame):
            # https://docs.python.org/3/c-api/init.html#c.PyThreadState_SetAsyncExc
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(_Interruption))
            if waiter:
                waiter.release()
            return


def _is_in_a_pool(frame: FrameType | None) -> bool:
    while frame is not None and frame.f_globals.get("__name__") in ("queue", "threading"):
        frame = frame.f_back
    return frame is not None and frame.f_globals.get("__name__", "").startswith(_POOLS)


def _sleeps_in_a_loop(frame: FrameType) -> bool:
    import dis

    jumps = (each for each in dis.get_instructions(frame.f_code) if "JUMP_BACKWARD" in each.opname)
    return "sleep" in frame.f_code.co_names and any(each.argval <= frame.f_lasti <= each.offset for each in jumps)
