"""An action's side effects on inferred nodes. Their ids are found only if someone reads them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from wci_sim import limits
from wci_sim.annotator.history import in_tree_order
from wci_sim.annotator.naming import plain_id
from wci_sim.annotator.table import NodeTable
from wci_sim.dom import Element, ElementKey
from wci_sim.reading import Block
from wci_sim.spec.index import id_prefix
from wci_sim.spec.inferred import Kind
from wci_sim.spec.results import SideEffect
from wci_sim.spec.wire import State


class ActionWatch:
    """What the nodes that have changed since an action began were like then."""

    def __init__(self, table: NodeTable, target: Element) -> None:
        self.target = target
        self.by_key: dict[ElementKey, State | None] = {}
        """None for one that has appeared."""
        self.by_id: dict[str, State] = {}
        """Of those that have gone."""
        self.successors: dict[ElementKey, ElementKey | str] = {}
        """For those too: the key or the id of what is drawn in each one's place."""
        self.former_ids: dict[ElementKey, str | None] = {}
        """Of those that are drawn anew."""
        self._table, self._confined, self._focused = table, table.confined, table.document.focused_element

    def was_offered(self, key: ElementKey) -> bool:
        return self._confined is None or key in self._confined

    def side_effects(self) -> list[SideEffect]:
        table = self._table
        self._note_focus()
        if self._confined is not None and self._confined is not table.confined:
            self.by_key |= {block.key: None for block in table.all_offered() if block.key not in self._confined}
        self.by_key.pop(self.target.key, None)
        changed = {key: block for key in self.by_key if (block := table.offered(key)) and self._differs(block)}
        return list(map(self._side_effect, in_tree_order(table.reading, changed)[: limits.SIDE_EFFECTS]))

    def _note_focus(self) -> None:
        table, focused = self._table, self._table.document.focused_element
        for element in filter(None, (self._focused, focused)) if focused is not self._focused else ():
            if "focused" in table.history.patches.get(element.key, ()):
                state = table.state(element.key, table.offered(element.key))
                self.by_key.setdefault(element.key, state | {"focused": element is not focused})

    def _differs(self, block: Block) -> bool:
        """A node that is drawn anew with the same id and state has not changed."""
        table, before = self._table, self.by_key[block.key]
        if (former_id := self.former_ids.get(block.key)) and table.ids.given.get(block.key, former_id) != former_id:
            before = None
        if before is None and block.key in table.marks.nodes:
            before = table.state(block.key, None)  # A node of the author's is listed whether it shows or not.
        elif before is None and self.by_id:
            before = self.by_id.get(table.ids.given.get(block.key) or block.attr("id") or "")
        is_node = block.tag == "a" or table.reading.node(block) is not None
        return is_node and (before is None or before != table.state(block.key, block))

    def _side_effect(self, block: Block) -> SideEffect:
        table, key = self._table, block.key
        if (node_id := table.marks.nodes.get(key) or table.ids.given.get(key)) is not None:
            return SideEffect(id_prefix(table.document) + node_id, table.state(key, block))
        find_id = partial(_late_id, table, block, cast("Kind", block.kind))
        return cast("SideEffect", InferredSideEffect(find_id, table.state(key, block)))


def _late_id(table: NodeTable, block: Block, kind: Kind, with_contexts: bool) -> str:
    found = table.ids.given.get(block.key)
    if found is None and with_contexts:
        table.reading.refresh()
        found = table.last_id(block.key)
    return id_prefix(table.document) + (found or plain_id(table.document, block, kind))


@dataclass(init=False, eq=False, repr=False)
class _WireFields:
    """What msgspec writes."""

    __slots__ = ()
    nodeId: str  # noqa: N815
    change: State


class InferredSideEffect(_WireFields):
    """Stands in a result for the `SideEffect` that it is equal to."""

    __slots__ = ("_find_id", "_id", "change")

    def __init__(self, find_id: Callable[[bool], str], change: State) -> None:
        self._find_id: Callable[[bool], str] | None = find_id
        self._id, self.change = "", change

    @property
    def node_id(self) -> str:
        self.settle(with_contexts=True)
        return self._id

    nodeId = node_id  # noqa: N815

    def settle(self, *, with_contexts: bool) -> None:
        """Find the id, and let go of the page."""
        if self._find_id is not None:
            self._id, self._find_id = self._find_id(with_contexts), None

    def to_dict(self) -> dict[str, Any]:
        return self._plain().to_dict()

    def _plain(self) -> SideEffect:
        return SideEffect(self.node_id, self.change)

    def __eq__(self, other: object) -> bool:
        return self._plain() == (other._plain() if isinstance(other, InferredSideEffect) else other)

    def __repr__(self) -> str:
        return repr(self._plain())

    def __reduce__(self) -> tuple[Any, ...]:
        return SideEffect, (self.node_id, self.change)
