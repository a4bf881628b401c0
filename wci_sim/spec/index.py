"""The WCI nodes of a document, kept current as it changes, so that nothing is read twice."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from itertools import filterfalse

from msgspec.structs import replace

from wci_sim.dom import CharacterData, Document, Element, ElementKey, Node, Observer, ParentNode, TextChange
from wci_sim.forks import Cache, Shallow
from wci_sim.spec.annotations import read_specs, read_state
from wci_sim.spec.roster import WCI_NODES as WCI_NODES
from wci_sim.spec.roster import Roster, is_wci_node
from wci_sim.spec.scopes import Scopes
from wci_sim.spec.wire import WciNodeSpec

_IDENTITY = frozenset(("data-wci-id", "data-wci-role", "id"))
_ARRANGEMENT = _IDENTITY | {"data-wci-hidden", "data-wci-priority", "data-wci-scope"}


class Follower:
    """Keeps something that is made from an index's nodes, and is told when that goes out of date."""

    def node_changed(self, key: ElementKey) -> None:
        """What this node says may have changed."""

    def arrangement_changed(self) -> None:
        """Nodes came, went or moved, or their ids, roles, scopes, priorities or hiding changed."""


class NodeIndex(Roster, Observer):
    """Only the index that `of` gives follows changes."""

    _specs: Shallow[dict[ElementKey, WciNodeSpec]]
    _with_old_states: Cache[dict[ElementKey, WciNodeSpec]]
    """What was read of the nodes that have changed in nothing but their state, which is what most actions do."""
    _scopes: Cache[Scopes | None] = None

    follower = Follower()
    inferred_ids: Container[str] = ()
    """The ids that the annotator gave, rather than the page's author."""

    def __init__(self, document: Document, root: Element | None = None) -> None:
        super().__init__(document, root)
        self._specs, self._with_old_states = {}, {}

    @classmethod
    def of(cls, document: Document) -> NodeIndex:
        index = document.observer(cls)
        if index is None:
            index = cls(document)
            document.observe(index)
        return index

    @property
    def scopes(self) -> Scopes:
        if self._scopes is None:
            self._is_unread = False
            self._scopes = Scopes(self, self.inferred_ids)
        return self._scopes

    def specs(self, keys: Sequence[ElementKey]) -> list[WciNodeSpec]:
        """Shared with later callers: do not change them."""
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
        """`specs` for the nodes of `ids`."""
        ids = self.ids
        if self._specs or self._with_old_states:
            return self.specs(list(ids))
        specs = read_specs(self.document, list(ids), ids.values(), are_in_page=self._root is None)
        self._specs = dict(zip(ids, specs, strict=True))
        return specs

    def attribute_changed(self, element: Element, name: str, old: str | None) -> None:
        if name == "data-wci-state":
            if (spec := self._specs.pop(key := element.key, None)) is not None:
                self._with_old_states[key] = spec
                self.follower.node_changed(key)
            return
        if self._is_unread:
            return
        if name in _ARRANGEMENT:
            self.follower.arrangement_changed()
            self._forget_scopes(of_landmarks=name == "data-wci-scope" or old == "landmark" or _is_landmark(element))
            if name in _IDENTITY and not self._needs_scan:
                self._amend(element, is_node=is_wci_node(element) and _is_in_body(element))
        elif not name.startswith("data-wci-") and name != "type":
            return
        self._forget(element.key)

    def children_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node], index: int) -> None:
        if self._is_unread:
            return
        moved = [element for node in added or removed for element in WCI_NODES.flat_inclusive(node)]
        self._forget_scopes(of_landmarks=any(map(_is_landmark, moved)))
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
        """For a page that is put aside."""
        self._specs, self._with_old_states, self._scopes, self.follower = {}, {}, None, NodeIndex.follower

    def start_again(self) -> None:
        """For when nodes have been annotated without a word to observers."""
        self.forget_all()
        self._needs_scan = True

    def _forget(self, key: ElementKey) -> None:
        self._with_old_states.pop(key, None)
        if self._specs.pop(key, None) is not None:
            self.follower.node_changed(key)

    def _forget_scopes(self, *, of_landmarks: bool) -> None:
        if of_landmarks:
            self._scopes = None
        elif self._scopes is not None:
            self._scopes.forget_surroundings()


def _is_landmark(element: Element) -> bool:
    return element.attr("data-wci-role") == "landmark"


def _is_in_body(node: Node) -> bool:
    body = node.owner_document.body
    return body is not None and body.flat_contains(node.host or node)


def read_wci_node_spec(element: Element) -> WciNodeSpec | None:
    """What a view would say of this element, or None if it is not a WCI node."""
    if not is_wci_node(element):
        return None
    document = element.owner_document
    node_id = NodeIndex.of(document).id_of(element) or Roster(document, element).ids[element.key]
    return read_specs(document, [element.key], [node_id])[0]
