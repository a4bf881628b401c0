"""Printing a page's blocks as the text that it shows. Each block's text is made from its parts' alone."""

from __future__ import annotations

from wci_sim.distiller.outline import shapes
from wci_sim.distiller.outline.marks import BREAK, DIALOG, DIALOG_END, NOTICE, SPACE
from wci_sim.reading import Block
from wci_sim.reading.blocks import FRAME_TAGS, NOTICE_TAG
from wci_sim.reading.controls import FIELD_TAGS


class TextPrinter:
    """It needs nothing but the blocks, so it can print a page as it was long ago."""

    def __init__(self, *, with_values: bool, with_notices: bool = True) -> None:
        self._with_values, self._with_notices = with_values, with_notices

    def print(self, block: Block) -> str:
        """Marked text, which the block keeps for the next time."""
        if block.printer is self:
            return block.printed
        text = ""
        for part in block.parts:
            text += part if isinstance(part, str) else self.print(part)
        block.printer, block.printed = self, self.finish(block, text)
        return block.printed

    def finish(self, block: Block, text: str) -> str:
        """From the text of a block's content to its own."""
        tag = block.tag
        if block.is_plain:
            return shaped(block, text or self._in_place_of_content(block) if block.style.is_visible else text)
        if tag == NOTICE_TAG:
            return NOTICE + text if self._with_notices else ""
        if tag in FRAME_TAGS:
            text = f"{BREAK}{text}{BREAK}" if block.style.is_visible else ""
        elif not text and block.style.is_visible:
            text = self._in_place_of_content(block)
        text = shaped(block, self._with_node(block, text))
        if block.attr("aria-hidden") == "true":  # A dialog in it is closed, in a way that only a layout would show.
            return text.replace(DIALOG, "").replace(DIALOG_END, "")
        return text

    def _in_place_of_content(self, block: Block) -> str:
        if block.tag == "br":
            return BREAK
        return f" {_shown_value(block)} " if block.tag in FIELD_TAGS and self._with_values else ""

    def _with_node(self, block: Block, text: str) -> str:
        return text


def shaped(block: Block, text: str) -> str:
    """A block's content, in the form that its style and its shape give it."""
    style = block.style
    if style.white_space != "collapse":
        text = text.replace("\n", BREAK)
        if style.white_space == "preserve":
            text = text.replace("\t", "    ").replace("  ", SPACE * 2)
            text = text.replace(f" {SPACE}", SPACE * 2).replace(f"{SPACE} ", SPACE * 2)
    shape = None if block.is_plain else shapes.BY_ROLE.get(block.attr("role"))
    if (shape := shape or shapes.BY_TAG.get(block.tag)) is not None:
        text = shape(block, text)
        if shape not in shapes.INLINE:
            return text
    if style.is_block:
        return f"{BREAK}{text}{BREAK}"
    return text if style.display in ("inline", "contents") else f" {text} "


def _shown_value(field: Block) -> str:
    """What a person reads in it."""
    if field.control is None:
        return ""
    if field.tag == "select":
        return ", ".join(option.label for option in field.control.options if option.is_selected)
    return field.control.held.get("value") or ""
