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

_CACHES = ("_children", "_forms", "_options", "_place_aware_below", "_is_being_clicked")
_DOCUMENTS_OWN = (
    "_made",
    "_changed_nodes",
    "_ids",
    "_names",
    "_focus",
    "_dispatch_depth",
    "clock",
    "default_view",
    "observers",
)
_CONTAINERS = frozenset((dict, list, tuple, set))


class Forkable(Protocol):
    def fork(self, fork: Fork) -> Any:
        """The observer that watches `fork.document` as this one watches the original."""


class Fork:
    """Copies a document, with each of its observers that is `Forkable`, into `document`."""

    def __init__(self, original: Document, clock: Clock) -> None:
        if original._page is not None:
            original._page.is_shared = True
        self.document = document = Document(original._page, original.url, original.character_set, clock)
        changed = [node for node in original._changed_nodes if node._document is original and node is not original]
        blanks = [object.__new__(type(node)) for node in changed]
        self._twins: dict[Node, Node] = {original: document, **dict(zip(changed, blanks, strict=True))}
        self._unfilled = changed.copy()
        document._made.update(zip([node._source for node in changed], blanks, strict=True))
        document._changed_nodes = blanks

        state = {name: value for name, value in vars(original).items() if name not in _DOCUMENTS_OWN}
        vars(document).update(self._relinked(original, state))
        if (focused := original.focused_element) is not None:
            document._focus = Focus(self.twin(focused))
        if "default_view" in vars(original):
            document.default_view._listeners = original.default_view._listeners
        self._fill()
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
            if node._source is None:
                twin = object.__new__(type(node))
                self._unfilled.append(node)
            else:
                twin = self.document._node_for(node._source, self._parsed_parent(node._source))
            self._twins[node] = twin
        return twin  # type: ignore[return-value]

    def _parsed_parent(self, source: native.NativeNode) -> ParentNode:
        parent = native.as_element(source.parent)
        return self.document if parent is None else self.document.element_for(parent)

    def _fill(self) -> None:
        while self._unfilled:
            node = self._unfilled.pop()
            state = self._twins[node].__dict__ = self._relinked(node, vars(node).copy())
            if (attributes := state.get("_attributes")) is not None:
                state["attr"] = attributes.get

    def _relinked(self, node: Node, state: dict[str, Any]) -> dict[str, Any]:
        """A node's fields, pointing into the copy and sharing nothing that can change."""
        for name in _CACHES:
            state.pop(name, None)
        twins = self._twins
        for name, value in state.items():
            if type(value) in _CONTAINERS:
                state[name] = self._copy(value)
            elif isinstance(value, Node):
                state[name] = twins.get(value) or self.twin(value)
        if (node._source is None or node._drift == RESHAPED) and isinstance(node, ParentNode):
            state["_children"] = [self.twin(child) for child in node._child_list()]
        return state

    def _copy(self, value: Any) -> Any:
        kind = type(value)
        if kind is dict:
            has_node_keys = isinstance(next(iter(value), None), Node)
            return {self.twin(key): self._copy(each) for key, each in value.items()} if has_node_keys else value.copy()
        if kind in _CONTAINERS:
            return kind(map(self._copy, value))
        return self.twin(value) if isinstance(value, Node) else value
