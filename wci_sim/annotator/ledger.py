"""Which `data-wci-*` attributes are the annotator's to write. All others are the author's, and are left alone."""

from __future__ import annotations

from collections.abc import Mapping

import msgspec

from wci_sim.annotator.relation import REMEMBERED, pruned
from wci_sim.dom import Element
from wci_sim.dom.search import Handle, Query
from wci_sim.forks import Forkable, Shallow
from wci_sim.spec.annotations import read_state
from wci_sim.spec.wire import State

STATE = "data-wci-state"
ATTRIBUTES = tuple(
    f"data-wci-{name}" for name in ("id", "role", "desc", "action", "state", "options", "required", "scope", "priority")
)
MARKED = Query(",".join(f"[{name}]" for name in ATTRIBUTES), lambda each: set(map(each.attr, ATTRIBUTES)) != {None})

Mark = tuple[str | None, str | None]
"""A node's id and description."""

_encode = msgspec.json.Encoder().encode


def as_json(value: object) -> str:
    return _encode(value).decode()


class Ledger(Forkable):
    written: Shallow[dict[Handle, dict[str, str]]]
    _states: Shallow[dict[Handle, State | None]]
    _issued: Shallow[dict[Mark, frozenset[tuple[str, str | None]]]]

    def __init__(self) -> None:
        self.written = {}
        self._states = {}
        """The inferred part of each state, or None where the author wrote it."""
        self._issued = {}
        """What has been written, to know it again on a copy of its element. None stands for any text."""

    def authors(self, element: Element, name: str) -> str | None:
        """The attribute, if it is the author's."""
        return None if name in self.written.get(element.handle, ()) else element.attr(name)

    def take_stock(self, states: Mapping[Handle, State]) -> None:
        """Catch up with what was put straight into `written`, given those elements' states."""
        for handle, state in states.items():
            if handle not in self._states:
                attributes, self._states[handle] = self.written[handle], state
                self._issue((attributes["data-wci-id"], attributes["data-wci-desc"]), attributes, with_state=True)

    def write(self, element: Element, wanted: dict[str, str], state: State) -> None:
        """Replace what was written before."""
        handle, attr = element.handle, element.attr
        mine = self.written.get(handle, {})
        attributes = {name: text for name, text in wanted.items() if name in mine or attr(name) is None}
        for name in mine:
            if name not in attributes and name != STATE:
                element.remove_attribute(name)
        outdated = self._states.setdefault(handle, {} if attr(STATE) is None else None)
        if outdated is not None:
            # What the bridge has put there stays.
            current, self._states[handle] = read_state(attr), state
            merged = {key: value for key, value in current.items() if key in state or key not in outdated} | state
            if merged or current:
                attributes[STATE] = as_json(merged)
        changed = {name: text for name, text in attributes.items() if attr(name) != text}
        element.owner_document.set_data_attributes(handle, changed)
        self.written[handle] = attributes
        self._issue(_mark(element), attributes, with_state=outdated is not None)

    def erase(self, element: Element) -> None:
        for name in self.written.pop(element.handle, ()):
            element.remove_attribute(name)

    def erase_if_copied(self, element: Element) -> None:
        """A script that clones an element, or writes back its `innerHTML`, copies the annotations too."""
        if element.handle not in self.written:
            for name, text in self._issued.get(_mark(element), ()):
                if text is None or text == element.attr(name):
                    element.remove_attribute(name)

    def give_up(self, handle: Handle, name: str) -> None:
        """The author has set this attribute."""
        if name in (mine := self.written.get(handle, {})):
            self.written[handle] = {key: text for key, text in mine.items() if key != name}

    def forget(self, handle: Handle) -> None:
        """An element that has left the page keeps its attributes, for the bridge to compare its successor with."""
        self.written.pop(handle, None)
        self._states.pop(handle, None)

    def _issue(self, mark: Mark, attributes: Mapping[str, str], *, with_state: bool) -> None:
        issued = {**attributes, STATE: None} if with_state else attributes
        self._issued[mark] = self._issued.get(mark, frozenset()).union(issued.items())
        if len(self._issued) > 2 * (len(self.written) + REMEMBERED):
            shown = {each.get("data-wci-desc") for each in self.written.values()}
            self._issued = pruned(self._issued, lambda mark: mark[1] in shown)


def _mark(element: Element) -> Mark:
    return element.attr("data-wci-id") or element.attr("id"), element.attr("data-wci-desc")
