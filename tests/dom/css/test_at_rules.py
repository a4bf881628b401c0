"""Each expectation is Chromium's."""

import pytest

from wci_sim import Session
from wci_sim.dom import parse_html

CARD = "<div class=card id=c><p class=a id=a>a</p><div class=in id=i><p class=b id=b>b</p></div></div><p class=a id=o>o"
HIDE = "{ .a { display: none } }"
ANYTHING = "syntax: '*'; inherits: false"


@pytest.mark.parametrize(
    ("css", "hidden"),
    [
        ("@scope (.card) to (.in) { .b, .a { display: none } }", "a"),
        ("@scope (.card) { @media screen { :scope > p { display: none } } }", "a"),
        ("@scope (.card) { p { display: none } } p { display: block }", "ab"),
        ("@scope (.in) { p { display: block } } @scope (.card) { p { display: none } }", "a"),
        ("@scope (.card) { .card p { display: none } }", ""),
        ("@scope (.card) { @scope (div) { display: none } }", "ib"),
        (f"@scope {HIDE}", ""),
        (f"@scope (:bogus) {HIDE}", ""),
        (f"@container (min-width: 100px) {HIDE}", ""),
        (f"#c {{ container: x / inline-size }} @container x (min-width: 100px) {HIDE}", "a"),
        (f"#c {{ container: x / inline-size }} @container y (min-width: 100px) {HIDE}", ""),
        (f"#c {{ container-type: inline-size }} @container (height >= 0) {HIDE}", ""),
        (f"#c {{ --m: 1 }} @container style(--m: 1) {HIDE}", "a"),
        (f"@supports not (-webkit-appearance: -apple-pay-button) {HIDE}", "ao"),
        (f"@supports (font: -apple-system-body) {HIDE}", ""),
        (f"@supports (height: 100dvh) and (padding: max(0px, env(safe-area-inset-top))) {HIDE}", "ao"),
        (f"@layer b, /* x */ a; @layer a /* y */ {HIDE} @layer b {{ #a {{ display: block }} }}", "ao"),
        (f"@property --d {{ {ANYTHING}; initial-value: none }} .a {{ display: var(--d) }}", "ao"),
        (f"@property --d {{ {ANYTHING} }} #c {{ --d: none }} .a {{ display: var(--d, block) }}", ""),
        (
            "@property --d { syntax: 'none | block'; inherits: true; initial-value: none }"
            "#a { --d: flex } #o { --d: block } .a { display: var(--d) }",
            "a",
        ),
        (f"@media (min-width: 768) {HIDE}", ""),
        (f"@media not (hover: bogus) {HIDE}", ""),
        (f"@media (min-width: min(100px, 10em)) {HIDE}", "ao"),
        (".a { display: none } #a { display: flex; display: revert-rule }", "ao"),
    ],
)
def test_what_is_hidden(css, hidden):
    document = parse_html(f"<!doctype html><style>{css}</style>{CARD}")
    document.styles.use_own_sheets()
    assert "".join(name for name in "caibo" if not document.get_element_by_id(name).check_visibility()) == hidden


def test_a_scope_without_a_root_starts_around_its_style():
    document = parse_html(f"<div><style>@scope {HIDE}</style><p class=a>in</p></div><p class=a>out")
    document.styles.use_own_sheets()
    assert document.body.inner_text == "out"
    document.body.append(document.query_selector("style"))
    assert document.body.inner_text == ""


def test_what_a_script_is_told_is_supported():
    asked = {
        "'color', 'nonsense'": False,
        "'color', 'red !important'": False,
        "'color', 'red) or (top: 0'": False,
        "'color', 'oklch(0 0 0)'": True,
        "'--any', 'thing'": True,
        "'justify-content: safe center'": True,
        "'width: calc(1px + 2)'": False,
        "'selector(:is(a, :bogus))'": False,
    }
    calls = ", ".join(f"CSS.supports({each})" for each in asked)
    with Session({"/": f"<script>document.title = [{calls}].map(Number).join('')</script>"}, scripts=True) as session:
        session.open()
        assert session.document.title == "".join(str(int(each)) for each in asked.values())
