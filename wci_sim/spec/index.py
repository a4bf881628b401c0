"""The WCI nodes of a document, kept current as it changes, so that nothing is read twice."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from functools import partial
from itertools import filterfalse

from msgspec.structs import replace

from wci_sim.dom import CharacterData, Document, Element, ElementKey, Node, Observer, ParentNode, TextChange
from wci_sim.forks import Cache, Shallow
from wci_sim.spec.annotations import read_for_ranking, read_specs, read_state
from wci_sim.spec.effects import WATCHED, side_effects
from wci_sim.spec.inferred import InferredNode, Target
from wci_sim.spec.live_state import merge_state, write_live_states
from wci_sim.spec.results import SideEffect
from wci_sim.spec.roster import WCI_NODES, Roster, is_landmark, is_wci_node, written_id
from wci_sim.spec.scopes import Scopes
from wci_sim.spec.wire import State, WciNodeSpec

_IDENTITY = frozenset(("data-wci-id", "data-wci-role", "id"))
_ARRANGEMENT = _IDENTITY | {"data-wci-hidden", "data-wci-priority", "data-wci-scope"}


class Follower:
    """Keeps something that is made from an index's nodes, and is told when that goes out of date."""

    def node_changed(self, key: ElementKey) -> None:
        """What this node says may have changed."""

    def arrangement_changed(self) -> None:
        """Nodes came, went or moved, or their ids, roles, scopes, priorities or hiding changed."""


class NodeIndex(ABC):
    """A page's nodes: the author's and, if it is being annotated, those that are inferred."""

    document: Document
    authored: AuthoredNodes
    follower = Follower()
    infers = False
    located: Mapping[str, Element] = {}
    """During a locator's action: the elements of the page and its frames that go by a locator's text for an id."""

    @staticmethod
    def of(document: Document) -> NodeIndex:
        """The document's own, which follows its changes."""
        index = document.observer(AuthoredNodes) or AuthoredNodes.of(document)
        return index.annotator or index

    @property
    @abstractmethod
    def ids(self) -> dict[ElementKey, str]:
        """Every node's id, in tree order. The dict is replaced, never changed."""

    @property
    @abstractmethod
    def targets(self) -> dict[str, ElementKey]:
        """The first node with each id, last in the tree first."""

    @property
    @abstractmethod
    def scopes(self) -> Scopes: ...

    @abstractmethod
    def refresh(self) -> None: ...

    @abstractmethod
    def find(self, node_id: str) -> Element | None: ...

    @abstractmethod
    def id_of(self, element: Element) -> str | None:
        """None for an element that is no node of the page."""

    @abstractmethod
    def specs(self, keys: Sequence[ElementKey]) -> list[WciNodeSpec]:
        """Shared with later callers: do not change them."""

    @abstractmethod
    def landmark_id(self, element: Element) -> str | None:
        """None unless the element is a landmark."""

    @abstractmethod
    def state_of(self, element: Element) -> State: ...

    @abstractmethod
    def merge_state(self, element: Element, patch: State, before: State) -> State:
        """Write an action's patch over its target's state, which was `before` when it began. Returns the whole."""

    @abstractmethod
    def successor(self, element: Element) -> Element | None:
        """What the page has drawn in the place of a node that has gone during an action."""

    @abstractmethod
    def watch(self, target: Element) -> Callable[[], list[SideEffect]]:
        """Call this before an action on the target, and what it returns afterwards."""

    @abstractmethod
    def forget_all(self) -> None:
        """For a page that is put aside."""

    def all_specs(self) -> list[WciNodeSpec]:
        """`specs` for the nodes of `ids`."""
        return self.specs(list(self.ids))

    def for_ranking(self, keys: Sequence[ElementKey]) -> list[WciNodeSpec]:
        """Nodes with at least their role, their priority and whether they are hidden."""
        return self.specs(keys)

    def marked_nodes(self) -> list[ElementKey]:
        """Those that have any annotation of the page's own."""
        return list(self.ids)

    def authored_specs(self) -> list[WciNodeSpec]:
        """The author's nodes, with nothing that is inferred."""
        return self.all_specs()

    def last_id(self, element: Element) -> str | None:
        """As `id_of`, and for an inferred node that has been hidden, the id that it keeps."""
        return self.id_of(element)

    def hidden_node(self, node_id: str) -> Element | None:
        """The element that had this inferred id when it was last shown, if it is still in the page."""
        return None

    def is_inferred(self, node_id: str | None) -> bool:
        return False

    def inferred(self, element: Element) -> InferredNode | None:
        """What is inferred of an element that an agent is offered."""
        return None

    def target_of(self, element: Element) -> Target | None:
        """None for anything but an inferred node."""
        return None


