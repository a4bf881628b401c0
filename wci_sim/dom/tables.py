"""The rows and cells of a table: https://html.spec.whatwg.org/multipage/tables.html#the-table-element"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

from wci_sim.dom.element import Element
from wci_sim.dom.node import Node
from wci_sim.errors import DomError

_CELLS = ("td", "th")
_Items = Callable[[int], Iterator[Element]]
"""Rows or cells: forwards for 1, and backwards for -1."""


def children_named(parent: Element, *names: str) -> list[Element]:
    return list(_each_child(parent, names))


def rows(parent: Element) -> list[Element]:
    """Those of a table, head first and foot last, or of one of its sections."""
    return list(_each_row(parent))


def cells(row: Element) -> list[Element]:
    return children_named(row, *_CELLS)


def row_index(row: Element) -> int:
    table = next((each for each in row.ancestors() if each.local_name == "table"), None)
    return _index(row, [] if table is None else rows(table))


def section_row_index(row: Element) -> int:
    return _index(row, [] if row.parent_element is None else rows(row.parent_element))


def cell_index(cell: Element) -> int:
    return _index(cell, [] if cell.parent_element is None else cells(cell.parent_element))


def create_head(table: Element) -> Element:
    following = next((each for each in table.children if each.local_name not in ("caption", "colgroup")), None)
    return table.first_child_named("thead") or _add_section("thead", table, following)


def create_body(table: Element) -> Element:
    bodies = children_named(table, "tbody")
    return _add_section("tbody", table, bodies[-1].next_sibling if bodies else None)


def create_foot(table: Element) -> Element:
    return table.first_child_named("tfoot") or _add_section("tfoot", table, None)


def insert_row(parent: Element, index: int | None) -> Element:
    if parent.local_name == "table" and next(_each_row(parent), None) is None:
        bodies = children_named(parent, "tbody")
        parent = bodies[-1] if bodies else parent.append_child(parent.owner_document.create_element("tbody"))
    return _insert("tr", parent, partial(_each_row, parent), index)


def insert_cell(row: Element, index: int | None) -> Element:
    return _insert("td", row, partial(_each_child, row, _CELLS), index)


def delete_row(parent: Element, index: int) -> None:
    _delete(partial(_each_row, parent), index)


def delete_cell(row: Element, index: int) -> None:
    _delete(partial(_each_child, row, _CELLS), index)


def _each_child(parent: Element, names: tuple[str, ...], step: int = 1) -> Iterator[Element]:
    children: Any = parent._child_list()
    in_order = children if step > 0 else reversed(children)
    return (child for child in in_order if child.node_type == Node.ELEMENT_NODE and child.local_name in names)


def _each_row(parent: Element, step: int = 1) -> Iterator[Element]:
    """Lazily, and from either end, so that a loop which adds or deletes one row at a time is not quadratic."""
    if parent.local_name != "table":
        return _each_child(parent, ("tr",), step)
    groups = (("thead",), ("tbody", "tr"), ("tfoot",))[::step]
    parts = (part for names in groups for part in _each_child(parent, names, step))
    return chain.from_iterable((part,) if part.local_name == "tr" else _each_row(part, step) for part in parts)


def _delete(items: _Items, index: int) -> None:
    item = next(items(-1), None) if index == -1 else _at(items, index)
    if item is not None:
        item.remove()
    elif index != -1:
        raise _out_of_range(index)


def _at(items: _Items, index: int) -> Element | None:
    return next(islice(items(1), index, None), None) if index >= 0 else None


def _add_section(name: str, table: Element, following: Node | None) -> Element:
    return table.insert_before(table.owner_document.create_element(name), following)


def _insert(name: str, parent: Element, items: _Items, index: int | None) -> Element:
    element = parent.owner_document.create_element(name)
    if index is not None and (following := _at(items, index)) is not None:
        following.before(element)
    elif index in (None, -1) or index == len(list(items(1))):
        last = next(items(-1), None)
        ((last and last.parent_element) or parent).append(element)
    else:
        raise _out_of_range(index)
    return element


def _index(item: Element, items: list[Element]) -> int:
    return items.index(item) if item in items else -1


def _out_of_range(index: int | None) -> DomError:
    return DomError("IndexSizeError", f"there is no row or cell at the index {index}")
