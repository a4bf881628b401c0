"""Which element has the focus, and the events of its moving, in Chromium's order."""

from __future__ import annotations

from collections.abc import Container
from itertools import chain
from typing import TYPE_CHECKING

from wci_sim.dom.event_types import FocusEvent
from wci_sim.dom.observers import LiveState
from wci_sim.dom.search import EVERY_ELEMENT
from wci_sim.forks import Forkable

if TYPE_CHECKING:
    from wci_sim.dom.element import Element
    from wci_sim.dom.node import Node
    from wci_sim.dom.parent import ParentNode

APPEARANCE_ATTRIBUTES = frozenset(
    ("contenteditable", "disabled", "hidden", "href", "inert", "open", "popover", "style", "tabindex", "type")
)
"""Without style sheets, only a change to one of these can take away an element's focus."""
_LEAVING, _ARRIVING = frozenset(("change", "blur", "focusout")), frozenset(("focus", "focusin"))
FOCUS_EVENTS = _LEAVING | _ARRIVING
"""The types of event that a move of the focus may fire."""


class Focus(Forkable):
    starting_point: Element | None = None
    """Where Tab sets out from while nothing has the focus."""

    latest: tuple[Element, ...] = ()
    """The last few elements to gain the focus, newest first. Tab comes back to the same radio of a group."""

    def __init__(self, element: Element | None = None) -> None:
        self.element = element
        self.is_dirty = False
        """Something changed that may have hidden or disabled the element."""

    def move_to(self, new: Element | None) -> None:
        old = self.element
        if old is new:
            return
        if old is not None:
            self._set(None)
            old._losing_focus()
        if old is not None and old._document.hears_any(_LEAVING):
            _fire(old, "blur", new)
            _fire(old, "focusout", new if self.element is None else None)
            # A listener may have sent the focus elsewhere, or hidden its destination.
            if self.element is not None or (new is not None and not new._keeps_focus()):
                return
        self._set(new)
        if new is not None and (frame := new._document.frame_element) is not None:
            frame._document.focus_state.move_to(frame)
        if new is not None:
            self.latest = (new, *self.latest[:31])
            new._gaining_focus()
        if new is not None and new._document.hears_any(_ARRIVING):
            _fire(new, "focus", old)
            if self.element is new:
                _fire(new, "focusin", old)

    def forget_visits(self, elements: Container[Element]) -> None:
        self.latest = tuple(each for each in self.latest if each not in elements)

    def holders(self) -> list[Node]:
        """The focused element and all that it is in, shadow trees included."""
        return [] if self.element is None else [self.element, *self.element.composed_ancestors()]

    def blur_within(self, *leaving: Node) -> Element | None:
        """Chromium, unlike the standard, takes the focus away with its usual events before it removes a node.

        Gives the element that a listener has focused meanwhile, which keeps the focus if it is only moved.
        """
        is_heard = self.element is not None and self.element._document.hears_any(_LEAVING)
        if not is_heard or set(self.holders()).isdisjoint(leaving):
            return None
        self.move_to(None)
        return self.element

    def give_back(self, element: Element | None) -> None:
        """Without events, as it never knew that it had lost the focus."""
        if element is not None and self.element is None and element.is_connected:
            self._set(element)

    def drop_if_removed(self) -> None:
        if self.element is not None and not self.element.is_connected:
            self._set(None)

    def drop_if_unfocusable(self) -> None:
        """https://html.spec.whatwg.org/multipage/webappapis.html#focus-fixup-rule"""
        was_dirty, self.is_dirty = self.is_dirty, False
        if (element := self.element) is None:
            return
        style = element._document.styles.of(element)
        if (was_dirty or not (style.has_box and style.is_visible) or style.is_inert) and not element._keeps_focus():
            self.move_to(None)

    def _set(self, element: Element | None) -> None:
        old, self.element = self.element, element
        self.starting_point = element or old or self.starting_point
        for each in (old, element):
            if each is not None:
                each._document.focus_changes[each] = None
                each.report_state(LiveState.FOCUS)


def focus_target(element: Element) -> Element | None:
    """What takes the focus when it is sent to an element, if anything does."""
    if element.shadow is not None and element.shadow.delegates_focus:
        focused = element._document.focused_element
        return focused if element.flat_contains(focused) else focus_delegate(element.shadow)
    return element if element.is_focusable else None


def focus_delegate(container: ParentNode) -> Element | None:
    """Where the focus goes when it is sent to a dialog or to a shadow tree: to what asks for it, or else the first."""
    inside = EVERY_ELEMENT.flat(container)
    asking = [each for each in inside if each.attr("autofocus") is not None]
    for element in chain(asking, inside):
        if element.shadow is not None and element.shadow.delegates_focus:
            if (delegate := focus_delegate(element.shadow)) is not None:
                return delegate
        elif element._keeps_focus():
            return element
    return None


def _fire(target: Element, type: str, related: Element | None) -> None:
    if target._document.hears(type):
        view, bubbles = target._document.default_view, type in ("focusin", "focusout")
        target.fire(type, FocusEvent, related_target=related, view=view, bubbles=bubbles, composed=True)
