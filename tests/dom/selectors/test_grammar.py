"""What is a selector and what is not. Chromium agrees, except where the message says that we set the bound."""

from random import Random

import pytest

from tests.dom.selectors import generate
from wci_sim.dom import parse_html
from wci_sim.dom.selectors import compile_selector
from wci_sim.errors import DomError


@pytest.mark.parametrize(
    ("selector", "matches"),
    [
        ("p:not(a, b)", True),
        ("p:not(:not(body > p))", True),
        ("p:is(!, [a=(,)], body p)", True),
        ("p:is()", False),
        ("p:is(::before)", False),
        ("p:has(:is(:has(b)))", False),
        ("p::before, p:after, p::-webkit-scrollbar", False),
        ("p:nth-child(1 of.--x)", True),
        (f"p:nth-child(-n+{'9' * 9})", True),
        (f"p:nth-child({'9' * 5000})", False),
        (f"p:nth-child(-n+{2**30})", False),
        ("p:not([lang", True),
        ("\n p /* note */ ", True),
        (r"#\31 ", True),
        (r'[title="\\41"]', True),
        (r'[title="\5c 41"]', True),
        (r'[title="\00005c41"]', True),
        (r'[title="\41"]', False),
        ("#\0\ud800", False),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_valid_selectors(selector, matches):
    document = parse_html(r"<p id=1 class=--x title='\41'><i><b>")
    assert document.query_selector_all(selector) == ([document.body.children[0]] if matches else [])


@pytest.mark.parametrize(
    ("selector", "cause"),
    [
        ("", "expected a selector, found the end"),
        ("a,", "expected a selector, found the end"),
        ("> a", "expected a selector, found '>'"),
        ("#1", "found '#1'"),
        ("a)", "found ')'"),
        ("svg|a", "found '|'"),
        ("[a=1]", "a quoted value"),
        ("[a!=b]", "found '!'"),
        ("[a=b s]", "found 's'"),
        ("[a='b\n']", "not closed"),
        (":contains(a)", "':contains()' is unknown"),
        ("a:first", "':first' is unknown"),
        (":-moz-focusring", "is unknown"),
        ("::nothing", "'::nothing' is unknown"),
        ("::before a", "after a pseudo-element"),
        (":not(::before)", "pseudo-element"),
        (":not()", "expected a selector"),
        (":has(:has(a))", ":has() cannot stand inside"),
        (":nth-child(1.5)", "An+B"),
        (":nth-child(+ 2)", "An+B"),
        (r":nth-child(\32)", "An+B"),
        (":nth-of-type(1 of a)", "found 'of'"),
        (":not(" * 5000, "nest more than 32 deep"),
        (":is(" * 5000, "nest more than 32 deep"),
        ("a " * 5000, "more than 128 combinators"),
        (f":has({'a ' * 5000})", "more than 128 combinators"),
        ("a" * 100_001, "longer than 100,000"),
    ],
    ids=lambda value: value[:24],
)
def test_a_refusal_names_its_cause_in_one_line(selector, cause):
    with pytest.raises(DomError) as caught:
        compile_selector(selector)
    assert caught.value.name == "SyntaxError"
    assert cause in str(caught.value)
    assert "\n" not in str(caught.value)
    assert len(str(caught.value)) < 250


def test_rough_text_is_refused_or_finds_the_same_with_and_without_the_prefilter():
    random = Random(1)
    document = parse_html(generate.EVERY_FEATURE)
    elements = list(document.descendants())
    accepted = 0
    for _ in range(2000):
        text = generate.rough_selector(random)
        try:
            selector = compile_selector(text)
        except DomError:
            continue
        accepted += 1
        assert document.query_selector_all(text) == list(filter(selector.matcher(None), elements)), ascii(text)
    assert accepted > 200
