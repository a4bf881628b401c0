"""The nodes of a page together with those of its frames."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from wci_sim.dom import Document
from wci_sim.spec.frames import id_prefix, not_loaded_notice, scope_within, shown_frames
from wci_sim.spec.index import Follower, NodeIndex
from wci_sim.spec.wire import WciNodeSpec

Rank = Callable[[NodeIndex, str | None], Sequence[Any]]
"""Gives the keys of a page's nodes that a view wants, within a scope."""


class FramedNodes:
    """Stands for a `NodeIndex` while one view is written. A node's key is its place, the most important first."""

    def __init__(self, document: Document, scope: str | None, rank: Rank) -> None:
        self.document, self.own = document, NodeIndex.of(document)
        self.follower = Follower()
        self._nodes = sorted(_nodes_of(document, scope, rank), key=lambda node: node.priority)
        self.ids: dict[Any, str] = {place: node.id for place, node in enumerate(self._nodes)}

    def specs(self, places: Sequence[Any]) -> list[WciNodeSpec]:
        return [self._nodes[place] for place in places]


def _nodes_of(document: Document, scope: str | None, rank: Rank) -> Iterator[WciNodeSpec]:
    index, prefix = NodeIndex.of(document), id_prefix(document)
    for node in index.specs(rank(index, scope)):
        yield replace(node, id=prefix + node.id, scope=node.scope and prefix + node.scope) if prefix else node
    for frame in shown_frames(document):
        inner_scope = scope_within(frame, scope)
        if not frame.failure and frame.content_document is not None:
            yield from _nodes_of(frame.content_document, inner_scope, rank)
        elif frame.failure and inner_scope is None:
            yield WciNodeSpec(id=f"{prefix}{frame.label}/", role="display", desc=not_loaded_notice(frame), state={})
