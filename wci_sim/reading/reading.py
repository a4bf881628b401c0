"""Keeping a page's blocks from one reading to the next, so that a reading costs what has changed."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from wci_sim.dom import Document, Element, ElementKey, FrameElement, Observer
from wci_sim.dom.search import EVERY_ELEMENT
from wci_sim.reading.blocks import BREAK, NOTICE_TAG, Block, Parts, block_of_ours, blocks_in
from wci_sim.reading.changes import DirtyElements
from wci_sim.reading.dependencies import Dependencies
from wci_sim.reading.routes import ELEMENT, special_routes
from wci_sim.reading.walk import PageWalk
from wci_sim.semantics.contexts import ANY_HEADING
from wci_sim.semantics.inferrer import Inferrer
from wci_sim.semantics.kinds import HEADING_TAGS
from wci_sim.semantics.places import Place
from wci_sim.spec.frames import not_loaded_notice
from wci_sim.spec.inferred import InferredNode

_BLOCK_BYTES = 1000
"""With its text and its element."""


class Invalidated(NamedTuple):
    sources: Sequence[Hashable]
    """In the terms of `Namer.reads`."""
    has_trees: bool
    """Whether elements may have come, gone or moved."""


class NodeKeeper(Observer, ABC):
    """The annotator, as a reading knows it. Only the reading of a page that has one infers nodes."""

    inferrer_class = Inferrer

    @abstractmethod
    def prepare(self, reading: Reading) -> bool:
        """Runs before each walk, and tells whether landmarks may be inferred."""

    @abstractmethod
    def take_in(self, reading: Reading, old: dict[ElementKey, Block], new: list[Block], changed: Invalidated) -> None:
        """Runs after it. The blocks of the `old` nodes have given way to those of the `new`."""


class Reading(DirtyElements):
    """It is a cache, so a fork starts without it."""

    body: Block | None = None
    """Another one whenever something in it has been read again."""
    modals: tuple[Element, ...] = ()
    """What a person is confined to, if anything: see `Styles.within_reach`."""
    _is_read = _with_landmarks = False
    _inferrer: Inferrer | None = None

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self._keeper = next((each for each in document.observers if isinstance(each, NodeKeeper)), None)
        self.infers = self._keeper is not None
        self.blocks: dict[ElementKey, Block] = {}
        self.runs: dict[ElementKey, Parts] = {}
        """The parts of elements that have no block, where the page has changed."""
        self.flattened: set[ElementKey] = set()
        """The elements that are nested so deep that their blocks stand before their content."""
        self.stand_ins: dict[ElementKey, Block] = {}
        """The controls that show only through their labels."""
        self.framed: dict[Element, Parts] = {}
        """What each frame shows."""
        self.dependencies = Dependencies()
        """What each block was made from, beyond its own element and what that holds."""
        self.dirty: dict[ElementKey, Block | None] = {}
        """During a walk: the elements that have changed or hold a change, each with the block that it had."""
        self.printers: dict[Hashable, Any] = {}
        """Those that keep something from one view to the next, by what they print."""
        self.special = special_routes(document)
        self._growth = document.parsed_bytes

    @staticmethod
    def of(document: Document) -> Reading:
        """The document's own, up to date."""
        if (reading := document.observer(Reading)) is None:
            document.observe(reading := Reading(document))
        reading.refresh()
        return reading

    def discard(self) -> None:
        """Leave the document, and free the blocks now: they are in cycles, which would wait for the collector."""
        self.document.stop_observing(self)
        self.body, self.blocks, self.runs, self.stand_ins, self.printers = None, {}, {}, {}, {}
        self._inferrer = None

    # Answers

    def block_of(self, element: Element) -> Block:
        """That of any element, to be printed by itself."""
        if element.key in self.blocks:
            return self.blocks[element.key]
        PageWalk(self).read(element)
        return self.blocks.pop(element.key)

    def starts(self) -> list[Block]:
        """Where a person reads the page: in a modal dialog and the popups over it, or else in the body."""
        return list(map(self.block_of, self.modals)) if self.modals else [self.body] if self.body else []

    def node_block(self, key: ElementKey) -> Block | None:
        """That of an inferred node, even behind a modal dialog."""
        block = self.stand_ins.get(key) or self.blocks.get(key)
        return block if block is not None and block.kind is not None else None

    def node_blocks(self) -> list[Block]:
        """All of those, in tree order."""
        found = [block for block in blocks_in([self.body] if self.body else ()) if block.kind is not None]
        return self._with_stand_ins_in_place(found) if self.stand_ins else found

    def node(self, block: Block) -> InferredNode | None:
        """What a block of the page as it now is stands for. One that turns out to say nothing loses its kind."""
        if block.node is None and block.kind is not None and block.place is not None:
            inferrer, element = self.inferrer, self.document.element_for(block.key)
            if self._with_landmarks or block.kind.role != "landmark":
                reads = inferrer.namer.reads = []
                block.node = inferrer.infer(element, block.kind, block.place, block.content)
                if reads:
                    self.dependencies.add(block.key, reads)
            if block.node is None:
                block.kind = None
        return block.node

    @property
    def inferrer(self) -> Inferrer:
        if self._inferrer is None:
            self._inferrer = (self._keeper or NodeKeeper).inferrer_class(self.document, self.modals)
            self._inferrer.places.read = self.blocks
        return self._inferrer

    def take_growth(self) -> int:
        """About how many more bytes its blocks keep alive than when this was last asked."""
        growth, self._growth = self._growth, 0
        return growth

    def _with_stand_ins_in_place(self, blocks: list[Block]) -> list[Block]:
        found = {block.key: block for block in blocks}
        return [found[key] for key in EVERY_ELEMENT.flat_keys(self.document) if key in found]

    # Keeping up

    @property
    def is_current(self) -> bool:
        """Whether it has read every change that it has heard of."""
        return self._is_read and not (self.trees or self.elements)

    def refresh(self) -> None:
        document = self.document
        document.styles.refresh()
        if (modals := document.styles.within_reach) != self.modals:
            self.trees.update(dict.fromkeys((*self.modals, *modals)))
            self.special.update((each.key, ELEMENT) for each in modals if each.key is not each)
            self.modals = modals
        if document.has_frames and self.infers:
            self._read_frames()
        while not self.is_current:
            self._read_again()

    def _read_frames(self) -> None:
        earlier, self.framed = self.framed, {}
        for frame in self.document.frame_elements:
            parts = self.framed[frame] = _parts_of(frame, earlier.get(frame, ()))
            if parts != earlier.get(frame):
                self.elements[frame] = None

    def _read_again(self) -> None:
        body, keeper = self.document.body, self._keeper
        if keeper is not None and keeper.prepare(self) != self._with_landmarks:
            self._with_landmarks ^= True
            self.trees.update(dict.fromkeys(filter(None, [body])))
        old, sources = self._drop() if self._is_read else ({}, [])
        changed = Invalidated(sources, bool(self.trees))
        self.trees, self.elements, self.names, self._inferrer = {}, {}, {}, None
        self._is_read, walk = True, PageWalk(self)
        count = len(self.blocks)
        self.body = None if body is None else self.blocks.get(body.key) or walk.read(body)
        self._growth += _BLOCK_BYTES * (len(self.blocks) - count) + walk.size
        self.dirty = {}
        if keeper is not None:
            keeper.take_in(self, old, walk.new_nodes, changed)

    def _drop(self) -> tuple[dict[ElementKey, Block], list[Hashable]]:
        """Forget the blocks that are out of date. Returns those of nodes, and the sources that have changed."""
        dropped: dict[Element, None] = {}
        for root in self.trees:
            if root not in dropped:
                dropped.update(dict.fromkeys(EVERY_ELEMENT.flat_inclusive(root)))
        self._add_paths([*self.elements, *(root.flat_parent for root in self.trees)], dropped)
        dependants = changed = [*self.names, *_sources_in(dropped)]
        while dependants := self.dependencies.take(dependants):
            self._add_paths(self.document.elements_for(dependants), dropped)
        old, blocks, runs, stand_ins = {}, self.blocks, self.runs, self.stand_ins
        for element in dropped:
            if (block := blocks.pop(key := element.key, None)) is None:
                runs.pop(key, None)
            self.flattened.discard(key)
            if (block := stand_ins.pop(key, block)) is not None and block.kind is not None:
                old[key] = block
        return old, changed

    def _add_paths(self, elements: Iterable[Element | None], dropped: dict[Element, None]) -> None:
        """An element's block is part of each ancestor's."""
        for element in elements:
            while element is not None and element not in dropped:
                self.dirty[element.key], dropped[element] = self.blocks.get(element.key), None
                element = element.flat_parent

    def check_inside(self, element: Element, place: Place | None, inside: Place | None) -> None:
        """What a dirty element holds is read again if the change has given it another place."""
        old = self.dirty[element.key]
        if inside is not (place if old is None else old.inside):
            self.trees[element] = None


def _sources_in(elements: Iterable[Element]) -> Iterator[Hashable]:
    """In the terms of `Namer.reads`."""
    for element in elements:
        yield element.key
        if name := element.attr("id"):
            yield name
        if element.local_name == "label":
            yield element.attr("for")
        elif element.local_name in HEADING_TAGS:
            yield ANY_HEADING


def _parts_of(frame: FrameElement, earlier: Parts) -> Parts:
    """Equal to the `earlier` ones if it shows the same."""
    if frame.failure:
        notice = [not_loaded_notice(frame)]
        is_same = len(earlier) == 1 and isinstance(earlier[0], Block) and earlier[0].parts == notice
        return earlier if is_same else [block_of_ours(NOTICE_TAG, notice, is_plain=False)]
    body = None if frame.content_document is None else frame.content_document.body
    is_empty = body is None or not (body.has_child_nodes() or body.attributes or body.shadow)
    starts = [] if body is None or is_empty else Reading.of(body.owner_document).starts()
    return [part for start in starts for part in (BREAK, start)][1:]
