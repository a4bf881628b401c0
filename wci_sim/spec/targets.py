"""Finding an inferred node by what a person would call it."""

from collections.abc import Iterator

from wci_sim.dom import Document, Element
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.inferred import Target

__all__ = ["Target", "target_of", "targets"]


def target_of(element: Element) -> Target | None:
    """None for anything but an inferred node."""
    return NodeIndex.of(element.owner_document).target_of(element)


def targets(document: Document, role: str) -> Iterator[tuple[Element, Target]]:
    """The page's inferred nodes of one role, in tree order."""
    index = NodeIndex.of(document)
    for element in document.elements_for(index.ids):
        if (node := index.inferred(element)) and node.kind.noun == role and (target := index.target_of(element)):
            yield element, target
