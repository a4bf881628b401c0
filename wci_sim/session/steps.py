"""The step format: JSON Lines of requests, and of what only the host program may do."""

import json
import re
from typing import Any, NamedTuple

import msgspec

from wci_sim import limits
from wci_sim.errors import LimitError, UsageError
from wci_sim.session.session import Session
from wci_sim.spec.results import ActionResult, NavigationResult

Outcome = ActionResult | NavigationResult | None

_HOST_STEPS: dict[str, tuple[type | tuple[type, ...], str]] = {
    "open": (str, "a URL"),
    "back": (bool, "true"),
    "reload": (bool, "true"),
    "wait": ((int, float), "a number of seconds"),
    "grant": (str, "a scope"),
    "revoke": (str, "a scope"),
    "confirm": (str, "a scope"),
}
_REQUEST_KEYS = ("nodeId", "action", "value")


class Step(NamedTuple):
    line: int
    fields: dict[str, Any]


def read_steps(data: bytes, name: str) -> list[Step]:
    """All the steps of a file, so that a bad line is found before any step has run."""
    if len(data) > limits.PAGE_BYTES:
        raise LimitError(f"{name} is larger than the limit of {limits.PAGE_BYTES >> 20} MB")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{name}:{line}: this is not UTF-8: save the file as UTF-8") from None
    steps = []
    for number, line_text in enumerate(re.split(r"\r\n?|\n", text), 1):
        if (stripped := line_text.strip()) and not stripped.startswith(("#", "//")):
            try:
                steps.append(Step(number, _read_step(stripped)))
            except UsageError as error:
                raise UsageError(f"{name}:{number}: {error}") from None
    return steps


def perform(session: Session, fields: dict[str, Any]) -> Outcome:
    match fields:
        case {"open": url}:
            return session.open(url)
        case {"back": _}:
            return session.back()
        case {"reload": _}:
            return session.reload()
        case {"wait": seconds}:
            session.wait(seconds)
        case {"grant": scope}:
            session.policy.grant_auth(scope)
        case {"revoke": scope}:
            session.policy.revoke_auth(scope)
        case {"confirm": scope}:
            session.policy.confirm(scope)
        case _:
            return session.dispatch(fields)
    return None


def _read_step(text: str) -> dict[str, Any]:
    try:
        fields = msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UsageError(f"{error}; write one JSON object on each line") from None
    if not isinstance(fields, dict):
        raise UsageError('a step is one JSON object on a line, such as {"nodeId": "pay", "action": "click"}')
    kind = next((key for key in fields if key in _HOST_STEPS), None)
    if unknown := [key for key in fields if key not in ((kind,) if kind else _REQUEST_KEYS)]:
        expected = f"nodeId, action and value, or one of {', '.join(_HOST_STEPS)}"
        raise UsageError(f"unexpected key {unknown[0]!r}: a step has {expected}")
    if kind is not None:
        types, description = _HOST_STEPS[kind]
        value = fields[kind]
        if not isinstance(value, types) or (value is True) != (types is bool) or (kind == "wait" and fields[kind] < 0):
            raise UsageError(f'"{kind}" takes {description}')
    elif missing := [key for key in ("nodeId", "action") if not (fields.get(key) and isinstance(fields[key], str))]:
        raise UsageError(f'"{missing[0]}" must be there, as a string')
    return fields
