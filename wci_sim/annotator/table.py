"""The inferred nodes of a page, beside it: which are offered, their states, and their ids once someone has asked."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import ClassVar

from wci_sim.annotator.history import NodeHistory, in_tree_order
from wci_sim.annotator.ids import Ids
from wci_sim.annotator.marks import Marks
from wci_sim.annotator.namesakes import Namesakes, group_of
from wci_sim.annotator.naming import Naming
from wci_sim.dom import Document, ElementKey
from wci_sim.reading import Block, Reading, blocks_in
from wci_sim.spec.annotations import read_state
from wci_sim.spec.inferred import InferredNode
from wci_sim.spec.wire import State


class NodeTable:
    """It goes with one `Reading`, and answers for the page as that last read it."""

    namesakes_class: ClassVar = Namesakes

    confined: dict[ElementKey, Block] | None = None
    """The nodes that a modal dialog leaves, if there is one: those in it, and the landmarks around it."""

    def __init__(self, reading: Reading, history: NodeHistory, ids: Ids, marks: Marks) -> None:
        self.document: Document = reading.document
        self.reading, self.history, self.ids, self.marks = reading, history, ids, marks
        self.namesakes = self.namesakes_class(reading)

    def confine(self) -> None:
        """After each walk."""
        reading, modals = self.reading, self.reading.inferrer.modals
        self.confined = None
        if modals:
            around = (reading.node_block(each.key) for modal in modals for each in modal.flat_ancestors())
            landmarks = [
                block for block in around if block is not None and block.node and block.node.role == "landmark"
            ]
            inside = blocks_in([reading.block_of(each) for each in modals])
            self.confined = {block.key: block for block in chain(landmarks, inside) if block.kind is not None}

    def offered(self, key: ElementKey) -> Block | None:
        """The block of a node that an agent is told of."""
        return self.reading.node_block(key) if self.confined is None else self.confined.get(key)

    def all_offered(self) -> list[Block]:
        """In tree order."""
        return self.reading.node_blocks() if self.confined is None else in_tree_order(self.reading, self.confined)

    def state(self, key: ElementKey, block: Block | None) -> State:
        """The whole state of an element with this block, which may be of an earlier reading."""
        state: State = {}
        if block is not None and not self.marks.elements.get(key):
            state = block.node.state if key in self.marks.nodes and block.node else self.history.state(block)
        if key in self.marks.elements:
            return state | read_state(self.document.reader(key).attr) | state
        if "focused" in state:
            return state | {"focused": self.document.element_for(key) is self.document.focused_element}
        return dict(state)

    def namesakes_of(self, node: InferredNode) -> Iterator[Block]:
        """With its own block, in no order."""
        reading, group = self.reading, group_of(node)
        for key, block in self.history.family(reading, node.name).items():
            other = self.offered(key) and reading.node(block)
            if other and group_of(other) == group and (group is not None or other.name == node.name):
                yield block

    # Ids

    @property
    def naming(self) -> Naming:
        return Naming(self.reading, self.history, self.ids, self.namesakes, self.marks.nodes)

    def id_for(self, block: Block) -> str | None:
        """None for a heading that turns out to say nothing."""
        if block.key not in self.ids.given and not (naming := self.naming).give_own(block):
            naming.give_families([block], self.confined if self.offered(block.key) else None)
        return self.ids.given.get(block.key)

    def last_id(self, key: ElementKey) -> str | None:
        """Also of a node that is hidden, or behind a modal dialog."""
        if key in self.marks.nodes:
            return self.marks.nodes[key]
        if (block := self.reading.node_block(key)) is not None:
            return self.id_for(block)
        if key in self.history.hidden:
            self.naming.give_hidden([key])
        return self.ids.given.get(key)

    def give_ids(self, blocks: Iterable[Block]) -> None:
        """To those of these that are offered."""
        given, naming = self.ids.given, self.naming
        wanting = [each for each in blocks if each.key not in given and self.offered(each.key)]
        if wanting := [each for each in wanting if each.key not in self.marks.nodes and not naming.give_own(each)]:
            naming.give_families(wanting, self.confined)
