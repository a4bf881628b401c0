"""The nine verbs. Each checks its value, acts, and returns the patch for its node's state."""

from collections.abc import Callable, Iterable
from typing import Any, cast

from wci_sim.bridge.guards import address_in, check_required_fields
from wci_sim.bridge.refusal import InvalidForm, Refusal, kind_of, listed, name_of, quoted
from wci_sim.bridge.requests import as_text
from wci_sim.dom import (
    AnchorElement,
    Control,
    Element,
    Event,
    File,
    FormElement,
    InputElement,
    Navigation,
    OptionElement,
    SelectElement,
    TextAreaElement,
    activated_by_click,
    urls,
)
from wci_sim.spec.verbs import form_around
from wci_sim.spec.wire import State

LIVE: State = {}
"""Stands for the control's own state, which is read once the page has finished reacting."""

_FILE_SHAPE = 'Send {"name": "notes.txt", "content": "text", "type": "text/plain"}, or a list of these.'


def click(element: Element, value: Any) -> State:
    for activated in activated_by_click(element):
        if isinstance(activated, Control) and activated.is_submit_button and (form := activated.form) is not None:
            if not activated.has_attribute("formnovalidate"):
                check_required_fields(form, by_click=True)
            _submit(form, element.click)
            break
    else:
        element.click()
    return LIVE if isinstance(element, InputElement) and element.kind.is_checkable else {"clicked": True}


def fill(field: InputElement | TextAreaElement, value: Any) -> State:
    if field.is_read_only:
        raise Refusal("PRECONDITION_UNMET", f"{name_of(field)} is read-only.", "Leave it as it is.")
    text = as_text(value)
    if text is None:
        raise Refusal("VALIDATION_FAILED", "The value must be a string or a number.", 'Send the text as "value".')
    if isinstance(field, InputElement) and field.kind.example and text.strip() and not field.kind.sanitize(field, text):
        message = f"A {kind_of(field)} does not accept that value."
        raise Refusal("VALIDATION_FAILED", message, f"Write it like {quoted(field.kind.example)}.")
    field.value = text
    _announce(field, "input", "change")
    return LIVE


def clear(field: InputElement | TextAreaElement, value: Any) -> State:
    return fill(field, "")


def select(menu: SelectElement, value: Any) -> State:
    wanted = [as_text(each) for each in (value if menu.multiple and isinstance(value, list) else [value])]
    sought = set(wanted)
    available = _enabled_by_value(option for option in menu.options if option.value in sought)
    for text in wanted:
        if text not in available:
            problem = "needs an option's value" if text is None else f"has no enabled option {quoted(text)}"
            choices = listed([_describe(option) for option in _enabled_by_value(menu.options).values()])
            hint = f"Choose from {choices}." if choices else "It has no option to choose."
            raise Refusal("VALIDATION_FAILED", f"{name_of(menu)} {problem}.", hint)
    menu.selected_options = [available[text] for text in wanted]
    _announce(menu, "change")
    return LIVE


def check(box: InputElement, value: Any) -> State:
    if not (value is None or isinstance(value, bool) or value in ("true", "false")):
        raise Refusal("VALIDATION_FAILED", "The value must be true or false.", "Leave it out to check the box.")
    box.checked = value not in (False, "false")
    _announce(box, "change")
    return LIVE


def focus(element: Element, value: Any) -> State:
    element.focus()
    return {"focused": element.owner_document.focused_element is element}


def submit(element: Element, value: Any) -> State:
    form = cast("FormElement", form_around(element))
    check_required_fields(form, by_click=False)
    _submit(form, form.request_submit)
    return {"submitted": True}


def navigate(element: Element, value: Any) -> State:
    document = element.owner_document
    href = address_in(element, value)
    url = document.resolve_url(href) if href.strip() else None
    if url is None:
        message = f"{quoted(href)} is not a URL." if href.strip() else f"{name_of(element)} has nowhere to go."
        raise Refusal("VALIDATION_FAILED", message, 'Use a link, or send a URL as "value".')
    if not urls.is_http(url):
        message = f"{quoted(url)} is not an http or https URL."
        raise Refusal("ACTION_NOT_SUPPORTED", message, "Use a link that leads to a page.")
    policy = element.referrer_policy if isinstance(element, AnchorElement) else None
    document.navigate(Navigation(url, referrer_policy=policy))
    return {"navigating": href}


def upload(field: InputElement, value: Any) -> State:
    files = [_as_file(each) for each in (value if isinstance(value, list) else [value])]
    if len(files) > 1 and not field.multiple:
        raise Refusal("VALIDATION_FAILED", f"{name_of(field)} takes one file.", "Send a single file.")
    field.files = files
    _announce(field, "input", "change")
    return LIVE


PERFORM: dict[str, Callable[[Any, Any], State]] = {
    verb.__name__: verb for verb in (click, fill, clear, select, check, focus, submit, navigate, upload)
}


def _announce(control: Control, *types: str) -> None:
    """The bridge is a script in the page, so its events are not trusted."""
    for type in types:
        if control.owner_document.hears(type):
            control.dispatch_event(Event(type, bubbles=True))


def _submit(form: FormElement, trigger: Callable[[], None]) -> None:
    document = form.owner_document
    document.blocked_submissions.clear()
    trigger()
    if (invalid := document.blocked_submissions.pop(form, None)) is not None:
        reasons = listed([f"{name_of(control)}: {control.validation_message}" for control in invalid], " ")
        message = "The form was not sent, because it has invalid fields."
        raise InvalidForm("VALIDATION_FAILED", message, f"Correct these and submit again. {reasons}")


def _enabled_by_value(options: Iterable[OptionElement]) -> dict[str | None, OptionElement]:
    first: dict[str | None, OptionElement] = {}
    for option in options:
        if not option.is_disabled:
            first.setdefault(option.value, option)
    return first


def _describe(option: OptionElement) -> str:
    return quoted(option.value) + ("" if option.label in (option.value, "") else f" ({option.label[:80]})")


def _as_file(value: Any) -> File:
    if isinstance(value, dict):
        name, content, media_type = value.get("name"), value.get("content"), value.get("type", "text/plain")
        if (
            name
            and isinstance(name, str)
            and isinstance(content, str | bytes | None)
            and isinstance(media_type, str | None)
        ):
            return File(name, content.encode() if isinstance(content, str) else content or b"", media_type or "")
    raise Refusal("VALIDATION_FAILED", "A file is an object with a name, and is never read from disk.", _FILE_SHAPE)
