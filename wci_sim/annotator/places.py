"""What an element inherits from those around it."""

from __future__ import annotations

import msgspec

from wci_sim.annotator.kinds import CANDIDATES, Kind, classify, holds_fields
from wci_sim.annotator.reading import Reading, is_inked
from wci_sim.annotator.states import MESSAGE_LENGTH
from wci_sim.dom import Document, Element
from wci_sim.dom.search import EVERY_ELEMENT, Handle, Query

_LINK_PRIORITIES = {"nav": 4, "header": 4, "sidebar": 4, "footer": 5}
_OFTEN_HIDDEN = Query(":is([hidden],[aria-hidden],dialog):has(> *)", lambda _: False)


class Place(msgspec.Struct, frozen=True, gc=False):
    is_inked: bool = True
    landmark: Handle | None = None
    link_priority: int = 3
    is_quoted: bool = False
    """Whether the text here is already part of a message or of a control's name."""


Standing = tuple[Kind | None, Place | None, Place | None]
"""An element's kind, its place, and the place of its children. A place is None where nothing shows."""

_NOWHERE: Standing = (None, None, None)


class Places:
    """Valid until the page changes."""

    def __init__(self, reading: Reading, document: Document) -> None:
        self._reading = reading
        self._element_for = document.element_for
        self._parent_of = reading.parent_of
        self._candidates = reading.matching(CANDIDATES.css)
        self._known: dict[Handle, Standing] = {}
        self._root = None if document.document_element is None else document.document_element.handle
        if self._root is not None:
            self._known[self._root] = self._known[self._parent_of(self._root)] = _NOWHERE
        if (body := document.body) is not None:
            # A page that hides its whole body does so only until its scripts have run.
            self._known[body.handle] = (None, Place(), Place())

    def standing(self, handle: Handle) -> Standing:
        known, may_hide, unknown = self._known, self._reading.may_hide, []
        while (standing := known.get(handle)) is None:
            unknown.append(handle)
            handle = self._parent_of(handle)
        for each in reversed(unknown):
            place = standing[2]
            if place is None:
                standing = _NOWHERE
            elif each in may_hide or handle in may_hide:
                element = self._element_for(each)
                standing = (
                    _NOWHERE if self._reading.hides(self._element_for(handle), element) else _stand(element, place)
                )
            elif each in self._candidates or not place.is_inked:
                standing = _stand(self._element_for(each), place)
            else:
                standing = (None, place, place)
            known[each], handle = standing, each
        return standing

    def around(self, handle: Handle) -> Place | None:
        """The place of an element and its siblings, before any of them hides itself."""
        parent = self._parent_of(handle)
        return (self._known.get(parent) or self.standing(parent))[2]

    def shows(self, element: Element) -> bool:
        return self.standing(element.handle)[1] is not None

    def hidden_trees(self, document: Document) -> set[Handle]:
        """Much of what is hidden, found without making its elements."""
        hidden: set[Handle] = set()
        for handle in _OFTEN_HIDDEN.handles(document):
            if handle not in hidden and handle != self._root and self.standing(handle) is _NOWHERE:
                hidden.update(EVERY_ELEMENT.handles(self._element_for(handle)))
        return hidden


def _stand(element: Element, place: Place) -> Standing:
    if is_inked(element) != place.is_inked:
        place = msgspec.structs.replace(place, is_inked=not place.is_inked)
    if not place.is_inked:
        return None, None, place
    kind = classify(element)
    if kind is None or kind.role == "display":
        return (None if place.is_quoted else kind), place, place
    if kind.role == "landmark":
        link_priority = _LINK_PRIORITIES.get(kind.noun, place.link_priority)
        return kind, place, Place(True, element.handle, link_priority, place.is_quoted)
    if kind.role != "status":
        is_quoted = place.is_quoted or kind.evidence != "onclick"
    elif place.is_quoted and kind.evidence.startswith("class="):
        return None, place, place
    else:
        is_quoted = len(element.text_content) <= 2 * MESSAGE_LENGTH and not holds_fields(element)
    return kind, place, Place(True, place.landmark, place.link_priority, is_quoted)
