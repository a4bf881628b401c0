"""What an element inherits from those around it, and what it is there."""

from __future__ import annotations

from collections.abc import Container, Mapping
from functools import cache
from typing import Protocol

from wci_sim.dom import Document, Element, ElementKey, Search
from wci_sim.dom.css.computed import Style
from wci_sim.dom.css.properties import GRIPS
from wci_sim.semantics import clickables
from wci_sim.semantics.clickables import CLICKED, acts_for_itself, begins_pointer, is_clicked_icon, sign_of_control
from wci_sim.semantics.gestures import kind_by_gesture, sorts_children
from wci_sim.semantics.kinds import (
    BY_ID,
    BY_TAG,
    HEADING_TAGS,
    MESSAGES,
    classify,
    holds_fields,
    is_aria_hidden,
    message_class,
)
from wci_sim.semantics.states import MESSAGE_LENGTH, WIDGET_ATTRIBUTES
from wci_sim.spec.inferred import Kind

_LINK_PRIORITIES = {"nav": 4, "header": 4, "sidebar": 4, "footer": 5}
_TELLING_TAGS = frozenset((*BY_TAG, "input")) - {"a", "section", *HEADING_TAGS}
_TELLING_ATTRIBUTES = clickables.ATTRIBUTES.union(
    ("aria-hidden", "aria-label", "aria-labelledby", "aria-live", "contenteditable", "draggable", "role"),
    WIDGET_ATTRIBUTES,
)
TELLING = Search(
    ",".join(
        [*sorted(_TELLING_TAGS), *(f"[{name}]" for name in sorted(_TELLING_ATTRIBUTES)), MESSAGES, "a:not([href])"]
    )
)
"""Finds each element that `is_telling` by its markup."""


class Place:
    """There are only a few, each made once by `place_for`."""

    def __init__(self, link_priority: int, is_in_dialog: bool, is_in_control: bool, is_quoted: bool) -> None:
        self.link_priority, self.is_in_dialog, self.is_in_control = link_priority, is_in_dialog, is_in_control
        self.is_quoted = is_quoted
        """Whether the text here is already part of a message or of a control's name."""
        inside = self if is_in_control and is_quoted else place_for(link_priority, is_in_dialog, True, True)
        self.in_control: Place = inside
        self.by_tag: dict[str, tuple[Kind, Place]] = {} if is_quoted else {h: (BY_TAG[h], self) for h in HEADING_TAGS}
        """For a plain heading or link that shows here: its kind, and the place of its children."""
        self.by_tag["a"] = BY_TAG["a"], inside


place_for = cache(Place)
TOP = place_for(3, False, False, False)

Placed = tuple[Kind | None, Place | None, Place | None]
"""An element's kind, its place, and the place of its children. A place is None where nothing can be a node."""

NOWHERE: Placed = (None, None, None)


class ReadElement(Protocol):
    """What a reading has found out about an element."""

    kind: Kind | None
    place: Place | None
    inside: Place | None

    @property
    def content(self) -> str | None: ...


def is_telling(element: Element, attributes: Mapping[str, str]) -> bool:
    """False where, but for its cursor, an element is only text, a plain link or a plain heading."""
    return bool(
        element.local_name in _TELLING_TAGS
        or not _TELLING_ATTRIBUTES.isdisjoint(attributes)
        or element.listened_types
        or sorts_children(element.parent_element)
        or ((classes := attributes.get("class")) and message_class(classes))
        or attributes.get("id") in BY_ID
        or (element.local_name == "a" and "href" not in attributes)
    )


class Places:
    """Valid until the page changes."""

    def __init__(self, document: Document, modals: Container[Element]) -> None:
        """Nothing around one of the `modals` hides what it holds."""
        self._style_of = document.styles.of
        self._modals, self._body = modals, document.body
        self.read: Mapping[ElementKey, ReadElement] = {}
        self._known: dict[Element | None, Placed] = {None: NOWHERE}

    def of(self, element: Element) -> Placed:
        known, unknown = self._known, []
        node: Element | None = element
        while (placed := known.get(node)) is None:
            assert node is not None
            if (read := self.read.get(node.key)) is not None and read.kind is not None:
                placed = read.kind, read.place, read.inside
                break
            unknown.append(node)
            node = node.flat_parent
        for each in reversed(unknown):
            place, is_root = placed[2], each is self._body or each in self._modals
            is_pointed_at = begins_pointer(each) or self._style_of(each).cursor in GRIPS
            if is_root or each.local_name in BY_TAG or is_pointed_at or is_telling(each, each.attributes):
                placed = self.enter(each, self._style_of(each), place)
            else:
                placed = known[each] = None, place, place
        return placed

    def shows(self, element: Element) -> bool:
        """Whether a person can see the element, and an agent is told of it."""
        style = self._style_of(element)
        return style.is_visible and not style.is_inert and self.of(element)[1] is not None

    def enter(self, element: Element, style: Style, place: Place | None) -> Placed:
        """As `of`, for a walk that knows the element's style and the place that its parent gives it."""
        if element in self._modals:
            place = place_for((place or TOP).link_priority, True, False, False)
        placed: Placed
        if element is not self._body:
            placed = NOWHERE if place is None else _placed(element, style, place)
        else:  # An editor in a frame is often its page's whole body.
            is_editor = element.attr("contenteditable") is not None
            placed = (
                _placed(element, style, place or TOP)
                if is_editor
                else (kind_by_gesture(element), place or TOP, place or TOP)
            )
        self._known[element] = placed
        return placed


def _placed(element: Element, style: Style, place: Place) -> Placed:
    if is_aria_hidden(element):
        is_shown = style.is_visible and not style.is_inert
        return (CLICKED, place, None) if is_shown and is_clicked_icon(element) else NOWHERE
    if not style.is_visible or style.is_inert:
        # What it holds may be visible again, or have a label that is.
        return None, place, place
    kind = classify(element)
    if (kind is None or kind.role == "display") and not place.is_in_control:
        sign = sign_of_control(element)
        if sign is not None and acts_for_itself(element, sign, _is_control):
            return sign, place, place
        if kind is None:
            return kind_by_gesture(element), place, place
    elif kind is None and is_clicked_icon(element) and acts_for_itself(element, CLICKED, _is_control):
        return CLICKED, place, place
    return (None, place, place) if kind is None else _with_kind(element, kind, place)


def _with_kind(element: Element, kind: Kind, place: Place) -> Placed:
    if kind.role == "landmark":
        priority = _LINK_PRIORITIES.get(kind.noun, place.link_priority)
        is_in_dialog = place.is_in_dialog or kind.noun == "dialog"
        return kind, place, place_for(priority, is_in_dialog, place.is_in_control, place.is_quoted)
    if place.is_quoted and (kind.role == "display" or kind.evidence.startswith("class=")):
        return None, place, place
    if kind.role == "display":
        return kind, place, place
    if kind.role == "status":
        is_quoted = len(element.text_content) <= 2 * MESSAGE_LENGTH and not holds_fields(element)
        return kind, place, place_for(place.link_priority, place.is_in_dialog, place.is_in_control, is_quoted)
    return kind, place, None if kind.action == "fill" else place.in_control


def _is_control(element: Element) -> bool:
    kind = classify(element)
    if kind is not None and kind.action is not None:
        return True
    # A tooltip's trigger leaves the clicks to what is around it.
    return (sign := sign_of_control(element)) is not None and sign.action != "hover"
