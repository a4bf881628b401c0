"""Finds and describes the first difference between two outcomes."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from conformance.cases import Case, Outcome


class Difference(NamedTuple):
    kind: str
    where: str
    chromium: object
    other: object


def first_difference(chromium: Outcome, other: Outcome) -> Difference | None:
    return next((pair for pair in _pairs(chromium, other) if pair.chromium != pair.other), None)


def _pairs(chromium: Outcome, other: Outcome) -> Iterator[Difference]:
    for number, (left, right) in enumerate(zip(chromium["steps"], other["steps"], strict=True), 1):
        for kind in ("error", "events", "request"):
            yield Difference(kind, f"{kind} of step {number}", left[kind], right[kind])
    for name in sorted(chromium["controls"].keys() | other["controls"].keys()):
        yield Difference("value", f"value of {name}", chromium["controls"].get(name), other["controls"].get(name))
    yield Difference("focus", "focus at the end", chromium["focus"], other["focus"])


def describe(case: Case, difference: Difference, other: str) -> str:
    rows = [(key, case[key]) for key in ("html", "charset", "cancel") if case.get(key)]
    rows += [(f"step {number}", step) for number, step in enumerate(case["steps"], 1)]
    rows += [("Chromium", difference.chromium), (other, difference.other)]
    lines = [f"  {label:<9}{json.dumps(value, ensure_ascii=False)}" for label, value in rows]
    return "\n".join([f"FAIL {case['name']}: {difference.where}", *lines])
