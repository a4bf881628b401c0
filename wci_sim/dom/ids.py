"""The elements of a document by `id` or `name`, kept current as the tree changes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from wci_sim.dom.node import Node
from wci_sim.dom.search import search_for
from wci_sim.dom.walks import ElementKey

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.element import Element


class IdIndex:
    def __init__(self, document: Document, attribute: str = "id") -> None:
        self._document, self._attribute = document, attribute
        self._search = search_for(f"[{attribute}]")
        self._holders: dict[str | None, dict[ElementKey, None]] = {}
        self._unordered: set[str | None] = set()
        keys = self._search.keys(document)
        for key, source in zip(keys, document.readers(keys), strict=True):
            if name := source.attr(attribute):
                self._holders.setdefault(name, {})[key] = None

    def first(self, name: str) -> Element | None:
        return next(self.all(name), None)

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
            holders[element.key] = None
            if len(holders) > 1:
                self._unordered.add(new)
