"""Frees dropped pages without a full collection, whose cost grows with the host program.

A document is a reference cycle that holds a large native tree, which the collector cannot see. So markup is counted
here. As it piles up, the young generations are collected, and then `free_dropped_pages` looks at the older pages alone.
"""

import gc
import sys
import threading
import weakref
from collections import Counter
from functools import partial
from itertools import chain
from types import FrameType, ModuleType
from typing import Any

_MEGABYTE = 1 << 20
_MARKUP_PER_BLOCK = 100
_MARKUP_PER_OBJECT = 500
"""Parsing this many bytes takes about as long as `free_dropped_pages` spends on an object."""
_FOLLOWED_MODULES = ("wci_sim.", "builtins", "collections", "functools", "msgspec")

_documents: dict[int, weakref.ref[Any]] = {}
_lock = threading.Lock()


class Weight:
    """Counts for `size` bytes of markup while it lives. The tally is the process's, as the collector is."""

    _total = 0
    _young = _middle = _old = 0
    """The least that the total has been since each generation was collected."""
    _blocks = 0
    """How many Python had allocated after the middle generation was last collected."""
    _held_objects = 0

    def __init__(self, size: int) -> None:
        self._size = size
        Weight._young = min(Weight._young, Weight._total)
        Weight._total += size
        if Weight._total > Weight._young + _MEGABYTE and _lock.acquire(blocking=False):
            try:
                Weight._make_room()
            finally:
                _lock.release()

    def __del__(self) -> None:
        type(self)._total -= self._size

    @classmethod
    def _make_room(cls) -> None:
        cls._middle, cls._old = min(cls._middle, cls._young), min(cls._old, cls._young)
        gc.collect(0)
        if cls._total > cls._middle + 3 * _MEGABYTE:
            gc.collect(1)
            if cls._needs_sweep():
                cls._held_objects = free_dropped_pages()
                cls._old, cls._blocks = cls._total, sys.getallocatedblocks()
            cls._middle = cls._total
        cls._young = cls._total

    @classmethod
    def _needs_sweep(cls) -> bool:
        earlier, cls._blocks = cls._blocks, sys.getallocatedblocks()
        # Pages that leave many objects set off the collector by themselves, and it is quicker with those.
        if gc.isenabled() and (cls._blocks - earlier) * _MARKUP_PER_BLOCK > cls._total - cls._middle:
            return False
        # The wait grows with what is held, which keeps the cost linear for a program that does hold its pages.
        return cls._total > 2 * cls._old + 4 * _MEGABYTE + _MARKUP_PER_OBJECT * cls._held_objects


def track(document: object) -> None:
    """Have `free_dropped_pages` look at it."""
    key = id(document)
    _documents[key] = weakref.ref(document, partial(_documents.pop, key))


def free_dropped_pages() -> int:
    """Do what the collector does, for documents and what hangs on them. Gives the number of objects still held.

    An object with more references than these objects have to it is held from outside, and so is all that it leads to.
    Nothing can reach the others, so emptying them is safe, and breaks their cycles.
    """
    if not getattr(sys, "_is_gil_enabled", lambda: True)():
        return 0  # No count would stand still. Such a Python has one generation, which has just been collected.
    objects = [object(), *_around_documents()]
    counts, referents = _snapshot(objects)
    inner = Counter(map(id, filter(gc.is_tracked, chain.from_iterable(referents.values()))))
    own = counts[0]  # What the counting itself adds: nothing else refers to the first object.
    held = {key for key, count in zip(referents, counts, strict=True) if count - own > inner.get(key, 0)}
    while held:
        held = referents.keys() & map(id, chain.from_iterable([referents.pop(key) for key in held]))
    kinds = set(filter(_may_be_emptied, set(map(type, objects))))
    for garbage in [each for each in objects if type(each) in kinds and id(each) in referents]:
        # A weak table could still hand its members to another thread.
        if id(garbage) in _documents or not weakref.getweakrefcount(garbage):
            vars(garbage).clear()
    return len(objects) - len(referents)


def _snapshot(objects: list[Any]) -> tuple[list[int], dict[int, list[Any]]]:
    """The reference count of each, and by its id what it refers to. No thread or finalizer runs in between."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        both: list[Any] = list(chain(map(sys.getrefcount, objects), map(gc.get_referents, objects)))
    finally:
        if was_enabled:
            gc.enable()
    return both[: len(objects)], dict(zip(map(id, objects), both[len(objects) :], strict=True))


def _around_documents() -> list[Any]:
    """The documents and what they lead to, short of modules, classes and the objects of other libraries."""
    found: list[Any] = []
    seen = {id(vars(module)) for module in list(sys.modules.values()) if type(module) is ModuleType}
    level = [reference() for reference in list(_documents.values())]
    while level:
        by_id = dict(zip(map(id, level), level, strict=True))
        followed = set(filter(_is_followed, set(map(type, level))))
        level = [each for key, each in by_id.items() if key not in seen and type(each) in followed]
        seen.update(by_id)
        found += level
        level = list(filter(gc.is_tracked, gc.get_referents(*level)))
    return found


def _is_followed(kind: type) -> bool:
    return str(kind.__module__).startswith(_FOLLOWED_MODULES) and not issubclass(kind, type | ModuleType | FrameType)


def _may_be_emptied(kind: type) -> bool:
    """A finalizer needs its object's fields."""
    return kind.__module__.startswith("wci_sim.") and bool(kind.__dictoffset__) and not hasattr(kind, "__del__")
