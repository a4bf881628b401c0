"""Readable, unique ids."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import chain

from wci_sim.dom import ElementKey
from wci_sim.forks import Forkable, Shallow
from wci_sim.spec.annotations import DESC_LENGTH

_WORD = re.compile(r"([^\W_]{1,16})[^\W_]*")
_PLAIN_ID = re.compile(r"[^\W\d][\w.:-]{0,63}")
# What frameworks make up anew for every rendering.
_MACHINE_ID = re.compile(r"(?:ember|mui-|ext-gen|yui_|radix-|headlessui-|react-aria)\S*[\d:]|(?=[a-f]*\d)[\da-f]{8}")


class Ids(Forkable):
    """Holds the ids that are not the author's."""

    given: Shallow[dict[ElementKey, str]]
    """An element keeps its id for as long as it is in the page, shown or not."""
    _authors: Shallow[dict[ElementKey, tuple[str, ...]]]

    def __init__(self) -> None:
        self.given, self._authors = {}, {}
        self._taken: set[str] = set()
        self._reserved: dict[str, int] = {}
        """The author's ids and scopes, and how many elements have each."""

    def __contains__(self, name: object) -> bool:
        return name in self._taken

    def claim_own(self, key: ElementKey, name: str) -> bool:
        """Give an element its `id`, if that will do."""
        if name in self._taken or name in self._reserved or not _PLAIN_ID.fullmatch(name) or _MACHINE_ID.search(name):
            return False
        self.given[key] = name
        self._taken.add(name)
        return True

    def claim(self, stems: Mapping[ElementKey, str]) -> None:
        """Give each element its stem, with a number if that is not free."""
        taken, reserved, numbers = self._taken, self._reserved, dict.fromkeys(stems.values(), 1)
        for key, stem in stems.items():
            name = stem
            while name in taken or name in reserved:
                numbers[stem] += 1
                name = f"{stem}-{numbers[stem]}"
            self.given[key] = name
            taken.add(name)

    def release(self, key: ElementKey) -> None:
        self._taken.discard(self.given.pop(key, ""))

    def reserve(self, names: Mapping[ElementKey, tuple[str, ...]]) -> bool:
        """Note the names that the author now has on these elements. True if some were among those given out."""
        reserved = self._reserved
        for key, own in names.items():
            for name in self._authors.pop(key, ()):
                reserved[name] -= 1
                if not reserved[name]:
                    del reserved[name]
            for name in own:
                self._authors[key], reserved[name] = own, reserved.get(name, 0) + 1
        lost = self._taken.intersection(chain.from_iterable(names.values()))
        for key in [key for key, name in self.given.items() if name in lost] if lost else ():
            self.release(key)
        return bool(lost)


def stem_for(name: str, contexts: Sequence[str], noun: str) -> str:
    words = _WORD.findall(name[:DESC_LENGTH].lower())
    # Long names often differ only at the end.
    del words[3:-2]
    for context in contexts[:2]:
        words += _WORD.findall(context.lower())[:3]
    if not words or words[-1] != noun:
        words.append(noun)
    return "-".join(words)
