"""Which `data-wci-*` attributes are the annotator's to write. All others are the author's, and are left alone."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sized
from typing import TypeVar

import msgspec

from wci_sim import limits
from wci_sim.dom import Document, Element, ElementKey, Search
from wci_sim.forks import Forkable, Shallow
from wci_sim.spec.annotations import read_state
from wci_sim.spec.wire import State

STATE = "data-wci-state"
ATTRIBUTES = tuple(
    f"data-wci-{name}" for name in ("id", "role", "desc", "action", "state", "options", "required", "scope", "priority")
)
MARKED = Search(",".join(f"[{name}]" for name in ATTRIBUTES))

Mark = tuple[str | None, str | None]
"""A node's id and description."""

Key = TypeVar("Key")
Value = TypeVar("Value")

_encode = msgspec.json.Encoder().encode


def as_json(value: object) -> str:
    return _encode(value).decode()


class Ledger(Forkable):
    written: Shallow[dict[ElementKey, dict[str, str]]]
    _states: Shallow[dict[ElementKey, State | None]]
    _issued: Shallow[dict[Mark, frozenset[tuple[str, str | None]]]]

    def __init__(self) -> None:
        self.written = {}
        self._states = {}
        """The inferred part of each state, or None where the author wrote it."""
        self._issued = {}
        """What has been written, to know it again on a copy of its element. None stands for any text."""

    def authors(self, element: Element, name: str) -> str | None:
        """The attribute, if it is the author's."""
        return None if name in self.written.get(element.key, ()) else element.attr(name)

    def take_stock(self, states: Mapping[ElementKey, State]) -> None:
        """Catch up with what was put straight into `written`, given those elements' states."""
        for key, state in states.items():
            if key not in self._states:
                attributes, self._states[key] = self.written[key], state
                self._issue((attributes["data-wci-id"], attributes["data-wci-desc"]), attributes, with_state=True)

    def write(self, element: Element, wanted: dict[str, str], state: State) -> None:
        """Replace what was written before."""
        key, attr = element.key, element.attr
        mine = self.written.get(key, {})
        attributes = {name: text for name, text in wanted.items() if name in mine or attr(name) is None}
        for name in mine:
            if name not in attributes and name != STATE:
                element.remove_attribute(name)
        outdated = self._states.setdefault(key, {} if attr(STATE) is None else None)
        if outdated is not None:
            # What the bridge has put there stays.
            current, self._states[key] = read_state(attr), state
            merged = {key: value for key, value in current.items() if key in state or key not in outdated} | state
            if merged or current:
                attributes[STATE] = as_json(merged)
        changed = {name: text for name, text in attributes.items() if attr(name) != text}
        element.owner_document.set_data_attributes(key, changed)
        self.written[key] = attributes
        self._issue(_mark(element), attributes, with_state=outdated is not None)

    def erase(self, element: Element) -> None:
        for name in self.written.pop(element.key, ()):
            element.remove_attribute(name)

    def erase_if_copied(self, element: Element) -> None:
        """A script that clones an element, or writes back its `innerHTML`, copies the annotations too."""
        if element.key not in self.written:
            for name, text in self._issued.get(_mark(element), ()):
                if text is None or text == element.attr(name):
                    element.remove_attribute(name)

    def give_up(self, key: ElementKey, name: str) -> None:
        """The author has set this attribute."""
        if name in (mine := self.written.get(key, {})):
            self.written[key] = {key: text for key, text in mine.items() if key != name}

    def forget(self, key: ElementKey) -> None:
        """An element that has left the page keeps its attributes, for the bridge to compare its successor with."""
        self.written.pop(key, None)
        self._states.pop(key, None)

    def _issue(self, mark: Mark, attributes: Mapping[str, str], *, with_state: bool) -> None:
        issued = {**attributes, STATE: None} if with_state else attributes
        self._issued[mark] = self._issued.get(mark, frozenset()).union(issued.items())

    def prune(self, document: Document) -> None:
        """Forget most of what has left the page."""
        if is_overgrown(self._issued, len(self.written)):
            self._issued = pruned(self._issued, set(map(_mark, document.elements_for(self.written))))


def is_overgrown(table: Sized, current_count: int) -> bool:
    return len(table) > 2 * (current_count + limits.REMEMBERED_NODES)


def pruned(table: dict[Key, Value], current: Container[Key]) -> dict[Key, Value]:
    """The entries that are current, and the latest of the rest."""
    first_kept = len(table) - limits.REMEMBERED_NODES
    return {key: value for number, (key, value) in enumerate(table.items()) if number >= first_kept or key in current}


def _mark(element: Element) -> Mark:
    return element.attr("data-wci-id") or element.attr("id"), element.attr("data-wci-desc")
