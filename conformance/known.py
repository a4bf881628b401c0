"""Disagreements that come from Chromium's layout or its own widgets. README.md lists them."""

import re
from itertools import pairwise
from typing import Any

from conformance.cases import Case, Outcome

_COORDINATE = re.compile(r'((?:^|[?&."\n]|%2E)[xy](?:=|"\r\n\r\n))-?\d+')


def without_known_differences(case: Case, outcome: Outcome) -> Outcome:
    """Chromium's outcome with those parts as they would be without layout or widgets."""
    if "acts_as" in case:
        return {"steps": list(map(_person_step, outcome["steps"]))}
    return {**outcome, "steps": [_step(case, step) for step in outcome["steps"]]}


def _person_step(step: dict[str, Any]) -> dict[str, Any]:
    events: list[str] = []
    for event in step["events"]:
        type, target = event.split()[:2]
        # Rich text keeps the caret when a listener focuses what takes no text, and that is then told of the typing.
        if type not in ("beforeinput", "textInput") or not isinstance(step["values"].get(target, False), bool):
            events.append(event.replace(" data=0.0", " data=0"))
    # An arrow that steps an empty number to zero may write it with a fraction.
    values = {name: "0" if value == "0.0" else value for name, value in step["values"].items()}
    return {**step, "events": events, "values": values}


def _step(case: Case, step: dict[str, Any]) -> dict[str, Any]:
    events, request = step["events"], step["request"]
    # A focused time or date widget that gains or loses its seconds field moves the focus within itself.
    if "time" in case["html"].lower():
        events = [event for before, event in pairwise(["", *events]) if not _is_lone_focusin(before, event)]
    # A label passes its click on with coordinates that depend on where its image button is drawn.
    if request and sum(event.startswith("click ") for event in events) > 1 and "image" in case["html"].lower():
        request = {**request, **{part: _COORDINATE.sub(r"\g<1>0", request[part]) for part in ("target", "body")}}
    return {**step, "events": events, "request": request}


def _is_lone_focusin(before: str, event: str) -> bool:
    return event.startswith("focusin ") and before != event.replace("focusin", "focus", 1)
