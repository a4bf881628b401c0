"""The mouse: https://w3c.github.io/pointerevents/#mapping-for-devices-that-support-hover"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import Any, cast

from wci_sim.dom import activation, popovers
from wci_sim.dom.boxes import pointer_position
from wci_sim.dom.document import Document
from wci_sim.dom.editing import place_caret
from wci_sim.dom.element import Element
from wci_sim.dom.event_types import MouseEvent, PointerEvent
from wci_sim.dom.events import dispatch_run
from wci_sim.dom.focus import focus_target
from wci_sim.dom.forms.control import Control, SubmittableControl
from wci_sim.dom.frames import FrameElement
from wci_sim.dom.node import Node, Text
from wci_sim.dom.person import choosing
from wci_sim.dom.person.person import Person
from wci_sim.dom.walks import flat_children

_MOVES = frozenset(
    f"{device}{move}" for device in ("pointer", "mouse") for move in ("out", "leave", "over", "enter", "move")
)
_DOWNS = ("pointerdown", "mousedown")
PRESSES = frozenset((*_DOWNS, "pointerup", "mouseup", "click"))
_MOUSE: dict[str, Any] = {"pointer_id": 1, "pointer_type": "mouse"}
_RIGHT = 2
_LONGEST_RUN = 12

_Step = tuple[Node, str, dict[str, Any]]
"""The target, the type and the further fields of an event."""


def aim(element: Element) -> Element:
    """What the pointer meets when a person points at `element`: the innermost element that is all it shows."""
    while (only := _only_child(element)) is not None and element.local_name != "select":
        # A person can tell a control from what is around it, except in a component, which is the control.
        if only.get_root_node().host is None and (isinstance(only, Control) or not any(flat_children(only))):
            break
        element = only
    return _combobox_across(element) or element


def _combobox_across(box: Element) -> Element | None:
    """A searchable drop-down lays its field across the box that shows its value, and listens to the field alone."""
    if isinstance(box, Control):
        return None
    fields = [child for child in flat_children(box) if isinstance(child, Control) and _can_be_hit(child)]
    return fields[0] if len(fields) == 1 and fields[0].attr("role") == "combobox" else None


def hover(person: Person, target: Element) -> None:
    """Move the pointer onto an element, as `aim` gives it."""
    target = person.document.pointer_capture or target
    _enter(target, (target, "pointermove", {}), (target, "mousemove", {}))
    if person.document.hears_any(_MOVES):
        person.pause()


def click(person: Person, element: Element, pressed: Element) -> bool:
    """Move to `pressed`, which is where `aim` leads, press and release.

    False if nothing came of it, because the element went away or was disabled as the pointer came or the focus moved.
    """
    document, version = person.document, person.document.version
    hover(person, pressed)
    if not _can_be_hit(element):
        return False
    if document.version != version:
        _enter(pressed := aim(element))
        person.before_working(pressed, "click")
    if document.hears_any(PRESSES) or _is_focusable_text(element):
        return _press_and_release(person, element, pressed)
    version = document.version
    _take_focus(person, pressed)
    popovers.dismiss_outside(pressed)
    if not _can_be_hit(pressed) or (document.version != version and is_in_disabled_control(pressed)):
        return False
    choosing.pick_by_mouse(pressed)
    activation.dispatch_click(pressed, None)
    return True


def double_click(person: Person, element: Element, pressed: Element) -> bool:
    """As `click`. The second press meets whatever the first has left under the pointer."""
    around = list(pressed.flat_lineage())
    if not click(person, element, pressed):
        return False
    person.pause()
    if person.document.styles.obstacle(element := first_hit(around)) is not None:
        return True  # A dialog has come between.
    _enter(pressed := element if element is pressed else aim(element))
    person.before_working(pressed, "click")
    _press_and_release(person, element, pressed, count=2)
    if pressed.is_connected and not is_in_disabled_control(pressed):
        pressed.fire("dblclick", MouseEvent, **fields_for(pressed, "dblclick"), detail=2)
    return True


def right_click(person: Person, pressed: Element) -> None:
    """On Linux the menu comes with the press. The browser's own is not simulated."""
    around = list(pressed.flat_lineage())
    hover(person, pressed)
    person.before_working(pressed := first_hit(around), "click")
    try:
        cancelled = press(person, pressed, button=_RIGHT)
        under = _under_pointer(around)
        under.fire("contextmenu", PointerEvent, **fields_for(under, "contextmenu"), **_MOUSE, **_held(_RIGHT))
        release(person, pressed, _under_pointer(around), cancelled, button=_RIGHT)
    finally:
        person.document.pressed_element = None


