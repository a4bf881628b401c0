"""The nodes of an annotated page: the author's, and those that are inferred, which are never written into it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Self, cast

from wci_sim.annotator.effects import ActionWatch, InferredSideEffect
from wci_sim.annotator.history import NodeHistory
from wci_sim.annotator.ids import Ids
from wci_sim.annotator.marks import Marks
from wci_sim.annotator.namesakes import Qualifier, group_of
from wci_sim.annotator.node_list import NodeList
from wci_sim.annotator.table import NodeTable
from wci_sim.annotator.upkeep import Upkeep
from wci_sim.dom import Document, Element, ElementKey, LiveState, Node, ParentNode
from wci_sim.forks import Cache, Forkable
from wci_sim.reading import Block, Reading
from wci_sim.reading.reading import Invalidated, NodeKeeper
from wci_sim.spec.index import AuthoredNodes, Follower, NodeIndex, id_prefix
from wci_sim.spec.inferred import InferredNode, Target
from wci_sim.spec.live_state import merge_state, write_live_states
from wci_sim.spec.results import SideEffect
from wci_sim.spec.scopes import Scopes
from wci_sim.spec.wire import State, WciNodeSpec

_UNREAD_EFFECTS = 4096


class Annotator(NodeIndex, NodeKeeper, Forkable):
    """An id is found when someone asks for it, so an agent that goes by handles pays only for those it acts on."""

    infers = True
    table_class = NodeTable

    _gives_ids_at_once = _may_hold_removed = False
    _table: Cache[NodeTable | None] = None
    _node_list: Cache[NodeList | None] = None
    _scopes: Cache[Scopes | None] = None
    _watches: Cache[list[ActionWatch]]
    _unread_effects: Cache[deque[InferredSideEffect]]
    follower: Cache[Follower]

    def __init__(self, document: Document) -> None:
        self.document, self.authored = document, AuthoredNodes.of(document)
        self._history, self._ids, self.marks = NodeHistory(), Ids(), Marks()
        self._watches, self._unread_effects = [], deque()

    @classmethod
    def on(cls, document: Document) -> Self:
        """The document's annotator. A new one does nothing until it is asked."""
        authored = AuthoredNodes.of(document)
        if authored.annotator is None:
            document.styles.use_own_sheets()
            if (plain_reading := document.observer(Reading)) is not None:
                plain_reading.discard()
            authored.annotator = annotator = cls(document)
            document.observe(annotator)
        return cast("Self", authored.annotator)

    def give_ids_at_once(self) -> None:
        """From now on each node gets its id when it first shows, as it does once anyone has listed them."""
        if not self._gives_ids_at_once:
            self._list()

    # One node

    def find(self, node_id: str) -> Element | None:
        table, holders = self.table(), self._ids.holders
        if node_id in self.marks.names and (element := self.authored.find(node_id)) is not None:
            return element
        if node_id not in holders and not node_id.startswith("@"):
            self._list()  # Whoever goes by ids may read a result's later, when its rows have gone.
        key = holders.get(node_id)
        return None if key in self.marks.nodes or table.offered(key) is None else self.document.element_for(key)

    def id_of(self, element: Element) -> str | None:
        table, key = self.table(), element.key
        return table.last_id(key) if key in self.marks.nodes or table.offered(key) else None

    def last_id(self, element: Element) -> str | None:
        return self.table().last_id(element.key)

    def hidden_node(self, node_id: str) -> Element | None:
        table = self.table()
        if node_id not in self._ids.holders:
            table.naming.give_all(table.reading.node_blocks())
            table.naming.give_hidden(self._history.hidden)
        return None if (key := self._ids.holders.get(node_id)) is None else self.document.element_for(key)

    def landmark_id(self, element: Element) -> str | None:
        """Behind a modal dialog too, since a policy may name it."""
        block = (table := self.table()).reading.node_block(element.key)
        if block is not None and block.node is not None and block.node.role == "landmark":
            return table.id_for(block)
        return self.authored.landmark_id(element) if self.marks.elements else None

    def is_inferred(self, node_id: str | None) -> bool:
        return node_id in self._ids.holders and self._ids.holders[node_id] not in self.marks.nodes

    def inferred(self, element: Element) -> InferredNode | None:
        block = (table := self.table()).offered(element.key)
        return None if block is None else table.reading.node(block)

    def target_of(self, element: Element) -> Target | None:
        if (node := self.inferred(element)) is None or element.key in self.marks.nodes:
            return None
        table, group, context = self.table(), group_of(node), ""
        if group is not None and any(each.key != element.key for each in table.namesakes_of(node)):
            context = next(table.namesakes.contexts_of(element.key, group))
        return Target(node.kind.noun, node.full_name, context)

    def state_of(self, element: Element) -> State:
        table = self.table()
        return table.state(element.key, table.offered(element.key))

    def merge_state(self, element: Element, patch: State, before: State) -> State:
        key, history = element.key, self._history
        block = self.table().reading.node_block(key)
        if key in self.marks.nodes or self.marks.elements.get(key):
            merge_state(element, patch)
        elif block is None and key not in history.hidden:
            return before | patch  # It has left the page.
        else:
            inferred = () if block is None or block.node is None else block.node.state
            if added := {name: value for name, value in patch.items() if name not in inferred}:
                history.patches[key] = history.patches.get(key, {}) | added
                self._restate(key)
        return self.state_of(element) | patch

    # All nodes

    @property
    def ids(self) -> dict[ElementKey, str]:
        return self._list().ids

    @property
    def targets(self) -> dict[str, ElementKey]:
        return self._list().targets

    @property
    def scopes(self) -> Scopes:
        self.table()
        if self._scopes is None:
            self._scopes = Scopes(self)
        return self._scopes

    def specs(self, keys: Sequence[ElementKey]) -> list[WciNodeSpec]:
        return list(map(self._list().spec, keys))

    def marked_nodes(self) -> list[ElementKey]:
        self.table()
        return list(filter(self.ids.__contains__, self.marks.elements)) if self.marks.elements else []

    def authored_specs(self) -> list[WciNodeSpec]:
        self.table()
        return self.authored.specs(list(self.marks.nodes)) if self.marks.nodes else []

    def inferences(self) -> Iterator[tuple[ElementKey, InferredNode, WciNodeSpec, Qualifier | None]]:
        """What is inferred of each node, before the author's own annotations are laid over it."""
        nodes = self._list()
        for key, node in nodes.inferred.items():
            yield key, node, nodes.inferred_spec(key), nodes.qualifiers.get(key)

    def _list(self) -> NodeList:
        table = self.table()
        if self._node_list is None:
            self._node_list, self._gives_ids_at_once = NodeList(table), True
        return self._node_list

    # During an action

    def watch(self, target: Element) -> Callable[[], list[SideEffect]]:
        self._watches.append(watch := ActionWatch(self.table(), target))
        return partial(self._end_watch, watch, self.authored.watch(target) if self.marks.nodes else None)

    def successor(self, element: Element) -> Element | None:
        self.table()
        found = self._watches[-1].successors.get(element.key) if self._watches else None
        if found is None or isinstance(found, str):
            return self.find(found) if found else self.authored.successor(element)
        return self.document.element_for(found)

    def _end_watch(self, watch: ActionWatch, end_authored: Callable[[], list[SideEffect]] | None) -> list[SideEffect]:
        try:
            write_live_states(self.document)
            table = self.table()
        finally:
            self._watches.remove(watch)
            authored = end_authored() if end_authored else []
        effects, prefix = watch.side_effects(), id_prefix(self.document)
        # If the author had no nodes before, all of theirs are new.
        names = {each.node_id for each in authored} if end_authored else {prefix + n for n in self.marks.nodes.values()}
        if names:
            names.update(effect.node_id for effect in effects)
            found = ((key, prefix + name) for key, name in self.ids.items() if prefix + name in names)
            return [SideEffect(name, table.state(key, table.offered(key))) for key, name in found]
        self._unread_effects.extend(each for each in cast("list[object]", effects) if type(each) is InferredSideEffect)
        self._settle_effects(_UNREAD_EFFECTS)
        return effects

    def _settle_effects(self, kept: int) -> None:
        """So that results do not keep old rows and pages alive."""
        while len(self._unread_effects) > kept:
            self._unread_effects.popleft().settle(with_contexts=False)

    # Keeping up with the reading

    def refresh(self) -> None:
        self.table()

    def forget_all(self) -> None:
        self._settle_effects(0)
        self._rearrange()
        self.authored.forget_all()
        if self._table is not None and not self._watches and self._table.reading.is_current:
            self._table.reading.discard()  # If the page comes back, it is read afresh, as a fork's is.
            self._table = self._scopes = None
            self._history.forget_families()

    def table(self) -> NodeTable:
        """Up to date."""
        if self._table is None:
            Reading.of(self.document)
        else:
            self._table.reading.refresh()
        return cast("NodeTable", self._table)

    def prepare(self, reading: Reading) -> bool:
        marks, ids = self.marks, self._ids
        marks.is_dirty |= self._table is None
        if marks.refresh(self.authored, reading.trees):
            ids.reserved = marks.names
            for name in marks.names & ids.holders.keys():
                if marks.nodes.get(key := ids.holders[name]) != name:
                    ids.release(key)
            self._rearrange()
        return not marks.names

    def take_in(self, reading: Reading, old: dict[ElementKey, Block], new: list[Block], changed: Invalidated) -> None:
        is_first, history = self._table is None, self._history
        table = self._table = self._table or self.table_class(reading, history, self._ids, self.marks)
        was_confined, upkeep = table.confined is not None, Upkeep(table, self._watches)
        table.confine()
        has_lost_contexts = table.namesakes.forget(chain(changed.sources, old))
        if not is_first:
            upkeep.follow(old, new)
        if self._may_hold_removed:
            unread = self._ids.given.keys() | history.born if is_first else history.hidden.keys() & changed.sources
            upkeep.forget_removed(unread)
        self._may_hold_removed, self._scopes = False, None
        if upkeep.is_rearranged or has_lost_contexts or changed.has_trees or self.marks.elements:
            self._rearrange()
        for key in upkeep.restated:
            self._restate(key)
        if self._gives_ids_at_once:
            table.give_ids(reading.node_blocks() if was_confined or self.marks.elements else new)

    def attribute_changed(self, element: Element, name: str, old: str | None) -> None:
        self.marks.attribute_changed(element, name)

    def children_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node], index: int) -> None:
        if removed:
            self._may_hold_removed = True

    def state_changed(self, element: Element, state: LiveState) -> None:
        if state is LiveState.FOCUS and element.key in self._history.patches:
            self._restate(element.key)

    def _restate(self, key: ElementKey) -> None:
        if self._node_list is not None and self._node_list.forget(key):
            self.follower.node_changed(key)

    def _rearrange(self) -> None:
        self._node_list, self.follower = None, NodeIndex.follower
