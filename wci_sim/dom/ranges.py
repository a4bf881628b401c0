"""Parts of a tree: https://dom.spec.whatwg.org/#ranges. Offsets in text are Python's own indexes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, Self, cast
from weakref import WeakSet

from wci_sim.dom.node import CharacterData, DocumentType, Node, Text
from wci_sim.dom.observers import Observer, TextChange
from wci_sim.dom.parent import DocumentFragment, ParentNode
from wci_sim.errors import DomError
from wci_sim.forks import Cache, Forkable

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.element import Element


class Point(NamedTuple):
    """A place between two children of a node, or two characters of a text."""

    node: Node
    offset: int

    @classmethod
    def checked(cls, node: Node, offset: int) -> Self:
        if isinstance(node, DocumentType):
            raise DomError("InvalidNodeTypeError", "a range cannot end in a doctype")
        if not 0 <= offset <= node_length(node):
            raise DomError("IndexSizeError", f"{node!r} has no offset {offset}")
        return cls(node, offset)

    @classmethod
    def before(cls, node: Node) -> Self:
        if node._parent is None:
            raise DomError("InvalidNodeTypeError", f"{node!r} has no parent")
        return cls(node._parent, node.child_index())

    @classmethod
    def after(cls, node: Node) -> Self:
        parent, index = cls.before(node)
        return cls(parent, index + 1)

    @classmethod
    def end_of(cls, node: Node) -> Self:
        return cls(node, node_length(node))

    def order(self) -> list[int]:
        """A key that sorts the points of one tree."""
        return [*self.node.tree_position(), self.offset]

    def split(self) -> Point:
        """The same place as a point between children, with a text node cut in two if need be."""
        node, offset = self
        if not isinstance(node, Text):
            return self
        if 0 < offset < node_length(node):
            split_text(node, offset)
        return Point.after(node) if offset else Point.before(node)

    def insert(self, node: Node) -> None:
        parent, index = self.split()
        cast("ParentNode", parent).insert_before(node, next(iter(parent._child_list()[index : index + 1]), None))


def node_length(node: Node) -> int:
    return len(node.data) if isinstance(node, CharacterData) else len(node._child_list())


def split_text(node: Text, offset: int) -> Text:
    """Cut a text node in two, and return the second. Ranges keep their places."""
    rest = node.owner_document.create_text_node(node.data[Point.checked(node, offset).offset :])
    if node._parent is not None:
        node.after(rest)
        moves = {Point.after(node): Point.after(rest)}
        LiveRanges.of(node.owner_document).move(
            lambda at: Point(rest, at.offset - offset) if at.node is node and at.offset > offset else moves.get(at, at)
        )
    node.replace_data(offset, len(rest.data), "")
    return rest


class Range(Forkable):
    """What lies between two points, which follow the changes to their tree."""

    def __init__(self, document: Document, start: Point | None = None, end: Point | None = None) -> None:
        self._document, self._live = document, LiveRanges.of(document)
        self._live.ranges.add(self)
        self._set(start := start or Point(document, 0), end or start)

    def __repr__(self) -> str:
        return f"<Range {self.start.node!r}:{self.start.offset} to {self.end.node!r}:{self.end.offset}>"

    def finish_twin(self) -> None:
        self._live.ranges.add(self)

    @property
    def start(self) -> Point:
        return Point(self.start_container, self.start_offset)

    @property
    def end(self) -> Point:
        return Point(self.end_container, self.end_offset)

    @property
    def collapsed(self) -> bool:
        return self.start == self.end

    @property
    def common_ancestor_container(self) -> Node:
        around = set(_inclusive_ancestors(self.end.node))
        return next(node for node in _inclusive_ancestors(self.start.node) if node in around)

    # Moving the ends

    def set_start(self, node: Node, offset: int) -> None:
        point = Point.checked(node, offset)
        self._set(point, self.end if self._shares_tree(node) and point.order() <= self.end.order() else point)

    def set_end(self, node: Node, offset: int) -> None:
        point = Point.checked(node, offset)
        self._set(self.start if self._shares_tree(node) and self.start.order() <= point.order() else point, point)

    def set_start_before(self, node: Node) -> None:
        self.set_start(*Point.before(node))

    def set_start_after(self, node: Node) -> None:
        self.set_start(*Point.after(node))

    def set_end_before(self, node: Node) -> None:
        self.set_end(*Point.before(node))

    def set_end_after(self, node: Node) -> None:
        self.set_end(*Point.after(node))

    def collapse(self, to_start: bool = False) -> None:
        point = self.start if to_start else self.end
        self._set(point, point)

    def select_node(self, node: Node) -> None:
        self._set(Point.before(node), Point.after(node))

    def select_node_contents(self, node: Node) -> None:
        self._set(Point.checked(node, 0), Point.end_of(node))

    def _set(self, start: Point, end: Point) -> None:
        (self.start_container, self.start_offset), (self.end_container, self.end_offset) = start, end

    # Comparing

    def compare_boundary_points(self, how: int, other: Range) -> int:
        if how not in range(4):
            raise DomError("NotSupportedError", f"{how} is no way to compare ranges")
        self._need_same_tree(other.start.node)
        own = (self.start, self.end, self.end, self.start)[how].order()
        theirs = (other.start, other.start, other.end, other.end)[how].order()
        return (own > theirs) - (own < theirs)

    def compare_point(self, node: Node, offset: int) -> int:
        self._need_same_tree(node)
        order = Point.checked(node, offset).order()
        return (order > self.end.order()) - (order < self.start.order())

    def is_point_in_range(self, node: Node, offset: int) -> bool:
        return self._shares_tree(node) and not self.compare_point(node, offset)

    def intersects_node(self, node: Node) -> bool:
        if not self._shares_tree(node) or node._parent is None:
            return self._shares_tree(node)
        return Point.before(node).order() < self.end.order() and Point.after(node).order() > self.start.order()

    def _shares_tree(self, node: Node) -> bool:
        return node.get_root_node() is self.start.node.get_root_node()

    def _need_same_tree(self, node: Node) -> None:
        if not self._shares_tree(node):
            raise DomError("WrongDocumentError", f"{node!r} is not in the range's tree")

    # Contents

    def clone_range(self) -> Range:
        return Range(self._document, self.start, self.end)

    def clone_contents(self) -> DocumentFragment:
        return self._contents(moves=False)

    def extract_contents(self) -> DocumentFragment:
        return self._contents(moves=True)

    def delete_contents(self) -> None:
        self._contents(moves=True)

    def insert_node(self, node: Node) -> None:
        container, offset = self.start
        if not isinstance(container, ParentNode) and not (isinstance(container, Text) and container._parent):
            raise DomError("HierarchyRequestError", f"nothing can be put inside {container!r}")
        last = node.last_child if isinstance(node, DocumentFragment) else node
        # Unlike `Point.insert`, the standard splits a text even at its ends.
        (Point.before(split_text(container, offset)) if isinstance(container, Text) else self.start).insert(node)
        if self.collapsed and last is not None:
            self._set(self.start, Point.after(last))

    def surround_contents(self, wrapper: Element) -> None:
        if len({node._parent if isinstance(node, Text) else node for node, _ in (self.start, self.end)}) > 1:
            raise DomError("InvalidStateError", "the range holds only a part of an element")
        wrapper.replace_children(self.extract_contents())
        self.insert_node(wrapper)
        self.select_node(wrapper)

    def to_string(self) -> str:
        return "".join(text for _, text in self.texts())

    def texts(self) -> Iterator[tuple[Text, str]]:
        """Each text node that the range touches, with the part that it holds."""
        (first, start), (last, end) = self.start, self.end
        node = first if isinstance(first, CharacterData) else _node_after(self.start)
        stop = _node_after(self.end)
        while node is not None and node is not stop:
            if isinstance(node, Text):
                yield node, node.data[start if node is first else 0 : end if node is last else None]
            node = _node_after(Point(node, 0))

    def _contents(self, *, moves: bool) -> DocumentFragment:
        start, end, common = self.start, self.end, self.common_ancestor_container
        fragment = DocumentFragment(self._document)
        if self.collapsed:
            return fragment
        if isinstance(common, CharacterData):
            fragment.append(_part(common, start.offset, end.offset, moves))
            return fragment
        head, first = _side(start, common, moves, is_start=True)
        tail, last = _side(end, common, moves, is_start=False)
        fragment.append(*head, *_taken(common._child_list()[first:last], moves), *tail)
        if moves:
            self._set(Point(common, first), Point(common, first))
        return fragment


class LiveRanges(Observer, Forkable):
    """Moves a document's ranges as its trees change, for as long as anyone holds them."""

    hears_detached = True
    ranges: Cache[WeakSet[Range]]

    def __init__(self) -> None:
        self.ranges = WeakSet()

    @classmethod
    def of(cls, document: Document) -> LiveRanges:
        if (live := document.observer(cls)) is None:
            document.observe(live := cls())
        return live

    def move(self, moved: Callable[[Point], Point]) -> None:
        for each in self.ranges:
            each._set(moved(each.start), moved(each.end))

    def children_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node], index: int) -> None:
        def moved(at: Point) -> Point:
            if at.node is parent:
                return Point(parent, max(index, at.offset + len(added) - len(removed))) if at.offset > index else at
            return Point(parent, index) if at.node.get_root_node() in removed else at

        for each in self.ranges:
            start, end = each.start_container, each.end_container
            if start is parent or end is parent or start.get_root_node() in removed or end.get_root_node() in removed:
                each._set(moved(each.start), moved(each.end))

    def text_changed(self, node: CharacterData, change: TextChange) -> None:
        _, start, removed, added = change

        def moved(at: Point) -> Point:
            if at.node is not node or at.offset <= start:
                return at
            return Point(node, at.offset + added - removed if at.offset > start + removed else start)

        self.move(moved)


