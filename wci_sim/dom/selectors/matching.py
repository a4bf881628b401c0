"""Tests of an element, and what they share during one run of a selector."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from wci_sim.dom import Element


class MatchRun:
    """One run of a selector. Nothing changes meanwhile, so each test may keep its answers in `memos[test]`."""

    __slots__ = ("memos", "scope")

    def __init__(self, scope: Element | None) -> None:
        self.scope = scope
        self.memos: defaultdict[object, dict[Any, Any]] = defaultdict(dict)


Test: TypeAlias = Callable[["Element", MatchRun], bool]


def always(element: Element, run: MatchRun) -> bool:
    return True


def never(element: Element, run: MatchRun) -> bool:
    return False


def negation(test: Test) -> Test:
    return lambda element, run: not test(element, run)


def all_of(tests: list[Test]) -> Test:
    def every(element: Element, run: MatchRun) -> bool:
        for test in tests:  # noqa: SIM110 - a generator costs more than most tests do
            if not test(element, run):
                return False
        return True

    return tests[0] if len(tests) == 1 else every


def any_of(tests: list[Test]) -> Test:
    def some(element: Element, run: MatchRun) -> bool:
        for test in tests:  # noqa: SIM110 - as in all_of
            if test(element, run):
                return True
        return False

    return tests[0] if len(tests) == 1 else some


def remembered(test: Test) -> Test:
    """For a costly test that many elements may ask of the same parent."""

    def recall(element: Element, run: MatchRun) -> bool:
        answers: dict[Element, bool] = run.memos[recall]
        if element not in answers:
            answers[element] = test(element, run)
        return answers[element]

    return recall
