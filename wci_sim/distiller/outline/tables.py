"""A table's rows, from the blocks of their cells."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from wci_sim.distiller.outline import shapes
from wci_sim.distiller.outline.marks import BLANKS, BREAK, NEXT_CELL, OURS
from wci_sim.reading import Block, blocks_in
from wci_sim.reading.blocks import FRAME_TAGS

if TYPE_CHECKING:
    from wci_sim.distiller.outline.text_printer import TextPrinter

GRID_ROLES = ("grid", "table", "treegrid")
_BAR = f" {OURS}| "
_WIDEST_SPAN = 50


class Row:
    def __init__(self, printer: TextPrinter, block: Block) -> None:
        self.texts = [""]
        """What stands before the first cell, and then each cell."""
        self.spans: dict[int, int] = {}
        """How many more rows a cell reaches into, by its place in `texts`."""
        self._add(printer, block)
        self.texts[-1] = self.texts[-1].rstrip(BLANKS)

    @property
    def is_layout(self) -> bool:
        """Whether the table only lays the page out."""
        cells = "".join(self.texts[1:])
        return BREAK in cells or not cells.strip(BLANKS) or bool(self.texts[0].strip(BLANKS))

    def __str__(self) -> str:
        if self.is_layout:
            return f"{BREAK}{BREAK.join(self.texts)}{BREAK}"
        return f"{BREAK}{OURS}| {_BAR.join(self.texts[1:])} |{BREAK}"

    def _add(self, printer: TextPrinter, block: Block) -> None:
        texts, start, before = self.texts, len(self.texts) - 1, self.texts[-1]
        texts[start] = ""
        printer.enter(block)
        for part in block.parts:
            if isinstance(part, str):
                texts[-1] += shapes.spaced(block, part)
            elif shapes.shape_of(part) is shapes.cell:
                self._add_cell(part, printer.print(part))
            elif shapes.shape_of(part) is None and shapes.cell in map(shapes.shape_of, blocks_in(part.parts)):
                texts[-1] += BREAK * part.style.is_block
                self._add(printer, part)
                texts[-1] += BREAK * part.style.is_block
            else:
                texts[-1] += printer.print(part)
        if block.kind or not block.is_plain:
            texts[start:] = printer.with_node(block, NEXT_CELL.join(texts[start:])).split(NEXT_CELL)
        texts[start] = before + texts[start]

    def _add_cell(self, cell: Block, text: str) -> None:
        self.texts.append(text)
        if cell.attr("rowspan") or cell.attr("colspan"):
            rows, columns = (min(shapes.number(cell, name, 1), _WIDEST_SPAN) - 1 for name in ("rowspan", "colspan"))
            first = len(self.texts) - 1
            self.texts += [""] * columns
            self.spans |= dict.fromkeys(range(first, len(self.texts)), rows) if rows > 0 else {}


def by_index(printer: TextPrinter, grid: Block) -> dict[Block, str]:
    """What to print for each row, if the grid has pinned columns apart from the rest, or has its rows out of order."""
    found = [(shapes.number(each, "aria-rowindex", 0), each) for each in _indexed_rows(grid)]
    if all(first[0] < second[0] for first, second in pairwise(found)):
        return {}
    rows: dict[int, Row] = {}
    places = []
    for index, block in found:
        row = printer.row(block)
        if (whole := rows.setdefault(index, row)) is row:
            places.append(block)
        else:
            whole.texts[-1] += row.texts[0].strip(BLANKS)
            whole.texts += row.texts[1:]
    in_order = {block: str(rows[index]) for block, index in zip(places, sorted(rows), strict=True)}
    return {block: in_order.get(block, "") for _, block in found}


def _indexed_rows(block: Block) -> Iterator[Block]:
    for part in block.parts:
        if isinstance(part, Block) and not part.style.out_of_view and part.attr("role") not in GRID_ROLES:
            if shapes.shape_of(part) is not shapes.row:
                yield from _indexed_rows(part) if part.tag not in FRAME_TAGS else ()
            elif shapes.number(part, "aria-rowindex", 0):
                yield part


def in_line(printer: TextPrinter, group: Block) -> str:
    """A group of rows, with the columns kept in line below a cell that spans rows."""
    texts = [part if isinstance(part, str) else printer.print(part) for part in group.parts]
    reach: dict[int, int] = {}
    for number, part in enumerate(group.parts):
        if isinstance(part, str) or not (part.spans_rows or reach) or shapes.shape_of(part) is not shapes.row:
            continue
        if not (row := printer.row(part)).is_layout:
            places = list(range(len(row.texts)))
            for column in sorted(reach):
                row.texts.insert(column, "")
                places.insert(column, 0)
            reach = {column: rows - 1 for column, rows in reach.items() if rows > 1}
            reach |= {column: row.spans[own] for column, own in enumerate(places) if own in row.spans}
            texts[number] = str(row)
    return "".join(texts)
