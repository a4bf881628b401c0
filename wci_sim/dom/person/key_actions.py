"""What a key does when no listener cancels it, as in Chromium on Linux."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from wci_sim.dom import activation, popovers
from wci_sim.dom.editing import clipboard, editor_for, key_command
from wci_sim.dom.element import Element
from wci_sim.dom.forms.buttons import ButtonElement, PressableControl
from wci_sim.dom.forms.control import Control
from wci_sim.dom.forms.input import InputElement
from wci_sim.dom.forms.select import SelectElement
from wci_sim.dom.interactive import AnchorElement, SummaryElement
from wci_sim.dom.person import choosing, tab_order
from wci_sim.dom.person.keys import Key

_CLIPBOARD_KEYS: dict[str, Callable[..., None]] = {
    "Control+c": clipboard.copy,
    "Control+x": partial(clipboard.copy, type="cut"),
    "Control+v": clipboard.paste,
}


class KeyAction(NamedTuple):
    """`run` works on `element` as `verb` would."""

    verb: str
    element: Element
    run: Callable[[], object]


def on_key_down(target: Element, key: Key, first_target: Element) -> KeyAction | None:
    """The key went down on `first_target`, and `target` has the focus now that the listeners have run."""
    if key.text and key.name != "Enter":
        return None
    if key.chord in ("Tab", "Shift+Tab"):
        stop = tab_order.next_stop(target, is_backward=bool(key.held))
        return KeyAction("focus", stop or target, partial(tab_order.tab_to, target.owner_document, stop))
    if key.name == "Escape":
        return _escape(target)
    if (
        key.name == "Enter"
        and target is first_target
        and isinstance(target, AnchorElement)
        and target.handles_click(target)
    ):
        return _click(target)
    if (action := _choose(first_target, key)) is not None:
        return action
    if (use := _CLIPBOARD_KEYS.get(key.chord)) is not None:
        editor = editor_for(target)
        return KeyAction("press" if editor is None else "fill", target, partial(use, target.owner_document, editor))
    if (command := key_command(key.chord)) is not None and (editor := editor_for(target)) is not None:
        return KeyAction("fill", target, partial(command, editor))
    return None


def on_key_press(target: Element, key: Key, text: str) -> KeyAction | None:
    editor = editor_for(target)
    if key.name != "Enter":
        if isinstance(target, SelectElement):
            option = choosing.option_typed(target, text)
            return KeyAction("select", option or target, partial(choosing.type_ahead, target, text))
        return None if editor is None else KeyAction("fill", target, partial(editor.insert, text))
    if _is_pressable(target) and not (isinstance(target, InputElement) and target.kind.is_checkable):
        return _click(target)
    if isinstance(target, InputElement) or (isinstance(target, SelectElement) and not target.is_drop_down()):
        return _submit_implicitly(target)
    if editor is not None:
        return KeyAction("fill", target, partial(editor.break_line, is_soft=bool(key.held)))
    button = target.enclosing(ButtonElement)
    return None if button is None else _click(button)


def clicked_by_space(target: Element) -> Element | None:
    """What the release of Space clicks."""
    if _is_pressable(target):
        return target
    return None if editor_for(target) is not None else target.enclosing(ButtonElement)


def _is_pressable(element: Element) -> bool:
    if isinstance(element, InputElement):
        return element.kind.is_pressed and not (element.kind.is_exclusive and element.checked)
    return isinstance(element, PressableControl) or (isinstance(element, SummaryElement) and element.is_in_charge())


def _click(element: Element) -> KeyAction:
    return KeyAction("click", element, partial(activation.click, element, is_trusted=True))


def _escape(target: Element) -> KeyAction | None:
    if isinstance(target, InputElement) and target.kind.is_cleared_by_escape and target.value and not target.read_only:
        return KeyAction("fill", target, partial(choosing.clear_search, target))
    document = target.owner_document
    if (popover := popovers.topmost(document)) is not None:
        return KeyAction("press", popover, partial(popovers.hide, popover))
    dialog = next(reversed(document.modal_dialogs), None)
    if dialog is not None and (dialog.attr("closedby") or "").lower() != "none":
        return KeyAction("press", dialog, dialog.request_close)
    return None


def _choose(target: Element, key: Key) -> KeyAction | None:
    """The keys that move through options, radios and numbers."""
    if key.held and key.held != ("Shift",):
        return None
    if isinstance(target, SelectElement):
        option = choosing.option_beside(target, key)
        return None if option is None else KeyAction("select", option, partial(choosing.pick, target, [option]))
    if not isinstance(target, InputElement):
        return None
    if target.kind.is_exclusive and (radio := choosing.radio_beside(target, key.name)) is not None:
        return KeyAction("click", radio, partial(choosing.move_to_radio, radio))
    step = choosing.stepper(target, key.name)
    return None if step is None else KeyAction("fill", target, step)


def _submit_implicitly(field: Control) -> KeyAction:
    """https://html.spec.whatwg.org/multipage/form-control-infrastructure.html#implicit-submission"""
    submission = _implicit_submission(field)

    def run() -> None:
        if isinstance(field, InputElement) and (editor := editor_for(field)) is not None:
            if editor.is_writable and not editor.announce("insertLineBreak"):
                return
            field.commit_typing()
        # The listeners of `change` may have enabled the button, or put another first.
        if (action := _implicit_submission(field)) is not None:
            action.run()

    return KeyAction("press", field, run) if submission is None else submission._replace(run=run)


def _implicit_submission(field: Control) -> KeyAction | None:
    if (form := field.form) is None:
        return None
    is_text = _is_text_field(field)
    for button in form.submit_buttons:
        if not button.is_disabled:
            return _click(button)
        if is_text:
            return None
    is_alone = is_text and sum(map(_is_text_field, form.controls)) == 1
    return KeyAction("submit", form, form.request_submit) if is_alone else None


def _is_text_field(control: Control) -> bool:
    return isinstance(control, InputElement) and control.is_typed_into
