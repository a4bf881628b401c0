"""The controls that share a name, and what is added to each one's description to tell it from the rest."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from wci_sim.annotator.drafts import Draft, Drafter
from wci_sim.annotator.relation import Relation, forked
from wci_sim.dom import Element
from wci_sim.dom.search import Handle

if TYPE_CHECKING:
    from wci_sim.dom.forking import Fork

Qualifier = tuple[tuple[str, ...], int]
"""The contexts that set a control apart, and its number among those that they do not (0 if there are none)."""

UNQUALIFIED: Qualifier = ((), 0)


class Namesakes:
    def __init__(self) -> None:
        self.qualifiers: dict[Handle, Qualifier] = {}
        self._groups = Relation()
        self._readers = Relation()
        self._contexts: dict[Handle, tuple[str, ...]] = {}
        """As many of a control's contexts as have been needed."""
        self._unsettled: dict[Hashable, None] = {}

    def enter(self, handle: Handle, draft: Draft | None) -> None:
        """Take in an element's new draft, or that it has none now."""
        if self._groups.keys(handle):
            self._doubt(handle)
            self.qualifiers.pop(handle, None)
        if draft is None or draft.kind.action is None or draft.kind.role == "landmark":
            self._groups.set(handle, ())
        else:
            name = draft.name.lower()
            self._groups.set(handle, (name,))
            self._unsettled[name] = None

    def notice(self, changed: Iterable[Hashable]) -> None:
        for key in changed:
            for handle in list(self._readers.members(key)):
                self._doubt(handle)

    def settle(
        self,
        drafts: Mapping[Handle, Draft],
        drafter: Drafter,
        element_for: Callable[[Handle], Element],
        *,
        in_order: bool,
    ) -> list[Handle]:
        """Returns the controls whose qualifier has changed. `in_order` if they were all entered in tree order."""
        changed = []
        for name in self._unsettled:
            members = self._groups.members(name)
            if len(members) == 1 and next(iter(members)) not in self.qualifiers:
                continue
            # Links to one place may as well read the same.
            alike: dict[Hashable, list[Handle]] = {}
            for handle in members:
                alike.setdefault(drafts[handle].state.get("href", handle), []).append(handle)
            leaders = [element_for(handles[0]) for handles in alike.values()]
            for handles, qualifier in zip(alike.values(), self._qualify(leaders, name, drafter, in_order), strict=True):
                stale = [handle for handle in handles if self.qualifiers.get(handle, UNQUALIFIED) != qualifier]
                self.qualifiers.update(dict.fromkeys(stale, qualifier))
                changed += stale
        self._unsettled = {}
        return changed

    def fork(self, fork: Fork) -> Namesakes:
        twin = Namesakes()
        twin.qualifiers, twin._contexts = forked(self.qualifiers, fork), forked(self._contexts, fork)
        twin._groups, twin._readers = self._groups.fork(fork), self._readers.fork(fork)
        return twin

    def _doubt(self, handle: Handle) -> None:
        self._unsettled.update(dict.fromkeys(self._groups.keys(handle)))
        self._contexts.pop(handle, None)
        self._readers.set(handle, ())

    def _qualify(
        self, elements: Sequence[Element], name: Hashable, drafter: Drafter, in_order: bool
    ) -> list[Qualifier]:
        if len(elements) < 2:
            return [UNQUALIFIED] * len(elements)
        choices = {element: self._contexts_of(element, name, drafter) for element in elements}
        qualifiers: dict[Element, Qualifier] = {}
        pending: list[tuple[Sequence[Element], tuple[str, ...]]] = [(elements, ())]
        while pending:
            members, chosen = pending.pop()
            by_text: dict[str, list[Element]] = {}
            for element in members:
                by_text.setdefault(next(choices[element], ""), []).append(element)
            for text, sharers in by_text.items():
                contexts = (*chosen, text) if text and len(by_text) > 1 else chosen
                if len(sharers) == 1:
                    qualifiers[sharers[0]] = (contexts, 0)
                elif text:
                    pending.append((sharers, contexts))
                else:
                    ordered = sharers if in_order else sorted(sharers, key=Element.tree_position)
                    qualifiers.update({element: (contexts, number) for number, element in enumerate(ordered, 1)})
        return [qualifiers[element] for element in elements]

    def _contexts_of(self, element: Element, name: Hashable, drafter: Drafter) -> Iterator[str]:
        """Ends with an empty text, so that having no more is remembered too."""
        handle = element.handle
        known = self._contexts.get(handle, ())
        yield from known
        fresh = islice((text for text in drafter.contexts.around(element) if text.lower() != name), len(known), None)
        while True:
            reads = drafter.namer.reads = list(self._readers.keys(handle))
            known = self._contexts[handle] = (*known, next(fresh, ""))
            self._readers.set(handle, reads)
            yield known[-1]
