"""The controls that share a name, and what is added to each one's description to tell it from the rest."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from wci_sim.annotator.dependencies import Dependencies
from wci_sim.annotator.drafter import NAMELESS, Drafter
from wci_sim.dom import ElementKey
from wci_sim.forks import Cache, Forkable, Shallow
from wci_sim.spec.annotations import DESC_LENGTH
from wci_sim.spec.drafts import Draft
from wci_sim.wording import shortened

CONTEXT_LENGTH = 60

_SERIAL = re.compile(r"\S*\d\S*")
_CONTROL_ROLES = frozenset(("action", "form", "nav"))

Drafts = Mapping[ElementKey, Draft]
Order = Callable[[list[ElementKey]], list[ElementKey]]


class Qualifier(NamedTuple):
    contexts: tuple[str, ...]
    number: int = 0
    """The control's place among those that no context tells it from."""

    def __str__(self) -> str:
        return ", ".join((*self.contexts, f"#{self.number}") if self.number else self.contexts)


class Namesakes(Forkable):
    _groups: Cache[dict[str, dict[ElementKey, None]]]
    _unsettled: Cache[dict[str, None]]
    _contexts: Shallow[dict[ElementKey, tuple[str, ...]]]

    def __init__(self) -> None:
        self.qualifiers: dict[ElementKey, Qualifier] = {}
        self._groups = {}
        self._readers = Dependencies()
        self._contexts = {}
        """As many of a control's contexts as have been needed."""
        self._unsettled = {}

    def prepare(self, drafts: Drafts) -> None:
        """Before any change, since a fork starts without groups."""
        groups = self._groups
        if not groups:
            for key, draft in drafts.items():
                if draft.kind.role in _CONTROL_ROLES:
                    groups.setdefault(_group_of(draft), {})[key] = None

    def replace(self, key: ElementKey, old: Draft | None, new: Draft | None) -> None:
        if old is not None and old.kind.role in _CONTROL_ROLES:
            self._doubt(key, old)
            self.qualifiers.pop(key, None)
            del self._groups[_group_of(old)][key]
        if new is not None and new.kind.role in _CONTROL_ROLES:
            self._groups.setdefault(_group_of(new), {})[key] = self._unsettled[_group_of(new)] = None

    def notice(self, changed: Iterable[Hashable], drafts: Drafts) -> None:
        for source in changed:
            for key in list(self._readers.dependants(source)):
                self._doubt(key, drafts[key])

    def settle_all(self, drafts: Drafts, drafter: Drafter) -> None:
        """`drafts` are in tree order."""
        self.prepare(drafts)
        for name, members in self._groups.items():
            if len(members) > 1:
                self._settle(name, drafts, drafter, list)

    def settle(self, drafts: Drafts, drafter: Drafter) -> list[ElementKey]:
        """Returns the controls whose qualifier has changed."""
        changed, unsettled, self._unsettled = [], self._unsettled, {}
        for name in unsettled:
            if self._groups[name]:
                changed += self._settle(name, drafts, drafter, drafter.in_tree_order)
            else:
                del self._groups[name]
        return changed

    def _doubt(self, key: ElementKey, draft: Draft) -> None:
        self._unsettled[_group_of(draft)] = None
        self._contexts.pop(key, None)
        self._readers.set(key, ())

    def _settle(self, name: str, drafts: Drafts, drafter: Drafter, order: Order) -> list[ElementKey]:
        # Links to one place may as well read the same.
        targets = {key: drafts[key].state.get("href", key) for key in self._groups[name]}
        found, changed = {}, []
        if len(set(targets.values())) > 1:
            firsts = {}
            if drafter.contexts.are_shared:
                firsts = {targets[key]: key for key in reversed(order(list(targets)))}
            elif self.qualifiers:
                targets = {key: targets[key] for key in self._in_question(name, drafter)}
            choices = {key: self._contexts_of(firsts.get(targets[key], key), name, drafter) for key in targets}
            found = _tell_apart(choices, targets, order)
        for key in targets:
            qualifier = found.get(key)
            if self.qualifiers.pop(key, None) != qualifier:
                changed.append(key)
            if qualifier is not None:
                self.qualifiers[key] = qualifier
        return changed

    def _in_question(self, name: str, drafter: Drafter) -> Collection[ElementKey]:
        """In a long list, a new row leaves the others alone, unless its first context is one of theirs."""
        members, known, qualifiers = self._groups[name], self._contexts, self.qualifiers
        settled = {key: known[key][0] for key in members if key in known and qualifiers.get(key) == (known[key][:1], 0)}
        if not settled:
            return members
        texts = {next(self._contexts_of(key, name, drafter)) for key in members if key not in settled}
        # Two of the rest stand for them all, to show that the first context makes a difference.
        texts.update(islice(dict.fromkeys(settled.values()), 2))
        return [key for key in members if key not in settled or settled[key] in texts]

    def _contexts_of(self, key: ElementKey, name: str, drafter: Drafter) -> Iterator[str]:
        """Ends with an empty text, so that having no more is remembered too."""
        known = self._contexts.get(key, ())
        yield from known
        texts = drafter.contexts.around(drafter.element_for(key))
        fresh = islice((text for text in texts if text.lower() != name.lstrip()), len(known), None)
        while True:
            reads = drafter.namer.reads = list(self._readers.sources(key))
            known = self._contexts[key] = (*known, shortened(next(fresh, ""), CONTEXT_LENGTH - 1))
            self._readers.set(key, reads)
            yield known[-1]


def _group_of(draft: Draft) -> str:
    """As much of a name as a description shows. A field is not mistaken for a link or button."""
    name = draft.full_name[: DESC_LENGTH - 1].lower()
    if draft.confidence == NAMELESS:
        name = _SERIAL.sub("#", name)  # The 17 of "/users/17/delete" does not tell a reader whose row it is.
    return f" {name}" if draft.kind.role == "form" else name


def _tell_apart(
    choices: Mapping[ElementKey, Iterator[str]], targets: Mapping[ElementKey, Hashable], order: Order
) -> dict[ElementKey, Qualifier]:
    """Take contexts until the controls differ, keeping only those that make a difference."""
    qualifiers = {}
    pending: list[tuple[Iterable[ElementKey], tuple[str, ...]]] = [(choices, ())]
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
                for key in order(sharers):
                    qualifiers[key] = Qualifier(contexts, numbers.setdefault(targets[key], len(numbers) + 1))
    return qualifiers
