"""Disagreements that come from Chromium's layout or its own widgets. docs/differences.md gives the reasons."""

import re
from typing import Any

from conformance.cases import Case, Outcome

_COORDINATE = re.compile(r'((?:\b|%2E)[xy](?:=|"\r\n\r\n))-?\d+')


def without_known_differences(case: Case, outcome: Outcome) -> Outcome:
    """Chromium's outcome with those parts as they would be without layout or widgets."""
    return {**outcome, "steps": [_step(case, *pair) for pair in zip(case["steps"], outcome["steps"], strict=True)]}


def _step(case: Case, sent: dict[str, Any], step: dict[str, Any]) -> dict[str, Any]:
    events, request, target = step["events"], step["request"], sent["nodeId"]
    # A focused time or date widget that gains or loses its seconds field moves the focus within itself.
    if sent["action"] in ("fill", "clear") and events[:2] == [f"focusin {target}", f"input {target}"]:
        events = events[1:]
    # A label passes its click on with coordinates that depend on where its image button is drawn.
    if request and sum(event.startswith("click ") for event in events) > 1 and "image" in case["html"].lower():
        request = {**request, **{part: _COORDINATE.sub(r"\g<1>0", request[part]) for part in ("target", "body")}}
    return {**step, "events": events, "request": request}