def _inclusive_ancestors(node: Node | None) -> Iterator[Node]:
    while node is not None:
        yield node
        node = node._parent


def _node_after(point: Point) -> Node | None:
    """The first node that starts after a point."""
    node, offset = point
    if offset < len(children := node._child_list()):
        return children[offset]
    return next(filter(None, (each.next_sibling for each in _inclusive_ancestors(node))), None)


def _side(point: Point, common: Node, moves: bool, *, is_start: bool) -> tuple[list[Node], int]:
    """A copy of the branch in which a range starts or ends, and where the range goes on among `common`'s children."""
    node, offset = point
    branch: list[Node] = []
    while node is not common:
        start, end = (offset, node_length(node)) if is_start else (0, offset)
        if isinstance(node, CharacterData):
            copy: Node = _part(node, start, end, moves)
        else:
            copy, whole = node.clone_node(), _taken(node._child_list()[start:end], moves)
            cast("ParentNode", copy).append(*(branch + whole if is_start else whole + branch))
        branch = [copy]
        node, offset = Point.after(node) if is_start else Point.before(node)
    return branch, offset


def _taken(nodes: Sequence[Node], moves: bool) -> list[Node]:
    return list(nodes) if moves else [node.clone_node(True) for node in nodes]


def _part(node: CharacterData, start: int, end: int, moves: bool) -> CharacterData:
    copy = node.clone_node()
    copy.data = node.data[start:end]
    if moves:
        node.replace_data(start, end - start, "")
    return copy
