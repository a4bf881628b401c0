"""Keeping each element's text from one reading to the next, so that a reading costs what has changed."""

from collections.abc import Sequence
from itertools import takewhile

from wci_sim.dom import (
    CharacterData,
    Element,
    EventTarget,
    LiveState,
    Node,
    Observer,
    ParentNode,
    Search,
    ShadowRoot,
    TextChange,
)

_SLOTS = Search.for_tags("slot")
_SHOWN_STATES = (LiveState.VALUE, LiveState.CHECKED)


class TextMemory(Observer):
    """A fork starts without it."""

    has_seen_changes = False

    def __init__(self) -> None:
        self.texts: dict[Element, str] = {}
        self.changed: set[Element] = set()

    def forget_what_changed(self) -> None:
        """An element's text is part of each ancestor's."""
        changed, texts, climbed = self.changed, self.texts, set()
        self.changed = set()
        for each in changed if texts else ():
            for element in takewhile(lambda element: element not in climbed, each.flat_lineage()):
                climbed.add(element)
                texts.pop(element, None)

    def attribute_changed(self, element: Element, name: str, old: str | None) -> None:
        self._note(element)

    def children_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node], index: int) -> None:
        self.has_seen_changes = True
        if isinstance(parent, Element | ShadowRoot):
            self._note(parent.host if isinstance(parent, ShadowRoot) else parent)

    def text_changed(self, node: CharacterData, change: TextChange) -> None:
        if (parent := node.flat_parent) is not None:
            self._note(parent)

    def disconnected(self, element: Element) -> None:
        self.texts.pop(element, None)

    def state_changed(self, element: Element, state: LiveState) -> None:
        self.has_seen_changes = True
        if state in _SHOWN_STATES:
            self._note(element)

    def style_changed(self, element: Element) -> None:
        self._note(element)

    def slots_changed(self, host: Element) -> None:
        self._note(host)
        if self.texts and host.shadow is not None:
            self.changed.update(_SLOTS.all(host.shadow))

    def listeners_changed(self, target: EventTarget, type: str) -> None:
        self.has_seen_changes = True

    def _note(self, element: Element) -> None:
        self.has_seen_changes = True
        if self.texts:
            self.changed.add(element)
            if len(self.changed) > len(self.texts):  # Starting again is no more work.
                self.texts.clear()
                self.changed.clear()
