"""Answers that travel before they are asked for.

A listener tends to read the same things each time, and a library the same on each page. Each would be a round trip.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from wci_sim.forks import Cache
from wci_sim.scripts.service import Service

Call = tuple[Any, ...]

_OCCASIONS, _CALLS = 100, 32
_LONGEST: dict[type, int] = {str: 200, list: 4}


class ReadAhead(Service):
    """An occasion is a type of event, or a script. The tab keeps what was read on each before anything was written."""

    occasion: Cache[str] = ""
    """Empty once there has been a write."""
    _sent: Cache[tuple[str, list[Call]]] = "", []

    def answers(self, occasion: str, perform: Callable[[list[Any]], object]) -> list[tuple[Call, object]] | None:
        usual = self.realm.runner.usual_reads
        if not usual.get(occasion):
            return None
        outcomes = [(call, perform([*call])) for call in usual[occasion]]
        rows = [(call, outcome[0]) for call, outcome in outcomes if type(outcome) is list and _is_short(outcome[0])]
        self._sent = occasion, (calls := [call for call, _ in rows])
        usual[occasion] = tuple(calls)
        return rows

    def note(self, call: list[Any], answer: object) -> None:
        usual = self.realm.runner.usual_reads
        calls = usual.get(self.occasion, ())
        if len(calls) < _CALLS and all(map(_is_short, (answer, *call))) and tuple(call) not in calls:
            usual[self.occasion] = (*calls, tuple(call))
            if len(usual) > _OCCASIONS:
                del usual[next(iter(usual))]

    # What scripts call

    def unneeded(self, index: int) -> None:
        (occasion, sent), usual = self._sent, self.realm.runner.usual_reads
        if occasion in usual:
            usual[occasion] = tuple(call for call in usual[occasion] if call not in sent[index : index + 1])


def _is_short(value: Any) -> bool:
    return type(value) not in _LONGEST or len(value) <= _LONGEST[type(value)]
