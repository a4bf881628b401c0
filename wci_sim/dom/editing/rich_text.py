"""Editing `contenteditable`. No standard says what markup results, so this follows Chromium in the usual cases."""

import re
from itertools import takewhile
from typing import cast

from wci_sim.dom.editing import formatting
from wci_sim.dom.editing.editor import Editor, Selected
from wci_sim.dom.editing.flow import OBJECT, Flow, is_block, keeps_spaces
from wci_sim.dom.editing.shapes import block_around, is_break, is_empty, line_end, prune, within
from wci_sim.dom.element import Element
from wci_sim.dom.node import Node, Text
from wci_sim.dom.ranges import Point, Range

_SPACES = re.compile("[ \xa0]+")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


class RichTextEditor(Editor):
    def __init__(self, host: Element) -> None:
        super().__init__(host)
        self.document = host.owner_document
        self.selection = self.document.get_selection()
        self.has_paragraphs = (host.attr("contenteditable") or "").lower() != "plaintext-only"

    @property
    def text(self) -> str:
        """What a person reads there."""
        return Flow(self.element).text.replace("\xa0", " ").replace(OBJECT, "")

    @property
    def has_caret(self) -> bool:
        return self.element.contains(self.selection.anchor_node) and self.element.contains(self.selection.focus_node)

    def read(self) -> Selected:
        flow, anchor, focus = Flow(self.element), self.selection.anchor, self.selection.focus
        if anchor is None or focus is None or not self.has_caret:
            return Selected(flow.text, 0, 0)
        return Selected(flow.text, flow.index(anchor), flow.index(focus))

    def select(self, anchor: int, focus: int) -> None:
        flow = Flow(self.element)
        self.selection.select(
            flow.point(anchor, leans_forward=anchor < focus), flow.point(focus, leans_forward=focus < anchor)
        )

    def put_caret_after(self, element: Element) -> None:
        flow = Flow(self.element)
        self.selection.select(point := flow.point(flow.index(Point.end_of(element))), point)

    def replace(self, start: int, end: int, text: str, *, is_soft: bool = False) -> str:
        flow, styles = Flow(self.element), self.selection.toggled_styles
        caret = Range(self.document, self._where_replacing_starts(flow, start, end))
        emptied = [caret.start.node]
        if start < end:
            emptied += self._delete(caret, flow.point(end))
        for number, line in enumerate(text.split("\n")):
            if number:
                new_line = self._break if is_soft or not self.has_paragraphs else self._split
                caret.set_start(*new_line(caret.start))
            if line:
                caret.set_start(*self._insert(caret.start, line))
        if not text and flow.text[start - 1 : start] in ("", "\n") and flow.text[end : end + 1] in ("", "\n"):
            styles = formatting.styles_around(caret.start.node, self.element)
            prune(caret.start.node, block_around(caret.start.node, self.element))
            self._hold_line_open(caret.start)
        elif not text and isinstance(caret.start.node, Text):
            node, starts_line = caret.start.node, flow.text[start - 1 : start] in ("", "\n")
            if starts_line and not node.data.strip(" ") and not keeps_spaces(node):
                node.data = ""
            _keep_spaces_shown(node, caret.start.offset, caret.start.offset)
        for each in emptied:
            prune(each, self.element)
        after = start + len(text) if "\n" in text or not text else Flow(self.element).index(caret.start)
        if styles and text.strip("\n"):
            self.select(start, after)
            for command in sorted(styles):
                formatting.toggle(self.element, command)
        self.select(after, after)
        if not text:
            self.selection.toggled_styles = styles  # Those of an emptied line go to what is typed next.
        return text

    def delete_at_start(self) -> bool:
        """Backspace in the one empty block that is left removes the block."""
        if is_removed := not Flow(self.element).text and any(map(is_block, self.element.children)):
            paragraph = self._tidy(self.document.create_element(self.document.paragraph_tag))
            self.element.replace_children(*([paragraph] if self.element.query_selector("li") else paragraph.children))
            self.select(0, 0)
        return is_removed

    def _where_replacing_starts(self, flow: Flow, start: int, end: int) -> Point:
        """An empty first line gives no style to what replaces it."""
        point = flow.point(start, leans_forward=start < end)
        wrappers = within(point.node, block_around(point.node, self.element))
        return Point.before(wrappers[-1]) if wrappers and start == 0 < end and flow.text[0] == "\n" else point

    def _delete(self, caret: Range, end: Point) -> list[Node]:
        """What is left of the last line joins the first. Returns the nodes that may now be empty."""
        host, rest = self.element, Range(self.document, end)
        first, last = block_around(caret.start.node, host), block_around(end.node, host)
        Range(self.document, caret.start, end).delete_contents()
        if first is not last:
            tail = Range(self.document, rest.start, line_end(rest.start, last)).extract_contents()
            if not is_empty(tail):
                line_end(caret.start, first).insert(tail)
        return [end.node]

    def _insert(self, point: Point, text: str) -> Point:
        node, offset = point
        following = _following(point)
        if not isinstance(node, Text):
            node, offset = self.document.create_text_node(""), 0
            point.insert(node)
        if following is not None and is_break(following) and _following(Point.after(following)) is None:
            following.remove()  # It only held an empty line open.
        node.replace_data(offset, 0, text)
        _keep_spaces_shown(node, offset, end := offset + len(text))
        return Point(node, end)

    def _break(self, point: Point) -> Point:
        line_break, block = self._new_break(point), block_around(point.node, self.element)
        while not point.offset and point.node.text_content and _is_in_link(point.node, block):
            point = Point.before(point.node)  # A break before a link stays outside it.
        point.insert(line_break)
        after = Point.after(line_break)
        if not Range(self.document, after, line_end(after, block)).clone_contents().text_content:
            self._hold_line_open(after)
        return after

    def _split(self, point: Point) -> Point:
        document, block = self.document, block_around(point.node, self.element)
        is_outermost = block is self.element or block.local_name in ("td", "th")
        if block.local_name == "pre":
            return self._break(point)
        if block.local_name == "li" and is_empty(block) and block.next_element_sibling is None:
            return self._leave_list(block)
        if is_outermost and not is_empty(block) and (flow := Flow(block)).text[: flow.index(point)][-1:] in ("", "\n"):
            start = Point.before(within(point.node, block)[-1]) if point.node is not block else point
            if not Range(document, start, point).clone_contents().text_content:
                line = innermost = document.create_element(document.paragraph_tag)
                for wrapper in reversed(within(point.node, block)):
                    if isinstance(wrapper, Element) and wrapper.local_name != "a":
                        innermost = innermost.append_child(wrapper.clone_node())
                start.insert(self._tidy(line))
                return point if point.node is not block else Point(block, point.offset + 1)
        tail = Range(document, point, line_end(point, block) if is_outermost else Point.end_of(block))
        content = tail.extract_contents()
        is_plain = is_outermost or (block.local_name in _HEADINGS and is_empty(content))
        new = document.create_element(document.paragraph_tag) if is_plain else block.clone_node()
        new.remove_attribute("id")
        new.append(content)
        if not is_outermost:
            block.after(new)
            self._tidy(block)
        elif is_empty(block):
            block.replace_children(self._tidy(new.clone_node()), new)
        else:
            tail.start.insert(new)
        first: Node = self._tidy(new)
        while first.first_child is not None and not is_break(first.first_child):
            first = first.first_child
        return Point(first, 0)

    def _leave_list(self, item: Element) -> Point:
        items, new = cast("Element", item.parent_element), self.document.create_element(self.document.paragraph_tag)
        items.after(self._tidy(new))
        (item if item.previous_element_sibling else items).remove()
        return Point(new, 0)

    def _tidy(self, block: Element) -> Element:
        """One of the two halves of a block that was split."""
        for node, _ in list(Range(self.document, Point(block, 0), Point.end_of(block)).texts()):
            _keep_spaces_shown(node, 0, len(node.data))
            if not node.data:
                node.remove()
        if is_empty(block) and block.query_selector("br") is None:
            innermost = block
            while (child := innermost.last_element_child) is not None:
                innermost = child
            innermost.append(self.document.create_element("br"))
        return block

    def _hold_line_open(self, point: Point) -> None:
        following = _following(point)
        if following is None or is_block(following):
            point.insert(self.document.create_element("br") if self.has_paragraphs else self._new_break(point))

    def _new_break(self, point: Point) -> Node:
        is_text = keeps_spaces(point.node) and block_around(point.node, self.element).local_name != "pre"
        return self.document.create_text_node("\n") if is_text else self.document.create_element("br")


def _is_in_link(node: Node, block: Element) -> bool:
    return any(isinstance(each, Element) and each.local_name == "a" for each in within(node, block))


def _following(point: Point) -> Node | None:
    """What comes next in the same element, apart from empty text."""
    node, offset = point
    if isinstance(node, Text) and offset < len(node.data):
        return node
    later = node.siblings(1) if isinstance(node, Text) else node.child_nodes[offset:]
    return next((each for each in later if not isinstance(each, Text) or each.data), None)


def _keep_spaces_shown(node: Text, start: int, end: int) -> None:
    """Spaces that would collapse become no-break spaces, and those that no longer would become plain again."""
    if keeps_spaces(node):
        return
    text = node.data
    start -= sum(1 for _ in takewhile(_SPACES.match, reversed(text[:start])))
    end += sum(1 for _ in takewhile(_SPACES.match, text[end:]))

    def shown(run: re.Match[str]) -> str:
        count, is_last = len(run[0]), start + run.end() == len(text)
        spaces = " " if count == 1 and start + run.start() else ("\xa0 " * count)[:count]
        return spaces[:-1] + "\xa0" if is_last else spaces

    if (new := _SPACES.sub(shown, text[start:end])) != text[start:end]:
        node.replace_data(start, len(new), new)
