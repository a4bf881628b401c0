"""Independent copies of a document. The parsed tree is shared, so a copy costs only what has changed since."""

from __future__ import annotations

from typing import Any, Protocol, TypeVar, cast

from wci_sim.clock import Clock
from wci_sim.dom import native
from wci_sim.dom.document import Document
from wci_sim.dom.element import Element
from wci_sim.dom.focus import Focus
from wci_sim.dom.node import RESHAPED, Node
from wci_sim.dom.parent import ParentNode
from wci_sim.dom.search import Handle

AnyNode = TypeVar("AnyNode", bound=Node)

# Caches and bookkeeping, which the copy makes for itself.
_NOT_COPIED = frozenset(
    ("_document", "_made", "_changed_nodes", "_children", "_forms", "_ids", "_focus", "_dispatch_depth")
) | {"_is_being_clicked", "_options", "attr", "clock", "default_view", "observers"}
_PLAIN = frozenset((str, int, bool, type(None)))


class Forkable(Protocol):
    def fork(self, fork: Fork) -> Any:
        """The observer that watches `fork.document` as this one watches the original."""


class Fork:
    """Copies a document, with each of its observers that is `Forkable`, into `document`."""

    def __init__(self, original: Document, clock: Clock) -> None:
        if original._page is not None:
            original._page.is_shared = True
        self.document = document = Document(original._page, original.url, original.character_set, clock)
        self._twins: dict[Node, Node] = {original: document}
        self._unfilled: list[Node] = [original]
        for node in original._changed_nodes:
            if node._document is original:
                self.twin(node)
        document._focus = Focus(original.focused_element and self.twin(original.focused_element))
        self._fill()
        if "default_view" in vars(original):
            document.default_view._listeners = original.default_view._listeners
        document._changed_nodes = [self._twins[node] for node in original._changed_nodes if node in self._twins]
        document.observers = [cast("Forkable", each).fork(self) for each in original.observers if hasattr(each, "fork")]
        self._fill()

    @property
    def keeps_handles(self) -> bool:
        """Whether every handle into the original's tree stands for the same element in the copy."""
        return self.document._page is not None and self.document._drift < RESHAPED

    def twin_handle(self, handle: Handle) -> Handle:
        return self.twin(handle) if isinstance(handle, Element) else handle

    def twin(self, node: AnyNode) -> AnyNode:
        twin = self._twins.get(node)
        if twin is None:
            twin = self._twins[node] = self._counterpart(node)
            if node._source is None or node._drift:
                self._unfilled.append(node)
        return cast("AnyNode", twin)

    def _counterpart(self, node: Node) -> Node:
        document = self.document
        if node._source is None:
            blank = object.__new__(type(node))
            blank._document = document
            return blank
        if (element := native.as_element(node._source)) is not None:
            return document.element_for(element)
        parent = native.as_element(node._source.parent)
        return document._node_for(node._source, document if parent is None else document.element_for(parent))

    def _fill(self) -> None:
        while self._unfilled:
            node = self._unfilled.pop()
            twin = self._twins[node]
            for name, value in vars(node).items():
                if name not in _NOT_COPIED:
                    setattr(twin, name, value if type(value) in _PLAIN else self._copy(value))
            if isinstance(twin, Element) and twin._attributes is not None:
                twin.attr = twin._attributes.get
            if isinstance(twin, ParentNode) and (node._source is None or node._drift == RESHAPED):
                twin._children = [self.twin(child) for child in node._child_list()]

    def _copy(self, value: Any) -> Any:
        if isinstance(value, Node):
            return self.twin(value)
        kind = type(value)
        if kind is dict:
            has_node_keys = isinstance(next(iter(value), None), Node)
            return {self.twin(key): self._copy(each) for key, each in value.items()} if has_node_keys else dict(value)
        return kind(map(self._copy, value)) if kind in (list, tuple, set) else value
