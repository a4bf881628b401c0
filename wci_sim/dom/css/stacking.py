"""What lies over a dialog that only says it is modal. Libraries put its menus and lists elsewhere in the page."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wci_sim.dom.css.styles import Styles
    from wci_sim.dom.element import Element

_WRAPPERS = 4
"""How deep in plain boxes a popup is looked for."""


def stacked_over(styles: Styles, dialog: Element) -> Iterator[Element]:
    """The boxes beside a dialog that are out of the flow, and that a browser would paint after it."""
    level = 0
    for inner, outer in pairwise(dialog.flat_lineage()):
        level = _level(styles, inner) or level
        lowest = level + 1
        for sibling in outer.flat_child_elements():
            if sibling is inner:
                lowest = level
            else:
                yield from _floating(styles, sibling, lowest, _WRAPPERS)


def _floating(styles: Styles, element: Element, lowest: int, depth: int) -> Iterator[Element]:
    style = styles.of(element)
    is_out_of_flow = style.is_visible and style.values["position"] in ("absolute", "fixed")
    level = _level(styles, element) if is_out_of_flow else None
    if is_out_of_flow and (level or 0) >= lowest:
        yield element
    elif level is None and depth and style.shows_children:
        for child in element.flat_child_elements():
            yield from _floating(styles, child, lowest, depth - 1)


def _level(styles: Styles, element: Element) -> int | None:
    written = "" if styles.of(element).values["position"] == "static" else styles.value(element, "z-index")
    return int(written) if written.removeprefix("-").isdecimal() and len(written) < 20 else None
