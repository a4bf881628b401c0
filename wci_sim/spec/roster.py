"""Which elements are a page's WCI nodes, and the id of each."""

import re
from collections import Counter
from typing import TypeVar

from wci_sim.dom import Document, Element
from wci_sim.dom.search import Handle, Query
from wci_sim.forks import Cache, Forkable, Shallow
from wci_sim.spec.annotations import read_specs

Key = TypeVar("Key")
Value = TypeVar("Value")

WCI_NODES = Query.for_attributes("data-wci-id", "data-wci-role")


class Roster(Forkable):
    """The last scan of the page, and amendments to it, so that finding one node never needs another scan."""

    _ids: Shallow[dict[Handle, str]]
    _targets: Cache[dict[str, Handle] | None] = None
    _shared_ids: Cache[set[str] | None] = None
    former_targets: Cache[dict[str, Handle | None] | None] = None
    """While it is a dict, each id that changes hands is entered with the node that had it first, if any."""

    def __init__(self, document: Document, root: Element | None = None) -> None:
        """Covers `root`, or else the body."""
        self.document = document
        self._root = root
        self._needs_scan = True
        self._ids = {}
        self._generated: dict[Handle, str] = {}
        self._amended_ids: dict[Handle, str | None] = {}
        self._amended_targets: dict[str, Handle | None] = {}

    @property
    def ids(self) -> dict[Handle, str]:
        """Every node's id, in tree order. The dict is replaced, never changed."""
        if self._needs_scan or self._amended_ids:
            self._scan()
        return self._ids

    @property
    def targets(self) -> dict[str, Handle]:
        """The first node with each id, last in the tree first. The dict is replaced, never changed."""
        if self._needs_scan or self._amended_ids:
            self._scan()
        return self._scanned_targets()

    def find(self, node_id: str) -> Element | None:
        self.refresh()
        handle = self._target(node_id)
        return None if handle is None else self.document.element_for(handle)

    def id_of(self, element: Element) -> str | None:
        """None for an element that is no node of the page."""
        self.refresh()
        return self._id(element.handle)

    def refresh(self) -> None:
        if self._needs_scan:
            self._scan()

    def _id(self, handle: Handle) -> str | None:
        return self._amended_ids[handle] if handle in self._amended_ids else self._ids.get(handle)

    def _target(self, name: str) -> Handle | None:
        if name in self._amended_targets:
            return self._amended_targets[name]
        return (self._targets or self._scanned_targets()).get(name)

    def _scanned_targets(self) -> dict[str, Handle]:
        if self._targets is None:
            self._targets = dict(zip(reversed(self._ids.values()), reversed(self._ids), strict=True))
        return self._targets

    def _amend(self, element: Element, *, is_node: bool) -> None:
        """Follow an element that came, went or was renamed. Duplicate and generated ids take a scan to settle."""
        if self._needs_scan:
            return
        if self._shared_ids is None:
            self._shared_ids = {name for name, count in Counter(self._ids.values()).items() if count > 1}
        handle = element.handle
        old, new = self._id(handle), (element.attr("data-wci-id") or element.id) if is_node else None
        is_taken = new and new != old and self._target(new) is not None
        if new == "" or is_taken or old in self._shared_ids or handle in self._generated:
            self._needs_scan = True
        elif new != old:
            _enter(self._amended_ids, self._ids, handle, new)
            for name, target in ((old, None), (new, handle)):
                if name is not None:
                    if self.former_targets is not None:
                        self.former_targets.setdefault(name, self._target(name))
                    _enter(self._amended_targets, self._scanned_targets(), name, target)

    def _scan(self) -> None:
        root = self._root or self.document.body
        handles = [] if root is None else WCI_NODES.handles(root)
        if root is not None and WCI_NODES.test(root):
            handles.insert(0, root.handle)
        names = [node.attr("data-wci-id") or "" for node in self.document.readable(handles)]
        ids = dict(zip(handles, names, strict=True))
        if self._generated or "" in names:
            reader = self.document.attribute_reader
            nodes = [(each, name) for each, name in ids.items() if name or reader(each)("data-wci-role")]
            ids = {each: name or reader(each)("id") or "" for each, name in nodes}
            self._generate_missing(ids)
        before = {} if self.former_targets is None else {**self._scanned_targets(), **self._amended_targets}
        self._ids, self._targets, self._shared_ids, self._needs_scan = ids, None, None, False
        self._amended_ids, self._amended_targets = {}, {}
        if self.former_targets is not None:
            for name, handle in self._scanned_targets().items():
                if before.get(name) is not handle:
                    self.former_targets.setdefault(name, before.get(name))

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

    def _forget(self, handle: Handle) -> None:
        """Drop whatever has been read of a node."""


def _enter(amendments: dict[Key, Value | None], scanned: dict[Key, Value], key: Key, value: Value | None) -> None:
    """What came and went again leaves no trace."""
    if value is None and key not in scanned:
        del amendments[key]
    else:
        amendments[key] = value
