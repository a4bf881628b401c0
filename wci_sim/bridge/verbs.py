"""The nine verbs as the bridge in a page does them. Each acts, and returns the patch for its node's state."""

from collections.abc import Callable, Set
from typing import Any, cast

from msgspec.structs import replace

from wci_sim.bridge.guards import address_in, check_required_fields, is_link
from wci_sim.bridge.refusal import InvalidForm, Refusal, fields_of, name_of, quoted
from wci_sim.bridge.values import read_checked, read_files, read_options, read_text
from wci_sim.dom import (
    AnchorElement,
    Control,
    Element,
    Event,
    FormElement,
    InputElement,
    Navigation,
    SelectElement,
    TextAreaElement,
    activated_by_click,
    urls,
)
from wci_sim.spec.live_state import control_state
from wci_sim.spec.verbs import form_around
from wci_sim.spec.wire import State
from wci_sim.wording import listed

Patch = State | Callable[[Element], State]
"""For a node's state. A function reads it from the node, once the page has finished reacting."""

_CLICK = frozenset(("click",))


def click(element: Element, value: Any) -> Patch:
    if (activated := activated_by_click(element)) or element.owner_document.hears("click"):
        _watch(*_submission_by(activated), element.click, _CLICK)
    return control_state if isinstance(element, InputElement) and element.kind.is_checkable else {"clicked": True}


def fill(field: InputElement | TextAreaElement, value: Any) -> Patch:
    field.value = read_text(field, value)
    _announce(field, "input", "change")
    return control_state


def clear(field: InputElement | TextAreaElement, value: Any) -> Patch:
    return fill(field, "")


def select(menu: SelectElement, value: Any) -> Patch:
    menu.selected_options = read_options(menu, value)
    _announce(menu, "change")
    return control_state


def check(box: InputElement, value: Any) -> Patch:
    box.checked = read_checked(value)
    _announce(box, "change")
    return control_state


def focus(element: Element, value: Any) -> State:
    element.focus()
    return {"focused": element.owner_document.focused_element is element}


def submit(element: Element, value: Any) -> State:
    watch_form(element, "submit", cast("FormElement", form_around(element)).request_submit)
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
    navigation = element.navigation_to(url) if isinstance(element, AnchorElement) else Navigation(url)
    document.navigate(replace(navigation, is_typed=not is_link(element)))
    return {"navigating": href}


def upload(field: InputElement, value: Any) -> Patch:
    field.files = read_files(field, value)
    _announce(field, "input", "change")
    return control_state


PERFORM: dict[str, Callable[[Any, Any], Patch]] = {
    verb.__name__: verb for verb in (click, fill, clear, select, check, focus, submit, navigate, upload)
}


def _announce(control: Control, *types: str) -> None:
    """The bridge is a script in the page, so its events are not trusted."""
    document = control.owner_document
    for type in types:
        if document.hears(type):
            control.dispatch_event(Event(type, bubbles=True))


def watch_form(element: Element, verb: str, act: Callable[[], None], listened_for: Set[str] = frozenset()) -> None:
    """Act. If `verb` on the element submits a form, refuse when that is incomplete, or when validation stops it."""
    form, submitter = _submission_by(activated_by_click(element) if verb == "click" else [])
    _watch(form_around(element) if verb == "submit" else form, submitter, act, listened_for)


def _submission_by(activated: list[Element]) -> tuple[FormElement | None, Control | None]:
    for each in activated:
        if isinstance(each, Control) and each.is_submit_button and (form := each.form) is not None:
            return form, each
    return None, None


def _watch(
    form: FormElement | None, submitter: Control | None, act: Callable[[], None], listened_for: Set[str]
) -> None:
    if form is None:
        act()
        return
    document = form.owner_document
    if submitter is None or not submitter.has_attribute("formnovalidate"):
        check_required_fields(form, may_be_cancelled=document.hears_any(listened_for))
    document.blocked_submissions.clear()
    act()
    if (invalid := document.blocked_submissions.pop(form, None)) is not None:
        fields = fields_of(invalid).items()
        reasons = listed([f"{name}: {control.validation_message}" for name, control in fields], separator=" ")
        message = "The form was not sent, because it has invalid fields."
        raise InvalidForm("VALIDATION_FAILED", message, f"Correct these and submit again. {reasons}")
