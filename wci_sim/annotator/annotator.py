"""Annotating a document, and keeping its annotations true as it changes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import cast

from wci_sim.annotator.changes import Changes
from wci_sim.annotator.drafts import NAMELESS, Draft, Drafter
from wci_sim.annotator.inference import Inference
from wci_sim.annotator.kinds import CANDIDATES
from wci_sim.annotator.ledger import ATTRIBUTES, MARKED, STATE
from wci_sim.annotator.namesakes import Namesakes
from wci_sim.annotator.relation import Relation
from wci_sim.annotator.writer import Writer
from wci_sim.dom import (
    CharacterData,
    Document,
    Element,
    LabelElement,
    LiveState,
    Node,
    Observer,
    ParentNode,
    TextChange,
)
from wci_sim.dom.search import Handle, Query
from wci_sim.errors import UsageError
from wci_sim.forks import Forkable, Shallow
from wci_sim.spec.index import NodeIndex

_LABELS = Query.for_tags("label")


def keep_annotated(document: Document) -> None:
    """Annotate the document, or bring its annotations up to date. That costs next to nothing if they are."""
    annotator = document.observer(Annotator)
    restyled = document.styles.take_changes()
    if annotator is None:
        document.observe(Annotator(document))
    elif annotator.is_behind or restyled:
        annotator._changes.trees.update(dict.fromkeys(restyled))
        annotator.catch_up()


def annotate(document: Document) -> list[Inference]:
    """Add `data-wci-*` attributes where the author wrote none, and tell what was inferred, in tree order."""
    if not isinstance(document, Document):
        raise UsageError(f"only a document can be annotated, not {type(document).__name__}: use parse_html")
    keep_annotated(document)
    return cast("Annotator", document.observer(Annotator)).inferences()


class Annotator(Observer, Forkable):
    _drafts: Shallow[dict[Handle, Draft]]

    def __init__(self, document: Document) -> None:
        self.is_behind = False
        self._document = document
        self._is_writing = False
        self._changes = Changes()
        self._writer = Writer(document)
        self._namesakes = Namesakes()
        self._drafts = {}
        self._readers = Relation()
        """What each draft was made from, beyond its own element."""
        self._labels = Relation()
        """The `for` of each label."""
        self._annotate_page()

    def attribute_changed(self, element: Element, name: str, old: str | None) -> None:
        if self._is_writing:
            return
        if name == STATE:
            # The bridge has reported a field's value, which can be part of another's name.
            matters = element.local_name in ("input", "select", "textarea") and self._readers.has(element.handle)
        elif name.startswith("data-"):
            matters = name in ATTRIBUTES
            if matters:
                self._changes.claims[element, name] = None
        else:
            self.is_behind |= self._changes.attribute_changed(element, name, old)
            draft = self._drafts.get(element.handle)
            matters = name == "class" and draft is not None and draft.confidence == NAMELESS
        if matters:
            self._changes.elements[element] = None
            self.is_behind = True

    def children_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node], index: int) -> None:
        self._changes.children_changed(parent, added, removed)
        self.is_behind = True

    def text_changed(self, node: CharacterData, change: TextChange) -> None:
        if node.parent_element is not None:
            self._changes.elements[node.parent_element], self.is_behind = None, True

    def state_changed(self, element: Element, state: LiveState) -> None:
        if state is LiveState.TOP_LAYER:
            self._changes.trees[element], self.is_behind = None, True

    def catch_up(self) -> None:
        changes, self._changes, self.is_behind, self._is_writing = self._changes, Changes(), False, True
        try:
            self._writer.prepare(self._drafts)
            self._namesakes.prepare(self._drafts)
            self._redo(self._take_in(changes))
        finally:
            self._is_writing = False

    def inferences(self) -> list[Inference]:
        index, written = NodeIndex.of(self._document), self._writer.ledger.written
        handles = [handle for handle in index.ids if written.get(handle)]
        found = []
        for handle, node in zip(handles, index.specs(handles), strict=True):
            draft, qualifier = self._drafts[handle], self._namesakes.qualifiers.get(handle)
            evidence = [draft.kind.evidence]
            evidence += [f"name from {draft.source}"] if draft.source else []
            evidence += [f"near {text}" for text in qualifier.contexts] if qualifier else []
            element, added = self._document.element_for(handle), dict(written[handle])
            found.append(
                Inference(element, node.id, node.role, node.desc, node.action, added, draft.confidence, evidence)
            )
        return found

    def _annotate_page(self) -> None:
        document, drafts = self._document, self._drafts
        marked = list(MARKED.elements(document))
        self._writer.respect(marked)
        drafter = self._new_drafter()
        for handle in _LABELS.handles(document):
            if name := document.attribute_reader(handle)("for"):
                self._labels.set(handle, (name,))
        namer, hidden = drafter.namer, drafter.places.hidden_trees(document)
        for handle in drafter.reading.as_parsed(CANDIDATES.css) or CANDIDATES.handles(document):
            if handle not in hidden:
                if (draft := drafter.draft(handle)) is not None:
                    drafts[handle] = draft
                if namer.reads:
                    self._readers.set(handle, namer.reads)
                    namer.reads = []
        self._namesakes.settle_all(drafts, drafter)
        self._writer.write_page(drafts, self._namesakes.qualifiers, drafter.places, marked)

    def _take_in(self, changes: Changes) -> Iterable[Element]:
        """Forget what has gone and note what has come. Returns the elements to look at again."""
        document, affected, marked = self._document, changes.affected(), []
        for element, name in changes.claims:
            self._writer.ledger.give_up(element.handle, name)
        for element in affected:
            handle, is_here = element.handle, element.is_connected
            if _LABELS.test(element):
                self._labels.set(handle, filter(None, [is_here and element.attr("for")]))
            if not is_here:
                self._namesakes.replace(handle, self._drafts.pop(handle, None), None)
                self._readers.set(handle, ())
                self._writer.forget(handle)
            elif MARKED.test(element):
                self._writer.ledger.erase_if_copied(element)
                marked.append(element)
        keys = changes.keys(affected)
        self._namesakes.notice(keys, self._drafts)
        work = [each for each in affected if each.handle in self._drafts or CANDIDATES.test(each)]
        work += [document.element_for(handle) for key in keys for handle in self._readers.members(key)]
        if self._writer.respect(marked):
            work = [*CANDIDATES.elements(document), *work]
        return dict.fromkeys(each for each in work if each.is_connected)

    def _redo(self, work: Iterable[Element]) -> None:
        drafter, drafts, redone = self._new_drafter(), self._drafts, {}
        queue = list(work)
        queued = set(queue)
        for element in queue:
            handle, drafter.namer.reads = element.handle, []
            old, draft = drafts.get(handle), drafter.draft(handle)
            self._readers.set(handle, drafter.namer.reads)
            self._namesakes.replace(handle, old, draft)
            if draft is not None:
                drafts[handle] = redone[handle] = draft
            elif old is not None:
                del drafts[handle]
                self._writer.ledger.erase(element)
            if (old and old.reach) != (draft and draft.reach):
                inside = [each for each in CANDIDATES.elements(element) if each not in queued]
                queued.update(inside)
                queue += inside
        for handle in self._namesakes.settle(drafts, drafter):
            redone[handle] = drafts[handle]
        self._writer.rewrite(redone, self._namesakes.qualifiers, drafter.places)

    def _new_drafter(self) -> Drafter:
        return Drafter(self._document, self._labels_for, with_landmarks=self._writer.may_add_landmarks)

    def _labels_for(self, name: str, control: Handle) -> list[LabelElement]:
        labels = self._labels.members(name)
        if not labels or self._document.get_element_by_id(name) is not self._document.element_for(control):
            return []
        return cast("list[LabelElement]", list(map(self._document.element_for, labels)))
