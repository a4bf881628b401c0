"""The rules that one node's own attributes decide."""

import re
from collections.abc import Iterator

from wci_sim.bridge.refusal import kind_of
from wci_sim.context.diagnostics import quote
from wci_sim.dom import Element, InputElement
from wci_sim.spec.annotations import read_flag, read_json, read_priority
from wci_sim.spec.verbs import FITS, FITS_AS_MARKUP
from wci_sim.spec.wire import ROLES, VERBS
from wci_sim.validator.findings import Violation, did_you_mean
from wci_sim.validator.states import check_state

SHORTEST_DESC = 10

_INTEGER = re.compile(r"\s*[+-]?[0-9]+\s*")
_PRIORITY_IN_RANGE = re.compile(r"\s*\+?0*[1-5]\s*")
_CHOICE_ROLES = ("combobox", "listbox", "menu", "radiogroup", "tablist")


def check_node(element: Element) -> Iterator[Violation]:
    for check in (_role, _action, _desc, check_state, _options, _priority):
        yield from check(element)


def _role(element: Element) -> Iterator[Violation]:
    role = element.attr("data-wci-role")
    if role is not None and role not in ROLES:
        message = f"{quote(role)} is not a role, so the node is read as display"
        yield Violation("invalid-role", message, f"{did_you_mean(role, ROLES)}The roles are {', '.join(ROLES)}.")
    if role != "form" and read_flag(element.attr("data-wci-required")):
        hint = 'Give it data-wci-role="form", or move data-wci-required to the field.'
        yield Violation("required-without-form-role", "the node is required, but its role is not form", hint)


def _action(element: Element) -> Iterator[Violation]:
    action = element.attr("data-wci-action")
    if action is None:
        if element.attr("data-wci-precondition"):
            hint = "Add the data-wci-action that it guards, or remove it."
            yield Violation("precondition-without-action", "the node has a precondition, but no action", hint)
        return
    if action not in VERBS:
        hint = f"{did_you_mean(action, VERBS)}The actions are {', '.join(VERBS)}."
        yield Violation("invalid-action", f"{quote(action)} is not an action, so views leave it out", hint)
    elif not FITS_AS_MARKUP[action](element):
        where = " outside a form" if action == "submit" else ""
        fitting = ", ".join(verb for verb, fits in FITS_AS_MARKUP.items() if fits(element))
        message = f"{kind_of(element)}{where} cannot take {quote(action)}, so the action always fails"
        yield Violation("action-element-mismatch", message, f"Annotate the control itself, or use one of {fitting}.")
    if element.attr("data-wci-role") is None:
        message = "the node has an action but no role, so it is read as display"
        yield Violation("action-without-role", message, "Add data-wci-role: action, form or nav.")


def _desc(element: Element) -> Iterator[Violation]:
    desc = element.attr("data-wci-desc")
    length = len((desc or "").strip())
    if not length:
        message = "the node has no data-wci-desc, so its text stands in" if desc is None else "data-wci-desc is blank"
        yield Violation("missing-desc", message, "Say in data-wci-desc what the node shows or does.")
    elif length < SHORTEST_DESC:
        message = f"data-wci-desc has only {length} of at least {SHORTEST_DESC} characters"
        yield Violation("weak-desc", message, 'Name its object too, as in "Delete invoice 42".')


def _options(element: Element) -> Iterator[Violation]:
    text = element.attr("data-wci-options")
    if text is None:
        return
    if not isinstance(read_json(text), list) and ("," not in text or text.lstrip().startswith(("[", "{"))):
        message = "data-wci-options is not a JSON array, nor a list with commas"
        yield Violation("malformed-options", message, """Write data-wci-options='["small", "large"]'.""")
    if not _offers_choices(element):
        hint = "Put data-wci-options on a select, a checkbox, a radio button or an input with a list."
        yield Violation("options-without-choice-element", f"{kind_of(element)} has options, but offers no choice", hint)


def _offers_choices(element: Element) -> bool:
    has_list = isinstance(element, InputElement) and element.attr("list") is not None
    return FITS["select"](element) or FITS["check"](element) or has_list or element.attr("role") in _CHOICE_ROLES


def _priority(element: Element) -> Iterator[Violation]:
    text = element.attr("data-wci-priority")
    if text is not None and not _PRIORITY_IN_RANGE.fullmatch(text):
        is_integer = _INTEGER.fullmatch(text)
        fault = "out of range" if is_integer else "not a whole number"
        message = f"the priority {quote(text)} is {fault}, so it is read as {read_priority(text)}"
        hint = "Use a whole number from 1 (first) to 5."
        yield Violation("invalid-priority", message, hint, "warning" if is_integer else "error")
