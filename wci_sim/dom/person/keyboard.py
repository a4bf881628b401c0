"""The keyboard's events: https://w3c.github.io/uievents/#events-keyboard-event-order"""

from __future__ import annotations

from collections.abc import Sequence

from wci_sim.dom import activation
from wci_sim.dom.editing import editor_for
from wci_sim.dom.element import Element
from wci_sim.dom.event_types import KeyboardEvent
from wci_sim.dom.forms.input import InputElement
from wci_sim.dom.forms.select import SelectElement
from wci_sim.dom.person.key_actions import KeyAction, clicked_by_space, on_key_down, on_key_press
from wci_sim.dom.person.keys import MODIFIERS, Key
from wci_sim.dom.person.person import Person
from wci_sim.dom.syntax.steps import RANGE

STROKES = frozenset(("keydown", "keypress", "keyup"))
_UNDOING = ("Control+z", "Control+Shift+z", "Control+y")
_WIDGET_KEYS = ("ArrowDown", "ArrowUp", "Backspace", "Delete")


def default_action(target: Element, key: Key) -> KeyAction | None:
    """What a key would do on an element that had the focus, if no listener stepped in."""
    if key.name == " " and (button := clicked_by_space(target)) is not None:
        return KeyAction("click", button, button.click)
    return on_key_down(target, key, target) or (on_key_press(target, key, key.text) if key.text else None)


def press(person: Person, keys: Sequence[Key]) -> bool:
    """Press the keys of a chord in turn, and release them. False if the page cancelled the last."""
    *modifiers, last = keys
    for key in modifiers:
        _fire(_checked_target(person), "keydown", key)
    try:
        return stroke(person, last, last.text)
    finally:
        for key in reversed(modifiers):
            _release(person, key)


def is_beyond_simulation(target: Element, key: Key) -> bool:
    """Whether a key works what is not built here: undoing, the parts of a date's widget, or a run of options."""
    if isinstance(target, SelectElement):
        extends = key.chord == "Control+a" or (bool(key.held) and key.name in ("ArrowDown", "ArrowUp", "End", "Home"))
        return key.name in ("PageDown", "PageUp") or (target.multiple and extends)
    if isinstance(target, InputElement) and target.kind.scale not in (None, RANGE) and not target.is_typed_into:
        return key.text.isdigit() or key.name in _WIDGET_KEYS
    return key.chord in _UNDOING and editor_for(target) is not None


def stroke(person: Person, key: Key, text: str) -> bool:
    """Press and release one key, which brings in `text`. False if the page cancelled it."""
    target = first_target = _checked_target(person)
    is_space_down = went_through = _fire(target, "keydown", key)
    if went_through:
        target = _checked_target(person) if person.document.hears("keydown") else target
        action = on_key_down(target, key, first_target)
        if action is None and text:
            went_through = _fire(target, "keypress", key)
            action = on_key_press(_checked_target(person), key, text) if went_through else None
        if action is not None:
            person.before_working(action.element, action.verb)
            action.run()
    person.pause()
    is_space = _release(person, key) and is_space_down and key.name == " "
    if is_space and first_target is person.document.focused_element and (button := clicked_by_space(first_target)):
        activation.click(button, is_trusted=True)
    return went_through


def lets_through(target: Element, key: Key) -> bool:
    """Whether the page would let a key type. It hears the key go down, and nothing else comes of that."""
    return _fire(target, "keydown", key) and _fire(target, "keypress", key)


def _release(person: Person, key: Key) -> bool:
    if key.name in key.held:
        key = key._replace(held=tuple(each for each in key.held if each != key.name))
    return _fire(_target(person), "keyup", key)


def _target(person: Person) -> Element:
    document = person.document
    return person.focused_element or document.body or document.document_element or document.create_element("body")


def _checked_target(person: Person) -> Element:
    """A listener may have sent the focus to where the person is not allowed."""
    if (target := _target(person)).local_name != "body":
        person.before_working(target, "press")
    return target


def _fire(target: Element, type: str, key: Key) -> bool:
    if not target.owner_document.hears(type):
        return True
    number = ord(key.text) if type == "keypress" else key.key_code
    alt, control, meta, shift = (name in key.held for name in MODIFIERS)
    return target.fire(
        type, KeyboardEvent, bubbles=True, cancelable=True, composed=True, view=target.owner_document.default_view,
        key=key.name, code=key.code, location=key.location, key_code=number, which=number,
        char_code=number if type == "keypress" else 0, alt_key=alt, ctrl_key=control, meta_key=meta, shift_key=shift,
    )  # fmt: skip
