"""A query's work grows with the page and no faster, and its stack does not grow with the page at all."""

import cProfile

import pytest

from wci_sim.dom import parse_html
from wci_sim.dom.selectors import compile_selector
from wci_sim.dom.selectors.grammar import MAX_NESTING
from wci_sim.dom.selectors.parts import MAX_COMBINATORS


def deep(count):
    """Built by hand, because the parser flattens what nests deeper than 512."""
    document = parse_html("")
    elements = [document.create_element("p")]
    for _ in range(count - 1):
        elements.append(document.create_element("p"))
        elements[-1].append_child(elements[-2])  # From the inside out, since each insertion visits the ancestors.
    return elements[::-1]


def wide(count):
    return parse_html("<p></p>" * count).body.children


def count_matches(selector, elements):
    return sum(map(compile_selector(selector).matcher(None), elements))


def calls(selector, elements):
    with cProfile.Profile() as profile:
        count_matches(selector, elements)
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize("tree", [deep, wide])
@pytest.mark.parametrize(
    "selector",
    [
        "b p p p p p p p",
        "b ~ p ~ p ~ p ~ p",
        ":not(:not(:not(b *) *) *)",
        ":has(p p p b)",
        ":has(~ p ~ b)",
        ":has(> b) > p",
        ":empty > p",
        ":nth-child(2n of :nth-last-of-type(odd))",
        ":lang(en), :focus-within",
    ],
)
def test_work_is_linear(tree, selector):
    compile_selector(selector)
    assert calls(selector, tree(400)) < 2.2 * calls(selector, tree(200))


def test_twenty_thousand_levels():
    elements = deep(20_000)
    assert count_matches("p p p:has(p p)", elements) == 19_996


def test_fifty_thousand_siblings():
    assert count_matches(":nth-child(odd) ~ :nth-last-of-type(5n)", wide(50_000)) == 9_999


def test_the_largest_selector_fits_the_stack():
    selector = ":nth-child(n of b, p" * MAX_NESTING + " p" * MAX_COMBINATORS + ")" * MAX_NESTING
    assert count_matches(selector, deep(200)[::-1]) == 200 - MAX_COMBINATORS
