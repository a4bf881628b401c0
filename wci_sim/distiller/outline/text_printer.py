"""Printing a page's blocks as the text that it shows. Each block's text is made from its parts' alone."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import count

from wci_sim.distiller.outline import shapes, tables
from wci_sim.distiller.outline.marks import BREAK, DIALOG, INDENT, NOTICE
from wci_sim.distiller.outline.shapes import BULLET, Shape, shape_of, shaped
from wci_sim.reading import Block
from wci_sim.reading.blocks import FRAME_TAGS, NOTICE_TAG
from wci_sim.semantics.kinds import FIELD_TAGS

_BETWEEN_STRUCK_TEXTS = re.compile(r"~~(\s*)~~")


class TextPrinter:
    """It needs nothing but the blocks, so it can print a page as it was long ago."""

    def __init__(self, *, with_values: bool, with_notices: bool = True) -> None:
        self._with_values, self._with_notices = with_values, with_notices

    def print(self, block: Block) -> str:
        """Marked text, which the block keeps for the next time."""
        if block.printer is not self:
            if block.style.out_of_view:  # What it holds may be placed elsewhere.
                inner = () if block.tag in FRAME_TAGS else block.parts
                block.printed = "".join([self.print(part) for part in inner if isinstance(part, Block)])
            elif (shape := shape_of(block)) is shapes.row:
                row = self.row(block)
                block.printed, block.spans_rows = str(row), bool(row.spans)
            else:
                block.printed = self._finish(block, shape, self._content(block, shape))
            block.printer = self
        return block.printed

    def row(self, block: Block) -> tables.Row:
        return tables.Row(self, block)

    def enter(self, block: Block) -> TextPrinter:
        """Comes before a block's parts, and gives their printer."""
        return self

    def with_node(self, block: Block, text: str) -> str:
        return text

    def _content(self, block: Block, shape: Shape | None) -> str:
        printer, text = self.enter(block), ""
        if shape is shapes.rows:
            return tables.in_line(self, block)
        if shape is shapes.numbered:
            is_reversed = block.attr("reversed") is not None
            first = shapes.number(block, "start", self._content(block, None).count(BULLET) if is_reversed else 1)
            return self._numbered(block, count(first, -1 if is_reversed else 1))
        if block.style.is_struck:
            texts = (shapes.struck_out(part) if isinstance(part, str) else printer.print(part) for part in block.parts)
            return _BETWEEN_STRUCK_TEXTS.sub(r"\1", "".join(texts))
        for part in block.parts:
            text += part if type(part) is str else printer.print(part)  # type: ignore[arg-type]
        return text

    def _numbered(self, block: Block, numbers: Iterator[int]) -> str:
        texts = []
        for part in block.parts:
            text = part if isinstance(part, str) else self.print(part)
            if isinstance(part, Block) and BULLET in text:
                if (shape := shape_of(part)) is shapes.item:
                    text = f"{BREAK}{INDENT}{next(numbers)}. {text.removeprefix(BULLET)}"
                elif part.tag not in FRAME_TAGS:
                    text = self._finish(part, shape, self._numbered(part, numbers))
            texts.append(text)
        return "".join(texts)

    def _finish(self, block: Block, shape: Shape | None, text: str) -> str:
        """From the text of a block's content to its own."""
        if block.tag == NOTICE_TAG:
            return NOTICE + text if self._with_notices else ""
        if block.tag in FRAME_TAGS:
            text = f"{BREAK}{text}{BREAK}" if block.style.is_visible else ""
        elif not text and block.style.is_visible:
            text = self._in_place_of_content(block)
        text = shaped(block, shape, self.with_node(block, text))
        # A dialog in it is closed, in a way that only a layout would show.
        return text.replace(DIALOG, BREAK) if block.attr("aria-hidden") == "true" else text

    def _in_place_of_content(self, block: Block) -> str:
        if block.tag == "br":
            return BREAK
        return f" {_shown_value(block)} " if block.tag in FIELD_TAGS and self._with_values else ""


def _shown_value(field: Block) -> str:
    """What a person reads in it."""
    if field.control is None:
        return ""
    if field.tag == "select":
        return ", ".join(option.label for option in field.control.options if option.is_selected)
    return field.control.held.get("value") or ""
