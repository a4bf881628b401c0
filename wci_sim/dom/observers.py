"""The one set of hooks by which anything follows a document's changes."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from typing import TYPE_CHECKING, ClassVar, NamedTuple

if TYPE_CHECKING:
    from wci_sim.dom.element import Element
    from wci_sim.dom.events import EventTarget
    from wci_sim.dom.node import CharacterData, Node
    from wci_sim.dom.parent import ParentNode


class LiveState(Enum):
    """What can change about an element without a change to its markup."""

    VALUE = "value"
    """A control's text or files, or which of a select's options are chosen."""
    CHECKED = "checked"
    """An input's checkedness, or whether it is indeterminate. A radio that another unchecks is reported too."""
    VALIDITY = "validity"
    """A custom error. What follows from a value or an attribute is reported as that."""
    FOCUS = "focus"
    """Reported for the element that lost it and for the one that gained it, not for their ancestors."""
    HOVER = "hover"
    """Likewise, for the deepest element under the pointer."""
    ACTIVE = "active"
    """Likewise, for the element that the pointer is held down on."""
    TARGET = "target"
    """Likewise, for the element that the URL's fragment points to."""
    TOP_LAYER = "top layer"
    """A popover opened or closed, or a dialog began or ceased to be modal."""
    DEFINED = "defined"
    """A custom element was upgraded, or its own states changed."""
    SCROLL = "scroll"
    """A box was scrolled, or for the body, the page."""

    __hash__ = object.__hash__  # Enum's own is written in Python, and observers look every report up.


class TextChange(NamedTuple):
    """`removed` characters of `old`, from `offset` on, gave way to `added` others."""

    old: str
    offset: int
    removed: int
    added: int


class Observer:
    """Override the hooks that you need, and pass an instance to `Document.observe`.

    Each hook runs right after its change, and must not change the document. Attributes, live state and listeners are
    reported for all the document's elements, in the page or not. An observer follows its document into a fork if it is
    `Forkable`.
    """

    hears_detached: ClassVar[bool] = False
    """Whether `children_changed` and `text_changed` also run for trees that are not in the page, as they do for
    its shadow trees."""

    def attribute_changed(self, element: Element, name: str, old: str | None) -> None:
        """An attribute was set, even to what it was, or removed."""

    def children_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node], index: int) -> None:
        """Neighbours were either added or removed, of which the first is, or was, at `index`."""

    def text_changed(self, node: CharacterData, change: TextChange) -> None:
        """The data of a text node or a comment changed."""

    def connected(self, element: Element) -> None:
        """Runs for each element that came into the page, shadow trees included, after `children_changed`."""

    def disconnected(self, element: Element) -> None:
        """Likewise, for each element that left the page."""

    def slots_changed(self, host: Element) -> None:
        """The host got its shadow tree, or it may have changed which of its children each slot shows."""

    def custom_control_reset(self, element: Element) -> None:
        """The form of a form-associated custom element was reset."""

    def state_changed(self, element: Element, state: LiveState) -> None:
        """Some live state was set, possibly to what it was."""

    def style_changed(self, element: Element) -> None:
        """Runs at a refresh of the styles, for an element that has stayed in its place and has another style key."""

    def listeners_changed(self, target: EventTarget, type: str) -> None:
        """A listener for this type of event was added or removed."""
