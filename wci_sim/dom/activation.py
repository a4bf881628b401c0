"""What a click does: https://html.spec.whatwg.org/multipage/interaction.html#activation

Chromium differs from the standard: the click goes to the nearest element that has something to do with it, so a
`type=button` inside a link follows the link.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from wci_sim.dom.events import EventTarget, MouseEvent

if TYPE_CHECKING:
    from wci_sim.dom.element import Element


def click(element: Element) -> None:
    if element._is_being_clicked or element.is_disabled:
        return
    is_heard = "click" in element._document._heard_types
    element._is_being_clicked = True
    try:
        dispatch_click(element, MouseEvent("click", bubbles=True, cancelable=True) if is_heard else None)
    finally:
        element._is_being_clicked = False


def dispatch_click(target: Element, event: MouseEvent | None) -> bool:
    """Run a click's listeners and then, unless one cancelled it, what it activates. None is a click nobody hears."""
    finish = target._before_click()
    # A listener may take the target out of the tree; the click still reaches what was around it.
    path = [target, *target.ancestors()] if event is None or event.bubbles else [target]
    went_through = False
    try:
        went_through = event is None or EventTarget.dispatch_event(target, event)
    finally:
        if finish is not None:
            finish(went_through)
    if went_through and (handler := _handler(path)) is not None:
        handler._activate()
    return went_through


def activated_by_click(target: Element) -> Iterator[Element]:
    """What a click on `target` would activate: one element or, after a label, its control and so on."""
    clicked = [target]
    while (handler := _handler([clicked[-1], *clicked[-1].ancestors()])) is not None:
        yield handler
        control = handler._passes_click_to()
        if control is None or control in clicked or control.is_disabled:
            return
        yield control
        clicked.append(control)


def _handler(path: list[Element]) -> Element | None:
    target = path[0]
    for element in path:
        if element._handles_click(target):
            return element
    return None
