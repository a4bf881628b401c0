"""A many-to-many table between elements and whatever they depend on."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable
from typing import TypeVar

from wci_sim.dom.search import Handle
from wci_sim.forks import Cache, Forkable

Key = TypeVar("Key")
Value = TypeVar("Value")

REMEMBERED = 1000
"""How many nodes that have gone are known again if they come back."""


class Relation(Forkable):
    _members: Cache[dict[Hashable, dict[Handle, None]] | None] = None

    def __init__(self) -> None:
        self._keys: dict[Handle, tuple[Hashable, ...]] = {}
        self._members = None
        """Made when first needed, since most pages never change."""

    def members(self, key: Hashable) -> Collection[Handle]:
        if self._members is None:
            self._members = {}
            for handle, keys in self._keys.items():
                for each in keys:
                    self._members.setdefault(each, {})[handle] = None
        return self._members.get(key, ())

    def has(self, key: Hashable) -> bool:
        return bool(self.members(key))

    def keys(self, handle: Handle) -> tuple[Hashable, ...]:
        return self._keys.get(handle, ())

    def set(self, handle: Handle, keys: Iterable[Hashable]) -> None:
        old, new = self._keys.pop(handle, ()), tuple(keys)
        if new:
            self._keys[handle] = new
        if self._members is not None and new != old:
            for key in set(old):
                del self._members[key][handle]
                if not self._members[key]:
                    del self._members[key]
            for key in new:
                self._members.setdefault(key, {})[handle] = None


def pruned(table: dict[Key, Value], is_current: Callable[[Key], bool]) -> dict[Key, Value]:
    """The entries that are current, and the latest of the rest."""
    first_kept = len(table) - REMEMBERED
    return {key: value for number, (key, value) in enumerate(table.items()) if number >= first_kept or is_current(key)}
