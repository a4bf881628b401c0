"""Dragging, by the pointer's own events or by https://html.spec.whatwg.org/multipage/dnd.html"""

from __future__ import annotations

from wci_sim.dom.arrangement import Arrangement, Position
from wci_sim.dom.css.properties import GRIPS
from wci_sim.dom.document import Document
from wci_sim.dom.element import Element
from wci_sim.dom.event_types import DataTransfer, DragEvent
from wci_sim.dom.interactive import AnchorElement
from wci_sim.dom.person import mouse
from wci_sim.dom.person.person import Person
from wci_sim.dom.scrolling import is_catch_all
from wci_sim.dom.search import EVERY_ELEMENT, Search

# Scripts tell a drag from a click by how long the button is held, or by how far the pointer goes.
_HOLD_SECONDS, _FIRST_MOVE = 0.3, 16
_MOVE_SECONDS = 0.05
_CANVASES = Search.for_tags("canvas")
_LISTS = ("div", "ol", "tbody", "ul")
_LEFT_EMPTY = ("class", "style")
_EFFECTS = ("copy", "move", "link")


def is_draggable(element: Element) -> bool:
    written = (element.attr("draggable") or "").lower()
    if written in ("true", "false"):
        return written == "true"
    return element.local_name == "img" or (isinstance(element, AnchorElement) and element.written_href is not None)


def takes_drops(element: Element) -> bool:
    return bool(element.callbacks("drop") or element.callbacks("dragover")) and not is_catch_all(element)


def drag(person: Person, source: Element, target: Element) -> bool:
    """False if the page did not take the drop, took no notice of the pointer, or put all back and told nobody."""
    document, pressed = person.document, mouse.aim(_grip(source))
    mouse.hover(person, pressed)
    version, before = document.version, _contents(document)
    landing, is_list = _landing(source, target)
    document.arrangement = arrangement = Arrangement(pressed, landing, is_list=is_list)
    around, (x, y) = list(pressed.flat_lineage()), arrangement.pointer
    try:
        cancelled = mouse.press(person, pressed)
        person.wait(_HOLD_SECONDS)
        _move(person, arrangement, mouse.first_hit(around), (x + _FIRST_MOVE, y))
        dragged = None if cancelled else next(filter(is_draggable, around), None)
        if dragged is not None and _fire(dragged, "dragstart", data := _data_of(dragged)):
            is_taken = _drag_and_drop(person, arrangement, dragged, landing, data)
            # Some lists refuse every drop, having moved the item as it passed over them.
            return is_taken or _text(_contents(document)) != _text(before)
        under = list((landing if is_list else mouse.aim(landing)).flat_lineage())
        _move(person, arrangement, mouse.first_hit(around), (x, y + 1))
        for nudge in (1, 0):
            _move(person, arrangement, mouse.first_hit(under), (arrangement.end[0] + nudge, arrangement.end[1]))
        person.before_working(released := mouse.first_hit(under), "drag")
        request_count = person.request_count
        mouse.release(person, pressed, released, cancelled)
        person.wait(_MOVE_SECONDS)
        if person.request_count > request_count or document.pending_navigation is not None:
            return True
        if document.version == version:
            return any(map(_hears_presses, around)) and bool(_CANVASES.flat(document))  # What it draws is unknown.
        return _contents(document) != before
    finally:
        document.arrangement = document.pressed_element = document.pointer_capture = None


def _contents(document: Document) -> list[object]:
    """All that a drop may change. Libraries announce a cancelled drag too, and leave empty attributes behind."""
    found: list[object] = []
    pending = document.document_element.flat_parts()[::-1] if document.document_element else []
    while pending:
        if isinstance(part := pending.pop(), str):
            found.append(part)
        elif part.attr("aria-live") != "assertive":
            attributes = {name: value for name, value in part.attributes.items() if value or name not in _LEFT_EMPTY}
            found.append((part.local_name, attributes, getattr(part, "value", None), len(parts := part.flat_parts())))
            pending += reversed(parts)
    return found


