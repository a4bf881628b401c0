"""What an element inherits from those around it."""

from typing import NamedTuple

from wci_sim.annotator.kinds import Kind, classify, holds_fields
from wci_sim.annotator.reading import Reading, is_inked
from wci_sim.dom import Element

_LINK_PRIORITIES = {"nav": 4, "header": 4, "sidebar": 4, "footer": 5}


class Place(NamedTuple):
    is_inked: bool = True
    landmark: Element | None = None
    link_priority: int = 3
    is_quoted: bool = False
    """Whether the text here is already part of a message or of a control's name."""


Standing = tuple[Kind | None, Place | None, Place | None]
"""An element's kind, its place, and the place of its children. A place is None where nothing shows."""

_NOWHERE: Standing = (None, None, None)


class Places:
    """Valid until the page changes."""

    def __init__(self, reading: Reading, body: Element | None) -> None:
        self._hides = reading.hides
        # A page that hides its whole body does so only until its scripts have run.
        self._known: dict[Element | None, Standing] = {body: (None, Place(), Place()), None: _NOWHERE}

    def standing(self, element: Element) -> Standing:
        known = self._known
        if (standing := known.get(element)) is not None:
            return standing
        unknown, node = [element], element.parent_element
        while (standing := known.get(node)) is None:
            assert node is not None
            unknown.append(node)
            node = node.parent_element
        for each in reversed(unknown):
            place = standing[2]
            if place is None or node is None or self._hides(node, each):
                standing = known[each] = _NOWHERE
            else:
                standing = known[each] = _stand(each, place)
            node = each
        return standing

    def landmark(self, element: Element) -> Element | None:
        place = self.standing(element)[1]
        return place and place.landmark

    def shows(self, element: Element) -> bool:
        return self.standing(element)[1] is not None


def _stand(element: Element, place: Place) -> Standing:
    inked, landmark, link_priority, is_quoted = place
    if element.attr("style") and is_inked(element, inked) != inked:
        inked = not inked
        place = place._replace(is_inked=inked)
    if not inked:
        return None, None, place
    kind = classify(element)
    if kind is None or kind.role == "display":
        return (None if is_quoted else kind), place, place
    if kind.role == "landmark":
        return kind, place, Place(True, element, _LINK_PRIORITIES.get(kind.noun, link_priority), is_quoted)
    if kind.role == "status":
        if is_quoted and kind.evidence.startswith("class="):
            return None, place, place
        return kind, place, Place(True, landmark, link_priority, not holds_fields(element))
    return kind, place, Place(True, landmark, link_priority, is_quoted or kind.evidence != "onclick")
