"""What is selected on a page, or where its caret stands: https://w3c.github.io/selection-api/"""

from __future__ import annotations

from typing import TYPE_CHECKING

from wci_sim.dom import editability
from wci_sim.dom.node import Node
from wci_sim.dom.ranges import Point, Range
from wci_sim.errors import DomError
from wci_sim.forks import Forkable

if TYPE_CHECKING:
    from wci_sim.dom.document import Document


class Selection(Forkable):
    """One range, or none. It runs from the anchor, where selecting began, to the focus."""

    range: Range | None = None
    is_backward = False
    toggled_styles: frozenset[str] = frozenset()
    """The formatting commands that were given at this caret, and wait for text."""

    def __init__(self, document: Document) -> None:
        self.owner_document = document

    @property
    def anchor(self) -> Point | None:
        return None if self.range is None else self.range.end if self.is_backward else self.range.start

    @property
    def focus(self) -> Point | None:
        return None if self.range is None else self.range.start if self.is_backward else self.range.end

    anchor_node = property(lambda self: self.anchor and self.anchor.node)
    anchor_offset = property(lambda self: self.anchor.offset if self.anchor else 0)
    focus_node = property(lambda self: self.focus and self.focus.node)
    focus_offset = property(lambda self: self.focus.offset if self.focus else 0)

    @property
    def is_collapsed(self) -> bool:
        return self.range is None or self.range.collapsed

    @property
    def range_count(self) -> int:
        return int(self.range is not None)

    @property
    def type(self) -> str:
        return "None" if self.range is None else "Caret" if self.range.collapsed else "Range"

    @property
    def direction(self) -> str:
        return "none" if self.is_collapsed else "backward" if self.is_backward else "forward"

    def get_range_at(self, index: int) -> Range:
        if index or self.range is None:
            raise DomError("IndexSizeError", f"the selection has no range {index}")
        return self.range

    def add_range(self, range: Range) -> None:
        if self.range is None and range.start.node.is_connected:
            self._set(range)
            self._focus_editing_host()

    def remove_range(self, range: Range) -> None:
        if range is self.range:
            self._set(None)

    def remove_all_ranges(self) -> None:
        self._set(None)

    def collapse(self, node: Node | None, offset: int = 0) -> None:
        if node is None:
            self._set(None)
        else:
            self.set_base_and_extent(node, offset, node, offset)

    def collapse_to_start(self) -> None:
        self.collapse(*self._needed_range().start)

    def collapse_to_end(self) -> None:
        self.collapse(*self._needed_range().end)

    def extend(self, node: Node, offset: int = 0) -> None:
        self._needed_range()
        self.set_base_and_extent(self.anchor_node, self.anchor_offset, node, offset)

    def set_base_and_extent(self, anchor: Node, anchor_offset: int, focus: Node, focus_offset: int) -> None:
        ends = Point.checked(anchor, anchor_offset), Point.checked(focus, focus_offset)
        if anchor.is_connected and focus.is_connected:
            self.select(*ends)
            self._focus_editing_host()

    def select_all_children(self, node: Node) -> None:
        self.set_base_and_extent(node, 0, node, len(node._child_list()))

    def delete_from_document(self) -> None:
        if self.range is not None:
            self.range.delete_contents()

    def contains_node(self, node: Node, allow_partial: bool = False) -> bool:
        if self.range is None or not node.is_connected:
            return False
        if allow_partial:
            return self.range.intersects_node(node)
        return self.range.is_point_in_range(node, 0) and self.range.is_point_in_range(*Point.end_of(node))

    def to_string(self) -> str:
        return "" if self.range is None else self.range.to_string()

    def select(self, anchor: Point, focus: Point) -> None:
        """As `set_base_and_extent`, but the focused element stays."""
        is_backward = anchor != focus and focus.order() < anchor.order()
        self._set(Range(self.owner_document, *((focus, anchor) if is_backward else (anchor, focus))), is_backward)

    def _set(self, range: Range | None, is_backward: bool = False) -> None:
        old = self.anchor, self.focus
        self.range, self.is_backward = range, is_backward
        if old != (self.anchor, self.focus):
            self.toggled_styles = frozenset()
            self.owner_document.fire("selectionchange")

    def _needed_range(self) -> Range:
        if self.range is None:
            raise DomError("InvalidStateError", "nothing is selected")
        return self.range

    def _focus_editing_host(self) -> None:
        """Chromium takes the focus to wherever a script puts the caret."""
        if self.range is not None and (host := editability.editing_host(self.range.common_ancestor_container)):
            host.focus()
