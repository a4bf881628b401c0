"""Headings, items, cells and the like. Each shape takes a block's content as marked text, and gives it its form."""

from collections.abc import Callable
from functools import partial

from wci_sim.distiller.outline.marks import BLANKS, BREAK, DIALOG, INDENT, OURS, SPACE
from wci_sim.dom.syntax.numbers import parse_integer
from wci_sim.reading import Block, blocks_in

Shape = Callable[[Block, str], str]

BULLET = f"{BREAK}{INDENT}- "
_ITEM_ON_ONE_LINE = 300
_CELL_ON_ONE_LINE = 600
"""Longer content keeps its lines."""


def shape_of(block: Block) -> Shape | None:
    return (None if block.is_plain else _BY_ROLE.get(block.attr("role"))) or BY_TAG.get(block.tag)


def shaped(block: Block, shape: Shape | None, text: str) -> str:
    """A block's content, in the form that its style and its shape give it."""
    style = block.style
    if style.white_space != "collapse":
        text = spaced(block, text)
    if shape is not None:
        text = shape(block, text)
        if shape is not _struck and shape is not _raised:
            return text
    if style.is_block:
        return f"{BREAK}{text}{BREAK}"
    return text if style.display in ("inline", "contents") else f" {text} "


def spaced(block: Block, text: str) -> str:
    """With marks for the white space that the block's style keeps."""
    if block.style.white_space == "preserve":
        text = text.replace("\t", "    ").replace("  ", SPACE * 2)
        text = text.replace(f" {SPACE}", SPACE * 2).replace(f"{SPACE} ", SPACE * 2)
    return text if block.style.white_space == "collapse" else text.replace("\n", BREAK)


def number(block: Block, name: str, default: int) -> int:
    found = parse_integer(text) if (text := block.attr(name)) else None
    return default if found is None else found


def item(block: Block, text: str) -> str:
    text = text.strip(BLANKS)
    if INDENT in text or OURS in text or SPACE in text:
        text = text.replace(INDENT, INDENT + SPACE * 2)
        if text.startswith((INDENT, OURS, SPACE)):
            return f"{BREAK}{text}{BREAK}"
    elif len(text) <= _ITEM_ON_ONE_LINE:
        text = text.replace(BREAK, " ")
    return f"{BULLET}{text}{BREAK}" if text else BREAK


def cell(block: Block, text: str) -> str:
    text = text.strip(BLANKS)
    if OURS in text or (len(text) > _CELL_ON_ONE_LINE and BREAK in text):
        return f"{BREAK}{text}{BREAK}"
    return " " + text.replace(BREAK, " ").replace("|", "\\|")


def dialog(block: Block, text: str) -> str:
    return f"{DIALOG}{text}{BREAK}" if text.strip(BLANKS) else BREAK


def _apart(block: Block, text: str) -> str:
    return f"{BREAK}{text}{BREAK}"


# What these hold is put in its form as it is printed.
numbered, row, rows = (partial(_apart) for _ in range(3))


def _heading(level: int, block: Block, text: str) -> str:
    if not (text := text.strip(BLANKS)) or OURS in text:
        return f"{BREAK}{text}{BREAK}"
    return f"{BREAK}{OURS}{'#' * level} {text.replace(BREAK, ' ')}{BREAK}"


def _declared_heading(block: Block, text: str) -> str:
    return _heading(min(max(number(block, "aria-level", 2), 1), 6), block, text)


def struck_out(text: str) -> str:
    """An old price must not pass for the price."""
    return text.replace(words, f"~~{words}~~", 1) if (words := text.strip()) and BREAK not in text else text


def _struck(block: Block, text: str) -> str:
    is_done = "~~" in text and any(each.style.is_struck for each in blocks_in([block]))
    return text if is_done else struck_out(text)


def _raised(block: Block, text: str) -> str:
    """Nor ten squared for a hundred and two."""
    return f"^{text}" if text[:1].isdigit() else text


BY_TAG: dict[str, Shape] = {
    **{f"h{level}": partial(_heading, level) for level in range(1, 7)},
    **dict.fromkeys(("td", "th"), cell),
    **dict.fromkeys(("thead", "tbody", "tfoot"), rows),
    **dict.fromkeys(("del", "s", "strike"), _struck),
    "sup": _raised,
    "tr": row,
    "li": item,
    "ol": numbered,
    "dialog": dialog,
}
_BY_ROLE: dict[str | None, Shape] = {
    **dict.fromkeys(("cell", "gridcell", "columnheader", "rowheader"), cell),
    **dict.fromkeys(("dialog", "alertdialog"), dialog),
    "row": row,
    "heading": _declared_heading,
    "listitem": item,
}
