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
    if document.hears_any(PRESSES):
        return _press_and_release(person, element, pressed)
    version = document.version
    _take_focus(person, pressed)
    popovers.dismiss_outside(pressed)
    if not _can_be_hit(pressed) or (document.version != version and is_in_disabled_control(pressed)):
        return False
    choosing.pick_by_mouse(pressed)
    activation.dispatch_click(pressed, None)
    return True


def _press_and_release(person: Person, element: Element, pressed: Element) -> bool:
    document, version, around = person.document, person.document.version, list(pressed.flat_lineage())
    is_heard = any(each.callbacks(type) for each in around[: around.index(element) + 1] for type in _DOWNS)
    document.pressed_element = pressed
    try:
        # Cancelling `pointerdown` silences the mouse events, but not the click.
        presses = (
            (pressed, "pointerdown", {"buttons": 1, "pressure": 0.5}),
            (pressed, "mousedown", {"buttons": 1, "detail": 1}),
        )
        cancelled = _fire(presses, stops_if_cancelled=True)
        has_acted = is_heard or document.version != version
        if cancelled is None:
            _take_focus(person, pressed)
        released = _under_pointer(around)
    finally:
        document.pressed_element = None
    popovers.dismiss_outside(released)
    version = document.version
    releases: list[_Step] = [(released, "pointerup", {}), (released, "mouseup", {"detail": 1})]
    _fire(releases[:1] if cancelled == "pointerdown" else releases)
    has_acted |= document.version != version
    if cancelled is None:
        choosing.pick_by_mouse(released)
    is_clicked = pressed.is_connected and not is_in_disabled_control(released)
    if is_clicked:
        event = PointerEvent("click", **_fields(released, "click"), pointer_id=1, pointer_type="mouse", detail=1)
        activation.dispatch_click(released, event.trusted())
    # Menus act on the press or the release, and may be gone before any click.
    return has_acted or (is_clicked and around.index(released) <= around.index(element))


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


def _under_pointer(around: list[Element]) -> Element:
    """Without layout, the place of an element that has gone is taken by what was around it."""
    element = next(filter(_can_be_hit, around), around[-1])
    _enter(element)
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


def _take_focus(person: Person, pressed: Element) -> None:
    place_caret(pressed)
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


def _event(target: Node, type: str, fields: dict[str, Any]) -> MouseEvent:
    is_press = type in PRESSES
    if type.startswith("mouse"):
        return MouseEvent(type, **_fields(target, type), which=int(is_press), **fields).trusted()
    pointer: dict[str, Any] = {"pointer_id": 1, "pointer_type": "mouse", "is_primary": True, "button": is_press - 1}
    return PointerEvent(type, **_fields(target, type), which=int(is_press), **fields, **pointer).trusted()


def _fields(target: Node, type: str) -> dict[str, Any]:
    spreads = not type.endswith(("enter", "leave"))
    x, y = pointer_position(document := target.owner_document)
    return {
        "bubbles": spreads, "cancelable": spreads, "composed": spreads, "view": document.default_view,
        "client_x": x, "client_y": y, "screen_x": x, "screen_y": y, "offset_x": x, "offset_y": y,
        "movement_x": int(type.endswith("move")),
    }  # fmt: skip
