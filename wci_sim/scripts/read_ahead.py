"""Answers that travel before they are asked for.

Frameworks read the same few things about the focused field in nearly every listener. Each would be a round trip.
"""

from typing import Any

from wci_sim.scripts.bindings import table

QUICK_GETTERS = frozenset(
    (
        "Document.activeElement",
        "HTMLElement.contentEditable",
        *(f"HTMLInputElement.{name}" for name in ("type", "value", "defaultValue", "checked")),
        *(f"TextSelection.{name}" for name in ("selectionStart", "selectionEnd")),
    )
)
_KEPT = 8
_LONGEST_TEXT = 200


class ReadAhead:
    def __init__(self) -> None:
        self._latest: dict[tuple[int, int], None] = {}
        """The operation and the handle of each of the latest reads."""

    def note(self, operation: int, handle: int) -> None:
        self._latest[operation, handle] = self._latest.pop((operation, handle), None)
        if len(self._latest) > _KEPT:
            del self._latest[next(iter(self._latest))]

    def answers(self, objects: dict[int, Any]) -> list[tuple[int, int, object]]:
        operations, answers = table().operations, []
        for operation, handle in self._latest:
            if isinstance(target := objects.get(handle), operations[operation].receiver):
                value = operations[operation].run(target)
                if not isinstance(value, str) or len(value) <= _LONGEST_TEXT:
                    answers.append((operation, handle, value))
        return answers
