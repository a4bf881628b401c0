"""Annotating a document, and keeping its annotations true as it changes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy
from typing import TYPE_CHECKING, cast

import msgspec

from wci_sim.annotator.changes import Changes
from wci_sim.annotator.drafts import Draft, Drafter
from wci_sim.annotator.ids import Ids, stem_for
from wci_sim.annotator.inference import Inference
from wci_sim.annotator.kinds import CANDIDATES
from wci_sim.annotator.ledger import STATE, Ledger
from wci_sim.annotator.namesakes import UNQUALIFIED, Namesakes, Qualifier
from wci_sim.annotator.relation import Relation, forked
from wci_sim.annotator.states import cut
from wci_sim.dom import Document, Element, LabelElement, Node, ParentNode
from wci_sim.dom.search import Handle, Query
from wci_sim.errors import UsageError
from wci_sim.spec.annotations import DESC_LENGTH
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.wire import DEFAULT_PRIORITY

if TYPE_CHECKING:
    from wci_sim.dom.forking import Fork

CONTEXT_LENGTH = 60

_NAMES = ("id", "role", "desc", "action", "state", "options", "required", "scope", "priority")
_ATTRIBUTES = tuple(f"data-wci-{name}" for name in _NAMES)
_MARKED = Query(",".join(f"[{name}]" for name in _ATTRIBUTES), lambda each: set(map(each.attr, _ATTRIBUTES)) != {None})
_LABELS = Query.for_tags("label")


def keep_annotated(document: Document) -> None:
    """Annotate the document, or bring its annotations up to date. That costs next to nothing if they are."""
    for observer in document.observers:
        if type(observer) is Annotator:
            if observer.is_behind:
                observer.catch_up()
            return
    document.observers.append(Annotator(document))


def annotate(document: Document) -> list[Inference]:
    """Add `data-wci-*` attributes where the author wrote none, and tell what was inferred, in tree order."""
    if not isinstance(document, Document):
        raise UsageError(f"only a document can be annotated, not {type(document).__name__}: use parse_html")
    keep_annotated(document)
    return cast("Annotator", document.observer(Annotator)).inferences()


class Annotator:
    def __init__(self, document: Document) -> None:
        self.is_behind = False
        self._document = document
        self._is_writing = False
        self._changes = Changes()
        self._ids = Ids(document)
        self._ledger = Ledger()
        self._namesakes = Namesakes()
        self._drafts: dict[Handle, Draft] = {}
        self._readers = Relation()
        self._labels = Relation()
        self._first_names: dict[str, str] = {}
        """What each node said when it was first seen; once it says something else, that is part of its state."""
        self._has_begun = False

        marked = list(_MARKED.elements(document))
        self._respect(marked)
        for handle in _LABELS.handles(document):
            self._labels.set(handle, filter(None, [document.attribute_reader(handle)("for")]))
        self._update(map(document.element_for, CANDIDATES.handles(document)), set(marked))
        self._ids.publish()
        self._has_begun = True

    def attribute_changed(self, element: Element, name: str, old: str | None) -> None:
        if self._is_writing:
            return
        if not name.startswith("data-"):
            self.is_behind |= self._changes.attribute_changed(element, name, old)
        elif name in _ATTRIBUTES and (name != STATE or self._is_quoted_field(element)):
            if name != STATE:
                self._ledger.give_up(element.handle, name)
            self._changes.elements[element] = None
            self.is_behind = True

    def children_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node]) -> None:
        self._changes.children_changed(parent, added, removed)
        self.is_behind = True

    def catch_up(self) -> None:
        changes, self._changes, self.is_behind, self._is_writing = self._changes, Changes(), False, True
        try:
            self._follow(changes)
        finally:
            self._is_writing = False

    def inferences(self) -> list[Inference]:
        index, written = NodeIndex.of(self._document), self._ledger.written
        handles = [handle for handle in index.ids if written.get(handle)]
        found = []
        for handle, node in zip(handles, index.specs(handles), strict=True):
            draft, (contexts, _) = self._drafts[handle], self._namesakes.qualifiers.get(handle, UNQUALIFIED)
            named = [f"name from {draft.source}"] if draft.source else []
            evidence = (draft.kind.evidence, *named, *(f"near {cut(text, CONTEXT_LENGTH)}" for text in contexts))
            element, added = self._document.element_for(handle), dict(written[handle])
            found.append(
                Inference(element, node.id, node.role, node.desc, node.action, added, draft.confidence, evidence)
            )
        return found

    def fork(self, fork: Fork) -> Annotator:
        twin = copy(self)
        twin._document, twin._drafts = fork.document, forked(self._drafts, fork)
        twin._changes, twin._ids, twin._ledger = self._changes.fork(fork), self._ids.fork(fork), self._ledger.fork(fork)
        twin._readers, twin._labels = self._readers.fork(fork), self._labels.fork(fork)
        twin._namesakes, twin._first_names = self._namesakes.fork(fork), self._first_names.copy()
        return twin

    def _is_quoted_field(self, element: Element) -> bool:
        """Whether the element's value, which the bridge has just reported, is part of another's name."""
        return element.local_name in ("input", "select", "textarea") and bool(self._readers.members(element.handle))

    def _follow(self, changes: Changes) -> None:
        document, affected = self._document, changes.affected()
        self._ids.unshare()
        marked = []
        for element in affected:
            handle = element.handle
            is_here = element.is_connected
            if _LABELS.test(element):
                self._labels.set(handle, filter(None, [is_here and element.attr("for")]))
            if not is_here:
                self._drop(handle)
            elif _MARKED.test(element):
                self._ledger.erase_if_copied(element)
                marked.append(element)
        keys = changes.keys(affected)
        self._namesakes.notice(keys)
        readers = [document.element_for(handle) for key in keys for handle in self._readers.members(key)]
        work = [each for each in affected if each.handle in self._drafts or CANDIDATES.test(each)] + readers
        if self._respect(marked):
            work = list(CANDIDATES.elements(document)) + work
        self._update(dict.fromkeys(each for each in work if each.is_connected), None)

    def _drop(self, handle: Handle) -> None:
        self._drafts.pop(handle, None)
        self._readers.set(handle, ())
        self._namesakes.enter(handle, None)
        self._ids.release(handle)
        self._ledger.forget(handle)

    def _respect(self, marked: Iterable[Element]) -> bool:
        """Reserve the author's ids and scopes. True if that has taken away any that was inferred."""
        names = []
        for element in marked:
            mine = self._ledger.written.get(element.handle, ())
            if "data-wci-scope" not in mine and (scope := element.attr("data-wci-scope")):
                names.append(scope)
            if self._is_authored(element):
                self._ids.release(element.handle)
                names.append(element.attr("data-wci-id") or self._ids.authors_id(element))
        return self._ids.reserve(names)

    def _is_authored(self, element: Element) -> bool:
        mine = self._ledger.written.get(element.handle, ())
        return any(element.attr(name) and name not in mine for name in _ATTRIBUTES[:2])

    def _update(self, elements: Iterable[Element], marked: set[Element] | None) -> None:
        """`marked` holds all that has annotations already, if that is known."""
        document, drafts = self._document, self._drafts
        # A landmark would change the scope chains that the author's policy was written for.
        drafter = Drafter(document, self._labels_for, with_landmarks=not self._ids.reserved)
        fresh: dict[Handle, Element] = {}
        queue = list(elements)
        for element in queue:
            handle = element.handle
            reads = drafter.namer.reads = []
            old, draft = drafts.get(handle), drafter.draft(element)
            self._readers.set(handle, reads)
            if draft is not None:
                drafts[handle], fresh[handle] = draft, element
                self._namesakes.enter(handle, draft)
            elif old is not None:
                del drafts[handle]
                self._namesakes.enter(handle, None)
                self._ledger.erase(element)
            if self._has_begun and (old and old.reach) != (draft and draft.reach):
                queue += [each for each in CANDIDATES.elements(element) if each.handle not in fresh]
        for handle in self._namesakes.settle(drafts, drafter, document.element_for, in_order=not self._has_begun):
            fresh.setdefault(handle, document.element_for(handle))

        authored = {each for each in (fresh.values() if marked is None else marked) if self._is_authored(each)}
        self._give_ids([each for each in fresh.values() if each not in authored])
        for element in fresh.values():
            if element in authored:
                self._complete(element)
            else:
                self._write(element, drafter.places.landmark(element), marked is None or element in marked)

    def _labels_for(self, name: str) -> list[LabelElement]:
        return cast("list[LabelElement]", list(map(self._document.element_for, self._labels.members(name))))

    def _give_ids(self, elements: list[Element]) -> None:
        ids = self._ids
        numbers: dict[str, int] = {}
        for element in [each for each in elements if each.handle not in ids.given and not ids.claim_own(each)]:
            draft, (contexts, _) = (
                self._drafts[element.handle],
                self._namesakes.qualifiers.get(element.handle, UNQUALIFIED),
            )
            # A message is named for what it is, since what it says will change.
            name = "" if draft.kind.role == "status" else draft.name
            ids.claim(element, stem_for(name, contexts, draft.kind.noun), numbers)

    def _write(self, element: Element, landmark: Element | None, is_marked: bool) -> None:
        handle, given = element.handle, self._ids.given
        draft, node_id = self._drafts[handle], given[handle]
        attributes = {"data-wci-id": node_id, **self._describe(handle, draft)}
        if landmark is not None and (scope := given.get(landmark.handle)):
            attributes["data-wci-scope"] = scope
        if draft.priority != DEFAULT_PRIORITY:
            attributes["data-wci-priority"] = str(draft.priority)
        state = draft.state
        if not self._has_begun or draft.kind.role != "display":
            self._first_names.setdefault(node_id, draft.name)
        if self._first_names.get(node_id) != draft.name and "text" not in state:
            state = {**state, "text": cut(draft.name, DESC_LENGTH)}
        self._ledger.write(element, attributes, state, is_marked=is_marked)

    def _complete(self, element: Element) -> None:
        """Fill in what the author left out of a node, unless they took it for something else. Its place stays."""
        draft = self._drafts[element.handle]
        mine = self._ledger.written.get(element.handle, ())
        if "data-wci-role" not in mine and element.attr("data-wci-role") not in (None, draft.kind.role):
            self._ledger.erase(element)
            return
        attributes = self._describe(element.handle, draft)
        if not element.id:
            # The id that the reader makes up depends on the description, and a policy may name it.
            attributes["data-wci-id"] = element.attr("data-wci-id") or self._ids.authors_id(element)
        self._ledger.write(element, attributes, draft.state, is_marked=True)

    def _describe(self, handle: Handle, draft: Draft) -> dict[str, str]:
        desc = _description(draft, self._namesakes.qualifiers.get(handle, UNQUALIFIED))
        attributes = {"data-wci-role": draft.kind.role, "data-wci-desc": desc}
        if draft.action is not None:
            attributes["data-wci-action"] = draft.action
        if draft.options:
            attributes["data-wci-options"] = msgspec.json.encode(draft.options).decode()
        if draft.required:
            attributes["data-wci-required"] = "true"
        return attributes


def _description(draft: Draft, qualifier: Qualifier) -> str:
    name = cut(draft.name, DESC_LENGTH) or draft.kind.noun.capitalize()
    if qualifier == UNQUALIFIED:
        return name
    contexts, number = qualifier
    parts = [cut(text, CONTEXT_LENGTH) for text in contexts] + ([f"#{number}"] if number else [])
    return f"{name} ({', '.join(parts)})"
