"""Which `data-wci-*` attributes are the annotator's to write. All others are the author's, and are left alone."""

from __future__ import annotations

from typing import TYPE_CHECKING

import msgspec

from wci_sim.annotator.relation import forked
from wci_sim.dom import Element
from wci_sim.dom.search import Handle
from wci_sim.spec.annotations import read_state
from wci_sim.spec.wire import State

if TYPE_CHECKING:
    from wci_sim.dom.forking import Fork

STATE = "data-wci-state"

_encode = msgspec.json.Encoder().encode


class Ledger:
    def __init__(self) -> None:
        self.written: dict[Handle, dict[str, str]] = {}
        self._state_keys: dict[Handle, tuple[str, ...]] = {}
        self._issued: dict[tuple[str | None, str | None], dict[str, str]] = {}
        """All that was ever written, by id and description, to know it again on a copy of its element."""

    def write(self, element: Element, attributes: dict[str, str], state: State, *, is_marked: bool) -> None:
        """Replace what was written before. `is_marked` unless the element is known to have no annotation."""
        handle, attr = element.handle, element.attr
        old = self.written.get(handle)
        if is_marked or old is not None:
            mine = old or {}
            attributes = {name: text for name, text in attributes.items() if name in mine or attr(name) is None}
            for name in mine.keys() - attributes.keys() - {STATE}:
                element.remove_attribute(name)
            if handle in self._state_keys or attr(STATE) is None:
                self._add_state(element, attributes, state)
            element.set_data_attributes({name: text for name, text in attributes.items() if attr(name) != text})
        else:
            self._state_keys[handle] = tuple(state)
            if state:
                attributes[STATE] = _encode(state).decode()
            element.set_data_attributes(attributes)
        self.written[handle] = self._issued[attr("data-wci-id") or attr("id"), attr("data-wci-desc")] = attributes

    def erase(self, element: Element) -> None:
        for name in self.written.pop(element.handle, ()):
            element.remove_attribute(name)

    def erase_if_copied(self, element: Element) -> None:
        """A script that clones an element, or writes back its `innerHTML`, copies the annotations too."""
        attr = element.attr
        attributes = self._issued.get((attr("data-wci-id") or attr("id"), attr("data-wci-desc")))
        if attributes is not None and element.handle not in self.written:
            for name in (*attributes, STATE) if "data-wci-id" in attributes else attributes:
                element.remove_attribute(name)

    def give_up(self, handle: Handle, name: str) -> None:
        """The author has set this attribute."""
        if name in (mine := self.written.get(handle, {})):
            self.written[handle] = {key: text for key, text in mine.items() if key != name}

    def forget(self, handle: Handle) -> None:
        """An element that has left the page keeps its attributes, for the bridge to compare its successor with."""
        self.written.pop(handle, None)
        self._state_keys.pop(handle, None)

    def fork(self, fork: Fork) -> Ledger:
        twin = Ledger()
        twin.written, twin._state_keys = forked(self.written, fork), forked(self._state_keys, fork)
        twin._issued = self._issued.copy()
        return twin

    def _add_state(self, element: Element, attributes: dict[str, str], state: State) -> None:
        """What the bridge has put into the state stays."""
        outdated = self._state_keys.get(element.handle, ())
        current = read_state(element.attr)
        merged = {key: value for key, value in current.items() if key in state or key not in outdated} | state
        self._state_keys[element.handle] = tuple(state)
        if merged or current:
            attributes[STATE] = _encode(merged).decode()
