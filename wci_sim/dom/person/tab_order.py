"""Where Tab goes: https://html.spec.whatwg.org/multipage/interaction.html#sequential-focus-navigation"""

from __future__ import annotations

from bisect import bisect_left
from typing import TYPE_CHECKING

from wci_sim.dom.editing import editor_for
from wci_sim.dom.element import Element
from wci_sim.dom.forms.input import InputElement

if TYPE_CHECKING:
    from wci_sim.dom.document import Document

_MAY_BE_STOPS = "a,area,audio,button,iframe,input,object,select,summary,textarea,video,[contenteditable],[tabindex]"


def next_stop(focused: Element, *, is_backward: bool) -> Element | None:
    """`focused` is the body when nothing has the focus. None when the focus would leave the page."""
    document = focused.owner_document
    start = document._focus.starting_point if focused is document.body else focused
    elements = document.query_selector_all(_MAY_BE_STOPS)
    ordered = sorted((each for each in elements if each.tab_index >= 0), key=_rank)
    ordered = ordered[::-1] if is_backward else ordered
    if start is None or not start.is_connected:
        ahead = ordered
    elif start in ordered:
        ahead = ordered[ordered.index(start) + 1 :]
    else:
        # From what is no stop itself, the nearest stop in the tree comes next, whatever its rank.
        place = bisect_left(elements, start.tree_position(), key=Element.tree_position)
        ahead = elements[:place][::-1] if is_backward else elements[place:]
    return next((each for each in ahead if each is not start and _is_stop(each, focused)), None)


def tab_to(document: Document, stop: Element | None) -> None:
    """Arriving by Tab selects an input's text."""
    if isinstance(stop, InputElement) and (editor := editor_for(stop)) is not None:
        editor.select_all()
    document._focus.move_to(stop)
    if stop is None:
        document._focus.starting_point = None


def _rank(element: Element) -> int:
    return element.tab_index or 2**31


def _is_stop(element: Element, focused: Element) -> bool:
    if element.tab_index < 0 or not element.is_focusable:
        return False
    if isinstance(element, InputElement) and element.kind.is_exclusive:
        # A group of radios is one stop.
        return focused not in element._group().members and element.checked_in_group in (None, element)
    return True
