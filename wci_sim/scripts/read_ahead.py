"""Answers that travel before they are asked for.

Frameworks read the same few things about the focused field in nearly every listener. Each would be a round trip.
"""

from collections.abc import Callable
from typing import Any

from wci_sim.scripts.bindings import table

_KEPT = 10
_OCCASIONS = 100
_LONGEST_TEXT = 200


class ReadAhead:
    """An occasion is a type of event, or an entry point. Only those on which scripts have asked bring the answers."""

    def __init__(self) -> None:
        self._occasions: set[str] = set()
        self._latest: dict[int, tuple[int, Callable[[Any], object]]] = {}
        """The handle and the getter of each of the latest reads, by the key that `js/answers.js` makes of them."""

    def note(self, occasion: str, operation: int, handle: int) -> None:
        if len(self._occasions) < _OCCASIONS:
            self._occasions.add(occasion)
        operations = table().operations
        self._latest[handle * len(operations) + operation] = handle, operations[operation].run
        if len(self._latest) > _KEPT:
            del self._latest[next(iter(self._latest))]

    def answers(self, occasion: str, objects: dict[int, Any]) -> dict[int, object] | None:
        if occasion not in self._occasions:
            return None
        return {
            key: value
            for key, (handle, read) in self._latest.items()
            if handle in objects and (type(value := read(objects[handle])) is not str or len(value) <= _LONGEST_TEXT)
        }
