"""Rich text as the plain text that a caret moves through, with the way back from an index to a place in the tree."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from wci_sim.dom.element import Element
from wci_sim.dom.node import Node, Text
from wci_sim.dom.ranges import Point

OBJECT = "\ufffc"
"""Stands for a picture, or anything else that the caret passes in one step."""

_OBJECTS = frozenset(
    ("audio", "button", "canvas", "hr", "iframe", "img", "input", "select", "svg", "textarea", "video")
)
_KEPT_RUNS = re.compile(r"[^\n]+|\n")
_COLLAPSED_RUNS = re.compile(r"[^ \t\n\r\f]+(?: [^ \t\n\r\f]+)*|([ \t\n\r\f]+)")


class _Piece(NamedTuple):
    text: str
    start: Point
    end: Point
    may_collapse: bool = False


class Flow:
    def __init__(self, host: Element) -> None:
        self._pieces = list(_shown(_pieces(host))) or [_Piece("", Point(host, 0), Point(host, 0))]
        self._ends = list(accumulate(len(piece.text) for piece in self._pieces))
        self.text = "".join(piece.text for piece in self._pieces)

    def point(self, index: int, *, leans_forward: bool = False) -> Point:
        """An index between two nodes is the end of the first or, leaning forward, the start of the second."""
        number = min((bisect_right if leans_forward else bisect_left)(self._ends, index), len(self._ends) - 1)
        text, start, end, _ = self._pieces[number]
        inside = index - self._ends[number] + len(text)
        if text == "\n" and inside and number + 1 < len(self._pieces):
            return self._pieces[number + 1].start
        return end if inside == len(text) else Point(start.node, start.offset + inside)

    def index(self, point: Point) -> int:
        order = point.order()
        number = bisect_left(self._pieces, order, key=lambda piece: piece.end.order())
        if number == len(self._pieces):
            return len(self.text)
        (text, start, end, _), last = self._pieces[number], self._ends[number]
        if point == end:
            return last
        if point.node is start.node is end.node:
            return last - len(text) + max(0, min(point.offset - start.offset, len(text)))
        # Between two blocks, a point belongs to the one that it is in.
        is_past_break = text == "\n" and not point.node.contains(start.node) and start.node is not end.node
        return last if is_past_break or (text == "\n" and _follows_block(point, start)) else last - len(text)


def is_block(node: Node) -> bool:
    return isinstance(node, Element) and node.local_name != "br" and node.owner_document.styles.of(node).is_block


def is_object(element: Element) -> bool:
    return element.local_name in _OBJECTS or element.attr("contenteditable") == "false"


def keeps_spaces(node: Node) -> bool:
    element = node if isinstance(node, Element) else node.parent_element
    return element is not None and element.owner_document.styles.of(element).white_space == "preserve"


def _follows_block(point: Point, earlier: Point) -> bool:
    return any(is_block(each) and each.contains(earlier.node) for each in point.node.child_nodes[: point.offset])


def _pieces(host: Element) -> Iterator[_Piece | None]:
    """None is the edge of a block."""
    pending: list[Node | None] = [None, *reversed(host.child_nodes)]
    while pending:
        node = pending.pop()
        if node is None:
            yield None
        elif isinstance(node, Text):
            for run in (_KEPT_RUNS if keeps_spaces(node) else _COLLAPSED_RUNS).finditer(node.data):
                is_space = bool(run.lastindex)
                yield _Piece(" " if is_space else run[0], Point(node, run.start()), Point(node, run.end()), is_space)
        elif isinstance(node, Element) and node.owner_document.styles.of(node).is_rendered:
            if is_block(node):
                yield None
                pending.append(None)
            if node.local_name == "br" or is_object(node):
                yield _Piece("\n" if node.local_name == "br" else OBJECT, Point.before(node), Point.after(node))
            else:
                pending += reversed(node.child_nodes)


def _shown(pieces: Iterator[_Piece | None]) -> Iterator[_Piece]:
    """A space at either end of a line does not show, and nor does a break at the end of a block."""
    last = held = None
    is_new_block = False
    for piece in pieces:
        if piece is None:
            if held is not None and held.text == "\n":
                yield (last := _Piece("", held.start, held.start))
            held, is_new_block = None, last is not None
        elif piece.may_collapse:
            held = held or (None if is_new_block or last is None else piece)
        else:
            if is_new_block and last is not None:
                yield (last := _Piece("\n", last.end, piece.start))
            elif held is not None and not (held.may_collapse and piece.text == "\n"):
                yield (last := held)
            held, is_new_block = piece if piece.text == "\n" else None, False
            if held is None:
                yield (last := piece)
