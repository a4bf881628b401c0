"""Annotating a document, and keeping its annotations true as it changes."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from contextvars import ContextVar
from itertools import islice
from typing import cast

from wci_sim.annotator import clickables, guesses
from wci_sim.annotator.changes import Changes
from wci_sim.annotator.dependencies import Dependencies
from wci_sim.annotator.drafter import NAMELESS, Drafter
from wci_sim.annotator.inference import Inference
from wci_sim.annotator.kinds import MAY_BE_CONTROL, MAY_HAVE_KIND
from wci_sim.annotator.ledger import ATTRIBUTES, MARKED, STATE
from wci_sim.annotator.namesakes import Namesakes
from wci_sim.annotator.states import WIDGET_ATTRIBUTES
from wci_sim.annotator.writer import Writer
from wci_sim.dom import (
    CharacterData,
    Document,
    Element,
    ElementKey,
    EventTarget,
    LabelElement,
    LiveState,
    Node,
    ParentNode,
    Search,
    TextChange,
)
from wci_sim.dom.search import EVERY_ELEMENT
from wci_sim.errors import UsageError
from wci_sim.forks import Cache, Forkable, Shallow
from wci_sim.spec.drafts import Draft, DraftSource
from wci_sim.spec.index import NodeIndex

DRAFTER = ContextVar("DRAFTER", default=Drafter)
"""Replay sets another kind for a trace of format 1."""

_LABELS = Search.for_tags("label")
_CANDIDATES = Search(
    ",".join([MAY_HAVE_KIND, "[aria-hidden]", *(f"[{name}]" for name in sorted(clickables.ATTRIBUTES))])
)
_SAYING = ("aria-hidden", "aria-label", "aria-labelledby", *WIDGET_ATTRIBUTES)
_BEYOND_LINKS = Search(
    ",".join([MAY_BE_CONTROL, *(f"[{name}]" for name in sorted({*clickables.ATTRIBUTES, *_SAYING}))])
)
_MUTING = Search("[aria-hidden],[contenteditable]")
_LINKS = Search("a")
_ICON_DEPTH = 4


def keep_annotated(document: Document) -> None:
    """Annotate the document, or bring its annotations up to date. That costs next to nothing if they are."""
    Annotator.of(document).write_out()


def annotate(document: Document) -> list[Inference]:
    """Add `data-wci-*` attributes where the author wrote none, and tell what was inferred, in tree order."""
    if not isinstance(document, Document):
        raise UsageError(f"only a document can be annotated, not {type(document).__name__}: use parse_html")
    return Annotator.of(document).inferences()


class Annotator(DraftSource, Forkable):
    """Until someone needs an id, it only drafts the elements that it is asked about, as an outline does."""

    _drafts: Shallow[dict[ElementKey, Draft]]
    _early_drafter: Cache[Drafter | None] = None
    _early_drafts: Cache[dict[Element, Draft | None]]
    _reach: tuple[Element, ...] = ()
    _is_writing = False
    _knows_every_style = False

    def __init__(self, document: Document) -> None:
        self._document = document
        self._changes = Changes()
        self._writer = Writer(document)
        self._namesakes = Namesakes()
        self._drafts, self._early_drafts = {}, {}
        self._readers = Dependencies()
        """What each draft was made from, beyond its own element."""
        self._labels = Dependencies()
        """The `for` of each label."""
        self._restyled: dict[Element, None] = {}
        """Those whose attributes have changed in a way that can matter only by giving them a pointer."""

    @classmethod
    def of(cls, document: Document) -> Annotator:
        """The document's annotator. A new one does nothing until it is asked."""
        annotator = document.observer(cls)
        if annotator is None:
            document.styles.use_own_sheets()
            document.observe(annotator := cls(document))
        return annotator

    # Answers

    def draft(self, element: Element) -> Draft | None:
        if self.is_written:
            return self._drafts.get(element.key)
        if element not in self._early_drafts:
            if self._early_drafter is None:
                self._early_drafter = self._first_drafter(None)
            self._early_drafts[element] = self._early_drafter.draft(element)
        return self._early_drafts[element]

    def beyond_plain_links(self) -> list[ElementKey]:
        document = self._document
        found = [*_BEYOND_LINKS.flat_keys(document), *(each.key for each in document.listening(clickables.EVENTS))]
        return found + [link for each in _MUTING.flat(document) for link in _LINKS.flat_keys(each)]

    def authored(self) -> Collection[ElementKey]:
        if not self.is_written and (self._changes or MARKED.flat_keys(self._document)):
            self.write_out()
        return self._writer.authored

    def given_ids(self) -> Mapping[ElementKey, str]:
        return self._writer.ids.given

    def write_out(self) -> None:
        if self._is_writing:
            return
        self._is_writing = True
        try:
            if not self.is_written:
                self._write_page()
            if self._take_note_of_styles():
                changes, self._changes = self._changes, Changes()
                self._writer.prepare(self._drafts)
                self._namesakes.prepare(self._drafts)
                self._redo(self._take_in(changes))
        finally:
            self._is_writing = False

    def inferences(self) -> list[Inference]:
        self.write_out()
        index, written = NodeIndex.of(self._document), self._writer.ledger.written
        keys = [key for key in index.ids if written.get(key)]
        found = []
        for key, node in zip(keys, index.specs(keys), strict=True):
            draft, qualifier = self._drafts[key], self._namesakes.qualifiers.get(key)
            evidence = [draft.kind.evidence]
            evidence += [f"name from {draft.source}"] if draft.source else []
            evidence += [f"near {text}" for text in qualifier.contexts] if qualifier else []
            element, added = self._document.element_for(key), dict(written[key])
            found.append(
                Inference(element, node.id, node.role, node.desc, node.action, added, draft.confidence, evidence)
            )
        return found

    # Hearing of changes

    def attribute_changed(self, element: Element, name: str, old: str | None) -> None:
        if self._is_writing or name == STATE:
            return
        if name in ATTRIBUTES:
            self._changes.claims[element, name] = self._changes.elements[element] = None
            return
        self._restyled[element] = None
        if name in guesses.ATTRIBUTES:
            for each in (element, *islice(element.flat_ancestors(), _ICON_DEPTH)):
                if (draft := self._drafts.get(each.key)) is not None and _may_be_named_by_icon(draft):
                    self._changes.elements[each] = None
        if not name.startswith("data-"):
            self._changes.attribute_changed(element, name, old)

    def children_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node], index: int) -> None:
        self._changes.children_changed(parent, added, removed)

    def text_changed(self, node: CharacterData, change: TextChange) -> None:
        if (parent := node.flat_parent) is not None:
            self._changes.elements[parent] = None

    def slots_changed(self, host: Element) -> None:
        self._changes.trees[host] = None

    def style_changed(self, element: Element) -> None:
        self._changes.elements[element] = None

    def state_changed(self, element: Element, state: LiveState) -> None:
        # A field's value can be part of another's name.
        if state is LiveState.TOP_LAYER or (state is LiveState.VALUE and self._readers.dependants(element.key)):
            self._changes.elements[element] = None

    def listeners_changed(self, target: EventTarget, type: str) -> None:
        if isinstance(target, Element) and type in clickables.EVENTS and target.is_connected:
            self._changes.elements[target] = None

    def _take_note_of_styles(self) -> bool:
        """Whether anything has changed, by styles or otherwise."""
        self._document.styles.refresh()
        if not self._knows_every_style and (self._restyled or self._changes):
            # Only an element that has been asked about is reported when a change elsewhere gives it a pointer.
            self._knows_every_style = True
            self._restyled = dict.fromkeys(EVERY_ELEMENT.flat(self._document))
        if self._restyled:
            restyled, self._restyled = self._restyled, {}
            pointers = (each for each in restyled if each.key not in self._drafts and clickables.begins_pointer(each))
            self._changes.elements.update(dict.fromkeys(pointers))
        return bool(self._changes)

    # The whole page

    def _first_drafter(self, candidates: Container[Element] | None) -> Drafter:
        self._labels = Dependencies()
        for label in _LABELS.flat(self._document):
            if name := label.attr("for"):
                self._labels.set(label.key, (name,))
        return self._new_drafter(candidates)

    def _write_page(self) -> None:
        document, drafts, marked = self._document, self._drafts, MARKED.flat(self._document)
        self._writer.respect(marked)
        candidates = self._candidates()
        drafter = self._first_drafter(set(candidates))
        namer = drafter.namer
        for element in candidates:
            if (draft := drafter.draft(element)) is not None:
                drafts[element.key] = draft
            if namer.reads:
                self._readers.set(element.key, namer.reads)
                namer.reads = []
        self._namesakes.settle_all(drafts, drafter)
        self._writer.write_page(drafts, self._namesakes.qualifiers, drafter.places, marked)
        self._changes, self._restyled, self._reach = Changes(), {}, document.styles.within_reach
        self._early_drafter, self._early_drafts, self.is_written = None, {}, True

    def _candidates(self) -> list[Element]:
        """In tree order."""
        found = _CANDIDATES.flat(self._document)
        if others := set(clickables.candidates(self._document)).difference(found):
            keys = {each.key for each in (*found, *others)}
            return self._document.elements_for(filter(keys.__contains__, EVERY_ELEMENT.flat_keys(self._document)))
        return found

    # What has changed

    def _take_in(self, changes: Changes) -> Iterable[Element]:
        """Forget what has gone and note what has come. Returns the elements to look at again."""
        document, affected, present = self._document, changes.affected(), []
        for element, name in changes.claims:
            self._writer.ledger.give_up(element.key, name)
        for element in affected:
            key, is_here = element.key, element.is_connected
            if type(element) is LabelElement:
                self._labels.set(key, filter(None, [is_here and element.attr("for")]))
            if is_here:
                present.append(element)
            else:
                self._namesakes.replace(key, self._drafts.pop(key, None), None)
                self._readers.set(key, ())
                self._writer.forget(key)
        marked = MARKED.among(present)
        for element in marked:
            self._writer.ledger.erase_if_copied(element)
        sources = changes.sources(affected)
        self._namesakes.notice(sources, self._drafts)
        present += document.elements_for([key for each in sources for key in self._readers.dependants(each)])
        reach, self._reach = self._reach, document.styles.within_reach
        if self._writer.respect(marked) or reach != self._reach:
            present = [*self._candidates(), *present]
        return dict.fromkeys(present)

    def _redo(self, work: Iterable[Element]) -> None:
        drafter, drafts, redone = self._new_drafter(None), self._drafts, {}
        queue = list(work)
        queued = set(queue)
        for element in queue:
            key, drafter.namer.reads = element.key, []
            old, draft = drafts.get(key), drafter.draft(element)
            self._readers.set(key, drafter.namer.reads)
            if old is None and draft is None:
                continue
            self._namesakes.replace(key, old, draft)
            if draft is not None:
                drafts[key] = redone[key] = draft
            else:
                del drafts[key]
                self._writer.ledger.erase(element)
            if (old and old.reach) != (draft and draft.reach):
                inside = [each for each in EVERY_ELEMENT.flat(element) if each not in queued]
                queued.update(inside)
                queue += inside
        for key in self._namesakes.settle(drafts, drafter):
            redone[key] = drafts[key]
        self._writer.rewrite(redone, self._namesakes.qualifiers, drafter.places)

    def _new_drafter(self, candidates: Container[Element] | None) -> Drafter:
        return DRAFTER.get()(
            self._document, self._labels_for, candidates, with_landmarks=self._writer.may_add_landmarks
        )

    def _labels_for(self, name: str) -> list[LabelElement]:
        return cast("list[LabelElement]", self._document.elements_for(self._labels.dependants(name)))


def _may_be_named_by_icon(draft: Draft) -> bool:
    return draft.confidence == NAMELESS or draft.source == "icon" or not guesses.has_letter(draft.name)
