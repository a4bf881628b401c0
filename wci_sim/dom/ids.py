"""The elements of a document or a shadow tree by `id`, `name` or `for`, kept current as the tree changes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from wci_sim.dom.node import Node
from wci_sim.dom.parent import ParentNode
from wci_sim.dom.search import search_for
from wci_sim.dom.walks import ElementKey
from wci_sim.forks import Cache

if TYPE_CHECKING:
    from wci_sim.dom.css.cssom import StyleSheet
    from wci_sim.dom.element import Element


class TreeScope(ParentNode):
    """The root of a tree in which ids and names count: a document or a shadow root."""

    adopted_sheets: tuple[StyleSheet, ...] = ()
    """Those that a script has made and given to this tree."""
    _indexes: Cache[dict[str, IdIndex]] = {}  # noqa: RUF012 (replaced, never changed)

    def _with(self, attribute: str, value: str) -> Iterator[Element]:
        if attribute not in self._indexes:
            self._indexes = {**self._indexes, attribute: IdIndex(self, attribute)}
        return self._indexes[attribute].all(value)

    def _renamed(self, element: Element, attribute: str, old: str | None) -> None:
        if attribute == "id" and self._forms is not None:
            self._forms.ids_changed()
        if attribute in self._indexes:
            self._indexes[attribute].rename(element, old, element.attr(attribute))

    def _tree_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node]) -> None:
        for attribute, index in self._indexes.items():
            if index.tree_changed(added, removed) and attribute == "id" and self._forms is not None:
                self._forms.ids_changed()


class IdIndex:
    def __init__(self, root: Node, attribute: str) -> None:
        self._document = document = root._document
        self._attribute = attribute
        self._search = search_for(f"[{attribute}]")
        self._holders: dict[str | None, dict[ElementKey, None]] = {}
        self._unordered: set[str | None] = set()
        keys = self._search.keys(root)
        for key, source in zip(keys, document.readers(keys), strict=True):
            if name := source.attr(attribute):
                self._holders.setdefault(name, {})[key] = None

    def all(self, name: str) -> Iterator[Element]:
        holders, element_for = self._holders.get(name, {}), self._document.element_for
        if name in self._unordered:
            self._unordered.remove(name)
            holders = self._holders[name] = dict.fromkeys(sorted(holders, key=lambda h: element_for(h).tree_position()))
        return map(element_for, holders)

    def tree_changed(self, added: Sequence[Node], removed: Sequence[Node]) -> bool:
        """Follow the change, and tell whether any id came or went."""
        arrived = [element for node in added for element in self._search.inclusive(node)]
        left = [element for node in removed for element in self._search.inclusive(node)]
        for element in left:
            self.rename(element, element.attr(self._attribute), None)
        for element in arrived:
            self.rename(element, None, element.attr(self._attribute))
        return bool(arrived or left)

    def rename(self, element: Element, old: str | None, new: str | None) -> None:
        if old:
            del self._holders[old][element.key]
            if not self._holders[old]:
                del self._holders[old]
                self._unordered.discard(old)
        if new:
            holders = self._holders.setdefault(new, {})
            last = next(reversed(holders), None)
            holders[element.key] = None
            if last is not None and self._document.element_for(last).tree_position() > element.tree_position():
                self._unordered.add(new)
