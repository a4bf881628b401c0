"""Outcomes as traces of format 1 hold them."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from wci_sim.dom import Document
from wci_sim.spec.annotations import AttributeReader
from wci_sim.spec.index import NodeIndex

_RECORDED_NODES = 32


def page_summary(document: Document) -> dict[str, Any]:
    """What followed a navigation or a wait: the title, and the first display and status nodes."""
    index = NodeIndex.of(document)
    nodes = zip(index.ids, index.all_specs(), strict=True)
    shown = ((key, node) for key, node in nodes if node.role in ("display", "status"))
    telling = (node for key, node in shown if _tells(document.reader(key).attr))
    said = {
        node.id: {"desc": node.desc, "state": node.state} if node.state else {"desc": node.desc}
        for node in islice(telling, _RECORDED_NODES)
    }
    return {"title": document.title, "nodes": said} if said else {"title": document.title}


@contextmanager
def its_ids() -> Iterator[None]:
    """Meanwhile, the annotator gives the ids that such a trace holds."""
    from wci_sim.annotator.annotator import DRAFTER
    from wci_sim.annotator.format_1 import DrafterOfFormat1

    token = DRAFTER.set(DrafterOfFormat1)
    try:
        yield
    finally:
        DRAFTER.reset(token)


def _tells(attr: AttributeReader) -> bool:
    role = attr("data-wci-role")
    return role in ("display", "status") if role else not (attr("data-wci-action") or attr("name") or attr("type"))