def press(person: Person, pressed: Element, button: int = 0) -> str | None:
    """Gives the type of the event that the page cancelled."""
    if (cancelled := _push_button(pressed, button, 1)) is None:
        _take_focus(person, pressed, button)
    return cancelled


def _push_button(pressed: Element, button: int, count: int) -> str | None:
    """Cancelling `pointerdown` silences the mouse's events, but not the click."""
    pressed.owner_document.pressed_element, held = pressed, _held(button)
    presses = (pressed, "pointerdown", {**held, "pressure": 0.5}), (pressed, "mousedown", {**held, "detail": count})
    return _fire(presses, stops_if_cancelled=True)


def release(
    person: Person, pressed: Element, released: Element, cancelled: str | None, *, button: int = 0, count: int = 1
) -> tuple[bool, bool]:
    """The click goes to what holds both elements. Gives whether the page changed before it, and whether it came."""
    document = person.document
    released = document.pointer_capture or released
    if document.pressed_element is not None:
        document.pressed_element = document.pointer_capture = None
    if not button:
        popovers.dismiss_outside(released)
    version, which = document.version, {"button": button, "which": button + 1}
    releases: list[_Step] = [(released, "pointerup", which), (released, "mouseup", {**which, "detail": count})]
    _fire(releases[:1] if cancelled == "pointerdown" else releases)
    has_changed = document.version != version
    if cancelled is None and not button and released.flat_contains(pressed):
        choosing.pick_by_mouse(released)
    clicked = next((each for each in released.flat_lineage() if each.flat_contains(pressed)), released)
    if is_clicked := pressed.is_connected and not is_in_disabled_control(clicked):
        fields = {**fields_for(clicked, "click"), **_MOUSE, **which, "detail": count}
        if button:
            clicked.fire("auxclick", PointerEvent, **fields)
        else:
            activation.dispatch_click(clicked, PointerEvent("click", **fields).trusted())
    return has_changed, is_clicked


def cancel(person: Person) -> None:
    """The browser takes the pointer away from the page for a drag and drop."""
    document = person.document
    document.pressed_element = document.pointer_capture = None
    if (over := document.hovered_element) is not None:
        _fire([(over, "pointercancel", {"cancelable": False, "button": 0, "which": 1}), (over, "pointerout", {})])
        _fire([(each, "pointerleave", {}) for each in (*over.flat_lineage(), document)])


def _held(button: int) -> dict[str, int]:
    return {"button": button, "which": button + 1, "buttons": button or 1}


def _press_and_release(person: Person, element: Element, pressed: Element, count: int = 1) -> bool:
    document, version, around = person.document, person.document.version, list(pressed.flat_lineage())
    is_heard = any(each.callbacks(type) for each in around[: around.index(element) + 1] for type in _DOWNS)
    try:
        cancelled = _push_button(pressed, 0, count)
        has_acted = is_heard or document.version != version
        if cancelled is None:
            earlier = document.focused_element
            _take_focus(person, pressed, count=count)
            has_acted |= _is_focusable_text(element) and document.focused_element not in (None, earlier)
        released = _under_pointer(around)
    finally:
        document.pressed_element = None
    has_changed, is_clicked = release(person, pressed, released, cancelled, count=count)
    # Menus act on the press or the release, and may be gone before any click.
    return has_acted or has_changed or (is_clicked and around.index(released) <= around.index(element))


def _is_focusable_text(element: Element) -> bool:
    """Text that is edited in place gives way to its field as it gets the focus, before any click."""
    return element.attr("tabindex") is not None and element.attr("role") is None and not isinstance(element, Control)


def _only_child(element: Element) -> Element | None:
    only = None
    for child in flat_children(element):
        if isinstance(child, Text):
            if child.data.strip():
                return None
        elif (
            isinstance(child, Element)
            and (style := child.owner_document.styles.of(child)).is_visible
            and style.takes_pointer
        ):
            if only is not None:
                return None
            only = child
    return only


