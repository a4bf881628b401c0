"""Handles: the short names, such as `@5`, by which an outline gives its nodes."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator

from wci_sim import limits
from wci_sim.dom import Document, Element, ElementKey, Observer
from wci_sim.forks import Forkable, Shallow
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.roster import is_wci_node, written_id

_HANDLE = re.compile("@[1-9][0-9]{0,8}")
_TOLD_BY_PLACE = re.compile(r"#\d+\)$")

Signature = tuple[str, str | None]
"""A node's id and description."""


class Handles(Observer, Forkable):
    """A number is never given to a second node of a page, so a stale handle finds nothing rather than the wrong one."""

    numbers: Shallow[dict[ElementKey, int]]

    def __init__(self, document: Document) -> None:
        self.numbers = {}
        self._document = document
        self._last = 0
        self._moved: dict[Element, None] = {}
        self._gone: dict[Signature, int] = {}
        """An author's node that is drawn later with the same id and description is the same node."""

    @classmethod
    def of(cls, document: Document) -> Handles:
        """The document's own, up to date."""
        handles = document.observer(cls)
        if handles is None:
            document.observe(handles := cls(document))
        if handles._moved:
            NodeIndex.of(document).refresh()  # The annotator may pass some of their numbers on.
            handles._release_those_gone()
        return handles

    def give(self, key: ElementKey, taken: Container[str]) -> int:
        """Number an element that has no number, with none of those that are `taken` as ids."""
        number = self._gone.pop(_signature(self._document.element_for(key)), 0) if self._gone else 0
        if not number:
            # Those of a page's frames are counted along with its own.
            counter = self if self._document.frame_element is None else Handles.of(self._document.top_document)
            number = counter._last + 1
            while taken and f"@{number}" in taken:
                number += 1
            counter._last = number
        self.numbers[key] = number
        return number

    def pass_on(self, old: ElementKey, new: ElementKey) -> None:
        if old in self.numbers:
            self.numbers[new] = self.numbers.pop(old)

    def ids_of(self, numbers: Iterable[int]) -> Iterator[str]:
        """The id of each node that has one of these numbers. A node that has been hidden since keeps its id."""
        index = NodeIndex.of(self._document)
        keys = dict(zip(self.numbers.values(), self.numbers, strict=True))
        frames = self._document.frame_elements if self._document.has_frames else ()
        inner = [(f"{frame.label}/", Handles.of(frame.content_document)) for frame in frames if frame.content_document]
        for number in numbers:
            if (key := keys.get(number)) is not None:
                node_id = index.last_id(self._document.element_for(key))
            else:
                gone = next((signature for signature, each in self._gone.items() if each == number), None)
                successor = gone and index.find(gone[0])
                node_id = gone[0] if gone and successor and _signature(successor) == gone else None
            if node_id:
                yield node_id
            elif inner:
                yield from (prefix + name for prefix, handles in inner for name in handles.ids_of([number]))

    def disconnected(self, element: Element) -> None:
        if element.key in self.numbers:
            self._moved[element] = None

    def _release_those_gone(self) -> None:
        moved, self._moved = self._moved, {}
        for element in moved:
            if element.key in self.numbers and not element.is_connected:
                number, signature = self.numbers.pop(element.key), _signature(element)
                if is_wci_node(element) and signature[0] and not _TOLD_BY_PLACE.search(signature[1] or ""):
                    self._gone[signature] = number
        if len(self._gone) > (kept := len(moved) + limits.REMEMBERED_NODES) * 2:
            self._gone = dict(list(self._gone.items())[-kept:])


def id_for(document: Document, name: str) -> str:
    """The id of the node that a handle stands for. Any other name is returned as it is."""
    if name[:1] != "@" or not _HANDLE.fullmatch(name) or document.observer(Handles) is None:
        return name
    return next(Handles.of(document).ids_of([int(name[1:])]), name)


def _signature(element: Element) -> Signature:
    return written_id(element), element.attr("data-wci-desc")
