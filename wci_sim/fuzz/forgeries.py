"""Requests that a page would not send: a value past its limits, an edited hidden field, a neighbouring id."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any
from urllib.parse import parse_qs, urlencode

import msgspec
from msgspec.structs import replace

from wci_sim.dom import Control, Document, FormElement, SelectElement, urls
from wci_sim.fuzz.moves import ButtonPress
from wci_sim.fuzz.sign_in import has_password
from wci_sim.fuzz.texts import LONGEST_TEXT
from wci_sim.masking import PASSWORD_MASK
from wci_sim.net import SentRequest
from wci_sim.session.forgery import Forgery
from wci_sim.session.fresh_ids import is_csrf_name
from wci_sim.session.outcomes import within
from wci_sim.spec.frames import find_node
from wci_sim.spec.verbs import form_around

_ID = re.compile(r"(?:(?<=[/=])|(?<=/[A-Z])|(?<=[A-Za-z]-))\d{1,9}(?=$|[/&?.])")
_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d{1,9})?")
_UNKNOWN_ID = "999999"
_CHANGED_FIELDS = 12


def has_id(address: str) -> bool:
    return _ID.search(address) is not None


def neighbours(address: str) -> Iterator[str]:
    """With each number in turn changed."""
    for match in _ID.finditer(address) if address.startswith("/") else ():
        number = int(match[0])
        for other in (number + 1, number - 1, _UNKNOWN_ID, 0, *((-1, "x") if "?" in address[: match.start()] else ())):
            yield f"{address[: match.start()]}{other}{address[match.end() :]}"


def submission_of(press: ButtonPress, page: Document, origin: str) -> tuple[Forgery, FormElement] | None:
    """What the press would send now, without its files and its CSRF token."""
    button = find_node(page, press.node_id)
    submitter = button if isinstance(button, Control) and button.is_submit_button else None
    form = None if button is None else form_around(button)
    if form is None or has_password(press) or not (submitter or press.verb == "submit"):
        return None
    method, url = form.destination(submitter)
    if method == "dialog" or not (url and url.startswith(f"{origin}/")):
        return None
    address = within(origin, urls.without_fragment(url))
    fields: dict[str, list[str]] = {}
    for name, value, *_ in form.entry_list(submitter):
        if isinstance(value, str):
            fields.setdefault(name, []).append(value)
    return Forgery(address, "GET" if method == "get" else "POST", _without_tokens(fields)), form


def repetition_of(sent: Sequence[SentRequest], origin: str) -> Forgery | None:
    """The first of these that may have changed something, if it can be sent again."""
    request = next((each for each in sent if each.method in ("POST", "PUT", "PATCH", "DELETE")), None)
    if request is None or PASSWORD_MASK.encode() in request.body or not request.url.startswith(f"{origin}/"):
        return None
    forgery = Forgery(within(origin, request.url), request.method)  # type: ignore[arg-type]
    with suppress(ValueError):
        if "json" in (request.content_type or "") and request.body:
            return replace(forgery, json=msgspec.json.decode(request.body))
        if "urlencoded" in (request.content_type or ""):
            return replace(forgery, fields=_without_tokens(parse_qs(request.body.decode(), keep_blank_values=True)))
    return None if request.body else forgery


def variants_of(forgery: Forgery, form: FormElement | None = None) -> list[Forgery]:
    """Each differs in one thing. The likeliest of every field come before the less likely of any."""
    columns = [[replace(forgery, url=address) for address in neighbours(forgery.url)]]
    if isinstance(data := forgery.json, dict):
        for name, value in list(data.items())[:_CHANGED_FIELDS]:
            columns.append([replace(forgery, json=data | {name: each}) for each in _forbidden_json(value)])
    controls, fields = {each.attr("name"): each for each in form.controls} if form else {}, forgery.fields or {}
    for name, value in list(fields.items())[:_CHANGED_FIELDS]:
        if isinstance(value, str):
            others = dict.fromkeys(each for each in _forbidden(value, controls.get(name)) if each != value)
            columns.append([replace(forgery, fields=fields | {name: each}) for each in others])
    variants = [column[row] for row in range(max(map(len, columns))) for column in columns if row < len(column)]
    return [_as_query(each) if each.method == "GET" else each for each in variants]


def _as_query(forgery: Forgery) -> Forgery:
    return Forgery(f"{forgery.url.partition('?')[0]}?{urlencode(forgery.fields or {}, doseq=True)}")


def _without_tokens(fields: dict[str, list[str]]) -> dict[str, str | list[str]]:
    return {name: each[0] if len(each) == 1 else each for name, each in fields.items() if not is_csrf_name(name)}


def _forbidden(value: str, control: Control | None) -> Iterator[str]:
    attr = control.attr if control else lambda name: None
    kind = "select" if isinstance(control, SelectElement) else attr("type") or ("text" if control else "hidden")
    is_fixed = kind in ("hidden", "select", "radio") or attr("readonly") is not None
    if kind in ("number", "range") or (is_fixed and _NUMBER.fullmatch(value)):
        lowest, highest = (
            Decimal(each) if each and _NUMBER.fullmatch(each) else None for each in map(attr, ("min", "max"))
        )
        yield from ["-1"] if is_fixed or (lowest is not None and lowest >= 0) else ()
        own = Decimal(value) if is_fixed and _NUMBER.fullmatch(value) else None
        for limit, change in ((lowest, -1), (highest, 1), (own, 1), (own, -1)):
            yield from () if limit is None else [str(limit + change)]
        yield from ("0", "1") if is_fixed else ()
        yield from [_UNKNOWN_ID] if is_fixed or (highest is not None and highest < int(_UNKNOWN_ID)) else ()
    if value.lower() in ("true", "false"):
        yield "false" if value.lower() == "true" else "true"
    if kind == "date":
        yield from [*(["1970-01-01"] if attr("min") else ()), *(["9999-12-31"] if attr("max") else ())]
    if (longest := attr("maxlength") or "").isdecimal() and len(longest) < 6:
        yield "a" * min(int(longest) + 1, LONGEST_TEXT)
    if is_fixed or attr("pattern") or kind not in ("text", "search", "submit", "checkbox"):
        yield "x"
    if attr("required") is not None:
        yield ""


def _forbidden_json(value: Any) -> tuple[Any, ...]:
    if isinstance(value, bool):
        return (not value,)
    if isinstance(value, int | float):
        return -1, 0, value + 1, int(_UNKNOWN_ID)
    return ("", "x") if isinstance(value, str) else ()
