"""Readable, unique ids."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence

from wci_sim.dom import ElementKey
from wci_sim.forks import Cache, Forkable, Shallow, Shared
from wci_sim.spec.annotations import DESC_LENGTH

_WORD = re.compile(r"([^\W_]{1,16})[^\W_]*")
_PLAIN_ID = re.compile(r"[^\W\d][\w.:-]{0,63}")
# What frameworks make up anew for every rendering.
_MACHINE_ID = re.compile(r"(?:ember|mui-|ext-gen|yui_|radix-|headlessui-|react-aria)\S*[\d:]|(?=[a-f]*\d)[\da-f]{8}")


class Ids(Forkable):
    """The ids that are not the author's."""

    given: Shallow[dict[ElementKey, str]]
    """An element keeps its id for as long as it is in the page, shown or not."""
    holders: Cache[dict[str, ElementKey]]
    reserved: Shared[frozenset[str]] = frozenset()
    """The author's ids and scopes."""

    def __init__(self) -> None:
        self.given, self.holders = {}, {}

    def may_be_own(self, name: str) -> bool:
        """Whether an element's `id` will do for it."""
        is_free = name not in self.holders and name not in self.reserved
        return is_free and _PLAIN_ID.fullmatch(name) is not None and not _MACHINE_ID.search(name)

    def give(self, key: ElementKey, name: str) -> None:
        self.given[key], self.holders[name] = name, key

    def give_stems(self, stems: Mapping[ElementKey, str], is_wanted: Callable[[str], bool]) -> None:
        """Give each element its stem, with a number if that is taken or `is_wanted` by another."""
        holders, reserved, numbers = self.holders, self.reserved, dict.fromkeys(stems.values(), 1)
        for key, stem in stems.items():
            name = stem
            while name in holders or name in reserved or is_wanted(name):
                numbers[stem] += 1
                name = f"{stem}-{numbers[stem]}"
            self.give(key, name)

    def release(self, key: ElementKey) -> None:
        if key in self.given:
            del self.holders[self.given.pop(key)]

    def finish_twin(self) -> None:
        self.holders = dict(zip(self.given.values(), self.given, strict=True))


def family_of(name: str) -> str:
    """What the names have in common whose ids depend on each other: the first word, unless it holds a digit."""
    word = _WORD.search(name)
    return "" if word is None else word[1].lower() if word[1].isalpha() else "#"


def stem_for(name: str, contexts: Sequence[str], noun: str) -> str:
    words = _WORD.findall(name[:DESC_LENGTH].lower())
    # Long names often differ only at the end.
    del words[3:-2]
    for context in contexts[:2]:
        words += _WORD.findall(context.lower())[:3]
    if not words or words[-1] != noun:
        words.append(noun)
    return "-".join(words)
