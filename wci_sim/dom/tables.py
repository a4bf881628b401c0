"""The rows and cells of a table: https://html.spec.whatwg.org/multipage/tables.html#the-table-element"""

from wci_sim.dom.element import Element
from wci_sim.dom.node import Node
from wci_sim.errors import DomError


def children_named(parent: Element, *names: str) -> list[Element]:
    return [child for child in parent.children if child.local_name in names]


def section(table: Element, name: str) -> Element | None:
    return next(iter(children_named(table, name)), None)


def rows(parent: Element) -> list[Element]:
    """Those of a table, head first and foot last, or of one of its sections."""
    parts = [part for names in (("thead",), ("tbody", "tr"), ("tfoot",)) for part in children_named(parent, *names)]
    return [row for part in parts for row in ([part] if part.local_name == "tr" else children_named(part, "tr"))]


def cells(row: Element) -> list[Element]:
    return children_named(row, "td", "th")


def row_index(row: Element) -> int:
    table = next((each for each in row.ancestors() if each.local_name == "table"), None)
    return _index(row, [] if table is None else rows(table))


def section_row_index(row: Element) -> int:
    return _index(row, [] if row.parent_element is None else rows(row.parent_element))


def cell_index(cell: Element) -> int:
    return _index(cell, [] if cell.parent_element is None else cells(cell.parent_element))


def create_head(table: Element) -> Element:
    following = next((each for each in table.children if each.local_name not in ("caption", "colgroup")), None)
    return section(table, "thead") or _add_section("thead", table, following)


def create_body(table: Element) -> Element:
    bodies = children_named(table, "tbody")
    return _add_section("tbody", table, bodies[-1].next_sibling if bodies else None)


def create_foot(table: Element) -> Element:
    return section(table, "tfoot") or _add_section("tfoot", table, None)


def insert_row(parent: Element, index: int | None) -> Element:
    siblings = rows(parent)
    if parent.local_name == "table" and not siblings:
        bodies = children_named(parent, "tbody")
        parent = bodies[-1] if bodies else parent.append_child(parent.owner_document.create_element("tbody"))
    return _insert("tr", parent, siblings, index)


def insert_cell(row: Element, index: int | None) -> Element:
    return _insert("td", row, cells(row), index)


def delete_at(items: list[Element], index: int) -> None:
    _check(index, len(items) - 1)
    if items:
        items[index].remove()


def _add_section(name: str, table: Element, following: Node | None) -> Element:
    return table.insert_before(table.owner_document.create_element(name), following)


def _insert(name: str, parent: Element, siblings: list[Element], index: int | None) -> Element:
    index = len(siblings) if index is None or index == -1 else index
    _check(index, len(siblings))
    element = parent.owner_document.create_element(name)
    if index < len(siblings):
        siblings[index].before(element)
    else:
        ((siblings[-1].parent_element if siblings else None) or parent).append(element)
    return element


def _index(item: Element, items: list[Element]) -> int:
    return items.index(item) if item in items else -1


def _check(index: int, greatest: int) -> None:
    if not -1 <= index <= greatest:
        raise DomError("IndexSizeError", f"the index {index} is outside the range from -1 to {greatest}")
