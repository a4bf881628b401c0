"""The controls that share a name, and what is added to each one's description to tell it from the rest."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from wci_sim.dom import ElementKey
from wci_sim.reading import Reading
from wci_sim.reading.dependencies import Dependencies
from wci_sim.semantics import gestures
from wci_sim.semantics.inferrer import NAMELESS
from wci_sim.spec.annotations import DESC_LENGTH
from wci_sim.spec.inferred import InferredNode, Kind
from wci_sim.wording import shortened

CONTEXT_LENGTH = 60

_SERIAL = re.compile(r"\S*\d\S*")
_CONTROL_ROLES = frozenset(("action", "form", "nav"))

Members = Mapping[ElementKey, InferredNode]
"""In tree order."""


class Qualifier(NamedTuple):
    contexts: tuple[str, ...]
    number: int = 0
    """The control's place among those that no context tells it from."""

    def __str__(self) -> str:
        return ", ".join((*self.contexts, f"#{self.number}") if self.number else self.contexts)


class Namesakes:
    """Finds contexts only as far as they are needed, and keeps them until what they were read from changes."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._contexts: dict[ElementKey, tuple[str, ...]] = {}
        self._dependencies = Dependencies()

    def forget(self, changed: Iterable[Hashable]) -> bool:
        """False if none of these sources was read."""
        taken = self._dependencies.take(changed) if self._contexts else ()
        for key in taken:
            del self._contexts[key]
        return bool(taken)

    def qualifiers(self, members: Members, group: str) -> dict[ElementKey, Qualifier]:
        """For those of one group that need one."""
        # Links to one place may as well read the same.
        targets = {key: node.state.get("href", key) for key, node in members.items()}
        if len(set(targets.values())) < 2:
            return {}
        return _tell_apart(self._choices(targets, group), targets)

    def _choices(self, targets: Mapping[ElementKey, Hashable], group: str) -> dict[ElementKey, Iterator[str]]:
        return {key: self.contexts_of(key, group) for key in targets}

    def contexts_of(self, key: ElementKey, group: str) -> Iterator[str]:
        """Nearest first. Ends with an empty text, so that having no more is remembered too."""
        known = self._contexts.get(key, ())
        yield from known
        inferrer = self._reading.inferrer
        texts = inferrer.contexts.around(self._reading.document.element_for(key))
        fresh = islice((text for text in texts if text.lower() != group.lstrip()), len(known), None)
        while True:
            reads = inferrer.namer.reads = []
            known = self._contexts[key] = (*known, shortened(next(fresh, ""), CONTEXT_LENGTH - 1))
            self._dependencies.add(key, reads)
            yield known[-1]


def group_of(node: InferredNode) -> str | None:
    name = node.full_name
    # The 17 of "/users/17/delete" does not tell a reader whose row it is.
    return group_for(node.kind, _SERIAL.sub("#", name[: DESC_LENGTH - 1]) if node.confidence == NAMELESS else name)


def group_for(kind: Kind, name: str) -> str | None:
    """As much of a control's name as a description shows. A field or a card is not mistaken for a button."""
    if kind.role not in _CONTROL_ROLES:
        return None
    return (" " if kind.role == "form" else "\t" if kind in gestures.KINDS else "") + name[: DESC_LENGTH - 1].lower()


def groups_in(nodes: Members) -> dict[str, dict[ElementKey, InferredNode]]:
    groups: dict[str, dict[ElementKey, InferredNode]] = {}
    for key, node in nodes.items():
        if (group := group_of(node)) is not None:
            groups.setdefault(group, {})[key] = node
    return groups


def _tell_apart(
    choices: Mapping[ElementKey, Iterator[str]], targets: Mapping[ElementKey, Hashable]
) -> dict[ElementKey, Qualifier]:
    """Take contexts until the controls differ, keeping only those that make a difference."""
    qualifiers = {}
    pending: list[tuple[Sequence[ElementKey], tuple[str, ...]]] = [(list(choices), ())]
    while pending:
        members, chosen = pending.pop()
        by_text: dict[str, list[ElementKey]] = {}
        for key in members:
            by_text.setdefault(next(choices[key]), []).append(key)
        for text, sharers in by_text.items():
            contexts = (*chosen, text) if text and len(by_text) > 1 else chosen
            if len(sharers) == 1 or len({targets[key] for key in sharers}) == 1:
                qualifiers.update(dict.fromkeys(sharers if contexts else (), Qualifier(contexts)))
            elif text:
                pending.append((sharers, contexts))
            else:
                numbers: dict[Hashable, int] = {}
                for key in sharers:
                    qualifiers[key] = Qualifier(contexts, numbers.setdefault(targets[key], len(numbers) + 1))
    return qualifiers
