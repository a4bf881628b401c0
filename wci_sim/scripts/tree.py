"""The other half of `js/tree.js`: the changes that JavaScript has foreseen, and the freeing of dead nodes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import msgspec

from wci_sim.dom import Element, Node, ParentNode
from wci_sim.dom.attributes import data_attribute
from wci_sim.scripts.bindings import WrongTypeError, table
from wci_sim.scripts.handles import shaped
from wci_sim.scripts.service import Service

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm

NODES_AT_ONCE = 32
LOOSE_HANDLES = 400
"""A sweep takes tens of milliseconds, so it waits for this many handles outside the page, or as many as are in it."""

_read_drafts = msgspec.json.Decoder(list[tuple[int, str, dict[str, str] | str, str, list[int]]]).decode


class Tree(Service):
    def __init__(self, realm: Realm) -> None:
        super().__init__(realm)
        self._next_look: int | None = None
        self._dead_groups: list[int] = []

    def sweep(self) -> None:
        """Now and then, free the handles that are outside the page and that no script can reach."""
        calls = self.realm.calls
        handles = calls.handles
        if self._next_look is None:  # What a page makes as it loads and keeps outside, such as templates, is in use.
            self._next_look = len(handles.objects) + LOOSE_HANDLES
        if len(handles.objects) < self._next_look:
            return
        groups = handles.loose_groups()
        if sum(map(len, groups)) >= max(LOOSE_HANDLES, len(handles.objects) // 2):
            calls.enter("sweep", groups, runs_jobs=True)
            dead = [number for index in self._dead_groups for number in groups[index]]
            self._dead_groups = []
            calls.enter("forget", dead, runs_jobs=True)
            handles.forget(dead)
            calls.live_lists.clear()
        self._next_look = len(handles.objects) + max(LOOSE_HANDLES, len(handles.objects) // 2)

    # What scripts call

    def found_dead(self, groups: object) -> None:
        self._dead_groups = shaped(groups, list[int])

    def flush(self) -> None:
        """Its answer brings the notices."""

    def siblings(self, parent: Node, child: Node | None, is_forward: bool) -> list[Node | None]:
        """The next few children from `child` on, or from an end, and then None if there are no more."""
        if child is None:
            node = parent.first_child if is_forward else parent.last_child
        else:
            node = child.next_sibling if is_forward else child.previous_sibling
        found: list[Node | None] = []
        hidden = self.realm.loader.horizon.hidden
        while node is not None and len(found) < NODES_AT_ONCE:
            if node not in hidden:
                found.append(node)
            node = node.next_sibling if is_forward else node.previous_sibling
        if not hidden:
            self._tell_descendants(found, NODES_AT_ONCE - len(found))
        return found if node is not None else [*found, None]

    def build(self, text: str) -> None:
        """Make the nodes of `js/drafts.js`."""
        document, handles, plain = self.realm.document, self.realm.calls.handles, table().plain
        loose: dict[int, Node] = {}
        try:
            for number, name, content, own_text, numbers in _read_drafts(text):
                children = [*map(loose.pop, numbers)]
                if own_text:
                    children.append(document.create_text_node(own_text))
                if name in plain and isinstance(content, dict):
                    made: Node = document.assemble_element(name, content, children)
                elif name == "#document-fragment":
                    made = document.create_document_fragment()
                    self._foreseen(made.append, *children)
                else:
                    made = (document.create_text_node if name == "#text" else document.create_comment)(str(content))
                handles.add(number, made)
                if name != "#document-fragment":
                    loose[number] = made
        except (msgspec.DecodeError, KeyError):
            raise WrongTypeError("Illegal invocation") from None

    def create_element(self, number: int, namespace: str | None, name: str) -> None:
        document = self.realm.document
        made = document.create_element(name) if namespace is None else document.create_element_ns(namespace, name)
        self.realm.calls.handles.add(number, made)

    def data_attribute(self, key: str) -> str:
        return data_attribute(key)

    def set_attribute(self, element: Element, name: str, value: str | None) -> None:
        if value is None:
            element.remove_attribute(name)
        else:
            element.set_attribute(name, value)

    def insert(self, parent: ParentNode, node: Node, child: Node | None) -> None:
        self._foreseen(parent.insert_before, node, child or self.realm.loader.horizon.end_of(parent))

    def remove(self, node: Node) -> None:
        self._foreseen(node.remove)

    def set_text(self, parent: ParentNode, text: str) -> None:
        horizon = self.realm.loader.horizon
        if horizon.end_of(parent) is None:
            self._foreseen(setattr, parent, "text_content", text)
        else:
            horizon.run("Node.textContent", lambda each, text: setattr(each, "text_content", text), parent, text)

    def _tell_descendants(self, nodes: Sequence[Node | None], room: int) -> None:
        """A script that steps into a tree mostly walks on."""
        parents = [*nodes]
        for parent in parents:
            if isinstance(parent, Element):
                children = parent.child_nodes
                if (room := room - len(children)) < 0:
                    return
                self.realm.calls.handles.tell_children(parent, children)
                parents += children

    def _foreseen(self, change: Callable[..., object], *arguments: object) -> None:
        handles = self.realm.calls.handles
        handles.is_foreseen = True
        try:
            change(*arguments)
        finally:
            handles.is_foreseen = False
