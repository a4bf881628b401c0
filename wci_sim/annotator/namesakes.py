"""The controls that share a name, and what is added to each one's description to tell it from the rest."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from wci_sim.annotator.drafts import NAMELESS, Draft, Drafter
from wci_sim.annotator.relation import Relation
from wci_sim.annotator.states import cut
from wci_sim.dom.search import Handle
from wci_sim.forks import Cache, Forkable, Shallow
from wci_sim.spec.annotations import DESC_LENGTH

CONTEXT_LENGTH = 60

_SERIAL = re.compile(r"\S*\d\S*")
_CONTROL_ROLES = frozenset(("action", "form", "nav"))

Drafts = Mapping[Handle, Draft]
Order = Callable[[list[Handle]], list[Handle]]


class Qualifier(NamedTuple):
    contexts: tuple[str, ...]
    number: int = 0
    """The control's place among those that no context tells it from."""

    def __str__(self) -> str:
        return ", ".join((*self.contexts, f"#{self.number}") if self.number else self.contexts)


class Namesakes(Forkable):
    _groups: Cache[dict[str, dict[Handle, None]]]
    _unsettled: Cache[dict[str, None]]
    _contexts: Shallow[dict[Handle, tuple[str, ...]]]

    def __init__(self) -> None:
        self.qualifiers: dict[Handle, Qualifier] = {}
        self._groups = {}
        self._readers = Relation()
        self._contexts = {}
        """As many of a control's contexts as have been needed."""
        self._unsettled = {}

    def prepare(self, drafts: Drafts) -> None:
        """Before any change, since a fork starts without groups."""
        groups = self._groups
        if not groups:
            for handle, draft in drafts.items():
                if draft.kind.role in _CONTROL_ROLES:
                    groups.setdefault(_key(draft), {})[handle] = None

    def replace(self, handle: Handle, old: Draft | None, new: Draft | None) -> None:
        if old is not None and old.kind.role in _CONTROL_ROLES:
            self._doubt(handle, old)
            self.qualifiers.pop(handle, None)
            del self._groups[_key(old)][handle]
        if new is not None and new.kind.role in _CONTROL_ROLES:
            self._groups.setdefault(_key(new), {})[handle] = self._unsettled[_key(new)] = None

    def notice(self, changed: Iterable[Hashable], drafts: Drafts) -> None:
        for key in changed:
            for handle in list(self._readers.members(key)):
                self._doubt(handle, drafts[handle])

    def settle_all(self, drafts: Drafts, drafter: Drafter) -> None:
        """`drafts` are in tree order."""
        self.prepare(drafts)
        for name, members in self._groups.items():
            if len(members) > 1:
                self._settle(name, drafts, drafter, list)

    def settle(self, drafts: Drafts, drafter: Drafter) -> list[Handle]:
        """Returns the controls whose qualifier has changed."""
        changed, unsettled, self._unsettled = [], self._unsettled, {}
        for name in unsettled:
            if self._groups[name]:
                changed += self._settle(name, drafts, drafter, drafter.in_tree_order)
            else:
                del self._groups[name]
        return changed

    def _doubt(self, handle: Handle, draft: Draft) -> None:
        self._unsettled[_key(draft)] = None
        self._contexts.pop(handle, None)
        self._readers.set(handle, ())

    def _settle(self, name: str, drafts: Drafts, drafter: Drafter, order: Order) -> list[Handle]:
        # Links to one place may as well read the same.
        by_target: dict[Hashable, list[Handle]] = {}
        for handle in self._groups[name]:
            by_target.setdefault(drafts[handle].state.get("href", handle), []).append(handle)
        alike, found, changed = list(by_target.values()), {}, []
        if len(alike) > 1:
            alike = list(map(order, alike))
            found = _tell_apart({first: self._contexts_of(first, name, drafter) for first, *_ in alike}, order)
        for handles in alike:
            qualifier = found.get(handles[0])
            for handle in handles:
                if self.qualifiers.pop(handle, None) != qualifier:
                    changed.append(handle)
                if qualifier is not None:
                    self.qualifiers[handle] = qualifier
        return changed

    def _contexts_of(self, handle: Handle, name: str, drafter: Drafter) -> Iterator[str]:
        """Ends with an empty text, so that having no more is remembered too."""
        known = self._contexts.get(handle, ())
        yield from known
        texts = drafter.contexts.around(drafter.element_for(handle))
        fresh = islice((text for text in texts if text.lower() != name.lstrip()), len(known), None)
        while True:
            reads = drafter.namer.reads = list(self._readers.keys(handle))
            known = self._contexts[handle] = (*known, cut(next(fresh, ""), CONTEXT_LENGTH))
            self._readers.set(handle, reads)
            yield known[-1]


def _key(draft: Draft) -> str:
    """As much of a name as a description shows. A field is not mistaken for a link or button."""
    name = draft.name[: DESC_LENGTH - 1].lower()
    if draft.confidence == NAMELESS:
        name = _SERIAL.sub("#", name)  # The 17 of "/users/17/delete" does not tell a reader whose row it is.
    return f" {name}" if draft.kind.role == "form" else name


def _tell_apart(choices: Mapping[Handle, Iterator[str]], order: Order) -> dict[Handle, Qualifier]:
    """Take contexts until the controls differ, keeping only those that make a difference."""
    qualifiers = {}
    pending: list[tuple[Iterable[Handle], tuple[str, ...]]] = [(choices, ())]
    while pending:
        members, chosen = pending.pop()
        by_text: dict[str, list[Handle]] = {}
        for handle in members:
            by_text.setdefault(next(choices[handle]), []).append(handle)
        for text, sharers in by_text.items():
            contexts = (*chosen, text) if text and len(by_text) > 1 else chosen
            if len(sharers) > 1 and text:
                pending.append((sharers, contexts))
            elif len(sharers) > 1:
                qualifiers.update(
                    {handle: Qualifier(contexts, number) for number, handle in enumerate(order(sharers), 1)}
                )
            elif contexts:
                qualifiers[sharers[0]] = Qualifier(contexts)
    return qualifiers
