"""The verbs as a person does them. Each checks its value, works the mouse or the keyboard, and checks the outcome."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, TypeGuard, cast

from wci_sim.bridge import values, verbs
from wci_sim.bridge.refusal import Interruption, Refusal, name_of, quoted
from wci_sim.bridge.requests import as_text
from wci_sim.bridge.verbs import Patch
from wci_sim.dom import Element, FormElement, InputElement, LabelElement, OptionElement, SelectElement
from wci_sim.dom.focus import FOCUS_EVENTS, focus_target
from wci_sim.dom.forms.text_control import TextControl
from wci_sim.dom.person import Key, Person, choosing, dragging, keyboard, mouse, parse_chord, typing, wheel
from wci_sim.spec.frames import find_node
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.live_state import held_state, held_text
from wci_sim.spec.verbs import FITS, file_input_of, form_around, has_checkable_role
from wci_sim.spec.wire import State
from wci_sim.wording import listed

# A listener for any of these may cancel a submission, or fill in what it lacks.
_BEFORE_SUBMITTING = mouse.PRESSES | keyboard.STROKES | FOCUS_EVENTS
_FRAMES_SECONDS, _GLANCE_SECONDS = 0.035, 0.1
# The pointer's verbs, each with the one that the policy takes it for where it lands.
_POINTING = {
    **dict.fromkeys(("click", "check", "double_click", "right_click", "drag"), "click"),
    "hover": "hover",
}
_KEY_HINT = (
    "Send one character, or Enter, Tab, Escape, Space, Backspace, Delete, Home, End, PageUp, PageDown, ArrowUp, "
    "ArrowDown, ArrowLeft, ArrowRight or F1 to F12. For a chord, put Shift+, Control+, Alt+ or Meta+ before it."
)


def check_within_reach(element: Element, action: str) -> None:
    styles, is_pointed_at = element.owner_document.styles, action in _POINTING
    pointed = _stand_in(element) if is_pointed_at or action == "upload" else element
    obstacle = styles.obstacle(pointed)
    if obstacle is None and is_pointed_at:
        if not styles.of(pointed).takes_pointer and mouse.aim(pointed) is pointed:
            obstacle = "it takes no pointer events"
        elif action != "hover" and mouse.is_in_disabled_control(pointed):
            obstacle = "it is inside a disabled control"
    if obstacle is not None:
        hint = f"A person cannot reach it, because {obstacle}. First do what changes that."
        raise Refusal("PRECONDITION_UNMET", f"{name_of(element)} is hidden or blocked.", hint)


def set_off_by(element: Element, action: str, value: Any) -> Iterator[tuple[Element, str]]:
    """What else the action will work on unless a listener steps in, each with the verb that does the same."""
    with suppress(Refusal):  # The verb itself refuses a bad value, once the policy has had its say.
        if action in _POINTING:
            yield mouse.aim(_stand_in(element)), _POINTING[action]
            if action == "drag":
                yield _drop_target(element, value), "drag"
        elif action == "select" and isinstance(element, SelectElement):
            yield from ((option, "select") for option in _options(element, value))
        elif action == "press":
            yield (target := _key_target(element)), "press"
            if (outcome := keyboard.default_action(target, _keys(value)[-1])) is not None:
                yield (
                    outcome.element if outcome.element.owner_document is target.owner_document else target,
                    outcome.verb,
                )


def key_named(value: Any) -> Key | None:
    try:
        return _keys(value)[-1]
    except Refusal:
        return None


def click(person: Person, element: Element, value: Any) -> Patch:
    _click(person, element)
    if person.file_chooser is not None and person.file_chooser is not element:
        person.document.file_chooser = element, person.file_chooser
        return {"clicked": True, "awaits": "upload"}
    return _held if _is_checkable(element) else {"clicked": True}


def double_click(person: Person, element: Element, value: Any) -> Patch:
    _click(person, element, mouse.double_click)
    return _held if _is_checkable(element) else {"clicked": True}


def right_click(person: Person, element: Element, value: Any) -> Patch:
    mouse.right_click(person, mouse.aim(_stand_in(element)))
    return {}


def drag(person: Person, element: Element, value: Any) -> Patch:
    target = _drop_target(element, value)
    if (obstacle := person.document.styles.obstacle(target)) is not None:
        hint = f"A person cannot drop anything there, because {obstacle}."
        raise Refusal("PRECONDITION_UNMET", f"{name_of(target)} is hidden or blocked.", hint)
    if not dragging.drag(person, _stand_in(element), target):
        message = f"{name_of(target)} did not take the drop, or {name_of(element)} cannot be dragged."
        raise Interruption("VALIDATION_FAILED", message, "Drop it on a node that takes drops, or on one of its kind.")
    return {}


def scroll(person: Person, element: Element, value: Any) -> Patch:
    if (direction := "down" if value is None else value) not in wheel.DIRECTIONS:
        raise Refusal("VALIDATION_FAILED", "The value is no direction.", f"Send one of {listed(wheel.DIRECTIONS)}.")
    root = person.document.body or element
    text = root.text_content
    has_moved = wheel.scroll(person, element, cast("wheel.Direction", direction))
    person.wait(_GLANCE_SECONDS)
    return {"scrolled": has_moved or root.text_content != text}


def hover(person: Person, element: Element, value: Any) -> Patch:
    mouse.hover(person, mouse.aim(_stand_in(element)))
    return {}


def check(person: Person, box: Element, value: Any) -> Patch:
    wanted, was = values.read_checked(value), held_state(box)["checked"]
    if was == wanted:
        return held_state
    if not wanted and (box.kind.is_exclusive if isinstance(box, InputElement) else "radio" in (box.attr("role") or "")):
        raise Refusal("VALIDATION_FAILED", f"{name_of(box)} is a radio, which no click unchecks.", "Check another one.")

    def is_undone(now: Element) -> bool:
        return held_state(now).get("checked") != wanted and now.is_connected

    _click(person, box)
    if was == "mixed" and is_undone(box):
        _click(person, box)
    return _checked_outcome(person, box, is_undone)


def fill(person: Person, field: Element, value: Any) -> Patch:
    if field.attr("readonly") is not None and field.callbacks("focus"):
        field.focus()  # Pages keep browsers from filling a field in by unlocking it only then.
    text, was = values.read_text(field, value), held_text(field)
    named, field = field, _take_focus(person, field, may_hand_on=person.follows_focus)
    if field is not _successor(named):
        cast("Callable[[Element], State]", fill(person, field, value))(field)  # It raises if that one takes no text.
        return _held
    if isinstance(field, InputElement) and not field.is_typed_into:
        if field.is_read_only or not FITS["fill"](field):
            raise Interruption("PRECONDITION_UNMET", f"{name_of(field)} became another kind of control.", "Look again.")
        choosing.set_in_widget(field, text)
        text = field.kind.sanitize(field, text)
    else:
        version = person.document.version
        try:
            keeps_own_text = typing.type_over(person, field, text)
        except typing.TooManyKeysError as error:
            raise Interruption("VALIDATION_FAILED", str(error), "Send a shorter value.") from None
        if isinstance(field, TextControl):
            if not keeps_own_text and person.document.version != version:
                return _held  # The field only passes keys on to the page's own editor.
            other = person.focused_element
            if other is not field and _is_open_field(other) and other.value and text.endswith(other.value):
                return _held  # The page has passed the text on.
            if field.attr("maxlength") is not None and field.max_length > 0:
                text = text[: field.max_length]
    return _checked_outcome(person, field, lambda now: held_text(now) == was and not _is_formatted(text, was))


def focus(person: Person, element: Element, value: Any) -> Patch:
    _take_focus(person, element)
    return {"focused": True}


def clear(person: Person, field: Element, value: Any) -> Patch:
    return fill(person, field, "")


def select(person: Person, menu: SelectElement, value: Any) -> Patch:
    options, was = _options(menu, value), menu.selected_options
    if hidden := [option for option in options if not choosing.is_offered(option)]:
        message = f"{name_of(menu)} does not show the option {quoted(hidden[0].label)}."
        raise Refusal("PRECONDITION_UNMET", message, "Choose another, or first do what brings it into the list.")
    version = person.document.version
    menu.focus()
    if person.document.version != version:  # A page may fill the list only now.
        now = _successor(menu)
        if not (isinstance(now, SelectElement) and now.is_connected) or now.is_disabled:
            message = f"{name_of(menu)} went away or was disabled as it got the focus."
            raise Interruption("PRECONDITION_UNMET", message, "Look at the page again.")
        menu, options, was = now, _options(now, value), now.selected_options
    if set(options) == set(was):
        return _held
    old_values, new_values = _values(was), _values(options)
    choosing.pick(menu, options)
    return _checked_outcome(
        person, menu, lambda now: _values(getattr(now, "selected_options", ())) == old_values != new_values
    )


def press(person: Person, element: Element, value: Any) -> Patch:
    keys, target = _keys(value), _key_target(element)

    def focus_and_press() -> None:
        if target is not person.document.focused_element:
            person.move_focus(target if target.is_focusable else None, target)
            person.pause()
        if keyboard.press(person, keys) and keyboard.is_beyond_simulation(target, keys[-1]):
            message = f"What that key does in {name_of(target)} is not simulated, so its value is as it was."
            raise Interruption("ACTION_NOT_SUPPORTED", message, 'Send the whole value with "fill" or "select".')

    outcome = keyboard.default_action(target, keys[-1])
    if outcome is None:
        focus_and_press()
    else:
        verbs.watch_form(outcome.element, outcome.verb, focus_and_press, _BEFORE_SUBMITTING)
    return _held


def submit(person: Person, element: Element, value: Any) -> Patch:
    form = cast("FormElement", form_around(element))

    def commit_and_submit() -> None:
        if isinstance(field := person.document.focused_element, TextControl):
            field.commit_typing()
        if (buttons := form.submit_buttons) and all(button.is_disabled for button in buttons):
            message = f"The form cannot be sent while {name_of(buttons[0])} is disabled."
            raise Interruption("PRECONDITION_UNMET", message, "Do what enables it first.")
        form.request_submit()

    verbs.watch_form(element, "submit", commit_and_submit)
    return {"submitted": True}


def upload(person: Person, element: Element, value: Any) -> Patch:
    field = cast("InputElement", file_input_of(element))
    files = values.read_files(field, value)
    if field is not element and field.is_connected:
        person.before_working(field, "upload")
    field.files = files
    choosing.announce_choice(field)
    return held_state if field is element else {"files": [file.name for file in files]}


PERFORM: dict[str, Callable[[Person, Any, Any], Patch]] = {
    "navigate": lambda _, element, value: verbs.navigate(element, value),
    **{verb.__name__: verb for verb in (click, hover, check, fill, clear, select, focus, press, submit, upload)},
    **{verb.__name__: verb for verb in (double_click, right_click, drag, scroll)},
}


def _drop_target(element: Element, value: Any) -> Element:
    top, hint = element.owner_document.top_document, "Send the id of the node to drop it on, from a fresh view."
    if not isinstance(value, str) or not value:
        raise Refusal("VALIDATION_FAILED", "The value must name a node.", hint)
    if (target := find_node(top, value)) is None:
        raise Refusal("NODE_NOT_FOUND", f"No node has the id {quoted(value)}.", hint)
    if target.owner_document is not element.owner_document:
        raise Refusal("ACTION_NOT_SUPPORTED", "A drag cannot leave its frame.", "Look for another way to move it.")
    if element.flat_contains(target):
        raise Refusal("VALIDATION_FAILED", f"{name_of(element)} cannot be dropped on itself.", hint)
    return target


def _click(person: Person, element: Element, gesture: Callable[[Person, Element, Element], bool] = mouse.click) -> None:
    pressed = mouse.aim(target := _stand_in(element))

    def press_and_release() -> None:
        if not gesture(person, target, pressed):
            message = f"{name_of(element)} went away, changed or was disabled before the click, so it was not clicked."
            raise Interruption("PRECONDITION_UNMET", message, "Look at the page again.")

    verbs.watch_form(pressed, "click", press_and_release, _BEFORE_SUBMITTING)


def _take_focus(person: Person, element: Element, *, may_hand_on: bool = False) -> Element:
    """Gives the element, what the page has drawn in its place, or the empty field that it hands the focus to."""
    earlier = person.document.focused_element
    element.focus()
    if person.document.hears_any(FOCUS_EVENTS):
        person.pause()
    focused = person.document.focused_element
    if focused is not element and not (element := _successor(element)).flat_contains(focused):
        # A page that sends the focus back to where it was is keeping it there.
        if may_hand_on and focused is not earlier and _is_open_field(focused) and not focused.value:
            person.before_working(focused, "fill")
            return focused
        where = "It has gone nowhere" if focused is None else f"It has gone to {name_of(focused)}"
        hint = f"{where}. Look at the page again, and use what has the focus."
        raise Interruption("PRECONDITION_UNMET", f"The page does not let {name_of(element)} keep the focus.", hint)
    return element


def _is_open_field(element: Element | None) -> TypeGuard[TextControl]:
    return isinstance(element, TextControl) and element.is_typed_into and not element.read_only


def _is_checkable(element: Element) -> bool:
    return element.kind.is_checkable if isinstance(element, InputElement) else has_checkable_role(element)


def _stand_in(element: Element) -> Element:
    """A checkbox, a radio or a file input that does not show is worked through its label.

    The pointer falls through a text field that takes none, onto the component around it.
    """
    if isinstance(element, InputElement) and (element.kind.is_checkable or element.kind.mode == "filename"):
        styles = element.owner_document.styles
        if not (style := styles.of(element)).is_visible or not style.takes_pointer:
            return next((label for label in element.labels if styles.obstacle(label) is None), element)
    elif isinstance(element, InputElement) and element.is_typed_into:
        styles = element.owner_document.styles
        if (style := styles.of(element)).is_visible and not style.takes_pointer and not style.is_inert:
            return next((each for each in element.flat_ancestors() if styles.of(each).takes_pointer), element)
    return element


def _key_target(element: Element) -> Element:
    """Where keys go that are meant for an element: to the focus within it, or to what a click on it would focus."""
    focused, own = element.owner_document.focused_element, focus_target(element)
    if (
        focused is not None
        and element.flat_contains(focused)
        and (own is not element or element.local_name == "dialog")
    ):
        return focused
    control = element.control if isinstance(element, LabelElement) else None
    return own or (control and focus_target(control)) or mouse.nearest_focus_target(element) or element


def _keys(value: Any) -> list[Key]:
    if not (chord := as_text(value)):
        raise Refusal("VALIDATION_FAILED", "The value must name a key.", _KEY_HINT)
    try:
        return parse_chord(chord)
    except KeyError:
        raise Refusal("VALIDATION_FAILED", "The value is no key or chord.", _KEY_HINT) from None


def _options(menu: SelectElement, value: Any) -> list[OptionElement]:
    return values.read_options(menu, value, by_label=True)


def _values(options: Iterable[OptionElement]) -> set[str]:
    return {option.value for option in options}


def _successor(element: Element) -> Element:
    """The page may have drawn the node anew."""
    if element.is_connected:
        return element
    return NodeIndex.of(element.owner_document).successor(element) or element


def _held(element: Element) -> State:
    return held_state(_successor(element))


def _checked_outcome(person: Person, element: Element, is_undone: Callable[[Element], bool]) -> Patch:
    """A page may undo a change a frame later, or draw it only then, so a person looks again."""
    if person.document.screen.has_scripts:
        person.wait(_FRAMES_SECONDS)
        person.wait(_GLANCE_SECONDS, lambda: is_undone(_successor(element)))
    return partial(_unless_undone, is_undone=is_undone)


def _unless_undone(element: Element, *, is_undone: Callable[[Element], bool]) -> State:
    if is_undone(now := _successor(element)):
        message = f"The page did not take the change, and {name_of(now)} is as it was."
        raise Interruption(
            "VALIDATION_FAILED", message, "Look at the page for the reason, and try another value or way."
        )
    return held_state(now)


def _is_formatted(text: str, held: str) -> bool:
    """Whether `held` is the text, or what a mask makes of it: in one case, or with signs and spaces put in."""
    if text.split() == held.split():
        return True
    for spelling in (text, text.upper(), text.lower()):
        rest = iter(held)
        if _letters(spelling) == _letters(held) and all(each in rest for each in spelling if not each.isspace()):
            return True
    return False


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