class AuthoredNodes(Roster, NodeIndex, Observer):
    """The nodes that have attributes of their own. Only the one that `of` gives follows changes."""

    annotator: NodeIndex | None = None
    _specs: Shallow[dict[ElementKey, WciNodeSpec]]
    _with_old_states: Cache[dict[ElementKey, WciNodeSpec]]
    """What was read of the nodes that have changed in nothing but their state, which is what most actions do."""
    _scopes: Cache[Scopes | None] = None

    def __init__(self, document: Document, root: Element | None = None) -> None:
        super().__init__(document, root)
        self._specs, self._with_old_states = {}, {}

    @staticmethod
    def of(document: Document) -> AuthoredNodes:
        index = document.observer(AuthoredNodes)
        if index is None:
            document.observe(index := AuthoredNodes(document))
        return index

    @property
    def authored(self) -> AuthoredNodes:  # type: ignore[override]
        return self

    @property
    def scopes(self) -> Scopes:
        if self._scopes is None:
            self._is_unread = False
            self._scopes = Scopes(self)
        return self._scopes

    def landmark_id(self, element: Element) -> str | None:
        return (self.id_of(element) or written_id(element)) if is_landmark(element) else None

    def state_of(self, element: Element) -> State:
        return read_state(element.attr)

    def merge_state(self, element: Element, patch: State, before: State) -> State:
        return merge_state(element, patch)

    def successor(self, element: Element) -> Element | None:
        return self.find(name) if (name := element.attr("data-wci-id")) else None

    def watch(self, target: Element) -> Callable[[], list[SideEffect]]:
        if self._needs_scan:
            self._scan()
        if self._journal is None:
            self._journal = []
            return partial(self._end_watch, target, None)
        return partial(self._end_watch, target, len(self._journal))

    def _end_watch(self, target: Element, start: int | None) -> list[SideEffect]:
        """An action that a listener dispatches during another has a `start` in that one's journal."""
        write_live_states(self.document)
        if self._needs_scan:
            self._scan()
        changes = (self._journal or [])[start:]
        if start is None:
            self._journal = None
        for element, _, _ in changes:
            if element is not target:
                return side_effects(self, changes, target, id_prefix(self.document))
        return []

    def for_ranking(self, keys: Sequence[ElementKey]) -> list[WciNodeSpec]:
        return read_for_ranking(self.document, keys)

    def specs(self, keys: Sequence[ElementKey]) -> list[WciNodeSpec]:
        ids, known = self.ids, self._specs
        while self._with_old_states:
            key, spec = self._with_old_states.popitem()
            known[key] = replace(spec, state=read_state(self.document.reader(key).attr))
        if missing := list(filterfalse(known.__contains__, keys)):
            specs = read_specs(self.document, missing, map(ids.__getitem__, missing), are_in_page=self._root is None)
            known.update(zip(missing, specs, strict=True))
            if len(missing) == len(keys):
                return specs
        return list(map(known.__getitem__, keys))

    def all_specs(self) -> list[WciNodeSpec]:
        ids = self.ids
        if self._specs or self._with_old_states:
            return self.specs(list(ids))
        specs = read_specs(self.document, list(ids), ids.values(), are_in_page=self._root is None)
        self._specs = dict(zip(ids, specs, strict=True))
        return specs

    def attribute_changed(self, element: Element, name: str, old: str | None) -> None:
        if self._journal is not None and name in WATCHED:
            self._journal.append((element, name, old))
        if name == "data-wci-state":
            if (spec := self._specs.pop(key := element.key, None)) is not None:
                self._with_old_states[key] = spec
                self.follower.node_changed(key)
            return
        if self._is_unread:
            return
        if name in _ARRANGEMENT:
            self.follower.arrangement_changed()
            self._forget_scopes(of_landmarks=name == "data-wci-scope" or old == "landmark" or is_landmark(element))
            if name in _IDENTITY and not self._needs_scan:
                self._amend(element, is_node=is_wci_node(element) and _is_in_body(element))
        elif not name.startswith("data-wci-") and name != "type":
            return
        self._forget(element.key)

    def children_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node], index: int) -> None:
        if self._is_unread:
            return
        moved = [element for node in added or removed for element in WCI_NODES.flat_inclusive(node)]
        self._forget_scopes(of_landmarks=any(map(is_landmark, moved)))
        if parent.host is None and parent.parent_element is None:  # The body itself may have come or gone.
            self._needs_scan = True
            self.follower.arrangement_changed()
        if moved:
            self.follower.arrangement_changed()
            are_nodes = bool(added) and _is_in_body(parent)
            for element in moved:
                self._forget(element.key)
                self._amend(element, is_node=are_nodes)
        readers = self._told_by_their_text(parent.inclusive_ancestors()) if isinstance(parent, Element) else ()
        if readers and any(node.text_content for node in added or removed):
            for key in readers:
                self._forget(key)

    def slots_changed(self, host: Element) -> None:
        self._needs_scan, self._scopes = True, None
        self.follower.arrangement_changed()

    def text_changed(self, node: CharacterData, change: TextChange) -> None:
        for key in self._told_by_their_text(node.ancestors()):
            self._forget(key)

    def _told_by_their_text(self, elements: Iterable[Element]) -> list[ElementKey]:
        """Those of these elements that have been read as nodes, and have no description of their own."""
        specs, restated = self._specs, self._with_old_states
        read = [each for each in elements if (key := each.key) in specs or key in restated] if specs or restated else ()
        return [each.key for each in read if each.attr("data-wci-desc") is None]

    def forget_all(self) -> None:
        self._specs, self._with_old_states, self._scopes, self.follower = {}, {}, None, NodeIndex.follower

    def _forget(self, key: ElementKey) -> None:
        self._with_old_states.pop(key, None)
        if self._specs.pop(key, None) is not None:
            self.follower.node_changed(key)

    def _forget_scopes(self, *, of_landmarks: bool) -> None:
        if of_landmarks:
            self._scopes = None
        elif self._scopes is not None:
            self._scopes.forget_surroundings()


def id_prefix(document: Document) -> str:
    """What the ids of a frame's nodes begin with, as in `payment/card`."""
    frame = document.frame_element
    return "" if frame is None else f"{id_prefix(frame.owner_document)}{frame.label}/"


def _is_in_body(node: Node) -> bool:
    body = node.owner_document.body
    return body is not None and body.flat_contains(node.host or node)


def read_wci_node_spec(element: Element) -> WciNodeSpec | None:
    """What a view would say of this element, or None if it is not a WCI node."""
    document = element.owner_document
    index = NodeIndex.of(document)
    if index.infers and index.id_of(element) is not None:
        return deepcopy(index.specs([element.key])[0])
    if not is_wci_node(element):
        return None
    node_id = index.id_of(element) or Roster(document, element).ids[element.key]
    return read_specs(document, [element.key], [node_id])[0]
