"""What a person would call an inferred node, by which it can be found again when its id has changed."""

from collections.abc import Iterator
from typing import NamedTuple

from wci_sim.dom import Document, Element
from wci_sim.spec.drafts import DraftSource
from wci_sim.spec.index import NodeIndex


class Target(NamedTuple):
    role: str
    """Such as `button`, `link` or `field`."""
    name: str
    context: str
    """The row, card or heading that it is under. Empty if no other node has its name."""


def target_of(element: Element) -> Target | None:
    """None for anything but an inferred node."""
    source = DraftSource.on(element.owner_document)
    if source is None or source.write_out() or element.key not in source.given_ids():
        return None
    if (draft := source.draft(element)) is None:
        return None
    context = (element.attr("data-wci-desc") or "").removeprefix(draft.full_name).strip(" ()")
    return Target(draft.kind.noun, draft.full_name, context.partition(", ")[0].partition("#")[0])


def targets(document: Document, role: str) -> Iterator[tuple[Element, Target]]:
    """The page's inferred nodes of one role, in tree order."""
    for element in document.elements_for(NodeIndex.of(document).ids):
        if (target := target_of(element)) is not None and target.role == role:
            yield element, target
