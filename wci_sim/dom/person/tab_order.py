"""Where Tab goes: https://html.spec.whatwg.org/multipage/interaction.html#sequential-focus-navigation"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from wci_sim.dom import popovers
from wci_sim.dom.editing import editor_for
from wci_sim.dom.element import Element
from wci_sim.dom.forms.input import InputElement
from wci_sim.dom.frames import FrameElement
from wci_sim.dom.interactive import SummaryElement
from wci_sim.dom.search import Search

if TYPE_CHECKING:
    from wci_sim.dom.document import Document

_MAY_BE_STOPS = Search("a,area,audio,button,iframe,input,select,summary,textarea,video,[contenteditable],[tabindex]")


def next_stop(focused: Element, *, is_backward: bool) -> Element | None:
    """`focused` is the body when nothing has the focus. None when the focus would leave the page."""
    document = focused.owner_document
    stop = _stop_after(
        document, document.focus_state.starting_point if focused is document.body else focused, is_backward
    )
    if stop is None and document.frame_element is not None:
        return next_stop(document.frame_element, is_backward=is_backward)
    while isinstance(stop, FrameElement) and stop.content_document is not None:
        if (inner := _stop_after(stop.content_document, None, is_backward)) is None:
            break
        stop = inner
    return stop


def _stop_after(document: Document, start: Element | None, is_backward: bool) -> Element | None:
    stops = [each for each in _MAY_BE_STOPS.flat(document) if each.tab_index >= 0]
    start = start if start is not None and start.is_connected else None
    # A start that is no stop itself has no rank, so the nearest stop in the tree comes next.
    order = _rank if start is None or _has_rank(start) else _place
    if document.has_shadow_trees or document.open_popovers or any(each.tab_index for each in stops):
        stops.sort(key=order)
    everything = stops[::-1] if is_backward else stops
    for each in everything if start is None else _ahead_of(start, stops, order, is_backward):
        if _is_stop(each, start):
            return each
        if order is _place and each.local_name == "select":  # To Chromium, even one that takes no focus has a rank.
            return _stop_after(document, each, is_backward)
    return None


def _ahead_of(
    start: Element, stops: list[Element], order: Callable[[Element], Any], is_backward: bool
) -> Iterator[Element]:
    if is_backward:
        ahead = stops[: bisect_left(stops, order(start), key=order)][::-1]
    else:
        ahead = stops[bisect_right(stops, order(start), key=order) :]
    *inner, outermost = owners = list(_owners(start))
    if order is _place and (scope := next(filter(_is_scope, owners[1:]), None)):
        ahead = _through_scope(scope, stops, ahead, is_backward)
    if is_backward or start.owner_document.frame_element or _has_rank(outermost):
        yield from ahead
        return
    if inner:
        yield from (each for each in ahead if outermost in _owners(each))
        ahead = sorted((each for each in stops if _place(each)[0] > _place(outermost)[0]), key=_place)
    yield from ahead
    yield from sorted(stops, key=lambda each: (each.tab_index, _place(each)))  # Chromium starts again from the lowest.


def _through_scope(scope: Element, stops: list[Element], ahead: list[Element], is_backward: bool) -> list[Element]:
    """From a start without a rank, Chromium tries the rest of its scope, then all of it, then goes on by rank."""
    inside = [each for each in stops if each is not scope and scope in _owners(each)]
    onward = [each for each in ahead if each in inside] + ([] if is_backward else list(filter(_turn, inside)))
    outside = sorted((each for each in stops if each not in inside), key=_rank)
    index = bisect_right(outside, _rank(scope), key=_rank)
    return onward + (outside[:index][::-1] if is_backward else outside[index:])


def tab_to(document: Document, stop: Element | None) -> None:
    """Arriving by Tab selects an input's text."""
    if isinstance(stop, InputElement) and (editor := editor_for(stop)) is not None:
        editor.select_all()
    focus = (document.top_document if stop is None else stop.owner_document).focus_state
    focus.move_to(stop)
    focus.starting_point = stop


def _owners(element: Element) -> Iterator[Element]:
    """The element and, outwards, each that has an order of its own around it. A popover follows its button."""
    yield element
    seen, node = {element}, element
    while (outer := popovers.opener_of(node) or node.flat_parent) is not None and outer not in seen:
        if outer is not node.flat_parent or _is_scope(outer):
            yield outer
        seen.add(node := outer)


def _has_rank(element: Element) -> bool:
    return element.tab_index >= 0 or (_is_scope(element) and not element.wants_focus)


def _is_scope(element: Element) -> bool:
    return element.shadow is not None or element.local_name in ("details", "slot")


def _place(element: Element) -> list[Any]:
    return [each.flat_position() for each in _owners(element)][::-1]


def _rank(element: Element) -> list[Any]:
    return [(_turn(each), each.flat_position()) for each in _owners(element)][::-1]


def _turn(element: Element) -> int:
    is_summary = isinstance(element, SummaryElement) and element.is_in_charge()
    return 0 if is_summary else max(element.tab_index, 0) or 2**31


def _is_stop(element: Element, start: Element | None) -> bool:
    if not element.is_focusable or (element.shadow is not None and element.shadow.delegates_focus):
        return False
    closed = (each for each in _owners(element) if _is_scope(each) and each.wants_focus and each.tab_index < 0)
    if any(not each.flat_contains(start) for each in closed):
        return False
    if isinstance(element, InputElement) and element.kind.is_exclusive:
        # A group of radios is one stop: the checked one, or else the last to have had the focus.
        members, checked = element.radio_group().unordered, element.checked_in_group
        if checked is not None and checked.is_focusable and checked.tab_index >= 0:
            return checked is element
        visited = (each for each in element.owner_document.focus_state.latest if each in members)
        return next((each for each in visited if each.is_focusable), element) is element
    return True
