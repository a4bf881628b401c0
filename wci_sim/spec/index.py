"""The WCI nodes of a document, kept current as it changes, so that nothing is read twice."""

from __future__ import annotations

import re
from collections.abc import Container, Hashable, Sequence
from itertools import filterfalse
from typing import TYPE_CHECKING, Any

from wci_sim.dom import Document, Element, Node, ParentNode
from wci_sim.dom.search import Handle, Query
from wci_sim.spec.annotations import read_specs
from wci_sim.spec.scopes import Scopes
from wci_sim.spec.wire import WciNodeSpec

if TYPE_CHECKING:
    from wci_sim.dom.forking import Fork

Journal = dict[tuple[Element, str], str | None]

WCI_NODES = Query.for_attributes("data-wci-id", "data-wci-role")

_IDENTITY = frozenset(("data-wci-id", "data-wci-role", "id"))
_ARRANGEMENT = frozenset(("data-wci-hidden", "data-wci-priority", "data-wci-scope"))


class NodeIndex:
    inferred_ids: Container[str] = ()
    """The ids that the annotator gave, rather than the page's author."""

    def __init__(self, document: Document, root: Element | None = None) -> None:
        """Covers `root`, or else the body. Only the index that `of` gives follows changes."""
        self.document = document
        self.pieces: dict[Hashable, dict[Handle, Any]] = {}
        """For the distiller: each node's text in each format, dropped when the node changes."""
        self.selections: dict[Hashable, Any] = {}
        """For the distiller: which nodes each set of options picks, dropped when that could change."""
        self.journal: Journal | None = None
        """While it is a dict, it gets the first old value of each attribute that changes."""
        self._root = root
        self._ids: dict[Handle, str] = {}
        self._targets: dict[str, Handle] | None = None
        self._generated: dict[Handle, str] = {}
        self._specs: dict[Handle, WciNodeSpec] = {}
        self._scopes: Scopes | None = None
        self._is_stale = True

    @classmethod
    def of(cls, document: Document) -> NodeIndex:
        index = document.observer(cls)
        if index is None:
            index = cls(document)
            document.observers.append(index)
        return index

    @property
    def ids(self) -> dict[Handle, str]:
        """Every node's id, in tree order. The dict is replaced, never changed."""
        if self._is_stale:
            self._scan()
        return self._ids

    @property
    def targets(self) -> dict[str, Handle]:
        """The first node with each id. The dict is replaced, never changed."""
        if self._targets is None:
            ids = self.ids
            self._targets = dict(zip(reversed(ids.values()), reversed(ids), strict=True))
        return self._targets

    @property
    def scopes(self) -> Scopes:
        if self._scopes is None:
            self._scopes = Scopes(self.document, self.ids, self.inferred_ids)
        return self._scopes

    def find(self, node_id: str) -> Element | None:
        handle = self.targets.get(node_id)
        return None if handle is None else self.document.element_for(handle)

    def specs(self, handles: Sequence[Handle]) -> list[WciNodeSpec]:
        """Shared with later callers: do not change them."""
        ids, known = self.ids, self._specs
        if missing := list(filterfalse(known.__contains__, handles)):
            known.update(zip(missing, read_specs(self.document, missing, map(ids.__getitem__, missing)), strict=True))
        return list(map(known.__getitem__, handles))

    def attribute_changed(self, element: Element, name: str, old: str | None) -> None:
        if name in _IDENTITY:
            self._rearrange(has_other_nodes=True)
        elif name in _ARRANGEMENT:
            self._rearrange(has_other_nodes=False)
        elif not name.startswith("data-wci-") and name != "type":
            return
        self._forget(element.handle)
        if self.journal is not None:
            self.journal.setdefault((element, name), old)

    def children_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node]) -> None:
        moved = [element for node in (*added, *removed) for element in WCI_NODES.inclusive(node)]
        for element in moved:
            self._forget(element.handle)
        if moved or parent.parent_element is None:
            self._rearrange(has_other_nodes=True)
        if isinstance(parent, Element):
            for element in (parent, *parent.ancestors()):
                if element.attr("data-wci-desc") is None:
                    self._forget(element.handle)

    def fork(self, fork: Fork) -> NodeIndex:
        twin = NodeIndex(fork.document)
        twin.inferred_ids = self.inferred_ids
        twin._generated = {fork.twin_handle(handle): name for handle, name in self._generated.items()}
        if fork.keeps_handles:
            twin._ids, twin._targets, twin._is_stale = self._ids, self._targets, self._is_stale
            twin._specs, twin.selections = self._specs.copy(), self.selections.copy()
            twin.pieces = {key: pieces.copy() for key, pieces in self.pieces.items()}
        return twin

    def _forget(self, handle: Handle) -> None:
        if self._specs.pop(handle, None) is not None:
            for pieces in self.pieces.values():
                pieces.pop(handle, None)

    def _rearrange(self, *, has_other_nodes: bool) -> None:
        self.selections, self._scopes = {}, None
        if has_other_nodes:
            self._is_stale, self._targets = True, None

    def _scan(self) -> None:
        root = self._root or self.document.body
        handles = [] if root is None else WCI_NODES.handles(root)
        if root is not None and WCI_NODES.test(root):
            handles.insert(0, root.handle)
        readers = self.document.attribute_readers(handles)
        ids = dict(zip(handles, [attr("data-wci-id") or attr("id") or "" for attr in readers], strict=True))
        if self._generated or "" in ids.values():
            self._generate_missing(ids)
        self._ids, self._is_stale = ids, False

    def _generate_missing(self, ids: dict[Handle, str]) -> None:
        """Name nodes after what they say, not where they are, and let each keep its name while it is on the page."""
        taken, nameless = set(ids.values()), [handle for handle, name in ids.items() if not name]
        kept = {handle: name for handle in nameless if (name := self._generated.get(handle)) and name not in taken}
        taken.update(kept.values())
        uses: dict[str, int] = {}
        new = [handle for handle in nameless if handle not in kept]
        for handle, spec in zip(new, read_specs(self.document, new, [""] * len(new)), strict=True):
            name = stem = "-".join([spec.role, *re.findall(r"\w+", spec.desc.lower())[:4]])[:40]
            while name in taken:
                uses[stem] = uses.get(stem, 1) + 1
                name = f"{stem}-{uses[stem]}"
            kept[handle] = name
            taken.add(name)
            self._forget(handle)
        self._generated = kept
        ids.update(kept)


def read_wci_node_spec(element: Element) -> WciNodeSpec | None:
    """What a view would say of this element, or None if it is not a WCI node."""
    if not WCI_NODES.test(element):
        return None
    document, handle = element.owner_document, element.handle
    node_id = NodeIndex.of(document).ids.get(handle) or NodeIndex(document, element).ids[handle]
    return read_specs(document, [handle], [node_id])[0]
