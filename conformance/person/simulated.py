"""Runs a person's case in wci_sim. It passes when `observe(case, expect) == comparable(expect)`."""

import re
from functools import partial
from typing import Any

import wci_sim
from conformance.cases import PAGE_URL, Case, Outcome
from conformance.person.cases import EVENTS, FIELDS, heard, lines_of
from conformance.simulated import CaseSite
from wci_sim.dom import Document, Element, Event
from wci_sim.dom.scrolling import Scrolling

_PYTHON_NAMES = {name: re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name) for name in FIELDS}


def observe(case: Case, expect: Outcome) -> Outcome:
    """`expect` says only how far Chromium got, and which events it could not hear."""
    site = CaseSite(case)
    session = wci_sim.Session(site, acts_as="person")
    session.open(PAGE_URL)
    document = session.document
    events: list[str] = []
    for kind in EVENTS:
        document.add_event_listener(kind, lambda event: events.append(_describe(event)), capture=True)
    for listener in case.get("cancel", ()):
        if (element := _find(document, listener["nodeId"])) is not None:
            element.add_event_listener(
                listener["type"], partial(_FILTERS.get(listener.get("filter"), _step_in), listener.get("focus"))
            )

    steps = []
    for request, expected in zip(case["steps"], expect["steps"], strict=False):
        events.clear()
        site.last_request = None
        session.dispatch(request)
        focused = document.active_element
        fields = document.query_selector_all("input, select, textarea, [contenteditable]")
        step = {
            "events": heard(events, expected["unheard"]),
            "request": site.last_request,
            "values": {_name(field): _value(field) for field in fields}
            | {_name(each): top for each, top in Scrolling.of(document).offsets.items() if top},
            "focus": _name(focused),
            "caret": [getattr(focused, "selection_start", None), getattr(focused, "selection_end", None)],
            "open": list(map(_name, document.query_selector_all("[open], :popover-open"))),
        }
        steps.append({**step, "unheard": expected["unheard"]})
    return {"steps": steps}


def _find(document: Document, node_id: str) -> Element | None:
    return document.query_selector(f'[data-wci-id="{node_id}"]')


def _step_in(focus: str | None, event: Event) -> None:
    if focus is None:
        event.prevent_default()
    elif (element := _find(event.target.owner_document, focus)) is not None:
        element.focus()


def _keep_digits(focus: str, event: Any) -> None:
    typed = getattr(event, "key", None) or getattr(event, "data", None) or ""
    if event.type == "input":
        if re.search(r"\D", event.target.value):
            event.target.value = re.sub(r"\D", "", event.target.value)
    elif len(typed) == 1 and not typed.isdigit():
        event.prevent_default()


def _go_onward(focus: str, event: Event) -> None:
    if len(event.target.value) == event.target.max_length:
        _step_in(focus, event)


_FILTERS = {"digits": _keep_digits, "onward": _go_onward}


def _describe(event: Event) -> str:
    fields = ((name, getattr(event, python_name, None)) for name, python_name in _PYTHON_NAMES.items())
    written = (name if value is True else f"{name}={_name(value)}" for name, value in fields if value)
    return " ".join((event.type, _name(event.target), type(event).__name__, *written))


def _name(value: object) -> str:
    if isinstance(value, Element):
        value = value.closest("[contenteditable]") or value
        return value.get_attribute("data-wci-id") or value.local_name
    return "document" if isinstance(value, Document) else str(value)


def _value(field: Any) -> object:
    if field.has_attribute("contenteditable"):
        return lines_of(field.inner_html)
    return bool(field.checked) if field.type in ("checkbox", "radio") else str(field.value)
