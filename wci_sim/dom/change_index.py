"""What lets a search of a changed page cost about what it costs on the page as parsed.

The native tree answers for every element that is still where and what it was. The others, the touched ones, are tested
in Python, and each search remembers which of them it matched, so that the next time it tests only what has changed.
"""

from __future__ import annotations

from bisect import bisect_right, insort
from collections.abc import Sequence
from itertools import count, filterfalse, islice
from math import inf
from typing import TYPE_CHECKING, Any

from wci_sim.dom.node import Node
from wci_sim.dom.walks import ElementKey, descendant_keys

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.element import Element
    from wci_sim.dom.search import Search

_REMEMBERED_SEARCHES = 256
_LOG_SLACK = 256
# Placing one element by its ancestors takes about as long as numbering this many.
_PLACING_COST = 100


class _Answer:
    def __init__(self) -> None:
        self.touched: dict[ElementKey, None] = {}
        """The touched elements that match."""
        self.read_to = -1
        """How much of the log that takes in."""
        self.keys: list[ElementKey] = []
        self.version = -1


class ChangeIndex:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._displaced: set[object] = set()
        """The parsed elements that have ever left their places, alone or inside another."""
        self._displacements_read = 0
        self._read_displacements()
        self._ranks: dict[ElementKey, int] | None = None
        touched: list[ElementKey] = list(document._rewritten)
        if document._is_reshaped:
            keys, displaced = self._ranking(), self._displaced
            touched = [key for key in touched if key in keys]
            touched += [key for key in keys if isinstance(key, Node) or key in displaced]
        self._touched = dict(zip(touched, document.elements_for(touched), strict=True))
        """Only those that are in the page."""
        self._log: list[ElementKey] = []
        self._answers: dict[Search, _Answer] = {}

    def __len__(self) -> int:
        return len(self._touched)

    def attribute_changed(self, element: Element) -> None:
        key = element.key
        if key in self._touched or element.get_root_node() is self._document:
            self._touched[key] = element
            self._note((key,))

    def children_changed(self, added: Sequence[Node], removed: Sequence[Node]) -> None:
        roots: list[Any] = [node for node in added or removed if node.node_type == Node.ELEMENT_NODE]
        keys = [key for root in roots for key in (root.key, *descendant_keys(root))]
        if removed:
            keys = [key for key in keys if self._touched.pop(key, None) is not None]
        elif keys:
            self._touched.update(zip(keys, self._document.elements_for(keys), strict=True))
            self._ranks = None
        self._note(keys)

    def find(self, search: Search, root: Node) -> list[ElementKey]:
        """`Search.keys` for the document, or for an element in it."""
        if search not in self._answers and len(self._answers) >= _REMEMBERED_SEARCHES:
            self._answers.clear()
        answer = self._answers.get(search) or self._answers.setdefault(search, _Answer())
        if answer.version != self._document.version:
            self._retest(search, answer)
            answer.keys, answer.version = self._merged(search, answer.touched), self._document.version
        if root is self._document:
            return answer.keys.copy()
        position: list[Any] = root.tree_position()
        start = bisect_right(answer.keys, position, key=self._position)
        return answer.keys[start : bisect_right(answer.keys, [*position, inf], start, key=self._position)]

    def _note(self, keys: Sequence[ElementKey]) -> None:
        self._log += keys
        if len(self._log) > len(self._touched) + _LOG_SLACK:
            self._log, self._answers = [], {}

    def _retest(self, search: Search, answer: _Answer) -> None:
        touched = self._touched
        if answer.read_to < 0:
            elements = list(touched.values())
        else:
            changed = self._log[answer.read_to :]
            for key in changed:
                answer.touched.pop(key, None)
            elements = [touched[key] for key in changed if key in touched]
        answer.touched.update(dict.fromkeys([each.key for each in search.among(elements)]))
        answer.read_to = len(self._log)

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
        size = len(touched) + (0 if page is None else page.size)
        if self._ranks is None and len(others) * _PLACING_COST < size:
            for key in others:
                insort(keys, key, key=self._position)
            return keys
        return sorted(keys + others, key=self._ranking().__getitem__)

    def _position(self, key: ElementKey) -> list[Any]:
        return self._document.element_for(key).tree_position()

    def _ranking(self) -> dict[ElementKey, int]:
        if self._ranks is None:
            self._ranks = dict(zip(descendant_keys(self._document), count()))
        return self._ranks

    def _read_displacements(self) -> None:
        roots = self._document._displaced
        if len(roots) > self._displacements_read:
            for root in islice(reversed(roots), len(roots) - self._displacements_read):
                self._displaced.update((root,), root.select("*"))
            self._displacements_read = len(roots)