def _text(contents: list[object]) -> str:
    return "".join(each for each in contents if isinstance(each, str))


def _hears_presses(element: Element) -> bool:
    return bool(element.callbacks("mousedown") or element.callbacks("pointerdown")) and not is_catch_all(element)


def _grip(source: Element) -> Element:
    """Its handle, if the cursor shows one."""
    style_of = source.owner_document.styles.of
    inside = (each for each in (source, *EVERY_ELEMENT.flat(source)) if style_of(each).is_visible)
    return next((each for each in inside if style_of(each).cursor in GRIPS), source)


def _landing(source: Element, target: Element) -> tuple[Element, bool]:
    """Where a person lets go, and whether that is a list, whose end they aim for.

    What stands for a list, such as a column with its heading, is taken for the list inside it.
    """
    if _is_like(source, target):
        return target, False
    inside = [each for each in EVERY_ELEMENT.flat(target) if each.owner_document.styles.of(each).is_visible]
    if takes_drops(target):
        return target, True
    if (zone := next(filter(takes_drops, inside), None)) is not None:
        return zone, True
    peer = next((each for each in reversed(inside) if _is_like(source, each)), None)
    if peer is not None:
        return peer.flat_parent or target, True
    empty = (each for each in reversed(inside) if each.local_name in _LISTS and not each.text_content.strip())
    return next(empty, target), bool(inside)


def _is_like(one: Element, other: Element) -> bool:
    def look(element: Element) -> tuple[object, ...]:
        return (
            element.local_name,
            element.attr("role"),
            is_draggable(element),
            (element.attr("class") or "").split()[:1],
        )

    return look(one) == look(other)


def _move(person: Person, arrangement: Arrangement, over: Element, point: Position) -> None:
    arrangement.pointer = point
    mouse.hover(person, over)
    person.wait(_MOVE_SECONDS)


def _data_of(dragged: Element) -> DataTransfer:
    data = DataTransfer()
    data.effect_allowed = "uninitialized"
    if isinstance(dragged, AnchorElement) and dragged.href:
        data.set_data("text/plain", dragged.href)
        data.set_data("text/uri-list", dragged.href)
    return data


def _drag_and_drop(
    person: Person, arrangement: Arrangement, dragged: Element, target: Element, data: DataTransfer
) -> bool:
    mouse.cancel(person)
    every = data.effect_allowed in ("all", "uninitialized")
    allowed = [each for each in _EFFECTS if every or each in data.effect_allowed.lower()]

    def offer(over: Element, type: str, related: Element | None = None) -> bool:
        data.drop_effect = next(iter(allowed), "none")
        is_taken = not _fire(over, type, data, related) and data.drop_effect in allowed
        person.pause()
        return is_taken

    offer(left := person.document.hovered_element or dragged, "dragenter")
    person.wait(_MOVE_SECONDS)
    arrangement.pointer, under = arrangement.end, list(target.flat_lineage())
    person.before_working(over := mouse.first_hit(under), "drag")
    _fire(dragged, "drag", data)
    offer(over, "dragenter", left)
    _fire(left, "dragleave", data, over)
    is_taken = offer(over := mouse.first_hit(under), "dragover")
    data.drop_effect = data.drop_effect if is_taken else "none"
    _fire(over, "drop" if is_taken else "dragleave", data)
    _fire(dragged, "dragend", data)
    person.wait(_MOVE_SECONDS)
    return is_taken


def _fire(target: Element, type: str, data: DataTransfer, related: Element | None = None) -> bool:
    fields = mouse.fields_for(target, type) | {"cancelable": type not in ("dragend", "dragleave")}
    fields |= {"bubbles": True, "composed": True, "buttons": int(type == "dragstart"), "related_target": related}
    return target.fire(type, DragEvent, data_transfer=data, **fields)
