"""Showing and hiding popovers: https://html.spec.whatwg.org/multipage/popover.html"""

from __future__ import annotations

from typing import TYPE_CHECKING

from wci_sim.dom.event_types import ToggleEvent
from wci_sim.dom.text import ascii_lower

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.element import Element


def is_open(popover: Element) -> bool:
    return popover in popover._document.open_popovers and popover.has_attribute("popover")


def show(popover: Element, source: Element | None) -> None:
    """`source` is the button that asked. An automatic popover closes those that hold neither it nor that button."""
    document = popover._document
    closes_itself = _is_automatic(popover)
    if closes_itself:
        holders = [each for each in _automatic(popover) if each.flat_contains(popover) or each.flat_contains(source)]
        _hide_above(popover, holders[-1] if holders else None)
    popover._will_change()
    popover._opener = source
    is_first = closes_itself and not _automatic(popover)
    document.open_popovers = {**document.open_popovers, popover: document.focused_element if is_first else None}
    document._report_top_layer(popover)
    asking = (each for each in (popover, *popover.descendants()) if each.has_attribute("autofocus"))
    if (first := next((each for each in asking if each.is_focusable), None)) is not None:
        first.focus()
    popover.fire("toggle", ToggleEvent, old_state="closed", new_state="open")


def hide(popover: Element, *, returns_focus: bool = True) -> None:
    document = popover._document
    if _is_automatic(popover):
        _hide_above(popover, popover)
    focused_before = document.open_popovers.get(popover)
    document.open_popovers = {each: before for each, before in document.open_popovers.items() if each is not popover}
    document._report_top_layer(popover)
    if returns_focus and focused_before is not None and popover.flat_contains(document.focused_element):
        focused_before.focus()
    popover.fire("toggle", ToggleEvent, old_state="open", new_state="closed")


def opener_of(element: Element) -> Element | None:
    """The button that opened a popover that is showing."""
    return element._opener if element._opener is not None and is_open(element) else None


def topmost(document: Document) -> Element | None:
    """The popover that Escape closes."""
    return next(filter(_is_automatic, reversed(document.open_popovers)), None)


def dismiss_outside(pressed: Element) -> None:
    """A press of the mouse closes the automatic popovers that it is neither in nor on the button of."""
    if pressed._document.open_popovers:
        around = list(pressed.flat_lineage())
        around += filter(None, [getattr(each, "commanded_element", None) for each in around])
        _hide_above(pressed, next((each for each in reversed(_automatic(pressed)) if each in around), None))


def _hide_above(element: Element, last_kept: Element | None) -> None:
    for popover in reversed(_automatic(element)):
        if popover is last_kept:
            break
        hide(popover, returns_focus=False)


def _automatic(element: Element) -> list[Element]:
    return list(filter(_is_automatic, element._document.open_popovers))


def _is_automatic(popover: Element) -> bool:
    return ascii_lower(popover.attr("popover") or "") in ("", "auto", "hint")
