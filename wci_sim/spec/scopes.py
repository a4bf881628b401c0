"""Scope chains: the one definition of what a node lies in, for views and for policy.

A node's chain holds, for it and each ancestor, its `data-wci-scope` and, if it is a landmark, its id; and then the
chain of every landmark so named. An empty chain is the node's own id.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from wci_sim.dom import Element, ElementKey
from wci_sim.errors import UsageError
from wci_sim.spec.roster import is_landmark
from wci_sim.wording import listed

if TYPE_CHECKING:
    from wci_sim.spec.index import NodeIndex

INFERRED = "data-wci-inferred"
"""In saved markup, marks an id that the annotator gave. It is wci_sim's own, and no part of WCI."""

_LISTED_SCOPES = 30

Names = tuple[str, ...]


class Scopes:
    """Valid until a landmark or a `data-wci-scope` changes."""

    def __init__(self, index: NodeIndex) -> None:
        self._document, self._index = index.document, index
        self._surroundings: dict[Element | None, Names] = {None: ()}
        self._chains: dict[Names, Names] = {}

    def chain(self, element: Element) -> Names:
        """Nearest scope first. Any element has one, annotated or not."""
        names = self.around(element)
        if names not in self._chains:
            self._chains[names] = tuple(_reachable(names, self._outer)) if names else ()
        own_ids = self.own_ids(element)
        chain = tuple(dict.fromkeys((*own_ids, *self._chains[names]))) if own_ids else self._chains[names]
        return chain if self._document.frame_element is None else chain + self._around_frame()

    def _around_frame(self) -> Names:
        """What a frame lies in, its nodes do. Another origin has scopes of its own, and a policy of its own."""
        from wci_sim.spec.index import NodeIndex

        frame = self._document.frame_element
        if frame is None or not self._document.has_origin_of(frame.owner_document):
            return ()
        return NodeIndex.of(frame.owner_document).scopes.chain(frame)

    def own_ids(self, element: Element) -> Names:
        """The ids by which it is a scope itself. What the annotator inferred takes none away, so it lifts no denial."""
        if not all(self._index.is_inferred(name) or name in self._saved_landmarks for name in self.around(element)):
            return ()
        node_id = self._index.id_of(element) or ""
        is_inferred = self._index.is_inferred(node_id) or element.attr(INFERRED) is not None
        return tuple(filter(None, (node_id, element.id) if is_inferred else (node_id or element.id,)))

    def forget_surroundings(self) -> None:
        """For when elements other than landmarks have moved."""
        self._surroundings = {None: ()}

    def members(self, scope: str) -> list[ElementKey]:
        """The nodes whose chain holds `scope`, in tree order."""
        inner: dict[str, list[str]] = {}
        for name, outer_names in self._outer.items():
            for outer in outer_names:
                inner.setdefault(outer, []).append(name)
        within = _reachable((scope,), inner).keys()

        def lies_within(key: ElementKey, node_id: str) -> bool:
            element = self._document.element_for(key)
            may_be_itself = scope in (node_id, element.attr("id"))
            return not within.isdisjoint(self.around(element)) or (may_be_itself and scope in self.own_ids(element))

        return [key for key, node_id in self._index.ids.items() if lies_within(key, node_id)]

    def names(self) -> list[str]:
        """Every scope that the page declares, as a landmark or in `data-wci-scope`."""
        elements = map(self._document.element_for, self._index.ids)
        return list(dict.fromkeys(name for element in elements for name in reversed(self.around(element))))

    def require(self, scope: str) -> None:
        """Raise unless the scope holds some node, for callers to whom an empty view would hide a typing mistake."""
        if not self.members(scope):
            known = listed(self.names(), _LISTED_SCOPES)
            raise UsageError(f"unknown scope {scope!r}: the page has {known or 'no scopes'}")

    def landmark(self, name: str) -> ElementKey | None:
        """The first with this id."""
        if name in self.landmarks:
            return self.landmarks[name][0]
        element = self._index.find(name)
        return element.key if element is not None and self._index.landmark_id(element) else None

    @cached_property
    def landmarks(self) -> dict[str, list[ElementKey]]:
        """The author's. An inferred one lies only in those around it, which `around` finds."""
        by_id: dict[str, list[ElementKey]] = {}
        for key, node_id in self._index.authored.ids.items():
            if is_landmark(self._document.reader(key)):
                by_id.setdefault(node_id, []).append(key)
        return by_id

    @cached_property
    def _saved_landmarks(self) -> set[str]:
        reader = self._document.reader
        return {name for name, keys in self.landmarks.items() if reader(keys[0]).attr(INFERRED) is not None}

    @cached_property
    def _outer(self) -> dict[str, list[str]]:
        """For each landmark's id, the scopes that it lies in directly."""
        element_for = self._document.element_for
        return {
            name: [outer for key in keys for outer in self.around(element_for(key))]
            for name, keys in self.landmarks.items()
        }

    def around(self, element: Element) -> Names:
        """What the element and its ancestors name, without following those names."""
        unknown: list[Element] = []
        node: Element | None = element
        while node not in self._surroundings:
            assert node is not None
            unknown.append(node)
            node = node.flat_parent
        names = self._surroundings[node]
        for each in reversed(unknown):
            if (scope := each.attr("data-wci-scope")) and scope not in names:
                names = (scope, *names)
            if landmark := self._index.landmark_id(each):
                names = (landmark, *names)
            self._surroundings[each] = names
        return names


def _reachable(start: Iterable[str], edges: Mapping[str, list[str]]) -> dict[str, None]:
    seen = dict.fromkeys(start)
    queue = list(seen)
    for name in queue:
        for neighbour in edges.get(name, ()):
            if neighbour not in seen:
                seen[neighbour] = None
                queue.append(neighbour)
    return seen
