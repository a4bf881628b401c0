"""Tests of an element's relatives: https://drafts.csswg.org/selectors-4/#combinators

Each walk remembers its answer for every element that it passes, so a run asks each compound about each element a
bounded number of times, and no walk recurses with the depth of the tree.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, TypeAlias

from wci_sim.dom.selectors.matching import MatchRun, Test

if TYPE_CHECKING:
    from wci_sim.dom import Element

Step: TypeAlias = Callable[["Element"], "Element | None"]

parent: Step = attrgetter("parent_element")
previous_sibling: Step = attrgetter("previous_element_sibling")
next_sibling: Step = attrgetter("next_element_sibling")


def _neighbour(step: Step, test: Test) -> Test:
    def matches(element: Element, run: MatchRun) -> bool:
        other = step(element)
        return other is not None and test(other, run)

    return matches


def _any_along(step: Step, test: Test) -> Test:
    def matches(element: Element, run: MatchRun) -> bool:
        here_or_beyond: dict[Element, bool] = run.memos[matches]
        passed = []
        found = False
        other = step(element)
        while other is not None:
            if other in here_or_beyond:
                found = here_or_beyond[other]
                break
            passed.append(other)
            if found := test(other, run):
                break
            other = step(other)
        for other in passed:
            here_or_beyond[other] = found
        return found

    return matches


def in_host(test: Test, *, is_child: bool) -> Test:
    """For an element of a shadow tree, a test of that tree's host."""

    def matches(element: Element, run: MatchRun) -> bool:
        root = element.parent_node if is_child else element.get_root_node()
        return root is not None and root.host is not None and test(root.host, run)

    return matches


def in_context(test: Test) -> Test:
    return lambda element, run: any(test(each, run) for each in element.flat_lineage())


def _any_child(test: Test) -> Test:
    return lambda element, run: any(test(child, run) for child in element.children)


def _any_descendant(test: Test) -> Test:
    def matches(element: Element, run: MatchRun) -> bool:
        below: dict[Element, bool] = run.memos[matches]
        if element in below:
            return below[element]
        path = [(element, iter(element.children))]
        while path:
            child = next(path[-1][1], None)
            if child is None:
                below[path.pop()[0]] = False
            elif below.get(child) or test(child, run):
                below.update((ancestor, True) for ancestor, _ in path)
                return True
            elif child not in below:
                path.append((child, iter(child.children)))
        return False

    return matches


# A selector is read leftwards from its subject; the argument of :has() is read rightwards from its anchor.
LEFTWARDS: dict[str, Callable[[Test], Test]] = {
    " ": partial(_any_along, parent),
    ">": partial(_neighbour, parent),
    "~": partial(_any_along, previous_sibling),
    "+": partial(_neighbour, previous_sibling),
}
RIGHTWARDS: dict[str, Callable[[Test], Test]] = {
    " ": _any_descendant,
    ">": _any_child,
    "~": partial(_any_along, next_sibling),
    "+": partial(_neighbour, next_sibling),
}
