"""Inferred ids and landmarks come only when an element shows. Until then, its scope chain is not known in full."""

from collections.abc import Iterator

from wci_sim.dom import Document, Element, ElementKey
from wci_sim.reading import Reading
from wci_sim.semantics.kinds import classify

_NEVER_CONTROLS = ("form", "frame", "iframe")


class ReachableWays:
    """Which links, buttons, forms and frames of an annotated page a person can get at. Valid until the page changes."""

    def __init__(self, document: Document) -> None:
        self._document, self._reading = document, Reading.of(document)
        frame = document.frame_element
        self._is_page_shown = frame is None or ReachableWays(frame.owner_document).covers(frame.key)

    def covers(self, key: ElementKey) -> bool:
        reading, element_for = self._reading, self._document.element_for
        if reading.node_block(key) is None:
            element = element_for(key)
            if element.local_name not in _NEVER_CONTROLS or not reading.inferrer.places.shows(element):
                return False
        is_behind = reading.modals and not any(each.flat_contains(element_for(key)) for each in reading.modals)
        return self._is_page_shown and not is_behind

    def landmark_ids_around(self, element: Element) -> Iterator[str]:
        """The `id` of each element around this one that is a landmark when it shows."""
        for each in element.flat_lineage():
            if each.id and (kind := classify(each)) is not None and kind.role == "landmark":
                yield each.id
        document = element.owner_document
        if (frame := document.frame_element) is not None and document.has_origin_of(frame.owner_document):
            yield from self.landmark_ids_around(frame)
