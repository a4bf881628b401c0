"""Headings, lists and tables. Each function takes a block's content as marked text, and gives it its form."""

import re
from collections.abc import Callable
from functools import partial
from itertools import count

from wci_sim.distiller.outline.marks import (
    BAR,
    BLANKS,
    BREAK,
    CELL,
    DIALOG,
    DIALOG_END,
    HEADING,
    ITEM,
    NOTICE,
    SPACE,
    SPAN,
)
from wci_sim.dom.syntax.numbers import parse_integer
from wci_sim.reading import Block

Shape = Callable[[Block, str], str]

_BULLET = f"{ITEM}- "
_ITEM_ON_ONE_LINE = 300
_CELL_ON_ONE_LINE = 600
"""Longer content keeps its lines."""
_WIDEST_SPAN = 50
_HAS_FORM = re.compile(f"[{HEADING}{BAR}{NOTICE}{ITEM}{SPACE}{DIALOG}]")
_LAYS_OUT = re.compile(f"[{HEADING}{BAR}{NOTICE}{DIALOG}]")
_HAS_BLOCKS = re.compile(f"[{BREAK}{CELL}]")
_DIALOG_EDGE = re.compile(f"([{DIALOG}{DIALOG_END}])")


def dialogs_first(marked: str) -> str:
    """The text with each open dialog moved to the top."""
    if DIALOG not in marked:
        return marked
    dialogs, rest, depth = list[str](), list[str](), 0
    for piece in _DIALOG_EDGE.split(marked):
        if piece == DIALOG:
            depth += 1
        elif piece == DIALOG_END:
            depth -= 1
        else:
            (dialogs if depth else rest).append(piece)
    page = BREAK.join(rest)
    return BREAK.join([*dialogs, f"{NOTICE}end of the dialog" if page.strip(BLANKS) else "", page])


def _heading(level: int, block: Block, text: str) -> str:
    if not (text := text.strip(BLANKS)) or _LAYS_OUT.search(text):
        return f"{BREAK}{text}{BREAK}"
    return f"{BREAK}{HEADING * level} {text.replace(BREAK, ' ')}{BREAK}"


def _declared_heading(block: Block, text: str) -> str:
    return _heading(min(max(_number(block, "aria-level", 2), 1), 6), block, text)


def _item(block: Block, text: str) -> str:
    text = text.strip(BLANKS)
    if _HAS_FORM.search(text):
        text = text.replace(ITEM, ITEM + SPACE * 2)
        if _HAS_FORM.match(text):
            return f"{BREAK}{text}{BREAK}"
    elif len(text) <= _ITEM_ON_ONE_LINE:
        text = text.replace(BREAK, " ")
    return f"{BREAK}{_BULLET}{text}{BREAK}" if text else BREAK


def _numbered(block: Block, text: str) -> str:
    before, *items = text.split(_BULLET)
    step = 1 if block.attr("reversed") is None else -1
    numbers = count(_number(block, "start", 1 if step > 0 else len(items)), step)
    return "".join([BREAK, before, *(f"{ITEM}{next(numbers)}. {item}" for item in items), BREAK])


def _cell(block: Block, text: str) -> str:
    text = text.strip(BLANKS)
    if _LAYS_OUT.search(text) or (len(text) > _CELL_ON_ONE_LINE and BREAK in text):
        return f"{BREAK}{text}{BREAK}"
    text = text.replace(BREAK, " ").replace(CELL, " ").replace("|", "\\|")
    if not (block.attr("rowspan") or block.attr("colspan")):
        return CELL + text
    start = CELL + SPAN * (min(_number(block, "rowspan", 1), _WIDEST_SPAN) - 1)
    return start + text + start * (min(_number(block, "colspan", 1), _WIDEST_SPAN) - 1)


def _row(block: Block, text: str) -> str:
    text = text.strip(BLANKS)
    if BREAK in text or not text.startswith(CELL) or not text.strip(BLANKS + CELL + SPAN):
        # The table only lays the page out.
        return BREAK + text.replace(CELL, BREAK).replace(SPAN, "") + BREAK
    return f"{BREAK}{text.replace(CELL, f' {BAR} ')} {BAR}{BREAK}"


def _rows(block: Block, text: str) -> str:
    """Keep the columns in line below a cell that spans rows."""
    lines = text.split(BREAK) if SPAN in text else [text]
    reach: dict[int, int] = {}
    for number, line in enumerate(lines):
        if (reach or SPAN in line) and line.lstrip().startswith(BAR):
            cells = line.split(BAR)[1:-1]
            for column in sorted(reach):
                cells.insert(column, " ")
            reach = {column: rows - 1 for column, rows in reach.items() if rows > 1}
            reach |= {column: cell.count(SPAN) for column, cell in enumerate(cells) if SPAN in cell}
            lines[number] = BAR.join(["", *cells, ""]).replace(SPAN, "")
    return BREAK.join(["", *lines, ""])


def _dialog(block: Block, text: str) -> str:
    return f"{BREAK}{DIALOG}{text.strip(BLANKS)}{DIALOG_END}{BREAK}" if text.strip(BLANKS) else BREAK


def _struck(block: Block, text: str) -> str:
    """An old price must not pass for the price."""
    return text.replace(words, f"~~{words}~~", 1) if (words := text.strip()) and not _HAS_BLOCKS.search(text) else text


def _raised(block: Block, text: str) -> str:
    """Nor ten squared for a hundred and two."""
    return f"^{text}" if text[:1].isdigit() else text


def _number(block: Block, name: str, default: int) -> int:
    number = parse_integer(text) if (text := block.attr(name)) else None
    return default if number is None else number


BY_TAG: dict[str, Shape] = {
    **{f"h{level}": partial(_heading, level) for level in range(1, 7)},
    **dict.fromkeys(("td", "th"), _cell),
    **dict.fromkeys(("thead", "tbody", "tfoot"), _rows),
    **dict.fromkeys(("del", "s", "strike"), _struck),
    "sup": _raised,
    "tr": _row,
    "li": _item,
    "ol": _numbered,
    "dialog": _dialog,
}
INLINE = (_struck, _raised)
"""The shapes that leave it to the style to set an element apart."""
BY_ROLE: dict[str | None, Shape] = {
    **dict.fromkeys(("cell", "gridcell", "columnheader", "rowheader"), _cell),
    **dict.fromkeys(("dialog", "alertdialog"), _dialog),
    "row": _row,
    "heading": _declared_heading,
    "listitem": _item,
}
