"""Why a person cannot get at an element, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wci_sim.dom.css.cascade import ATTRIBUTES
from wci_sim.dom.css.computed import FADED, OFF_SCREEN, SLID_OFF
from wci_sim.dom.css.properties import SHOWING
from wci_sim.dom.text import collapse_whitespace

if TYPE_CHECKING:
    from wci_sim.dom.css.styles import Styles
    from wci_sim.dom.element import Element

_OUT_OF_VIEW = {FADED: "faded out", OFF_SCREEN: "off the screen", SLID_OFF: "off the screen"}


def obstacle(styles: Styles, element: Element) -> str | None:
    style = styles.of(element)
    if style.is_within_reach:
        reach = styles.within_reach
        is_behind = reach and set(reach).isdisjoint(element.flat_lineage())
        return f"it is behind the modal dialog {_named(reach[0])}" if is_behind else _around_frame(element)
    if not element.is_connected:
        return "it is not in the page"
    lineage = list(element.flat_lineage())
    if not style.is_rendered:
        culprit = next(each for each in reversed(lineage) if not styles.of(each).is_rendered)
        if styles.of(culprit).display != "none" and (parent := culprit.flat_parent) is not None:
            state = "is closed" if styles.of(parent).picks_children else "does not show its content"
            return f"it is inside {_named(parent)}, which {state}"
        state = _hidden_by(styles, culprit, "display")
    elif not style.is_visible:
        culprit = _outermost([styles.of(each).is_visible for each in lineage], lineage)
        state = _hidden_by(styles, culprit, "visibility")
    elif style.out_of_view:
        culprit = _outermost([not styles.of(each).out_of_view for each in lineage], lineage)
        state = _OUT_OF_VIEW.get(style.out_of_view, "folded to nothing")
    else:
        culprit, state = _outermost([not styles.of(each).is_inert for each in lineage], lineage), "inert"
    return f"it is {state}" if culprit is element else f"it is inside {_named(culprit)}, which is {state}"


def _around_frame(element: Element) -> str | None:
    frame = element.owner_document.frame_element
    outer = frame and obstacle(frame.owner_document.styles, frame)
    return f"it is in a frame, and {outer}" if outer else None


def _outermost(is_free: list[bool], lineage: list[Element]) -> Element:
    """Where an inherited state begins."""
    return lineage[[*is_free, True].index(True) - 1]


def _hidden_by(styles: Styles, element: Element, name: str) -> str:
    winner = styles.winners(element, SHOWING).get(name)
    if winner is None or winner.source.level <= ATTRIBUTES:
        return "closed" if element.local_name == "dialog" or element.attr("popover") is not None else "hidden"
    selector = collapse_whitespace(winner.source.entry.selector_text)[:80]
    return f"hidden by the style rule {selector!r}" if selector else "hidden by its style attribute"


def _named(element: Element) -> str:
    name = next((name for name in ("id", "aria-label", "class") if element.attr(name)), None)
    return f"<{element.local_name}{f' {name}={(element.attr(name) or name)[:60]!r}' if name else ''}>"
