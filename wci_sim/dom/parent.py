"""Nodes that have children: changing them and querying them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, TypeVar, cast

from wci_sim.dom import native
from wci_sim.dom.node import RESHAPED, STATE_CHANGED, Node, Text
from wci_sim.dom.search import EVERY_ELEMENT, Search, search_for
from wci_sim.dom.text import ascii_lower, split_tokens
from wci_sim.dom.walks import descendant_text, inclusive_descendant_nodes
from wci_sim.errors import DomError
from wci_sim.forks import Cache

if TYPE_CHECKING:
    from wci_sim.dom.element import Element
    from wci_sim.dom.forms.association import FormIndex

AnyNode = TypeVar("AnyNode", bound=Node)

_AN_ID = re.compile(r"#[-\w]+")
# The elements that override `_inserted` or `_removed`.
_PLACE_AWARE = Search(
    "base,button,fieldset,form,frame,iframe,input,object,option,output,select,textarea,title", html_only=True
)


class ParentNode(Node):
    _may_disable = False
    """Whether it overrides `_disables`, as every action asks each ancestor."""
    _children: list[Node] | None = None
    """None while they are the parsed ones."""
    _parsed_children: Cache[list[Node] | None] = None
    _first_children: Cache[dict[str, Element | None] | None] = None
    _forms: Cache[FormIndex | None] = None
    """Only on the root of a tree."""
    _place_aware_below: Cache[Sequence[Element] | None] = None
    """Known only of what was built up from empty. It keeps wrapping a tree again and again from being quadratic."""

    @property
    def children(self) -> list[Element]:
        return cast("list[Element]", [node for node in self._child_list() if node.node_type == Node.ELEMENT_NODE])

    @property
    def child_element_count(self) -> int:
        return len(self.children)

    @property
    def first_element_child(self) -> Element | None:
        return cast("Element | None", next((node for node in self._child_list() if node.node_type == 1), None))

    @property
    def last_element_child(self) -> Element | None:
        return cast("Element | None", next((n for n in reversed(self._child_list()) if n.node_type == 1), None))

    def child_at(self, index: int) -> Node | None:
        """The child node at this place, if there is one."""
        children = self._child_list()
        return children[index] if index < len(children) else None

    def first_child_named(self, local_name: str) -> Element | None:
        """The first child element of this name, such as the summary of a `details`."""
        known = self._first_children = self._first_children or {}
        if local_name not in known:
            named = (each for each in self._child_list() if getattr(each, "local_name", None) == local_name)
            known[local_name] = cast("Element | None", next(named, None))
        return known[local_name]

    @property
    def text_content(self) -> str:
        return descendant_text(self)

    @text_content.setter
    def text_content(self, text: str) -> None:
        self.replace_children(*([] if text in ("", None) else [str(text)]))

    def descendants(self) -> Iterator[Element]:
        """The elements below this node, in tree order."""
        return iter(EVERY_ELEMENT.all(self))

    def query_selector(self, selector: str) -> Element | None:
        return next(self._selected(selector, Search.each), None)

    def query_selector_all(self, selector: str) -> list[Element]:
        return list(self._selected(selector, Search.all))

    def get_elements_by_tag_name(self, name: str) -> list[Element]:
        from wci_sim.dom.selectors import prefilter

        names, found = (name, ascii_lower(name)), search_for(prefilter.by_tag(name) or "*").all(self)
        return found if name == "*" else [each for each in found if each.qualified_name in names]

    def get_elements_by_class_name(self, names: str) -> list[Element]:
        from wci_sim.dom.selectors import prefilter

        if not (wanted := split_tokens(names)):
            return []
        found = search_for(css := prefilter.by_word("class", wanted[0], quirks=False)).all(self)
        if css == f".{names}" and self._document.compat_mode != "BackCompat":
            return found
        return [each for each in found if set(wanted).issubset(split_tokens(each.attr("class") or ""))]

    def get_element_by_id(self, name: str) -> Element | None:
        """The first element below this node with this id."""
        return next(self._with("id", name), None)

    def append_child(self, node: AnyNode) -> AnyNode:
        return self.insert_before(node, None)

    def insert_before(self, node: AnyNode, child: Node | None) -> AnyNode:
        refocused = _blur_before_leaving(node)
        self._check_insertion(node, child)
        self._insert(node, node.next_sibling if child is node else child)
        self._document.focus_state.give_back(refocused)
        return node

    def replace_child(self, node: Node, child: AnyNode) -> AnyNode:
        refocused = _blur_before_leaving(node, child)
        self._check_insertion(node, child, replacing=True)
        following = next((sibling for sibling in child.siblings(1) if sibling is not node), None)
        _detach(child)
        self._insert(node, following)
        self._document.focus_state.give_back(refocused)
        return child

    def remove_child(self, child: AnyNode) -> AnyNode:
        if child._parent is self:
            self._document.focus_state.blur_within(child)
        if child._parent is not self:
            raise DomError("NotFoundError", f"{child!r} is not a child of {self!r}")
        _detach(child)
        return child

    def insert_new(self, nodes: Sequence[Node], child: Node | None) -> None:
        """Put nodes that have no parent before a child, as one change."""
        for node in nodes:
            self._check_insertion(node, child)
            node.remove()
        self._place(list(dict.fromkeys(nodes)), child)

    def remove_children(self, children: Iterable[Node]) -> None:
        """Take out some of its children, with each stretch of neighbours as one change."""
        places = sorted({child.child_index() for child in children if child._parent is self}, reverse=True)
        for _, stretch in groupby(enumerate(places), sum):
            indexes = [index for _, index in stretch]
            self._remove(indexes[-1], indexes[0] + 1)

    def append(self, *nodes: Node | str) -> None:
        self.append_child(self._as_one_node(nodes))

    def prepend(self, *nodes: Node | str) -> None:
        self.insert_before(self._as_one_node(nodes), self.first_child)

    def replace_children(self, *nodes: Node | str) -> None:
        node = self._as_one_node(nodes)
        self._document.focus_state.blur_within(node, *self._child_list())
        self._check_insertion(node, None)
        self._remove(0, len(self._child_list()))
        self._insert(node, None)

    def normalize(self) -> None:
        """Join neighbouring text nodes and drop empty ones."""
        for node in list(inclusive_descendant_nodes(self)):
            if isinstance(node, Text):
                previous = node.previous_sibling
                if isinstance(previous, Text):
                    previous.data += node.data
                if isinstance(previous, Text) or not node.data:
                    node.remove()

    def _selected(self, text: str, find: Callable[[Search, Node], Iterable[Element]]) -> Iterator[Element]:
        selector = self._document._compile(text)
        candidates = self._candidates(selector.prefilter, find)
        scope = cast("Element", self) if self.node_type == Node.ELEMENT_NODE else None
        return iter(candidates) if selector.prefilter == text else selector.among(candidates, scope)

    def _candidates(self, css: str, find: Callable[[Search, Node], Iterable[Element]]) -> Iterable[Element]:
        if self._drift > STATE_CHANGED and _AN_ID.fullmatch(css):
            holders = cast("ParentNode", self.get_root_node())._with("id", css[1:])
            return (each for each in holders if each is not self and self.contains(each))
        return find(search_for(css), self)

    def _with(self, attribute: str, value: str) -> Iterator[Element]:
        """The elements below it that have this value."""
        return (each for each in search_for(f"[{attribute}]").each(self) if each.attr(attribute) == value)

    def _child_list(self) -> list[Node]:
        if self._children is not None:
            return self._children
        if self._parsed_children is None:
            sources = () if self._source is None else native.children_of(self._source)
            self._parsed_children = list(map(self._document.node_for, sources))
            for index, child in enumerate(self._parsed_children):
                child._parent, child._index_hint = self, index
        return self._parsed_children

    def _own_children(self) -> list[Node]:
        """The list of children, from now on kept apart from the markup."""
        self._children = children = self._child_list()
        return children

    def _adopt_parsed(self, children: list[Node]) -> None:
        """Take these as the children that the node has had from the start."""
        self._children = children
        for index, child in enumerate(children):
            child._parent, child._index_hint = self, index

    def _as_one_node(self, nodes: Sequence[Node | str]) -> Node:
        made = [node if isinstance(node, Node) else self._document.create_text_node(str(node)) for node in nodes]
        if len(made) == 1:
            return made[0]
        fragment = DocumentFragment(self._document)
        if all(self._is_loose(node) for node in made) and len(set(made)) == len(made):
            # One by one, each radio would have the form index built again.
            fragment._adopt_parsed(made)
        else:
            for node in made:
                fragment.append_child(node)
        return fragment

    def _is_loose(self, node: Node) -> bool:
        is_child_kind = node.node_type in (Node.ELEMENT_NODE, Node.TEXT_NODE, Node.COMMENT_NODE)
        return is_child_kind and node._parent is None and node._document is self._document

    def _check_insertion(self, node: Node, child: Node | None, *, replacing: bool = False) -> None:
        """https://dom.spec.whatwg.org/#concept-node-ensure-pre-insertion-validity"""
        if node is self or ((node._child_list() or node.shadow) and node in self.composed_ancestors()):
            raise DomError("HierarchyRequestError", f"{node!r} cannot be put inside itself")
        if child is not None and child._parent is not self:
            raise DomError("NotFoundError", f"{child!r} is not a child of {self!r}")
        if not self._accepts(node, child if replacing else None):
            raise DomError("HierarchyRequestError", f"{node!r} cannot be a child of {self!r}")
        if self._document.has_shadow_trees or node._document.has_shadow_trees:
            from wci_sim.dom.shadow import check_nesting

            check_nesting(self, node)

    def composed_ancestors(self) -> Iterator[Node]:
        node = self
        while (node := node._parent or node.host) is not None:
            yield node

    def _accepts(self, node: Node, replaced: Node | None) -> bool:
        return node.node_type not in (Node.DOCUMENT_NODE, Node.DOCUMENT_TYPE_NODE)

    def _disables(self, child: Node) -> bool:
        """Whether the controls in `child` are disabled for being here."""
        return False

    def _insert(self, node: Node, child: Node | None) -> None:
        if isinstance(node, DocumentFragment):
            self._place(node._remove(0, len(node._child_list())), child)
        else:
            _detach(node)
            self._place([node], child)

    def _place(self, nodes: list[Node], child: Node | None) -> None:
        if not nodes:
            return
        self._will_change(RESHAPED)
        children = self._own_children()
        start = len(children) if child is None else child.child_index()
        children[start:start] = nodes
        if child is not None:
            child._index_hint = start + len(nodes)
        for index, each in enumerate(nodes, start):
            if each._document is not self._document:
                self._document._adopt(each)
            each._parent, each._index_hint = self, index
        self._children_changed(nodes, (), start)

    def _remove(self, start: int, stop: int) -> list[Node]:
        children = self._child_list()
        nodes = children[start:stop]
        if nodes:
            self._will_change(RESHAPED)
            for node in nodes:
                node._will_change()
                node._parent = None
                if type(node._source) is native.NativeElement:
                    self._document._displaced[node._source] = None
            del self._own_children()[start:stop]
            if start < len(children):
                children[start]._index_hint = start
            self._children_changed((), nodes, start)
        return nodes

    def _children_changed(self, added: Sequence[Node], removed: Sequence[Node], index: int) -> None:
        document, root = self._document, self
        root._made_subtree = None
        while (parent := root._parent) is not None:
            root, parent._made_subtree = parent, None
        self._content_changed()
        document.version += 1
        if root is document and document._change_index is not None:
            document._change_index.children_changed(added, removed)
        self._first_children = None
        root._tree_changed(self, added, removed)
        moved_in, moved_out = _place_aware(added), _place_aware(removed)
        if moved_in or moved_out:
            self._forget_controls(moved_out, moved_in)
            for tree in added:
                if isinstance(tree, ParentNode):
                    tree._forms = None
        if added and len(added) == len(self._child_list()):
            self._place_aware_below = moved_in
        if self.shadow is not None:
            self.shadow._reassign()
        if is_in_page := root is document or (root.host is not None and root.is_connected):
            document._page_changed(removed)
        for element in moved_out:
            element._removed(self)
        for element in moved_in:
            element._inserted(self)
        document._report_children(self, added, removed, index, is_in_page=is_in_page)

    def _forget_controls(self, left: Sequence[Element], arrived: Sequence[Element]) -> None:
        """Runs when forms or controls have come or gone at or below this node."""
        holder = self
        holder._place_aware_below = None
        while holder._parent is not None:
            holder = holder._parent
            holder._place_aware_below = None
        if holder._forms is not None:
            holder._forms.regroup(left, arrived)

    def _tree_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node]) -> None:
        """Runs on the root of a tree when children have come or gone anywhere in it."""

    def _renamed(self, element: Element, attribute: str, old: str | None) -> None:
        """Runs on the root of a tree when an element in it has had its `id`, `name` or `for` set."""

    def _content_changed(self) -> None:
        """Runs when a child has come or gone, or its text has changed."""


class DocumentFragment(ParentNode):
    node_type = Node.DOCUMENT_FRAGMENT_NODE
    node_name = "#document-fragment"

    def __repr__(self) -> str:
        return f"<{self.node_name}>"


def _blur_before_leaving(node: Node, *others: Node) -> Element | None:
    """See `Focus.blur_within`. Chromium gives up if a listener has moved the node meanwhile."""
    parent, refocused = node._parent, node._document.focus_state.blur_within(node, *others)
    if parent is not None and node._parent is not parent:
        raise DomError("NotFoundError", f"{node!r} was moved as it lost the focus")
    return refocused


def _detach(node: Node) -> None:
    """As `remove`, but no listener runs."""
    if node._parent is not None:
        index = node.child_index()
        node._parent._remove(index, index + 1)


def _place_aware(nodes: Sequence[Node]) -> list[Element]:
    found: list[Element] = []
    for node in nodes:
        if node.node_type == Node.ELEMENT_NODE:
            element = cast("Element", node)
            below = element._place_aware_below
            search = element._document.with_custom_controls(_PLACE_AWARE)
            found += search.inclusive(element) if below is None else (*search.among((element,)), *below)
    return found
