"""Which elements are dirty. Hearing of a change only notes it, since many come before the next reading."""

from __future__ import annotations

from collections.abc import Sequence

from wci_sim.dom import (
    CharacterData,
    Element,
    ElementKey,
    EventTarget,
    LiveState,
    Node,
    Observer,
    ParentNode,
    Search,
    TextChange,
)
from wci_sim.reading.routes import ELEMENT
from wci_sim.semantics import clickables
from wci_sim.semantics.gestures import sorts_children
from wci_sim.semantics.kinds import BY_ID, message_class
from wci_sim.semantics.widgets import OPENING_EVENTS

_LISTED_STOPS = Search("li[tabindex], li [tabindex]")
# What descendants inherit something from, other than through their styles.
_INHERITED = frozenset(
    ("aria-hidden", "aria-label", "aria-labelledby", "aria-live", "contenteditable", "disabled", "href", "role")
)
_READ_DATA = ("data-wci-", "data-icon")
_SHOWN_STATES = (LiveState.VALUE, LiveState.CHECKED, LiveState.SCROLL)


class DirtyElements(Observer):
    def __init__(self) -> None:
        self.trees: dict[Element, None] = {}
        """Those that came, went, or changed in a way that reaches all that they hold."""
        self.elements: dict[Element, None] = {}
        """Those whose own attributes, children, state or listeners changed."""
        self.names: dict[str, None] = {}
        """The ids that an element or a label's `for` had before it changed."""
        self.special: dict[ElementKey, str] = {}
        """The route of each parsed element for which more than its tag and style decides that."""

    def attribute_changed(self, element: Element, name: str, old: str | None) -> None:
        new = element.attr(name)
        if old == new or name == "style" or (name.startswith("data-") and not name.startswith(_READ_DATA)):
            return
        self.elements[element] = None
        if name in ("id", "for") and old:
            self.names[old] = None
        if name == "novalidate":
            self.trees[element.owner_document.body or element] = None
        elif name == "open":
            self.elements.update(dict.fromkeys(element.children))  # A summary tells whether it is open.
        elif name == "class" and _meaning(old) != _meaning(new):
            marks_siblings = "is-invalid" in f"{old} {new}"
            self.trees[(marks_siblings and element.parent_element) or element] = None
        elif name in _INHERITED or (name == "id" and (old in BY_ID or new in BY_ID)):
            self.trees[element] = None

    def children_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node], index: int) -> None:
        holder = parent.host or parent
        for node in added or removed:
            if isinstance(node, Element):
                self.trees[node] = None
                # Which summary or legend is the first decides what is a toggle and what is disabled.
                if node.local_name in ("summary", "legend") and isinstance(holder, Element):
                    self.trees[holder] = None
        if isinstance(holder, Element):
            self.elements[holder] = None

    def text_changed(self, node: CharacterData, change: TextChange) -> None:
        if (parent := node.flat_parent) is not None:
            self.elements[parent] = None

    def slots_changed(self, host: Element) -> None:
        self.trees[host] = None

    def style_changed(self, element: Element) -> None:
        self.trees[element] = None

    def state_changed(self, element: Element, state: LiveState) -> None:
        if state in _SHOWN_STATES:
            self.elements[element] = None

    def listeners_changed(self, target: EventTarget, type: str) -> None:
        if type in clickables.EVENTS and isinstance(target, Element):
            for each in (target, *target.children) if sorts_children(target) else (target,):
                if each.key is not each:
                    self.special[each.key] = ELEMENT
                if each.is_connected:
                    self.elements[each] = None
            if type == "keydown" and target.is_connected:
                self.elements.update(dict.fromkeys(_LISTED_STOPS.all(target)))
        elif type in OPENING_EVENTS and isinstance(target, Element) and target.attr("readonly") is not None:
            self.elements[target] = None
        elif type == "scroll" and (body := target.owner_document.body) is not None:
            self.elements[body] = None


def _meaning(classes: str | None) -> object:
    """The part of a `class` that a kind can depend on."""
    tokens = (classes or "").split()
    return message_class(classes or ""), "is-invalid" in tokens, "has-error" in tokens, "d-block" in tokens
