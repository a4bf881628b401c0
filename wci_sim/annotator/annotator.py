"""The nodes of an annotated page: the author's, and those that are inferred, which live in tables beside it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Self, cast

from msgspec.structs import replace

from wci_sim import limits
from wci_sim.annotator.effects import InferredSideEffect, OldStates
from wci_sim.annotator.ids import Ids
from wci_sim.annotator.marks import Marks
from wci_sim.annotator.namesakes import Namesakes, Qualifier, group_of
from wci_sim.annotator.naming import Naming, plain_id
from wci_sim.annotator.node_list import NodeList, completed
from wci_sim.annotator.redrawing import redrawn
from wci_sim.annotator.table import NodeTable, in_tree_order
from wci_sim.dom import Document, Element, ElementKey, LiveState, Node, ParentNode
from wci_sim.dom.search import EVERY_ELEMENT
from wci_sim.forks import Cache, Forkable
from wci_sim.reading import Block, Reading, blocks_in
from wci_sim.reading.reading import Changed, NodeKeeper
from wci_sim.spec.annotations import read_specs, read_state
from wci_sim.spec.frames import id_prefix
from wci_sim.spec.handles import Handles
from wci_sim.spec.index import AuthoredNodes, Follower, NodeIndex
from wci_sim.spec.inferred import InferredNode, Kind, Target
from wci_sim.spec.live_state import merge_state, write_live_states
from wci_sim.spec.results import SideEffect
from wci_sim.spec.scopes import Scopes
from wci_sim.spec.wire import State, WciNodeSpec

_UNREAD_EFFECTS = 4096


class Annotator(NodeIndex, NodeKeeper, Forkable):
    """An id is found when someone asks for it, so an agent that goes by handles pays only for those it acts on."""

    infers = True
    namesakes_class = Namesakes

    _gives_ids_at_once = _may_hold_removed = False
    _reading: Cache[Reading | None] = None
    _namesakes: Cache[Namesakes | None] = None
    _listing: Cache[NodeList | None] = None
    _scopes: Cache[Scopes | None] = None
    _confined: Cache[dict[ElementKey, Block] | None] = None
    """The nodes that a modal dialog leaves, if there is one."""
    _watches: Cache[list[OldStates]]
    _unread_effects: Cache[deque[InferredSideEffect]]
    _successors: Cache[dict[ElementKey, ElementKey | str]]
    """For the nodes that have gone during an action: the key or the id of what is drawn in each one's place."""
    follower: Cache[Follower]

    def __init__(self, document: Document) -> None:
        self.document, self.authored = document, AuthoredNodes.of(document)
        self._table, self._ids, self.marks = NodeTable(), Ids(), Marks()
        self._watches, self._unread_effects, self._successors = [], deque(), {}

    @classmethod
    def on(cls, document: Document) -> Self:
        """The document's annotator. A new one does nothing until it is asked."""
        authored = AuthoredNodes.of(document)
        if authored.annotator is None:
            document.styles.use_own_sheets()
            if (plain_reading := document.observer(Reading)) is not None:
                document.stop_observing(plain_reading)
            authored.annotator = annotator = cls(document)
            document.observe(annotator)
        return cast("Self", authored.annotator)

    def give_ids_at_once(self) -> None:
        """From now on each node gets its id when it first shows, as it does once anyone has listed them."""
        if not self._gives_ids_at_once:
            self._list()

    # One node

    def refresh(self) -> None:
        self._read()

    def find(self, node_id: str) -> Element | None:
        reading, holders = self._read(), self._ids.holders
        if node_id in self.marks.names and (element := self.authored.find(node_id)) is not None:
            return element
        if node_id not in holders and not node_id.startswith("@"):
            owner = self.document.get_element_by_id(node_id)
            if not (owner is not None and self.id_of(owner) == node_id):
                self._list()
        key = holders.get(node_id)
        return (
            None if key in self.marks.nodes or self._offered(reading, key) is None else self.document.element_for(key)
        )

    def id_of(self, element: Element) -> str | None:
        reading, key = self._read(), element.key
        if key in self.marks.nodes:
            return self.marks.nodes[key]
        return None if (block := self._offered(reading, key)) is None else self._id_for(block)

    def last_id(self, element: Element) -> str | None:
        reading, key = self._read(), element.key
        if key in self.marks.nodes:
            return self.marks.nodes[key]
        if (block := reading.node_block(key)) is not None:
            return self._id_for(block)
        if key in self._table.hidden:
            self._naming().give_hidden([key])
        return self._ids.given.get(key)

    def hidden_node(self, node_id: str) -> Element | None:
        reading = self._read()
        if node_id not in self._ids.holders:
            self._naming().give_all(reading.node_blocks())
            self._naming().give_hidden(self._table.hidden)
        return None if (key := self._ids.holders.get(node_id)) is None else self.document.element_for(key)

    def landmark_id(self, element: Element) -> str | None:
        """Around a modal dialog and behind it too, since a policy may name it."""
        block = self._read().node_block(element.key)
        if block is not None and block.node is not None and block.node.role == "landmark":
            return self._id_for(block)
        return self.authored.landmark_id(element) if self.marks.elements else None

    def is_inferred(self, node_id: str | None) -> bool:
        return node_id in self._ids.holders and self._ids.holders[node_id] not in self.marks.nodes

    def inferred(self, element: Element) -> InferredNode | None:
        block = self._offered(reading := self._read(), element.key)
        return None if block is None else reading.node(block)

    def target_of(self, element: Element) -> Target | None:
        if (node := self.inferred(element)) is None or element.key in self.marks.nodes:
            return None
        group, key = group_of(node), element.key
        has_namesakes = group is not None and any(each.key != key for each in self._namesakes_of(node))
        context = next(self._contexts().contexts_of(key, group or "")) if has_namesakes else ""
        return Target(node.kind.noun, node.full_name, context)

    def successor(self, element: Element) -> Element | None:
        self._read()
        found = self._successors.get(element.key)
        if found is None or isinstance(found, str):
            return self.find(found) if found else self.authored.successor(element)
        return self.document.element_for(found)

    def state_of(self, element: Element) -> State:
        return self._state(self._offered(self._read(), element.key), element.key)

    def merge_state(self, element: Element, patch: State, before: State) -> State:
        reading, key = self._read(), element.key
        if key in self.marks.nodes or self.marks.elements.get(key) or not self._knows(reading, element):
            if key in self.marks.elements or self.authored.successor(element) is not None:
                merge_state(element, patch)
                return self.state_of(element) | patch
            return before | patch
        state = self.state_of(element)
        held = {} if (block := reading.node_block(key)) is None or block.node is None else block.node.state
        if added := {name: value for name, value in patch.items() if name not in held}:
            self._table.patches[key] = self._table.patches.get(key, {}) | added
            self._restate(key)
        return state | patch

    def _knows(self, reading: Reading, element: Element) -> bool:
        return element.key in self._table.hidden or reading.node_block(element.key) is not None

    def _state(self, block: Block | None, key: ElementKey) -> State:
        state: State = {}
        if block is not None and not self.marks.elements.get(key):
            state = self._table.state(block)
        if key in self.marks.elements:
            return state | read_state(self.document.reader(key).attr) | state
        if "focused" in state:
            return state | {"focused": self.document.element_for(key) is self.document.focused_element}
        return dict(state)

    # All nodes

    @property
    def ids(self) -> dict[ElementKey, str]:
        return self._list().ids

    @property
    def targets(self) -> dict[str, ElementKey]:
        return self._list().targets

    @property
    def scopes(self) -> Scopes:
        self._read()
        if self._scopes is None:
            self._scopes = Scopes(self)
        return self._scopes

    def specs(self, keys: Sequence[ElementKey]) -> list[WciNodeSpec]:
        listing = self._list()
        return [listing.specs.get(key) or listing.specs.setdefault(key, self._spec(listing, key)) for key in keys]

    def marked_nodes(self) -> list[ElementKey]:
        self._read()
        return list(filter(self.ids.__contains__, self.marks.elements)) if self.marks.elements else []

    def authored_specs(self) -> list[WciNodeSpec]:
        self._read()
        return self.authored.specs(list(self.marks.nodes)) if self.marks.nodes else []

    def inferences(self) -> Iterator[tuple[ElementKey, InferredNode, WciNodeSpec, Qualifier | None]]:
        """What is inferred of each node, before the author's own annotations are laid over it."""
        listing, reading = self._list(), self._read()
        for key in listing.ids:
            if (block := self._offered(reading, key)) is not None and block.node is not None:
                yield key, block.node, self._inferred_spec(listing, block, block.node), listing.qualifiers.get(key)

    def _list(self) -> NodeList:
        reading = self._read()
        if self._listing is None:
            blocks = reading.node_blocks() if self._confined is None else in_tree_order(reading, self._confined)
            blocks = [block for block in blocks if block.node or reading.node(block)]
            self._naming().give_all(blocks)
            given, authored = self._ids.given, self.marks.nodes
            ids = {block.key: given[block.key] for block in blocks if block.key not in authored}
            if authored and (body := self.document.body) is not None:
                ids |= authored
                ids = {key: ids[key] for key in (body.key, *EVERY_ELEMENT.flat_keys(body)) if key in ids}
            self._listing, self._gives_ids_at_once = NodeList(blocks, ids, self._contexts()), True
        return self._listing

    def _spec(self, listing: NodeList, key: ElementKey) -> WciNodeSpec:
        block = self._offered(self._read_already(), key)
        inferred = block and block.node and self._inferred_spec(listing, block, block.node)
        if inferred and key not in self.marks.elements:
            return inferred
        (own,), attr = read_specs(self.document, [key], [listing.ids[key]]), self.document.reader(key).attr
        return completed(own, attr, inferred, is_authored=key in self.marks.nodes) if inferred else own

    def _inferred_spec(self, listing: NodeList, block: Block, node: InferredNode) -> WciNodeSpec:
        spec = listing.spec(block.key, node, self._state(block, block.key))
        modals = self._read_already().inferrer.modals if self._confined is not None and node.role == "landmark" else ()
        element = self.document.element_for(block.key) if modals else None
        return (
            replace(spec, action=None) if modals and not any(each.flat_contains(element) for each in modals) else spec
        )

    # Ids

    def _id_for(self, block: Block) -> str | None:
        if block.key not in self._ids.given and not (naming := self._naming()).give_own(block):
            is_offered = self._confined is not None and block.key in self._confined
            naming.give_families([block], self._confined if is_offered else None)
        return self._ids.given.get(block.key)

    def _late_id(self, block: Block, kind: Kind, with_contexts: bool) -> str:
        element = self.document.element_for(block.key)
        found = self.last_id(element) if with_contexts and element.is_connected else self._ids.given.get(block.key)
        return id_prefix(self.document) + (found or plain_id(block, kind))

    def _naming(self) -> Naming:
        return Naming(self._read_already(), self._table, self._ids, self._contexts(), self.marks.nodes)

    def _contexts(self) -> Namesakes:
        if self._namesakes is None:
            self._namesakes = self.namesakes_class(self._read_already())
        return self._namesakes

    def _namesakes_of(self, node: InferredNode) -> Iterator[Block]:
        reading, group = self._read_already(), group_of(node)
        for key, block in self._table.family(reading, node.name).items():
            other = self._offered(reading, key) and reading.node(block)
            if other and group_of(other) == group and (group is not None or other.name == node.name):
                yield block

    # Side effects

    def watch(self, target: Element) -> Callable[[], list[SideEffect]]:
        self._read()
        focused = self.document.focused_element
        self._watches.append(old := OldStates(self._confined, focused and focused.key))
        old.authored = self.authored.watch(target) if self.marks.nodes else None
        if len(self._watches) == 1:
            self._successors = {}
        return partial(self._side_effects, old, target)

    def _side_effects(self, old: OldStates, target: Element) -> list[SideEffect]:
        try:
            write_live_states(self.document)
            reading = self._read()
        finally:
            self._watches.remove(old)
            authored = old.authored() if old.authored else []
        focused = self.document.focused_element
        if old.focused != (key := focused and focused.key):
            for each in filter(self._table.patches.__contains__, (old.focused, key)):
                if (block := self._offered(reading, each)) and "focused" in (state := self._table.state(block)):
                    old.by_key.setdefault(each, state | {"focused": each != key})
        if old.confined is not None and old.confined is not self._confined:
            uncovered = reading.node_blocks() if self._confined is None else self._confined.values()
            old.by_key |= {block.key: None for block in uncovered if block.key not in old.confined}
        old.by_key.pop(target.key, None)
        changed = {
            key: block
            for key, before in old.by_key.items()
            if (block := self._offered(reading, key)) is not None
            and (
                (before is None and not old.by_id)
                or old.differs(key, self._ids.given.get(key) or block.attr("id"), self._state(block, key))
            )
            and (block.tag == "a" or reading.node(block))
        }
        effects = list(map(self._side_effect, in_tree_order(reading, changed)[: limits.SIDE_EFFECTS]))
        if old.authored is None:  # Any node of the author's is new.
            authored = [SideEffect(id_prefix(self.document) + name, {}) for name in self.marks.nodes.values()]
        return self._merged(effects, authored) if authored else effects

    def _merged(self, inferred: list[SideEffect], authored: list[SideEffect]) -> list[SideEffect]:
        """In tree order, each with its whole state."""
        prefix, names = id_prefix(self.document), {effect.node_id for effect in (*inferred, *authored)}
        found = ((key, prefix + name) for key, name in self.ids.items() if prefix + name in names)
        return [SideEffect(name, self._state(self._offered(self._read(), key), key)) for key, name in found]

    def _side_effect(self, block: Block) -> SideEffect:
        state = self._state(block, block.key)
        if (node_id := self.marks.nodes.get(block.key) or self._ids.given.get(block.key)) is not None:
            return SideEffect(id_prefix(self.document) + node_id, state)
        effect = InferredSideEffect(partial(self._late_id, block, cast("Kind", block.kind)), state)
        self._unread_effects.append(effect)
        if len(self._unread_effects) > _UNREAD_EFFECTS:
            self._unread_effects.popleft().settle(with_contexts=False)
        return cast("SideEffect", effect)

    def forget_all(self) -> None:
        while self._unread_effects:
            self._unread_effects.pop().settle(with_contexts=False)
        self._rearrange()
        self.authored.forget_all()

    def drop_reading(self) -> None:
        """For a page that may never be shown again. It is then as a fork's annotator is."""
        if self._reading is not None:
            self.document.stop_observing(self._reading)
            self._reading = self._namesakes = self._scopes = self._confined = None
            self._table.forget_families()
            self._rearrange()

    # Keeping up with the reading

    def _read(self) -> Reading:
        if self._reading is None:
            return Reading.of(self.document)
        self._reading.refresh()
        return self._reading

    def _read_already(self) -> Reading:
        assert self._reading is not None
        return self._reading

    def _offered(self, reading: Reading, key: ElementKey) -> Block | None:
        return reading.node_block(key) if self._confined is None else self._confined.get(key)

    def attribute_changed(self, element: Element, name: str, old: str | None) -> None:
        is_marked = element.key in self.marks.elements
        if (name.startswith("data-wci-") and not (is_marked and name == "data-wci-state")) or (
            is_marked and name == "id"
        ):
            self.marks.is_dirty = True
        elif is_marked:
            self._restate(element.key)

    def children_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node], index: int) -> None:
        if removed:
            self._may_hold_removed = True

    def state_changed(self, element: Element, state: LiveState) -> None:
        if state is LiveState.FOCUS and element.key in self._table.patches:
            self._restate(element.key)

    def prepare(self, reading: Reading) -> bool:
        if self._reading is None:
            self.marks.is_dirty = True
        if self.marks.refresh(self.authored, reading.trees):
            self._ids.reserved = names = self.marks.names
            for name in names & self._ids.holders.keys():
                if self.marks.nodes.get(key := self._ids.holders[name]) != name:
                    self._ids.release(key)
            self._rearrange()
        return not self.marks.names

    def take_in(self, reading: Reading, old: dict[ElementKey, Block], new: list[Block], changed: Changed) -> None:
        is_first, self._reading, self._scopes = self._reading is None, reading, None
        was_confined, self._confined = self._confined, _within(reading, reading.inferrer.modals)
        lost_contexts = self._namesakes is not None and self._namesakes.forget(chain(changed.sources, old))
        if lost_contexts or changed.has_trees or self.marks.elements or len(old) != len(new):
            self._rearrange()
        if is_first:
            self._forget_removed(self._ids.given.keys() | self._table.born if self._may_hold_removed else ())
        else:
            self._table.update_families(reading, list(old), new)
            self._table.step += 1
            self._follow(reading, old, new)
            self._forget_removed(filter(self._table.hidden.__contains__, changed.sources) if self._table.hidden else ())
        self._may_hold_removed = False
        if self._gives_ids_at_once:
            has_uncovered = was_confined is not None or self.marks.elements
            self._give_ids(reading.node_blocks() if has_uncovered else new)

    def _give_ids(self, blocks: Iterable[Block]) -> None:
        given, confined, naming = self._ids.given, self._confined, self._naming()
        wanting = [each for each in blocks if each.key not in given and (confined is None or each.key in confined)]
        if wanting := [each for each in wanting if each.key not in self.marks.nodes and not naming.give_own(each)]:
            naming.give_families(wanting, confined)

    def _follow(self, reading: Reading, old: dict[ElementKey, Block], new: list[Block]) -> None:
        """Tell the nodes that were only read again from those that have come or gone."""
        table, added = self._table, []
        for block in new:
            if (before := old.pop(block.key, None)) is None:
                added.append(block)
            else:
                self._compare(reading, before, block)
        removed = []
        for key, block in old.items():
            if key not in self._ids.given or not self._gives_ids_at_once:
                table.note_stay(block, block.name)
            if self.document.element_for(key).is_connected:
                table.hidden[key] = cast("Kind", block.kind), block.name
            else:
                removed.append(block)
        fresh = [block for block in added if block.key not in table.hidden]
        for block in added:
            table.arrive(block, cast("Kind", block.kind))
        if removed and fresh:
            self._pass_on(reading, removed, fresh)
        for watch in self._watches:
            watch.by_key = dict.fromkeys([block.key for block in added]) | watch.by_key
        for block in removed:
            self._remove(block)
        if added or old:
            table.prune()
            self._rearrange()

    def _compare(self, reading: Reading, before: Block, block: Block) -> None:
        if before.node is not None:
            reading.node(block)
        for watch in self._watches:
            watch.by_key.setdefault(block.key, self._state(before, block.key))
        self._table.rename(block, before.name)
        if before.node is None or block.node is None or _placing(before.node) != _placing(block.node):
            self._rearrange()
        self._restate(block.key)

    def _pass_on(self, reading: Reading, removed: list[Block], added: list[Block]) -> None:
        """A node that is drawn anew keeps its handle, and has not appeared."""

        def namesakes_of(block: Block) -> Iterable[Block]:
            return () if (node := reading.node(block)) is None else self._namesakes_of(node)

        first_names, handles = self._table.first_names, self.document.observer(Handles)
        for before, block in redrawn(self.document, removed, added, namesakes_of):
            first_names.pop(block.key, None)
            if before.key in first_names:
                first_names[block.key] = first_names[before.key]
            if handles is not None:
                handles.pass_on(before.key, block.key)
            self._successors[before.key] = block.key
            for watch in self._watches:
                watch.by_key[block.key] = watch.by_key.get(before.key, self._state(before, before.key))

    def _remove(self, block: Block) -> None:
        key = block.key
        if node_id := self._ids.given.get(key) or block.attr("id"):
            for watch in self._watches:
                self._successors.setdefault(key, node_id)
                if (before := watch.by_key.get(key, self._state(block, key))) is not None:
                    watch.by_id.setdefault(node_id, before)
        self._table.remove(key, node_id, block.name)
        self._ids.release(key)

    def _forget_removed(self, keys: Iterable[ElementKey]) -> None:
        for key in [key for key in keys if not self.document.element_for(key).is_connected]:
            self._table.remove(key, None, "")
            self._ids.release(key)

    def _restate(self, key: ElementKey) -> None:
        if self._listing is not None and self._listing.specs.pop(key, None) is not None:
            self.follower.node_changed(key)

    def _rearrange(self) -> None:
        self._listing, self.follower = None, NodeIndex.follower


def _placing(node: InferredNode) -> Hashable:
    """What decides a node's rank, and the descriptions of others."""
    return node.kind, node.full_name, node.confidence, node.priority, node.state.get("href")


def _within(reading: Reading, modals: tuple[Element, ...]) -> dict[ElementKey, Block] | None:
    """The nodes in these, and the landmarks around them."""
    if not modals:
        return None
    around = (reading.node_block(each.key) for modal in modals for each in modal.flat_ancestors())
    landmarks = [block for block in around if block is not None and block.node and block.node.role == "landmark"]
    inside = blocks_in([reading.block_of(each) for each in modals])
    return {block.key: block for block in chain(landmarks, inside) if block.kind is not None}
