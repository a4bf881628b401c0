"""Which elements are a page's WCI nodes, and the id of each."""

import re
from bisect import insort
from collections import Counter
from collections.abc import Collection
from itertools import filterfalse
from typing import Any, TypeVar

from wci_sim.dom import Document, Element, ElementKey, Reader, Search
from wci_sim.forks import Cache, Forkable, Shallow
from wci_sim.spec.annotations import read_specs

Key = TypeVar("Key")
Value = TypeVar("Value")
JournalEntry = tuple[Element | None, str, Any]
"""An element, an attribute and its old value. Or None, an id that has changed hands, and the key that had it."""

WCI_NODES = Search('[data-wci-id]:not([data-wci-id=""]),[data-wci-role]:not([data-wci-role=""])')
# Finding one element's place by its ancestors takes about as long as going through this many nodes.
_PLACING_COST = 200


def is_wci_node(element: Element) -> bool:
    """Whether `WCI_NODES` would find it."""
    return bool(element.attr("data-wci-id")) or WCI_NODES.matches(element)  # The first is far quicker.


def written_id(element: Element) -> str:
    """The id that its markup gives a node, which may be empty."""
    return element.attr("data-wci-id") or element.id


def is_landmark(element: Reader) -> bool:
    return element.attr("data-wci-role") == "landmark"


