"""What an element inherits from those around it."""

from __future__ import annotations

from typing import cast

import msgspec

from wci_sim.annotator.kinds import Kind, classify, holds_fields
from wci_sim.annotator.reading import Reading, is_inked
from wci_sim.annotator.states import MESSAGE_LENGTH
from wci_sim.dom import Document, Element
from wci_sim.dom.search import Handle, Query

_LINK_PRIORITIES = {"nav": 4, "header": 4, "sidebar": 4, "footer": 5}
_OFTEN_HIDDEN = Query(":is([hidden],[aria-hidden],dialog):has(> *)", lambda _: False)
_EVERYTHING = Query("*", lambda _: True)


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

    def __init__(self, reading: Reading, body: Element | None) -> None:
        self._reading = reading
        # A page that hides its whole body does so only until its scripts have run.
        self._known: dict[object, Standing] = {body: (None, Place(), Place()), None: _NOWHERE}

    def standing(self, element: Element) -> Standing:
        known = self._known
        standing = known.get(element)
        if standing is not None:
            return standing
        unknown, node = [element], element.parent_element
        while (standing := known.get(node)) is None:
            unknown.append(cast("Element", node))
            node = unknown[-1].parent_element
        for each in reversed(unknown):
            place = standing[2]
            if place is None or node is None or self._reading.hides(node, each):
                standing = known[each] = _NOWHERE
            else:
                standing = known[each] = _stand(each, place)
            node = each
        return standing

    def around(self, element: Element) -> Place | None:
        """The place of the element and its siblings, before any of them hides itself."""
        parent = element.parent_node
        return (self._known.get(parent) or self.standing(cast("Element", parent)))[2]

    def landmark(self, element: Element) -> Handle | None:
        place = self.around(element)
        return None if place is None else place.landmark

    def shows(self, element: Element) -> bool:
        return self.standing(element)[1] is not None

    def hidden_trees(self, document: Document) -> set[Handle]:
        """Much of what is hidden, found without making its elements."""
        hidden: set[Handle] = set()
        for handle in _OFTEN_HIDDEN.handles(document):
            root = None if handle in hidden else document.element_for(handle)
            if root is not None and root.local_name != "html" and self.standing(root) is _NOWHERE:
                hidden.update(_EVERYTHING.handles(root))
        return hidden


def _stand(element: Element, place: Place) -> Standing:
    if element.attr("style") and is_inked(element, place.is_inked) != place.is_inked:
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
