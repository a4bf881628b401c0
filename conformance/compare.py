"""Finds and describes the first difference between two outcomes."""

import json
from collections.abc import Iterator
from itertools import takewhile
from operator import eq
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
        for kind in left:
            yield Difference(kind, f"{kind} of step {number}", *_differing(left[kind], right.get(kind)))
    for kind in ("controls", "focus"):
        yield Difference(kind, f"{kind} at the end", *_differing(chromium.get(kind), other.get(kind)))


def _differing(left: object, right: object) -> tuple[object, object]:
    """Of two tables, the entries that differ; of two lists of events, those from just before the first that does."""
    if isinstance(left, dict) and isinstance(right, dict):
        names = [name for name in left | right if left.get(name) != right.get(name)]
        return {name: left.get(name) for name in names}, {name: right.get(name) for name in names}
    if isinstance(left, list) and isinstance(right, list):
        start = max(0, sum(takewhile(bool, map(eq, left, right))) - 1)
        return left[start : start + 4], right[start : start + 4]
    return left, right


def describe(case: Case, difference: Difference, other: str) -> str:
    rows = [(key, case[key]) for key in ("html", "charset", "cancel") if case.get(key)]
    rows += [(f"step {number}", step) for number, step in enumerate(case["steps"], 1)]
    rows += [("Chromium", difference.chromium), (other, difference.other)]
    lines = [f"  {label:<9}{json.dumps(value, ensure_ascii=False)}" for label, value in rows]
    return "\n".join([f"FAIL {case['name']}: {difference.where}", *lines])
