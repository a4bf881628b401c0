"""Compares style cases, many to a message, and shrinks those that disagree."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import TextIO

import click

from conformance.cases import Case
from conformance.chromium import Chromium
from conformance.styles import simulated
from conformance.styles.simulated import Seen

BATCH = 25
_INNERMOST = re.compile(r"<([\w-]+)[^<>]*>[^<]*</\1>|<(?:input|br)[^<>]*>")


def check_styles(chromium: Chromium, cases: Sequence[Case], shrinks: int, save: TextIO | None) -> int:
    """Prints the cases that disagree, and gives their number."""
    failed = 0
    for start in range(0, len(cases), BATCH):
        batch = cases[start : start + BATCH]
        for case, expect in zip(batch, _in_chromium(chromium, batch), strict=True):
            if _difference(case, expect):
                failed += 1
                case = _shrunk(chromium, case) if failed <= shrinks else case
                (expect,) = _in_chromium(chromium, [case])
                click.echo(f"{case['name']}: {_difference(case, expect)}")
                if failed <= shrinks:
                    click.echo(f"  {simulated.markup_of(case)}\n  {case['changes']}")
                if save:
                    click.echo(json.dumps({**case, "expect": expect}), save)
    return failed


def _in_chromium(chromium: Chromium, cases: Sequence[Case]) -> list[Seen]:
    calls = (f"await observeStyles(...{json.dumps([simulated.markup_of(case), case['changes']])})" for case in cases)
    return chromium.evaluate(f"[{', '.join(calls)}]")


def _difference(case: Case, expect: Seen) -> str | None:
    for step, (theirs, ours) in enumerate(zip(expect, simulated.observe(case), strict=True)):
        for name in sorted(theirs | ours):
            if theirs.get(name) != ours.get(name):
                return f"after {step} changes, {name} is {theirs.get(name)} in Chromium and {ours.get(name)} in wci_sim"
    return None


def _shrunk(chromium: Chromium, case: Case) -> Case:
    while smaller := next((c for c in _smaller(case) if _difference(c, *_in_chromium(chromium, [c]))), None):
        case = smaller
    return case


def _smaller(case: Case) -> Iterator[Case]:
    changes, sheets = case["changes"], case["sheets"]
    for at in reversed(range(len(changes))):
        yield {**case, "changes": changes[:at] + changes[at + 1 :]}
    for number, rules in enumerate(sheets):
        for at in range(len(rules)):
            yield {**case, "sheets": [*sheets[:number], rules[:at] + rules[at + 1 :], *sheets[number + 1 :]]}
    for found in reversed(list(_INNERMOST.finditer(case["html"]))):
        yield {**case, "html": case["html"][: found.start()] + case["html"][found.end() :]}
