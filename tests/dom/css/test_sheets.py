import pytest
import tinycss2
from hypothesis import given
from hypothesis import strategies as st

from wci_sim import Session, limits
from wci_sim.dom.css.sheets import Sheet
from wci_sim.errors import LimitError

HIDES = ".x { display: none }"
LINK = "<link rel=stylesheet href=/a.css>"


def opened(head, files=(), **options):
    site = {"/": f"<!doctype html>{head}<p>Paid<p class=x>Declined", **dict(files)}
    session = Session(site, **{"annotate": True, **options})
    return session, [problem.message for problem in session.open("/").problems]


def is_hidden(session):
    return "Declined" not in session.distil_outline()


@pytest.mark.parametrize(
    ("head", "files", "hides"),
    [
        (LINK, {"/a.css": HIDES}, True),
        (LINK, {"/a.css": HIDES.encode("utf-16")}, True),
        (LINK, {"/a.css": "@import 'in/b.css';", "/in/b.css": "@import url(c.css);", "/in/c.css": HIDES}, True),
        (LINK, {"/a.css": "@import 'b.css'; @import 'a.css';", "/b.css": f"@import 'a.css'; {HIDES}"}, True),
        (LINK, {"/a.css": "p { color: red } @import 'b.css';", "/b.css": HIDES}, False),
        (LINK, {"/a.css": "p:unknown { color: red } @import 'b.css';", "/b.css": HIDES}, True),
        ("<link rel=stylesheet href=/a.css media=print>", {"/a.css": HIDES}, False),
        ("<link rel='alternate stylesheet' title=b href=/a.css>", {"/a.css": HIDES}, False),
        ("<style>a::before:where(.b), .x { display: none }</style>", {}, True),
        ("<style>.x { --a: var(--b, none); --b: var(--a); display: var(--a) }</style>", {}, False),
        ("<style>.x { --a: var(--a, block); display: var(--a, none) }</style>", {}, True),
        ("<style>body { display: none }</style>", {}, False),
    ],
)
def test_where_sheets_come_from(head, files, hides):
    session, problems = opened(head, files, context=False)
    assert (is_hidden(session), problems) == (hides, [])
    assert len(session.requests) == 1


def test_the_options():
    narrow = f"<style>@media (max-width: 600px) {{ {HIDES} }}</style>"
    assert not is_hidden(opened(narrow)[0])
    assert is_hidden(opened(narrow, viewport=(400, 800))[0])
    assert not is_hidden(opened(narrow, viewport=(400, 800), styles=False)[0])


@pytest.mark.parametrize(
    ("sheet", "reason"),
    [
        (lambda: " " * (limits.SHEET_CHARACTERS + 1), "longer than 16,777,216 characters"),
        (lambda: "a{}" * 1_000_000, "more than 100,000 rules"),
        (lambda: "@media screen{" * 10_000, "nest more than 32 deep"),
        (lambda: ".a," * 1_000_000 + "a{display:none}", "selector is longer than 100,000"),
        (lambda: "@import '0.css';", "past 200 imports, or 32 in a chain"),
        (lambda: "@import 'missing.css';", "it answered 404"),
    ],
)
def test_a_sheet_that_cannot_be_used_is_reported_and_the_others_count(sheet, reason):
    doubling = {f"/{n}.css": f"@import '{n + 1}.css';" * 2 for n in range(40)}
    session, problems = opened(f"{LINK}<style>{HIDES}</style>", {"/a.css": sheet(), **doubling})
    assert reason in problems[0]
    assert is_hidden(session)


@pytest.mark.parametrize(("length", "hides"), [(30, True), (2000, False)])
def test_a_chain_of_variables(length, hides):
    chain = "".join(f"--v{n}: var(--v{n + 1});" for n in range(length))
    session, _ = opened(f"<style>.x {{ {chain} --v{length}: none; display: var(--v0) }}</style>")
    assert is_hidden(session) == hides
    assert ["leads through more than 32" in each.message for each in session.wait(0).problems] == [True] * (not hides)


def test_variables_that_double_at_each_step_are_invalid():
    chain = "".join(f"--v{n + 1}: var(--v{n}) var(--v{n}) var(--v{n});" for n in range(30))
    assert not is_hidden(opened(f"<style>.x {{ --v0: none; {chain} display: var(--v30) }}</style>")[0])


def test_too_many_rules_for_one_element_are_refused():
    rules = "".join(f":has(.z{n}) {{ display: none }}" for n in range(2000))
    with pytest.raises(LimitError, match="more than 1,000 style rules"):
        is_hidden(opened(f"<style>{rules}</style>")[0])


def test_a_selector_that_could_backtrack_for_ever():
    session, _ = opened(f"<style>:has({'* ' * 12}.z) *, {'* ' * 30}.z * {{ display: none }}</style>" + "<div>" * 400)
    assert not is_hidden(session)


PIECES = ["a", " ", "{", "}", ";", "(", ")", "[", "]", '"', "'", "/*", "*/", "\\", "\n", "url(", "@m ", "b:c"]


@given(st.lists(st.sampled_from([*PIECES, "a{b:c}"]), max_size=14).map("".join))
def test_a_sheet_is_cut_where_tinycss2_cuts_it(text):
    theirs = tinycss2.parse_stylesheet(text, skip_comments=True, skip_whitespace=True)
    expected = [(getattr(rule, "at_keyword", ""), rule.content is None) for rule in theirs if rule.type != "error"]
    assert [(rule.keyword, rule.content is None) for rule in Sheet(text).rules()] == expected


def test_the_name_of_a_property_can_have_escapes():
    icons, escaped = r'.icon::before, .md\:icon { content: "\f101}" }' * 3, r".x { d\69 spl\61y : none }"
    assert is_hidden(opened(f"<style>{icons}{escaped}{icons}</style>")[0])
