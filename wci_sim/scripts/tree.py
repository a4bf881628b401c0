"""The other half of `js/tree.js`: the changes that JavaScript has made on its side, and the freeing of dead nodes."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING

from wci_sim.dom import Document, Element, Node, ParentNode
from wci_sim.dom.style import with_property
from wci_sim.scripts.bindings import WrongTypeError, table
from wci_sim.scripts.listeners import ListenedTypes
from wci_sim.scripts.remote_objects import shaped
from wci_sim.scripts.service import Service

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm

NODES_AT_ONCE = 32
LOOSE_HANDLES, LOOSE_HANDLES_WITH_FORKS = 2000, 400
"""A sweep is a full collection in the engine, so it waits for this many outside the page. A fork copies each."""

_LONGEST_SELECTOR = 2000
_IS_KNOWN_FEATURE = re.compile(r"(?!\[open$|\[data-wci-)[\w.#\[]").match
"""Whether JavaScript's copy of an element tells if it has the feature."""

_Rows = list[tuple[int, str, dict[str, str] | None, str, int, ListenedTypes | None]]


class Tree(Service):
    def __init__(self, realm: Realm) -> None:
        super().__init__(realm)
        self._handles_in_use: int | None = None
        self._built: list[Node] = []
        self._dead_groups: list[int] = []

    def sweep(self) -> None:
        """Now and then, free the objects that are outside the page and that no script can reach."""
        calls = self.realm.calls
        remote = calls.remote
        if self._handles_in_use is None:  # What a page makes as it loads, such as templates, is in use.
            self._handles_in_use = len(remote.objects)
        enough = max(LOOSE_HANDLES_WITH_FORKS if calls.context.has_forks else LOOSE_HANDLES, self._handles_in_use // 2)
        if len(remote.objects) < self._handles_in_use + enough:
            return
        groups = remote.loose_groups()
        if sum(map(len, groups)) >= enough // 2:
            calls.enter("sweep", groups, runs_jobs=True)
            dead = [number for index in self._dead_groups for number in groups[index]]
            self._dead_groups = []
            calls.enter("forget", dead, runs_jobs=True)
            remote.forget(dead)
            calls.live_lists.clear()
        self._handles_in_use = len(remote.objects)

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
        unparsed = self.realm.loader.parser.unparsed
        while node is not None and len(found) < NODES_AT_ONCE:
            if node not in unparsed:
                found.append(node)
            node = node.next_sibling if is_forward else node.previous_sibling
        if not (unparsed or isinstance(parent, Document) or isinstance(parent.parent_node, Document)):
            self._tell_descendants(found, NODES_AT_ONCE - len(found))
        return found if node is not None else [*found, None]

    def build(self, rows: object, is_whole: bool) -> None:
        """Make a tree of local nodes, or the next part of one. Each row takes its children from the last built."""
        document, remote, plain, built = self.realm.document, self.realm.calls.remote, table().plain, self._built
        for number, name, attributes, text, count, types in shaped(rows, _Rows):
            if not 0 <= count <= len(built):
                raise WrongTypeError("Illegal invocation")
            children = built[len(built) - count :]
            del built[len(built) - count :]
            if text and name not in ("#text", "#comment"):
                children.append(document.create_text_node(text))
            if name in plain and attributes is not None:
                made: Node = document.assemble_element(*plain[name], attributes, children)
            elif name == "#document-fragment":
                made = document.create_document_fragment()
                self._repeat(made.append, *children)
            else:
                made = (document.create_text_node if name == "#text" else document.create_comment)(text)
            remote.add(number, made)
            built.append(made)
            if types:
                self.realm.listeners.listen(made, types)
        if is_whole:
            built.clear()

    def number_text(self, parent: ParentNode, number: int) -> None:
        """JavaScript has made a wrapper for the text that it gave an element."""
        remote, text = self.realm.calls.remote, parent.first_child
        remote.add(number, self.realm.document.create_text_node("") if text is None or text in remote else text)

    def style_with(self, text: str, name: str, value: str, priority: str) -> str | None:
        return with_property(text, name, value, priority)

    def selector_needs(self, selector: str) -> list[list[list[str]]]:
        """For each selector of the list, the sets of features of which a matching element has one each."""
        from wci_sim.dom.selectors.selector import compile_list

        parts = compile_list(selector, False) if len(selector) <= _LONGEST_SELECTOR else None
        if not parts:
            return [[]]  # Matching tells what is wrong with it.
        return [[sorted(each) for each in part.needs if all(map(_IS_KNOWN_FEATURE, each))] for part in parts]

    def create_element(self, number: int, namespace: str | None, name: str) -> None:
        document = self.realm.document
        made = document.create_element(name) if namespace is None else document.create_element_ns(namespace, name)
        self.realm.calls.remote.add(number, made)

    def set_attribute(self, element: Element, name: str, value: str | None) -> None:
        remote = self.realm.calls.remote
        remote.known_attribute = element, name
        try:
            element.remove_attribute(name) if value is None else element.set_attribute(name, value)
        finally:
            remote.known_attribute = None

    def insert(self, parent: ParentNode, node: Node, child: Node | None) -> None:
        self._repeat(parent.insert_before, node, child or self.realm.loader.parser.end_of(parent))

    def insert_new(self, parent: ParentNode, child: Node | None, *nodes: Node) -> None:
        self._repeat(parent.insert_new, nodes, child or self.realm.loader.parser.end_of(parent))

    def remove(self, *nodes: Node) -> None:
        for parent, children in groupby(nodes, attrgetter("parent_node")):
            if parent is not None:
                self._repeat(parent.remove_children, list(children))

    def set_text(self, node: Node, text: str) -> None:
        parser = self.realm.loader.parser
        if parser.end_of(node) is None:
            self._repeat(setattr, node, "text_content", text)
        else:
            parser.run("Node.textContent", lambda each, text: setattr(each, "text_content", text), node, text)

    def _tell_descendants(self, nodes: Sequence[Node | None], room: int) -> None:
        """A script that steps into a tree mostly walks on."""
        parents = [*nodes]
        for parent in parents:
            if isinstance(parent, Element):
                children = parent.child_nodes
                if (room := room - len(children)) < 0:
                    return
                self.realm.calls.remote.tell_children(parent, children)
                parents += children

    def _repeat(self, change: Callable[..., object], *arguments: object) -> None:
        remote = self.realm.calls.remote
        remote.knows_move = True
        try:
            change(*arguments)
        finally:
            remote.knows_move = False