def _can_be_hit(element: Element) -> bool:
    return element.owner_document.styles.of(element).is_visible


def is_in_disabled_control(element: Element) -> bool:
    return any(isinstance(each, SubmittableControl) and each.is_disabled for each in element.flat_lineage())


def first_hit(around: list[Element]) -> Element:
    """Without layout, the place of an element that has gone is taken by what was around it."""
    return next(filter(_can_be_hit, around), around[-1])


def _under_pointer(around: list[Element]) -> Element:
    _enter(element := first_hit(around))
    return element


def _enter(new: Element, *after: _Step) -> None:
    document = new.owner_document
    if (frame := document.frame_element) is not None:
        _enter(frame)
    _fire([*_cross(document, new), *after])


def _cross(document: Document, new: Element | None) -> list[_Step]:
    """Move the pointer within one document, or with None, out of it. Gives the events that tell of that."""
    old = document.hovered_element
    if old is new:
        return []
    if isinstance(old, FrameElement) and old.content_document is not None:
        _fire(_cross(old.content_document, None))
    document.hovered_element = new
    if not document.hears_any(_MOVES):
        return []
    old = old if old is not None and old.is_connected else None
    was_in: list[Node] = [] if old is None else [*old.flat_lineage(), document]
    is_in: list[Node] = [] if new is None else [*new.flat_lineage(), document]
    while was_in and is_in and was_in[-1] is is_in[-1]:
        del was_in[-1], is_in[-1]
    moves = [(old, "out", new), *((node, "leave", new) for node in was_in)]
    moves += [(new, "over", old), *((node, "enter", old) for node in reversed(is_in))]
    return [
        (node, device + move, {"related_target": other})
        for device in ("pointer", "mouse")
        for node, move, other in moves
        if node is not None
    ]


def _take_focus(person: Person, pressed: Element, button: int = 0, count: int = 1) -> None:
    place_caret(pressed, selects_word=count == 2, keeps_selection=button == _RIGHT)
    person.move_focus(nearest_focus_target(pressed), pressed)


def nearest_focus_target(element: Element) -> Element | None:
    """What a press on the element gives the focus to."""
    return focus_target(element) or next(filter(None, map(focus_target, element.flat_ancestors())), None)


def _fire(steps: Sequence[_Step], *, stops_if_cancelled: bool = False) -> str | None:
    """Fire events in turn, several at once where scripts allow. Gives the type of the one at which it stopped."""
    done = 0
    while done < len(steps):
        heard = (at for at in range(done, len(steps)) if _is_heard(*steps[at][:2]))
        places = list(islice(heard, _LONGEST_RUN if steps[0][0].owner_document.dispatch_whole else 1))
        if not places:
            break
        run = [(steps[at][0], _event(*steps[at])) for at in places]
        last = dispatch_run(run) - 1
        if stops_if_cancelled and run[last][1].default_prevented:
            return run[last][1].type
        done = places[last] + 1
    return None


def _is_heard(target: Node, type: str) -> bool:
    if not target.owner_document.hears(type):
        return False
    return type not in ("mousedown", "mouseup") or not is_in_disabled_control(cast("Element", target))


def _event(target: Node, type: str, given: dict[str, Any]) -> MouseEvent:
    fields = fields_for(target, type)
    is_dragging = (document := target.owner_document).arrangement is not None and document.pressed_element is not None
    fields["buttons"] = fields["which"] = int(is_dragging)
    if type.startswith("mouse"):
        return MouseEvent(type, **fields | given).trusted()
    pointer = {**_MOUSE, "is_primary": True, "button": -1, "pressure": 0.5 if is_dragging else 0}
    return PointerEvent(type, **fields | pointer | given).trusted()


def fields_for(target: Node, type: str) -> dict[str, Any]:
    """Those that every event of the mouse has."""
    spreads = not type.endswith(("enter", "leave"))
    x, y = pointer_position(document := target.owner_document)
    return {
        "bubbles": spreads, "cancelable": spreads, "composed": spreads, "view": document.default_view,
        "client_x": x, "client_y": y, "screen_x": x, "screen_y": y, "offset_x": x, "offset_y": y,
        "movement_x": int(type.endswith("move")),
    }  # fmt: skip
