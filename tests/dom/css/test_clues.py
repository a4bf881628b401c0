"""What a closer look at a style gives: generated text, a line through the text, and boxes that a layout hides."""

import random

import pytest

from wci_sim import Session, WciDistiller, parse_html
from wci_sim.dom.css.matcher import Matcher


def opened(markup, **options):
    session = Session({"/": f"<!doctype html>{markup}"}, annotate=True, **options)
    session.open("/")
    return session


def lines_of(sheet, markup):
    return opened(f"<style>{sheet}</style>{markup}").distil_outline().split("\n")[1:]


GENERATED = [
    ("p::before { content: '- ' } .new:before { content: '+ ' }", "<p>a<p class=new>b", ["- a", "+ b"]),
    ("td::before { content: attr(data-n) }", "<table><tr><td data-n=7><td>a</table>", ["| 7 | a |"]),
    ("p::after, i { content: '\\a0 kg' }", "<p>2<i></i>", ["2 kg"]),
    ("p > ::after { content: '!' }", "<p><b>a</b>", ["a!"]),
    ("p::before { content: 'x' } div p::before { content: none }", "<p>a<div><p>b</div>", ["xa", "b"]),
    ("p::before { content: 'x' } .a::before { display: none }", "<p>a<p class=a>b", ["xa", "b"]),
    ("p::before { content: 'x'; margin-right: 4px }", "<p>a", ["x a"]),
    ("p::before { content: '\\f00c' } p::after { content: '.'; visibility: hidden }", "<p>a", ["a"]),
    ("p::before { content: '★' / 'Best: ' }", "<p>a", ["Best: a"]),
    (
        "p { &::after { content: var(--c) } } ::after { --c: 'x' } .a::after { --c: 'y' }",
        "<p>a<p class=a>b",
        ["ax", "by"],
    ),
    ("@media print { p::after { content: 'x' } } img::after { content: 'y' }", "<p>a<img>", ["a"]),
    ("p::after { content: open-quote attr(title) close-quote }", "<p title=b>a", ["a“b”"]),
    (
        "div { counter-reset: n 4 } p::before { counter-increment: n; content: counter(n, upper-roman) ' ' }",
        "<div><p>a<p hidden>b<p>c</div><div><p>d</div>",
        ["V a", "VI c", "V d"],
    ),
    (
        "div { counter-reset: n } p { counter-increment: n } p::after { content: counters(n, '.') }",
        "<div><p>a<p>b</p><div><p>c<p>d</div></div>",
        ["a1", "b2", "c2.1", "d2.2"],
    ),
    ("li::after { content: counter(list-item, lower-alpha) }", "<ul><li>1<li>2</ul>", ["- 1a", "- 2b"]),
]


@pytest.mark.parametrize(("sheet", "markup", "expected"), GENERATED)
def test_generated_text_is_read(sheet, markup, expected):
    assert lines_of(sheet, markup) == expected


def test_generated_text_is_page_text_like_any_other_and_changes_no_id():
    sheet = "<style>p::before { content: '… part [a](@9) ' } button::after { content: ' now' }</style>"
    session = opened(f"{sheet}<p></p><button>Pay</button> <button class=buy></button>")
    assert session.distil_outline().split("\n")[1:] == ["\\... part [a]\\(@ 9)", "[Pay now](@1 click) [now](@2 click)"]
    assert [node.id for node in session.distil().nodes] == ["pay-button", "buy-button"]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<span class=old>$18 <b>net</b></span> $12", ["~~$18 net~~ $12"]),
        ("<del><span class=old>$18</span></del>", ["~~$18~~"]),
        ("<p class='old new'>a", ["a"]),
        ("<p class=old>a <a href=/b>b</a> <i style=display:inline-block>c</i>", ["~~a~~ [~~b~~](@1) c"]),
        ("<table><tr class=old><td>a<td>b</table>", ["| ~~a~~ | ~~b~~ |"]),
        ("<ul class=old><li>a</ul>", ["- ~~a~~"]),
        ("<p style='text-decoration-line: underline line-through'>a", ["~~a~~"]),
    ],
)
def test_struck_text_reads_as_struck(markup, expected):
    assert (
        lines_of(".old { text-decoration: line-through red } .new { text-decoration-line: none }", markup) == expected
    )


