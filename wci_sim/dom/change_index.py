"""What lets a search of a changed page cost about what it costs on the page as parsed.

The native tree answers for every element that is still where and what it was. The others, the touched ones, are
indexed by tag, by attribute and by class, and only those that the index offers are tested in Python.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, count, filterfalse, islice
from math import inf
from typing import TYPE_CHECKING, Any

from wci_sim.dom.native import NativeElement
from wci_sim.dom.node import Node
from wci_sim.dom.walks import ElementKey, descendant_keys, inclusive_keys

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.element import Element
    from wci_sim.dom.search import Search

_REMEMBERED_SEARCHES = 256
_FEW = 8
_SLACK = 256
# Making an index takes about as long as this many scans.
_INDEXING_COST = 10
# Placing one element by its ancestors takes about as long as numbering this many.
_PLACING_COST = 100
# And so many times as long where the children of those ancestors may still have to be made.
_FIRST_PLACING = 8


class _Index:
    """The elements that have, or once had, each tag, each attribute or each class."""

    def __init__(self, names_of: Callable[[Element], Iterable[str]], elements: Iterable[Element]) -> None:
        self._names_of = names_of
        self._holders: defaultdict[str, dict[Element, None]] = defaultdict(dict)
        self.unread = list(elements)
        self.notes_left = len(self.unread) + _SLACK
        """After that many changes, it is made afresh, so as not to keep what has long gone."""

    def having(self, name: str) -> Iterable[Element]:
        holders, names_of = self._holders, self._names_of
        for element in self.unread:
            for each in names_of(element):
                holders[each][element] = None
        self.unread.clear()
        return holders.get(name, ())


_NAMES: dict[str, Callable[[Element], Iterable[str]]] = {
    "": lambda element: (element.local_name.lower(),),
    "[": lambda element: element._attributes or element._attribute_map(),
    ".": lambda element: (element.attr("class") or "").split(),
}
_SCANS: dict[str, Callable[[Iterable[Element], str], list[Element]]] = {
    "": lambda elements, tag: [each for each in elements if each.local_name == tag or not each.is_html],
    "[": lambda elements, name: [each for each in elements if each.attr(name) is not None],
    ".": lambda elements, name: [each for each in elements if name in (each.attr("class") or "")],
}
"""Each gives at least what the index of its kind would."""


class ChangeIndex:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._displaced: set[object] = set()
        """The parsed elements that have ever left their places, alone or inside another."""
        self._displacements_read = 0
        self._read_displacements()
        self._ranks: dict[ElementKey, int] | None = None
        self._ranked_count = 0
        touched: list[ElementKey] = list(document._rewritten)
        if document._is_reshaped:
            keys, displaced = self._ranking(), self._displaced
            touched = [key for key in touched if key in keys]
            touched += [key for key in keys if type(key) is not NativeElement or key in displaced]
        self._touched = dict(zip(touched, document.elements_for(touched), strict=True))
        """Only those that are in the page."""
        self._indexes: dict[str, _Index] = {}
        self._scan_counts = dict.fromkeys(_SCANS, 0)
        self._answers: dict[Search, tuple[list[ElementKey], int]] = {}
        """What each search found, and how long the log was then."""
        self._log: list[tuple[ElementKey, bool]] = []
        """The elements that have changed, and whether each came, went or moved."""

    def attribute_changed(self, element: Element, *, has_new_clue: bool) -> None:
        key = element.key
        if key not in self._touched:
            if element.get_root_node() is not self._document:
                return
            self._touched[key], has_new_clue = element, True
        if self._answers:
            self._add_to_log([(key, False)])
        if has_new_clue and self._indexes:
            self._note((element,))

    def children_changed(self, added: Sequence[Node], removed: Sequence[Node]) -> None:
        roots: list[Any] = [node for node in added or removed if node.node_type == Node.ELEMENT_NODE]
        keys = [key for root in roots for key in inclusive_keys(root)]
        if self._answers:
            self._add_to_log([(key, True) for key in keys])
        if removed:
            for key in keys:
                self._touched.pop(key, None)
        elif keys:
            elements = self._document.elements_for(keys)
            self._touched.update(zip(keys, elements, strict=True))
            self._ranks = None
            self._note(elements)

    def _forget_answers(self) -> None:
        self._answers, self._log = {}, []

    def find(self, search: Search, root: Node) -> list[ElementKey]:
        """`Search.keys` for the document, or for an element in it."""
        if len(self._answers) > _REMEMBERED_SEARCHES:
            self._forget_answers()
        keys, logged = self._answers.get(search, (None, 0))
        if keys is not None and logged < len(self._log):
            keys = self._amended(search, keys, self._log[logged:])
        if keys is None:
            keys = self._merged(search, self._matching(search))
        self._answers[search] = keys, len(self._log)
        if root is self._document:
            return keys.copy()
        if len(keys) <= _FEW:
            elements = self._document.elements_for(keys)
            return [key for key, each in zip(keys, elements, strict=True) if each is not root and root.contains(each)]
        if self._can_place(1):
            position: list[Any] = root.tree_position()
            start = bisect_right(keys, position, key=self._position)
            return keys[start : bisect_right(keys, [*position, inf], start, key=self._position)]
        rank = self._ranking().__getitem__
        after = next(filter(None, (each.next_element_sibling for each in (root, *root.ancestors()))), None)
        start = bisect_right(keys, rank(root._source or root), key=rank)
        return keys[start : None if after is None else bisect_left(keys, rank(after.key), key=rank)]

    def _add_to_log(self, changes: list[tuple[ElementKey, bool]]) -> None:
        self._log += changes
        if len(self._log) > _SLACK:
            self._forget_answers()

    def _amended(
        self, search: Search, keys: list[ElementKey], changes: list[tuple[ElementKey, bool]]
    ) -> list[ElementKey] | None:
        """An earlier answer brought up to date, unless a new search is quicker."""
        changed, touched = dict(changes), self._touched
        matching = {each.key: None for each in search.among(filter(None, map(touched.get, changed)))}
        staying = (
            (matching.keys() & keys).difference(key for key, has_moved in changes if has_moved) if matching else ()
        )
        coming = [key for key in matching if key not in staying]
        if len(coming) > 1 and not self._can_place(len(coming)):
            return None
        keys = list(filterfalse((changed.keys() - staying).__contains__, keys))
        for key in coming:
            insort(keys, key, key=self._position if self._ranks is None else self._ranks.__getitem__)
        return keys

    def _can_place(self, number: int) -> bool:
        """Whether placing so many elements one by one is quicker than numbering them all."""
        return self._ranks is None and number * _PLACING_COST < self._ranked_count

    def _note(self, elements: Sequence[Element]) -> None:
        for kind, index in list(self._indexes.items()):
            index.unread += elements
            index.notes_left -= len(elements)
            if index.notes_left < 0:
                del self._indexes[kind]

    def _matching(self, search: Search) -> dict[ElementKey, None]:
        touched = self._touched
        if len(touched) <= _FEW or "*" in search.clues:
            return {each.key: None for each in search.among(touched.values())}
        holders = [self._having(clue, len(search.clues)) for clue in search.clues]
        candidates = holders[0] if len(holders) == 1 else dict.fromkeys(chain.from_iterable(holders))
        return {key: None for each in search.among(candidates) if (key := each.key) in touched}

    def _having(self, clue: str, clue_count: int) -> Iterable[Element]:
        kind = clue[0] if clue[0] in "[." else ""
        if kind not in self._indexes:
            if self._scan_counts[kind] + clue_count <= _INDEXING_COST:
                self._scan_counts[kind] += 1
                return _SCANS[kind](self._touched.values(), clue.removeprefix(kind))
            self._indexes[kind] = _Index(_NAMES[kind], self._touched.values())
        return self._indexes[kind].having(clue.removeprefix(kind))

    def _merged(self, search: Search, matching: dict[ElementKey, None]) -> list[ElementKey]:
        page, touched = self._document._page, self._touched
        keys = [] if page is None else search.in_source(page)
        self._read_displacements()
        if self._displaced:
            keys = list(filterfalse(self._displaced.__contains__, keys))
        if not touched.keys().isdisjoint(keys):
            keys = [key for key in keys if key in matching or key not in touched]
        others = list(filterfalse(set(keys).__contains__, matching)) if matching else []
        if not others or len(keys) + len(others) == 1:
            return keys + others
        if self._can_place(_FIRST_PLACING * len(others)):
            for key in others:
                insort(keys, key, key=self._position)
            return keys
        return sorted(keys + others, key=self._ranking().__getitem__)

    def _position(self, key: ElementKey) -> list[Any]:
        return self._document.element_for(key).tree_position()

    def _ranking(self) -> dict[ElementKey, int]:
        if self._ranks is None:
            self._ranks = dict(zip(descendant_keys(self._document), count()))
            self._ranked_count = len(self._ranks)
        return self._ranks

    def _read_displacements(self) -> None:
        roots = self._document._displaced
        if len(roots) > self._displacements_read:
            for root in islice(reversed(roots), len(roots) - self._displacements_read):
                self._displaced.update((root,), root.select("*"))
            self._displacements_read = len(roots)
