"""Compares what pages log, and shrinks those that disagree."""

import json
from collections.abc import Iterable
from itertools import zip_longest
from typing import TextIO
from urllib.parse import unquote_plus

import click

from conformance.cases import Case
from conformance.chromium import Chromium
from conformance.scripts import site
from conformance.shrink import fewest

PATIENT_MS = 400


def check_scripts(chromium: Chromium, cases: Iterable[Case], shrinks: int, save: TextIO | None) -> int:
    """Prints the cases that disagree, and gives their number."""
    failed = 0
    for case in cases:
        if not _disagrees(chromium, case):
            continue
        failed += 1
        if failed <= shrinks:
            case = _shrunk(chromium, case)
        expect = chromium.logged(case, PATIENT_MS)
        click.echo(f"{case['name']}: {_difference(case, expect)}")
        if failed <= shrinks:
            click.echo(unquote_plus("\n  ".join([f"  {case['headers']}", *case["parts"][1:]])))
        if save:
            click.echo(json.dumps({**case, "expect": expect}), save)
    return failed


def _disagrees(chromium: Chromium, case: Case) -> bool:
    """The quick way only screens, as a file may still be on its way."""
    return all(_difference(case, chromium.logged(case, wait_ms)) for wait_ms in (10, PATIENT_MS))


def _shrunk(chromium: Chromium, case: Case) -> Case:
    first, *others = case["parts"]
    kept = fewest(others, lambda parts: _disagrees(chromium, {**case, "parts": [first, *parts]}))
    return {**case, "parts": [first, *kept]}


def _difference(case: Case, expect: list[str]) -> str | None:
    try:
        ours = site.observe(case)
    except Exception as error:
        return f"wci_sim raised {error!r}"
    for number, (theirs, own) in enumerate(zip_longest(expect, ours)):
        if theirs != own:
            return f"line {number} is {theirs!r} in Chromium and {own!r} in wci_sim"
    return None