class Roster(Forkable):
    """The last scan of the page, and amendments to it, so that finding one node never needs another scan."""

    _is_unread = True
    """Until something is known, no change need be followed."""
    _ids: Shallow[dict[ElementKey, str]]
    _targets: Cache[dict[str, ElementKey] | None] = None
    _shared_ids: Cache[set[str] | None] = None
    _journal: Cache[list[JournalEntry] | None] = None
    """What has changed since an action began. None between actions."""

    def __init__(self, document: Document, root: Element | None = None) -> None:
        """Covers `root`, or else the body."""
        self.document = document
        self._root = root
        self._needs_scan = True
        self._ids = {}
        self._generated: dict[ElementKey, str] = {}
        self._amended_ids: dict[ElementKey, str | None] = {}
        self._amended_targets: dict[str, ElementKey | None] = {}

    @property
    def ids(self) -> dict[ElementKey, str]:
        """Every node's id, in tree order. The dict is replaced, never changed."""
        if self._needs_scan or self._amended_ids:
            self._bring_up_to_date()
        return self._ids

    @property
    def targets(self) -> dict[str, ElementKey]:
        """The first node with each id, last in the tree first. The dict is replaced, never changed."""
        if self._needs_scan or self._amended_ids:
            self._bring_up_to_date()
        return self._scanned_targets()

    @property
    def has_generated_ids(self) -> bool:
        """Whether some node has an id that stays with it, but is not in the markup."""
        return bool(self._generated)

    def find(self, node_id: str) -> Element | None:
        if self._needs_scan:
            self._scan()
        key = self._target(node_id)
        return None if key is None else self.document.element_for(key)

    def id_of(self, element: Element) -> str | None:
        """None for an element that is no node of the page."""
        self.refresh()
        return self._id(element.key)

    def in_order(self, elements: Collection[Element]) -> list[Element]:
        """Some of the nodes, as they come in the page."""
        if self._needs_scan or self._amended_ids or len(self._ids) > _PLACING_COST * len(elements):
            return sorted(elements, key=Element.flat_position)
        by_key = {element.key: element for element in elements}
        return [by_key[key] for key in filter(by_key.__contains__, self._ids)]

    def refresh(self) -> None:
        if self._needs_scan:
            self._scan()

    def _id(self, key: ElementKey) -> str | None:
        return self._amended_ids[key] if key in self._amended_ids else self._ids.get(key)

    def _target(self, name: str) -> ElementKey | None:
        if name in self._amended_targets:
            return self._amended_targets[name]
        return (self._targets or self._scanned_targets()).get(name)

    def _scanned_targets(self) -> dict[str, ElementKey]:
        if self._targets is None:
            self._targets = dict(zip(reversed(self._ids.values()), reversed(self._ids), strict=True))
        return self._targets

    def _amend(self, element: Element, *, is_node: bool) -> None:
        """Follow an element that came, went or was renamed. Duplicate and generated ids take a scan to settle."""
        if self._needs_scan:
            return
        if self._shared_ids is None:
            self._shared_ids = {name for name, count in Counter(self._ids.values()).items() if count > 1}
        key = element.key
        old, new = self._id(key), written_id(element) if is_node else None
        is_taken = new and new != old and self._target(new) is not None
        if new == "" or is_taken or old in self._shared_ids or key in self._generated:
            self._needs_scan = True
        elif new != old:
            _enter(self._amended_ids, self._ids, key, new)
            for name, target in ((old, None), (new, key)):
                if name is not None:
                    if self._journal is not None:
                        self._journal.append((None, name, self._target(name)))
                    _enter(self._amended_targets, self._scanned_targets(), name, target)

    def _bring_up_to_date(self) -> None:
        amended, document = self._amended_ids, self.document
        if self._needs_scan or document.has_shadow_trees or len(amended) > 1 + len(self._ids) // _PLACING_COST:
            return self._scan()
        keys, ids = list(filterfalse(amended.__contains__, self._ids)), self._ids.copy()
        for key, name in amended.items():
            if name is not None:
                ids[key] = name
                insort(keys, key, key=lambda each: document.element_for(each).tree_position())
        self._ids, self._targets = dict(zip(keys, map(ids.__getitem__, keys), strict=True)), None
        self._amended_ids, self._amended_targets = {}, {}
        return None

    def _scan(self) -> None:
        root, self._is_unread = self._root or self.document.body, False
        keys = [] if root is None else WCI_NODES.flat_keys(root)
        if root is not None and is_wci_node(root):
            keys.insert(0, root.key)
        names = [node.attr("data-wci-id") or "" for node in self.document.readers(keys)]
        ids = dict(zip(keys, names, strict=True))
        if self._generated or "" in names:
            ids = {key: name or self.document.reader(key).attr("id") or "" for key, name in ids.items()}
            self._generate_missing(ids)
        before = {} if self._journal is None else {**self._scanned_targets(), **self._amended_targets}
        self._ids, self._targets, self._shared_ids, self._needs_scan = ids, None, None, False
        self._amended_ids, self._amended_targets = {}, {}
        if self._journal is not None:
            targets = self._scanned_targets().items()
            self._journal += [(None, name, before.get(name)) for name, key in targets if before.get(name) is not key]

    def _generate_missing(self, ids: dict[ElementKey, str]) -> None:
        """Name nodes after what they say, not where they are, and let each keep its name while it is on the page."""
        taken, nameless = set(ids.values()), [key for key, name in ids.items() if not name]
        kept = {key: name for key in nameless if (name := self._generated.get(key)) and name not in taken}
        taken.update(kept.values())
        uses: dict[str, int] = {}
        new = [key for key in nameless if key not in kept]
        for key, spec in zip(new, read_specs(self.document, new, [""] * len(new)), strict=True):
            name = stem = "-".join([spec.role, *re.findall(r"\w+", spec.desc.lower())[:4]])[:40]
            while name in taken:
                uses[stem] = uses.get(stem, 1) + 1
                name = f"{stem}-{uses[stem]}"
            kept[key] = name
            taken.add(name)
            self._forget(key)
        self._generated = kept
        ids.update(kept)

    def _forget(self, key: ElementKey) -> None:
        """Drop whatever has been read of a node."""


def _enter(amendments: dict[Key, Value | None], scanned: dict[Key, Value], key: Key, value: Value | None) -> None:
    """What came and went again leaves no trace."""
    if value is None and key not in scanned:
        del amendments[key]
    else:
        amendments[key] = value
