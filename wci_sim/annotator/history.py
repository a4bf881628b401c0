"""What is remembered of a page's inferred nodes from one reading to the next."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple, TypeVar

from wci_sim import limits
from wci_sim.annotator.ids import family_of
from wci_sim.annotator.namesakes import group_for
from wci_sim.dom import ElementKey
from wci_sim.forks import Cache, Forkable, Shallow
from wci_sim.reading import Block, Reading
from wci_sim.semantics.guesses import has_letter
from wci_sim.semantics.states import link_state
from wci_sim.spec.annotations import DESC_LENGTH
from wci_sim.spec.inferred import Kind
from wci_sim.spec.wire import State
from wci_sim.wording import shortened

Key = TypeVar("Key")
Value = TypeVar("Value")

_FEW = 6
"""Placing this many elements by their ancestors is quicker than going through the page's nodes."""


class Stay(NamedTuple):
    """From which step to which a node was on the page under some name."""

    first: int
    last: int
    href: Hashable


class NodeHistory(Forkable):
    """A step is a reading that found a change. The tables leave out the nodes that are as they were at step 0."""

    step = 0
    born: Shallow[dict[ElementKey, int]]
    """The step at which each node first showed."""
    first_names: Shallow[dict[ElementKey, str]]
    """What each said at first. What it says now is in its state, so that the change is a side effect."""
    hidden: Shallow[dict[ElementKey, tuple[Kind, str]]]
    """What the elements were, and said, that are still in the page but no longer nodes."""
    patches: Shallow[dict[ElementKey, State]]
    """What actions have added to states, such as `clicked`."""
    stays: Shallow[dict[str, tuple[Stay, ...]]]
    """The first and the last few nodes of each group of namesakes that have gone or been renamed."""
    first_names_by_id: Shallow[dict[str, str]]
    """Of nodes that have gone, for those that are drawn in their place."""
    _families: Cache[dict[str, dict[ElementKey, Block]] | None] = None
    _family_names: Cache[dict[ElementKey, str]]

    def __init__(self) -> None:
        self.born, self.first_names, self.hidden, self.patches = {}, {}, {}, {}
        self.stays, self.first_names_by_id, self._family_names = {}, {}, {}

    def state(self, block: Block) -> State:
        """That of a block of any reading. It is shared: do not change it."""
        key, node = block.key, block.node
        state = link_state(block.attr("href") if block.tag == "a" else None) if node is None else node.state
        if key in self.first_names and "text" not in state and (name := block.name) != self.first_names[key]:
            state = {**state, "text": described(name)}
        return {**state, **self.patches[key], **state} if key in self.patches else state

    # Changes

    def arrive(self, block: Block, kind: Kind) -> None:
        key = block.key
        if key in self.hidden:
            self.rename(block, self.hidden.pop(key)[1])
            return
        self.born[key] = self.step
        if kind.role == "display":
            self.first_names[key] = ""  # A heading that comes later is news.
        self.inherit(key, block.attr("id"))

    def inherit(self, key: ElementKey, node_id: str | None) -> None:
        if node_id in self.first_names_by_id:
            self.first_names[key] = self.first_names_by_id[node_id]

    def rename(self, block: Block, old_name: str) -> None:
        if block.key not in self.first_names and block.name != old_name:
            self.first_names[block.key] = old_name
            self.note_stay(block, old_name)

    def note_stay(self, block: Block, name: str) -> None:
        if block.kind is not None and (group := group_for(block.kind, name)) is not None:
            stays, stay = self.stays.get(group, ()), Stay(self.born.get(block.key, 0), self.step, block.attr("href"))
            self.stays[group] = (*stays[:2], *stays[2:][-1:], stay)

    def remove(self, key: ElementKey, node_id: str | None, name: str) -> None:
        """An element has left the page."""
        first_name = self.first_names.pop(key, name)
        if node_id:
            self.first_names_by_id[node_id] = first_name
        for table in (self.born, self.hidden, self.patches):
            table.pop(key, None)

    def prune(self) -> None:
        self.stays, self.first_names_by_id = _latest(self.stays), _latest(self.first_names_by_id)

    # Families

    def family(self, reading: Reading, name: str) -> dict[ElementKey, Block]:
        """The nodes whose ids may depend on that of one with this name, in no order."""
        if self._families is None:
            self._families = {}
            self.update_families(reading, [], reading.node_blocks())
        return self._families.get(family_of(name), {})

    def forget_families(self) -> None:
        self._families, self._family_names = None, {}

    def update_families(self, reading: Reading, old: list[ElementKey], new: list[Block]) -> None:
        families, names = self._families, self._family_names
        if families is None:
            return
        for key in old:
            if key in names:
                del families[name := names.pop(key)][key]
                if not families[name]:
                    del families[name]
        for block in new:
            if block.node is not None or (name := block.content or "") == "" or not has_letter(name):
                node = reading.node(block)
                name = "" if node is None or node.role == "status" else node.name
            families.setdefault(name := family_of(name), {})[block.key] = block
            names[block.key] = name


def in_tree_order(reading: Reading, blocks: dict[ElementKey, Block]) -> list[Block]:
    if len(blocks) > _FEW:
        return [block for block in reading.node_blocks() if block.key in blocks]
    element_for = reading.document.element_for
    found = list(blocks.values())
    return sorted(found, key=lambda block: element_for(block.key).flat_position()) if found[1:] else found


def described(name: str) -> str:
    return name if len(name) <= DESC_LENGTH else shortened(name, DESC_LENGTH - 1)


def _latest(table: dict[Key, Value]) -> dict[Key, Value]:
    kept = limits.REMEMBERED_NODES
    return dict(list(table.items())[-kept:]) if len(table) > 2 * kept else table
