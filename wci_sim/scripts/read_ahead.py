"""Answers that travel before they are asked for.

A listener tends to read the same things each time, and a library the same on each page. Each would be a round trip.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

from wci_sim.forks import Cache
from wci_sim.scripts.service import Service

Call = tuple[Any, ...]
"""The class of the receiver, the operation, the receiver's handle, and the arguments."""

_OCCASIONS, _CALLS = 100, 32
_FOCUSED = "focused"
"""Stands for the handle of whichever element has the focus."""
_LONGEST: dict[type, int] = {str: 200, list: 4}


class ReadAhead(Service):
    """An occasion is a type of event, or a script. The tab keeps what was read on each before anything was written."""

    occasion: Cache[str] = ""
    """Empty once there has been a write."""
    _sent: Cache[tuple[str, list[Call]]] = "", []

    def answers(self, occasion: str, perform: Callable[[list[Any]], object]) -> object:
        """Begin an entry. Gives the calls that it is likely to make, each with its answer."""
        usual = self.realm.runner.usual_reads
        self.occasion = occasion = occasion and f"{self._origin} {occasion}"
        if not usual.get(occasion):
            return None
        focused, rows, kept = self._focused_handle(), [], []
        for call in usual[occasion]:
            made = [call[1], focused if call[2] == _FOCUSED else call[2], *call[3:]]
            if self._class_of(made[1]) is call[0] and type(outcome := perform(made)) is list and _is_short(outcome[0]):
                rows.append((made, outcome[0]))
                kept.append(call)
        self._sent, usual[occasion] = (occasion, kept), tuple(kept)
        return rows

    def note(self, call: list[Any], answer: object) -> None:
        usual = self.realm.runner.usual_reads
        calls = usual.get(self.occasion, ())
        is_focused = call[1] is not None and call[1] == self._focused_handle()
        kept = self._class_of(call[1]), call[0], _FOCUSED if is_focused else call[1], *call[2:]
        if len(calls) < _CALLS and all(map(_is_short, (answer, *call))) and kept not in calls:
            usual[self.occasion] = (*calls, kept)
            if len(usual) > _OCCASIONS:
                del usual[next(iter(usual))]

    @cached_property
    def _origin(self) -> object:
        """A page must not learn what those of other origins look for."""
        origin = self.realm.windows.origin()
        return self.realm.number if origin == "null" else origin

    def _class_of(self, handle: Any) -> type:
        return type(self.realm.calls.remote.objects.get(handle) if type(handle) is int else None)

    def _focused_handle(self) -> int | None:
        focused, remote = self.realm.document.focused_element, self.realm.calls.remote
        return remote.numbers_of([focused])[0] if focused in remote else None

    # What scripts call

    def unneeded(self, index: int) -> None:
        (occasion, sent), usual = self._sent, self.realm.runner.usual_reads
        if occasion in usual:
            usual[occasion] = tuple(call for call in usual[occasion] if call not in sent[index : index + 1])


def _is_short(value: Any) -> bool:
    return type(value) not in _LONGEST or len(value) <= _LONGEST[type(value)]
