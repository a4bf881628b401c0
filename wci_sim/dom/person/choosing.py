"""Controls that a person sets without typing: options, radios, sliders, steppers and pickers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial

from wci_sim.dom import activation
from wci_sim.dom.editing.fields import FieldEditor
from wci_sim.dom.element import Element
from wci_sim.dom.forms.association import controls_in
from wci_sim.dom.forms.control import Control
from wci_sim.dom.forms.input import InputElement
from wci_sim.dom.forms.select import OptionElement, SelectElement
from wci_sim.dom.person.keys import Key
from wci_sim.dom.syntax.steps import NUMBER, RANGE
from wci_sim.dom.text import utf16_length

_ARROWS = {"ArrowDown": 1, "ArrowRight": 1, "ArrowUp": -1, "ArrowLeft": -1}
_TYPE_AHEAD_SECONDS = 1


def announce_choice(control: Control) -> None:
    control.touch()
    control.fire("input", bubbles=True, composed=True)
    control.fire("change", bubbles=True)


def pick(menu: SelectElement, options: Sequence[OptionElement]) -> None:
    """Choose these options and no others."""
    if set(options) != set(menu.selected_options):
        menu.selected_options = options
        announce_choice(menu)


def pick_by_mouse(pressed: Element) -> None:
    """A press on an option chooses it."""
    if isinstance(pressed, OptionElement) and (menu := pressed.enclosing(SelectElement)) and is_offered(pressed):
        pick(menu, [pressed])


def set_in_widget(field: InputElement, value: str) -> None:
    """Choose a date, a colour or a slider's place."""
    old, field.value = field.value, value
    if field.value != old:
        announce_choice(field)


def clear_search(field: InputElement) -> None:
    field.take_typing("", 0)
    field.fire("input", bubbles=True, composed=True)
    field.fire("search", bubbles=True)


def option_beside(menu: SelectElement, key: Key) -> OptionElement | None:
    options, index, is_drop_down = menu.options, menu.selected_index, menu.is_drop_down()
    if key.held and (is_drop_down or menu.multiple):
        return None
    if key.name in ("Home", "End"):
        ahead = options if key.name == "Home" else options[::-1]
    elif key.name in _ARROWS and (is_drop_down or key.name in ("ArrowUp", "ArrowDown")):
        before = options[:index] if index >= 0 or is_drop_down else options
        ahead = options[index + 1 :] if _ARROWS[key.name] > 0 else before[::-1]
    else:
        return None
    return next(filter(is_offered, ahead), None)


def option_typed(menu: SelectElement, letter: str) -> OptionElement | None:
    """Letters in quick succession spell the start of a label. One letter, again and again, goes on to the next."""
    typed = _typed_so_far(menu) + letter
    is_cycling = len(set(typed)) == 1
    options, start = menu.options, max(menu.selected_index, 0) + is_cycling
    prefix, ahead = (letter if is_cycling else typed).casefold(), filter(is_offered, options[start:] + options[:start])
    return next((option for option in ahead if option.label.casefold().startswith(prefix)), None)


def type_ahead(menu: SelectElement, letter: str) -> None:
    option = option_typed(menu, letter)
    menu.note_typed(_typed_so_far(menu) + letter)
    if option is not None:
        pick(menu, [option])


def _typed_so_far(menu: SelectElement) -> str:
    typed, time = menu.typed_ahead
    return typed if menu.owner_document.clock.now() - time <= _TYPE_AHEAD_SECONDS else ""


def is_offered(option: OptionElement) -> bool:
    """Whether a person can choose it."""
    styles, group = option.owner_document.styles, option.parent_element
    return not option.is_disabled and styles.of(option).display != "none" != styles.of(group or option).display


def radio_beside(radio: InputElement, key: str) -> InputElement | None:
    if key not in _ARROWS:
        return None
    is_mirrored = key in ("ArrowLeft", "ArrowRight") and radio.direction == "rtl"
    group = radio.radio_group().members if radio.name else _nameless_radios(radio)
    group = group[:: -_ARROWS[key] if is_mirrored else _ARROWS[key]]
    index = group.index(radio)
    return next((each for each in group[index + 1 :] + group[:index] if each.is_focusable), None)


def _nameless_radios(radio: InputElement) -> list[InputElement]:
    """They form no group, and yet arrows move between them."""
    inputs = (each for each in controls_in(radio.get_root_node()) if isinstance(each, InputElement))
    return [each for each in inputs if each.kind.is_exclusive and not each.name and each.form is radio.form]


def move_to_radio(radio: InputElement) -> None:
    radio.focus()
    activation.click(radio, is_trusted=True)


def stepper(field: InputElement, key: str) -> Callable[[], None] | None:
    """What a key does to a number or a slider, if anything."""
    if field.kind.scale is NUMBER and key in ("ArrowUp", "ArrowDown") and not field.read_only:
        return partial(_step_number, field, -_ARROWS[key])
    if field.kind.scale is not RANGE:
        return None
    steps, value = field.steps, Decimal(field.value)
    span = steps.maximum - steps.minimum
    step = steps.step or span / 100
    sideways, page = -step if field.direction == "rtl" else step, max(span / 10, step)
    moves = {"ArrowUp": step, "ArrowDown": -step, "ArrowRight": sideways, "ArrowLeft": -sideways}
    move = (moves | {"PageUp": page, "PageDown": -page, "End": span, "Home": -span}).get(key)
    return None if move is None else partial(set_in_widget, field, RANGE.write(steps.clamp(value + move)))


def _step_number(field: InputElement, count: int) -> None:
    steps, current, editor = field.steps, NUMBER.parse(field.value), FieldEditor(field)
    if current is None:  # Chromium first writes the number from which one step lands in the range.
        step = count * (steps.step or 1)
        current = min(max(Decimal(0), steps.minimum - step), steps.maximum - step)
        field.value = NUMBER.write(current)
    near, far = (steps.minimum, steps.maximum)[::count]
    is_outside = (near - current) * count > 0
    value = near if is_outside else steps.stepped(current, count) if (far - current) * count > 0 else None
    if value is not None and value != current and (is_outside or editor.announce("insertText", NUMBER.write(value))):
        field.take_typing(text := NUMBER.write(value), utf16_length(text))
        field.fire("input", bubbles=True, composed=True)
    field.commit_typing()
