"""After a walk: telling the nodes that were only read again from those that have come, gone or been drawn anew."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import cast

from wci_sim.annotator.effects import ActionWatch
from wci_sim.annotator.redrawing import Redrawn, is_in_same_row, redrawn
from wci_sim.annotator.table import NodeTable
from wci_sim.dom import ElementKey
from wci_sim.reading import Block
from wci_sim.spec.handles import Handles
from wci_sim.spec.inferred import InferredNode, Kind


class Upkeep:
    """Enters one step in the nodes' history, and in the watches of the actions that are under way."""

    def __init__(self, table: NodeTable, watches: Sequence[ActionWatch]) -> None:
        self.is_rearranged = False
        """Whether more has changed than states."""
        self.restated: list[ElementKey] = []
        self._table, self._history, self._watches = table, table.history, watches

    def follow(self, old: dict[ElementKey, Block], new: list[Block]) -> None:
        history, added = self._history, []
        history.update_families(self._table.reading, list(old), new)
        history.step += 1
        for block in [block for block in new if block.kind is not None]:
            if (before := old.pop(block.key, None)) is None:
                added.append(block)
            else:
                self._compare(before, block)
        if not (added or old):
            return
        self.is_rearranged, removed = True, [block for block in old.values() if not self._only_hides(block)]
        fresh = [block for block in added if block.key not in history.hidden]
        for block in added:
            history.arrive(block, cast("Kind", block.kind))
        for watch in self._watches:
            watch.by_key = dict.fromkeys([block.key for block in added]) | watch.by_key
        if removed and fresh:
            for pair in redrawn(self._table.document, removed, fresh, self._namesakes_of):
                self._pass_on(pair.before, pair.after)
                self._pass_on_handle(pair)
        for block in removed:
            self._remove(block)
        history.prune()

    def forget_removed(self, keys: Iterable[ElementKey]) -> None:
        """For elements that may have left the page while they had no blocks."""
        for key in [key for key in keys if not self._table.document.element_for(key).is_connected]:
            self._history.remove(key, None, "")
            self._table.ids.release(key)

    def _compare(self, before: Block, block: Block) -> None:
        if before.node is not None:
            self._table.reading.node(block)
        has_appeared = before.style.out_of_view and not block.style.out_of_view
        for watch in self._watches:
            watch.by_key.setdefault(block.key, None if has_appeared else self._table.state(block.key, before))
        self._history.rename(block, before.name)
        self.restated.append(block.key)
        if before.node is None or block.node is None or _placing(before.node) != _placing(block.node):
            self.is_rearranged = True

    def _only_hides(self, block: Block) -> bool:
        self._history.note_stay(block, name := block.name)
        if is_hidden := self._table.document.element_for(block.key).is_connected:
            self._history.hidden[block.key] = cast("Kind", block.kind), name
        return is_hidden

    def _namesakes_of(self, block: Block) -> Iterable[Block]:
        return () if (node := self._table.reading.node(block)) is None else self._table.namesakes_of(node)

    def _pass_on(self, before: Block, block: Block) -> None:
        """A node that is drawn anew has not appeared, unless it gets another id."""
        first_names = self._history.first_names
        first_names.pop(block.key, None)
        if before.key in first_names:
            first_names[block.key] = first_names[before.key]
        for watch in self._watches:
            watch.successors[before.key] = block.key
            watch.by_key[block.key] = watch.by_key.get(before.key, self._table.state(before.key, before))
            watch.former_ids[block.key] = self._table.ids.given.get(before.key)

    def _pass_on_handle(self, pair: Redrawn) -> None:
        handles = (document := self._table.document).observer(Handles)
        if handles is not None and pair.before.key in handles.numbers:
            acted_in = [each for watch in self._watches for each in watch.target.flat_ancestors()]
            if is_in_same_row(document, pair, acted_in):
                handles.pass_on(pair.before.key, pair.after.key)

    def _remove(self, block: Block) -> None:
        key, ids = block.key, self._table.ids
        node_id = ids.given.get(key) or block.attr("id")
        for watch in self._watches if node_id else ():
            watch.successors.setdefault(key, node_id)
            before = watch.by_key.get(key, self._table.state(key, block))
            if node_id and before is not None and watch.was_offered(key):
                watch.by_id.setdefault(node_id, before)
        self._history.remove(key, node_id, block.name)
        ids.release(key)


def _placing(node: InferredNode) -> Hashable:
    """What decides a node's rank, and the descriptions of others."""
    return node.kind, node.full_name, node.confidence, node.priority, node.state.get("href")
