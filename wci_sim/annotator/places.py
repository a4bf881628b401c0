"""What an element inherits from those around it."""

from __future__ import annotations

from collections.abc import Container

import msgspec
from msgspec.structs import replace

from wci_sim.annotator.clickables import acts_for_itself, sign_of_control
from wci_sim.annotator.kinds import classify, holds_fields, is_aria_hidden
from wci_sim.annotator.states import MESSAGE_LENGTH
from wci_sim.dom import Document, Element, ElementKey
from wci_sim.spec.drafts import Kind

_LINK_PRIORITIES = {"nav": 4, "header": 4, "sidebar": 4, "footer": 5}


class Place(msgspec.Struct, frozen=True, gc=False):
    landmark: ElementKey | None = None
    link_priority: int = 3
    is_in_dialog: bool = False
    is_in_control: bool = False
    is_quoted: bool = False
    """Whether the text here is already part of a message or of a control's name."""
    is_blocked: bool = False
    """Whether a modal dialog covers it."""


Placed = tuple[Kind | None, Place | None, Place | None]
"""An element's kind, its place, and the place of its children. A place is None where nothing can be a node."""

_NOWHERE: Placed = (None, None, None)


class Places:
    """Valid until the page changes."""

    def __init__(self, document: Document, candidates: Container[Element] | None, *, minds_modals: bool = True) -> None:
        """`candidates`, where they are known, are the only elements that may have a kind or be `aria-hidden`."""
        self._candidates = candidates
        self._style_of = document.styles.of
        self._reach = reach = document.styles.within_reach if minds_modals else ()
        self._around_modal = {ancestor for each in reach for ancestor in each.flat_ancestors()}
        self._known: dict[Element | None, Placed] = {None: _NOWHERE}
        if (body := document.body) is not None:
            place = Place(is_blocked=bool(reach) and body not in reach)
            # An editor in a frame is often its page's whole body.
            is_editor = body.attr("contenteditable") is not None
            self._known[body] = self._place(body, place) if is_editor else (None, place, place)

    def of(self, element: Element) -> Placed:
        known, unknown = self._known, []
        node: Element | None = element
        while (placed := known.get(node)) is None:
            unknown.append(node)
            node = node.flat_parent  # type: ignore[union-attr]
        while unknown:
            node = unknown.pop()
            placed = known[node] = _NOWHERE if placed[2] is None else self._place(node, placed[2])  # type: ignore[arg-type]
        return placed

    def shows(self, element: Element) -> bool:
        """Whether a person can see and reach the element."""
        place, style = self.of(element)[1], self._style_of(element)
        return place is not None and not place.is_blocked and style.is_visible and not style.is_inert

    def _place(self, element: Element, place: Place) -> Placed:
        if place.is_blocked:
            if element in self._reach:
                place = replace(place, is_blocked=False, is_in_dialog=True, is_in_control=False, is_quoted=False)
            elif element not in self._around_modal:
                return _NOWHERE
        elif self._candidates is not None and element not in self._candidates:
            return None, place, place
        if not place.is_blocked and is_aria_hidden(element):
            return _NOWHERE
        style = self._style_of(element)
        if not style.is_visible or style.is_inert:
            # What it holds may be visible again, or have a label that is.
            return None, place, place
        kind = classify(element)
        if (kind is None or kind.role == "display") and not (place.is_in_control or place.is_blocked):
            sign = sign_of_control(element)
            if sign is not None and acts_for_itself(element, sign, _is_control):
                return sign, place, place
        return (None, place, place) if kind is None else _with_kind(element, kind, place)


def _with_kind(element: Element, kind: Kind, place: Place) -> Placed:
    if kind.role == "landmark":
        # Around a modal dialog too, since a policy may name it.
        link_priority = _LINK_PRIORITIES.get(kind.noun, place.link_priority)
        is_in_dialog = place.is_in_dialog or kind.noun == "dialog"
        return kind, place, replace(place, landmark=element.key, link_priority=link_priority, is_in_dialog=is_in_dialog)
    if place.is_blocked or (place.is_quoted and (kind.role == "display" or kind.evidence.startswith("class="))):
        return None, place, place
    if kind.role == "display":
        return kind, place, place
    if kind.role == "status":
        is_quoted = len(element.text_content) <= 2 * MESSAGE_LENGTH and not holds_fields(element)
        return kind, place, replace(place, is_quoted=is_quoted)
    return kind, place, None if kind.action == "fill" else replace(place, is_in_control=True, is_quoted=True)


def _is_control(element: Element) -> bool:
    kind = classify(element)
    return (kind is not None and kind.action is not None) or sign_of_control(element) is not None
