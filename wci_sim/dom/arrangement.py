"""Where boxes lie while something is dragged, since a script then compares them to find where it has got to.

What holds both ends of the drag fills the screen. Within it, boxes follow each other in lines of one height, or share
a row in equal parts. All else lies far away. Nothing moves until the drag ends.
"""

from __future__ import annotations

from typing import NamedTuple

from wci_sim.dom.element import Element
from wci_sim.dom.scrolling import is_row, pixels

_LINE, _MARGIN, _FAR = 40, 40, 10_000
_ARRANGED_DEPTH = 100
_PLACE = frozenset(("height", "left", "top", "width"))

Position = tuple[float, float]


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x < self.x + self.width and self.y <= y < self.y + self.height

    def point(self, across: float = 0.5, down: float = 0.5) -> Position:
        return self.x + self.width * across, self.y + self.height * down


class Arrangement:
    def __init__(self, source: Element, target: Element, *, is_list: bool) -> None:
        """With `is_list`, the target has a free line at its end, which is where the drag ends."""
        screen, around = source.owner_document.screen, set(source.flat_ancestors())
        root = next((each for each in target.flat_lineage() if each in around), target)
        self._list = target if is_list else None
        self._children: dict[Element, tuple[list[Element], bool]] = {}
        self._lines: dict[Element, int] = {}
        self._line = min(_LINE, (screen.height - 2 * _MARGIN) / self._count_lines(root, 0))
        self._boxes = dict.fromkeys(root.flat_ancestors(), Box(0, 0, screen.width, screen.height))
        self._place(root, Box(_MARGIN, _MARGIN, screen.width - 2 * _MARGIN, self._line * self._lines[root]))
        self._root = root
        self.pointer = self.box_of(source).point()
        self.end = self._end(source, target)

    def box_of(self, element: Element) -> Box:
        """What a script has added since, it has either placed itself or put inside something."""
        styles = element.owner_document.styles
        for each in element.flat_lineage():
            if styles.of(each).values["position"] == "fixed" and each not in self._boxes:
                declared = styles.winners(each, _PLACE)
                sides = [
                    name in declared and pixels(declared[name].value) for name in ("left", "top", "width", "height")
                ]
                if all(type(side) is int for side in sides):
                    return Box(*(side or 0 for side in sides))
            if each in self._lines:
                return self._boxes[each] if each is element else self._boxes[each]._replace(height=self._line)
            if each in self._boxes:
                break
        return self._boxes.get(element) or Box(_FAR, _FAR, _LINE, _LINE)

    def _end(self, source: Element, target: Element) -> Position:
        """Past the target's middle, on the side that gives its place to what is dragged."""
        box, (x, y) = self.box_of(target), self.box_of(source).point()
        if target is self._list:
            return box.point()[0], box.y + min(box.height, self._line * self._lines.get(target, 1)) - self._line / 2
        # An item makes way in the direction that the other came from, if they are in one list, and else moves on.
        ends = [each for end in (source, target) for each in end.flat_lineage() if each.flat_parent is self._root]
        is_one_list = target in ends or len({self._lines.get(each) for each in (*ends, target)}) == 1
        share = 0.65 if is_one_list and (x < box.x if self._children[self._root][1] else y < box.y) else 0.35
        return box.point(share, share)

    def _count_lines(self, element: Element, depth: int) -> int:
        style_of = element.owner_document.styles.of
        shown = [each for each in element.flat_child_elements() if style_of(each).is_rendered]
        children = [each for each in shown if depth < _ARRANGED_DEPTH and style_of(each).values["position"] != "fixed"]
        is_inline = not any(style_of(each).is_block and style_of(each).values["float"] == "none" for each in children)
        is_across = len(children) > 1 and (
            is_row(element) or (is_inline and style_of(children[0]).display != "table-row")
        )
        self._children[element] = children, is_across
        counts = [self._count_lines(each, depth + 1) for each in children]
        lines = self._lines[element] = max(1, (max(counts) if is_across else sum(counts)) + (element is self._list))
        return lines

    def _place(self, element: Element, box: Box) -> None:
        self._boxes[element] = box
        (children, is_across), y = self._children[element], box.y
        for number, child in enumerate(children):
            width, height = box.width / len(children), self._line * self._lines[child]
            self._place(
                child, Box(box.x + number * width, y, width, height) if is_across else Box(box.x, y, box.width, height)
            )
            y += 0 if is_across else height