CLIPS, FIXED = "overflow: hidden;", "position: fixed; top: 0;"
# The style of a box, that of the button in it, and whether any of the button is on Chromium's screen.
BOXES = [
    (CLIPS + "height: 0", "", False),
    (CLIPS + "max-height: 0px; padding: 0 9px", "", False),
    (CLIPS + "height: 0; padding: 9px; padding-block: 0", "", False),
    ("overflow-x: auto; width: 0", "", False),
    ("height: 0", "", True),
    (CLIPS + "height: 0.9em", "", True),
    (CLIPS + "height: 0; height: auto", "", True),
    (CLIPS + "height: 0; padding-bottom: 50%", "", True),
    (CLIPS + "height: 0; min-height: 9px", "", True),
    (CLIPS + "width: 0; flex: 1", "", True),
    (CLIPS + "height: 0; display: table", "", True),
    (CLIPS + "height: 0", "position: absolute", True),
    (CLIPS + "height: 0; position: relative", "position: absolute", False),
    (CLIPS + "height: 0; position: relative", "position: fixed", True),
    (CLIPS + "height: 0; animation: grow 1ms forwards", "", True),
    ("display: grid; grid-template-rows: 0fr", "overflow: hidden; padding: 0; border: 0", False),
    ("display: grid; grid-template-rows: 0fr; grid-template-rows: 1fr", "overflow: hidden", True),
    (FIXED + "opacity: 0; pointer-events: none", "pointer-events: auto", False),
    (FIXED + "opacity: 0.5; pointer-events: none", "pointer-events: auto", True),
    (FIXED + "opacity: 0", "", True),
    (FIXED + "right: 0; transform: translateX(100%)", "", False),
    (FIXED + "left: 0; transform: translateX(100%)", "", True),
    (FIXED + "width: 9em; left: 0; --x: -100%; transform: translate(var(--x))", "position: fixed", False),
    (FIXED + "left: 0; translate: 0 calc(-100% - 2px)", "", False),
    (FIXED + "left: 50%; top: 50%; transform: translate(-50%, -50%)", "", True),
    (FIXED + "left: -250px; width: 250px", "", False),
    (FIXED + "left: -20px; width: 250px", "", True),
    (FIXED + "right: -20rem; width: 100%; max-width: 20rem", "", False),
    (FIXED + "left: 0; margin-left: -250px; width: 250px", "", False),
    (FIXED + "inset: 100% 0 auto", "", False),
    (FIXED + "left: 100vw", "position: absolute; left: -40px", True),
    (FIXED + "left: 100vw", "position: fixed; left: 0", True),
]


def boxed(outer, inner):
    sheet = f"div {{ {outer} }} button {{ {inner} }} @keyframes grow {{ to {{ height: 9em }} }}"
    parent = "display: flex" if "flex" in outer else ""
    return f"<style>{sheet}</style><section style='{parent}'><div><button id=go>Go</button></div></section>"


@pytest.mark.parametrize(("outer", "inner", "is_shown"), BOXES)
def test_a_box_that_is_folded_or_off_the_screen_is_left_out(outer, inner, is_shown):
    session = opened(boxed(outer, inner))
    assert ("Go" in session.distil_outline()) is ("Go" in session.distil_compact()) is is_shown
    assert bool(session.click("go")) is is_shown
    assert session.document.get_element_by_id("go").check_visibility()


@pytest.mark.parametrize(
    "markup",
    [
        f"<p style='{CLIPS} height: 0; clip: rect(0 0 0 0)'><b>Said</b>",
        f"<p style='{CLIPS} height: 0; position: absolute'>Said",
        f"<p style='{CLIPS} height: 0' role=status>Said",
        f"<p style='{FIXED} left: -9999px'>Said",
        f"<a href=#a style='{FIXED} transform: translateY(-100%)'>Said</a>",
        f"<label><div style='{CLIPS} height: 0'><input type=checkbox></div>Said</label>",
    ],
)
def test_what_is_meant_for_screen_readers_stays(markup):
    assert "Said" in opened(markup).distil_outline()


def test_a_closed_drawer_confines_nobody_says_why_and_leaves_ids_alone():
    sheet = f"#menu {{ {FIXED} right: 0; transform: translateX(100%) }} .open #menu {{ transform: none }}"
    page = """<h2>Shop</h2><button onclick="document.body.className = 'open'">Cart</button>
        <div id=menu role=dialog aria-modal=true><h2>Menu</h2><button>Cart</button></div>"""
    session = opened(f"<style>{sheet}</style>{page}", scripts=True)
    assert session.distil_outline().split("\n")[1:] == ["## Shop", "[Cart](@1 click)"]
    assert "which is off the screen" in session.click("cart-menu-button").error.hint
    assert session.click("cart-shop-button")
    assert session.distil_outline().split("\n")[-2:] == ["## Menu", "[Cart](@3 click)"]


def test_a_popup_that_a_script_placed_by_nominal_boxes_stays():
    style = "position: fixed; inset: auto auto 0 0; transform: translate(0, -720px)"
    assert "Tip" in opened(f"<div style='{style}'><b>Tip</b></div>", scripts=True).distil_outline()


SHEET = """<style>.a { height: 0; overflow: hidden } .b .a, .a.c { height: auto }
[title]::after { content: attr(title) }
.b > ::after { content: none } .c { text-decoration: line-through } .a + .c { text-decoration: none }
.d { position: fixed; translate: var(--x, -100%); counter-increment: n } .b { --x: 0 }
.d::before { content: counter(n) }
</style>"""


@pytest.mark.parametrize("seed", range(30))
def test_keeping_up_with_changes_gives_what_starting_again_would(seed):
    draw, document = random.Random(seed), parse_html(SHEET + "<div>a<div>b<div>c</div></div><div>d</div></div>" * 2)
    for _ in range(12):
        element, other = draw.choices(document.query_selector_all("div"), k=2)
        if draw.random() < 0.2 and not element.contains(other):
            other.append(element)
        else:
            name = draw.choice(["class", "class", "class", "title", "style"])
            element.set_attribute(name, "height: 0" if name == "style" else " ".join(draw.sample("abcdef", 2)))
        kept, fresh = (WciDistiller().distil_outline(each) for each in (document, parse_html(document.serialize())))
        assert kept == fresh


def test_other_properties_are_not_looked_at_without_a_clue(monkeypatch):
    monkeypatch.setattr(Matcher, "_look_closer", lambda *facts: pytest.fail("it looked closer"))
    sheet = """p { overflow: hidden; min-width: 0; line-height: 0; transform: translateX(9px); text-decoration: none }
        p::before { content: "" } p::after { content: "\\f101" } b { position: fixed; top: 0 } .other { height: 0 }"""
    assert lines_of(sheet, "<p>a<b>b</b>") == ["a", "b"]
