"""Answers that travel before they are asked for.

Frameworks read the same few things about the focused field in nearly every listener. Each would be a round trip.
"""

from collections.abc import Callable
from typing import Any

from wci_sim.scripts.bindings import table

_KEPT = 10
_LONGEST_TEXT = 200


class ReadAhead:
    def __init__(self) -> None:
        self._latest: dict[int, tuple[int, Callable[[Any], object]]] = {}
        """The handle and the getter of each of the latest reads, by the key that `js/channel.js` makes of them."""
        self._sent: dict[int, object] | None = None

    def note(self, operation: int, handle: int) -> None:
        operations = table().operations
        self._latest[handle * len(operations) + operation] = handle, operations[operation].run
        if len(self._latest) > _KEPT:
            del self._latest[next(iter(self._latest))]

    def answers(self, objects: dict[int, Any]) -> dict[int, object] | bool:
        """The values by their keys, or True if they are those that were sent last."""
        answers = {}
        for key, (handle, read) in self._latest.items():
            if handle in objects and (type(value := read(objects[handle])) is not str or len(value) <= _LONGEST_TEXT):
                answers[key] = value
        if answers == self._sent:
            return True
        self._sent = answers
        return answers
