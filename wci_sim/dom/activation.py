"""What a click does: https://html.spec.whatwg.org/multipage/interaction.html#activation

Chromium differs from the standard, and this follows Chromium. A click first presses the buttons and summaries around
its target. Unless one of those ends it, it then goes to the nearest link or label.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

from wci_sim.dom.event_types import MouseEvent, PointerEvent
from wci_sim.dom.events import EventTarget

if TYPE_CHECKING:
    from wci_sim.dom.element import Element

_REACTING = ("a", "area", "button", "input", "label", "summary")
_REACTING_CSS = ",".join(_REACTING)
_INTERACTIVE = frozenset(("button", "details", "embed", "iframe", "input", "label", "select", "textarea"))
_INTERACTIVE_WITH = {"a": "href", "audio": "controls", "img": "usemap", "video": "controls"}


def click(element: Element, *, is_trusted: bool = False, passed_on: MouseEvent | None = None) -> None:
    """A click that does not come from the mouse: a script's, a key's, or one that a label passes on."""
    if element._is_being_clicked or element.is_disabled:
        return
    document, event = element._document, None
    if document.person is not None:
        document.person.before_working(element, "click")
    if document.hears("click"):
        fields = {"view": document.default_view, "pointer_id": -1}
        if passed_on is not None:
            fields |= {name: getattr(passed_on, name) for name in passed_on.FIELDS}
        event = PointerEvent("click", bubbles=True, cancelable=True, composed=True, **fields)
        event.is_trusted = is_trusted
    element._is_being_clicked = True
    try:
        dispatch_click(element, event)
    finally:
        element._is_being_clicked = False


def dispatch_click(target: Element, event: MouseEvent | None) -> bool:
    """Run a click's listeners and then, unless one cancelled it, what it activates. None is a click nobody hears."""
    finish = target._before_click()
    # A listener may take the target out of the tree; the click still reaches what was around it.
    path = _click_path(target) if event is None or event.bubbles else [target]
    went_through = False
    try:
        went_through = event is None or EventTarget.dispatch_event(target, event)
    finally:
        if finish is not None:
            finish(went_through)
    for handler in _handlers(path) if went_through else ():
        if (control := handler._passes_click_to()) is None:
            handler._activate()
        elif not handler._is_passing_click:  # Chromium lets a label pass on one click at a time.
            handler._is_passing_click = True
            try:
                if event is None or not _has_selected_a_word(event, target):
                    control.focus()
                click(control, is_trusted=event is not None and event.is_trusted, passed_on=event)
            finally:
                handler._is_passing_click = False
    return went_through


def activated_by_click(target: Element) -> list[Element]:
    """What a click on `target` would activate, with the control of any label among those."""
    activated, clicked = [], [target]
    for element in clicked:
        for handler in _handlers(_click_path(element)):
            activated.append(handler)
            control = handler._passes_click_to()
            if control is not None and control not in clicked and not control.is_disabled:
                activated.append(control)
                clicked.append(control)
    return activated


def _has_selected_a_word(event: MouseEvent, target: Element) -> bool:
    """Chromium then keeps a label from moving the focus, which would end the selection."""
    if not (event.is_trusted and event.detail == 2):
        return False
    styles = target.owner_document.styles
    return all(styles.value(each, "user-select") != "none" for each in target.flat_lineage())


def _is_interactive(element: Element) -> bool:
    """https://html.spec.whatwg.org/multipage/dom.html#interactive-content"""
    attribute = _INTERACTIVE_WITH.get(element.local_name)
    if attribute is not None:
        return element.has_attribute(attribute)
    return element.local_name in _INTERACTIVE and element.has_box_of_its_own


def is_shielded(target: Element, container: Element) -> bool:
    """Whether something interactive lies between a click's target, itself included, and a label or summary."""
    between = takewhile(lambda each: each is not container, target.flat_lineage())
    exceptions = {"details": False, "summary": True} if container.local_name == "summary" else {}
    return any(exceptions.get(each.local_name, _is_interactive(each)) for each in between)


def _click_path(target: Element) -> list[Element]:
    """The target, and those of its ancestors that could have something to do with a click."""
    if not target._may_be_inside(_REACTING_CSS):
        return [target]
    return [target, *(each for each in target.flat_ancestors() if each.local_name in _REACTING)]


def _handlers(path: list[Element]) -> Iterator[Element]:
    target = path[0]
    takes_own_click = target.handles_click(target)
    if takes_own_click:
        yield target
    for element in path if target._presses_ancestors() else ():
        if element._handles_press(target):
            ends_click = element._ends_click()
            yield element
            if ends_click:
                return
    for element in () if takes_own_click else path:
        if element.handles_click(target):
            yield element
            return
