"""Readable, unique ids."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from wci_sim.dom import Document, Element
from wci_sim.dom.search import Handle
from wci_sim.forks import Forkable
from wci_sim.spec.annotations import DESC_LENGTH
from wci_sim.spec.index import NodeIndex

_WORD = re.compile(r"([^\W_]{1,16})[^\W_]*")
_PLAIN_ID = re.compile(r"[^\W\d][\w.:-]{0,63}")
# What frameworks make up anew for every rendering.
_MACHINE_ID = re.compile(r"(?:ember|mui-|ext-gen|yui_|radix-|headlessui-|react-aria)\S*[\d:]|(?=[a-f]*\d)[\da-f]{8}")


class Ids(Forkable):
    def __init__(self, document: Document) -> None:
        self.given: dict[Handle, str] = {}
        """An element keeps its id for as long as it is in the page, shown or not."""
        self.reserved: set[str] = set()
        """The author's ids and scopes."""
        self._document = document
        self._taken: set[str] = set()

    def claim_own(self, handle: Handle, name: str) -> bool:
        """Give an element its `id`, if that will do."""
        if name in self._taken or name in self.reserved or not _PLAIN_ID.fullmatch(name) or _MACHINE_ID.search(name):
            return False
        self.given[handle] = name
        self._taken.add(name)
        return True

    def claim(self, stems: Mapping[Handle, str]) -> None:
        """Give each element its stem, with a number if that is not free."""
        taken, reserved, numbers = self._taken, self.reserved, dict.fromkeys(stems.values(), 1)
        for handle, stem in stems.items():
            name = stem
            while name in taken or name in reserved:
                numbers[stem] += 1
                name = f"{stem}-{numbers[stem]}"
            self.given[handle] = name
            taken.add(name)

    def release(self, handle: Handle) -> None:
        self._taken.discard(self.given.pop(handle, ""))

    def reserve(self, names: Sequence[str]) -> bool:
        """True if these are the author's first names, or were among those given out."""
        is_first, lost = bool(names) and not self.reserved, self._taken.intersection(names)
        self.reserved.update(names)
        for handle in [handle for handle, name in self.given.items() if name in lost] if lost else ():
            self.release(handle)
        return is_first or bool(lost)

    def authors_id(self, node: Element) -> str:
        """What a node of the author's is called when nothing is inferred."""
        return node.attr("data-wci-id") or node.id or NodeIndex.of(self._document).ids.get(node.handle, "")

    def publish(self) -> None:
        """Let scope chains know which names are not the author's."""
        NodeIndex.of(self._document).inferred_ids = self

    def __contains__(self, name: object) -> bool:
        return name in self._taken


def stem_for(name: str, contexts: Sequence[str], noun: str) -> str:
    words = _WORD.findall(name[:DESC_LENGTH].lower())
    # Long names often differ only at the end.
    del words[3:-2]
    for context in contexts[:2]:
        words += _WORD.findall(context.lower())[:3]
    if not words or words[-1] != noun:
        words.append(noun)
    return "-".join(words)
