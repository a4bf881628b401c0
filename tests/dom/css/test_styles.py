"""The ways to a style must agree: rule first or element first, at once or after changes, in a page or in its fork."""

import pytest

from conformance.styles.generate import generate_case
from conformance.styles.simulated import apply, markup_of
from wci_sim import limits
from wci_sim.dom import Observer, parse_html
from wci_sim.dom.css.matcher import Matcher
from wci_sim.dom.css.screen import Screen
from wci_sim.dom.selectors import selector
from wci_sim.dom.walks import shadow_including
from wci_sim.errors import LimitError
from wci_sim.forks import forked


class Restyled(Observer):
    def __init__(self, document):
        self.elements = set()
        document.observe(self)

    def style_changed(self, element):
        self.elements.add(element)


def page(markup, **options):
    document = parse_html(markup, **options)
    document.screen = Screen(has_scripts=True)
    document.styles.use_own_sheets()
    return document


def elements(document):
    return list(shadow_including([document.document_element]))


def keys(document):
    declared = document.styles.declared()
    return [declared.get(each.key, each.local_name) for each in elements(document)]


def keys_afresh(document):
    """Each element by itself, against every rule."""
    styles = forked(document).styles
    styles._start_over()
    return [Matcher(styles._document, styles._rules).style_key(each) for each in elements(styles._document)]


@pytest.mark.parametrize("number", range(120))
def test_every_way_to_a_style_agrees(number):
    case = generate_case(7, number)
    document, late = page(markup_of(case)), page(markup_of(case))
    restyled = Restyled(document)
    assert keys(document) == keys_afresh(document)
    for change in case["changes"]:
        before = dict(zip(elements(document), keys(document), strict=True))
        restyled.elements.clear()
        apply(document, *change)
        apply(late, *change)
        document.hovered_element = elements(document)[-1 - number % 3]
        twin, asked = forked(document), list(map(document.styles.of, elements(document)))
        assert keys(document) == keys(twin) == keys_afresh(document)
        assert list(map(twin.styles.of, elements(twin))) == asked
        changed = {each for each, key in zip(elements(document), keys(document), strict=True) if before[each] != key}
        assert changed <= restyled.elements or change[0] == "move"
    assert keys(late) == keys_afresh(late)


@pytest.mark.parametrize("number", range(40))
def test_sheets_that_come_and_go_one_by_one(number):
    case = generate_case(8, number)
    rules = [rule for sheet in case["sheets"] + generate_case(9, number)["sheets"] for rule in sheet]
    document = page(markup_of(case | {"sheets": [rules[:1]]}))
    restyled, head = Restyled(document), document.head
    for at, rule in enumerate(rules[1:]):
        before = dict(zip(elements(document), keys(document), strict=True))
        restyled.elements.clear()
        head.insert_adjacent_html("beforeend" if at % 3 else "afterbegin", f"<style>{rule}</style>")
        if at % 4 == 3:
            head.children[1].remove()
        now = dict(zip(elements(document), keys(document), strict=True))
        assert list(now.values()) == keys_afresh(document)
        assert {each for each, key in now.items() if before.get(each, key) != key} <= restyled.elements


def test_a_new_sheet_matches_only_its_own_elements(monkeypatch):
    document = page("<style>p { float: left }</style><div></div>")
    document.query_selector("div").inner_html = "<p style='color: red'></p>" * 50 + "<b class=late></b>"
    document.styles.refresh()
    matched, style_key = [], Matcher.style_key
    monkeypatch.setattr(Matcher, "style_key", lambda self, each: matched.append(each) or style_key(self, each))
    document.head.insert_adjacent_html("beforeend", "<style>.late { display: none }</style>")
    document.styles.refresh()
    assert [each.local_name for each in matched] == ["b"]
    assert not matched[0].check_visibility()


def test_a_walk_gets_each_style_from_its_parents():
    document = page(
        "<style>.x { display: none }</style><a href=/>a</a><p class=x><b>b</b></p><select><option>c</select>"
    )
    declared = document.styles.declared()
    assert [document.element_for(key).local_name for key in declared] == ["p"]
    for each in document.body.descendants():
        around = document.styles.of(each.parent_element)
        assert around.children[declared.get(each.key) or each.local_name] is document.styles.of(each)


@pytest.mark.parametrize("parser", ["native", "html5lib"])
def test_a_rule_starts_to_match_when_what_it_needs_arrives(parser):
    document = page("<style>.new + p b, p:hover i { display: none }</style><p><b>b</b><i>i</i>", parser=parser)
    bold, italic = document.query_selector_all("b, i")
    assert len(keys(document)) == 7
    restyled = Restyled(document)
    bold.parent_element.insert_adjacent_html("beforebegin", "<hr class=new>")
    document.hovered_element = bold
    document.styles.refresh()
    assert restyled.elements == {bold, italic}
    assert (bold.check_visibility(), italic.check_visibility()) == (False, False)


def test_where_the_native_engine_reads_a_selector_otherwise():
    rules = ".x:disabled, p:empty, b:not(:empty) { visibility: hidden }"
    markup = "<select disabled><option class=x></select><fieldset disabled><fieldset class=x></fieldset></fieldset>"
    document = page(f"<style>{rules}</style>{markup}<p> </p><b> </b><p>emptied</p>")
    document.body.last_child.first_child.data = ""
    hidden = [each for each in elements(document) if document.styles.value(each, "visibility") == "hidden"]
    assert [each.local_name for each in hidden] == ["option", "fieldset", "b", "p"]


def test_only_a_selector_that_can_match_is_compiled(monkeypatch):
    compiled, tokens = [], selector.Tokens
    page("<p>").styles.declared()
    monkeypatch.setattr(selector, "Tokens", lambda text: compiled.append(text) or tokens(text))
    rules = ".gone:valid, .here:hover { display: none } .here > b { float: left } .here:nth-child(1) { cursor: help }"
    document = page(f"<style>{rules} .here:first-child {{ color: red }}</style><p class=here><b>b</b>")
    assert len(document.styles.declared()) == 2
    assert ".here:nth-child(1)" in compiled
    assert not any("gone" in text or "first" in text for text in compiled)


def test_new_rows_and_a_moving_pointer_match_no_other_element(monkeypatch):
    document = page("<style>.row { display: flex } .btn:disabled, .check + .btn { cursor: help }</style><ul></ul>")
    rows, row = document.query_selector("ul"), "<li class=row><button class=btn>Go</button></li>"
    rows.inner_html = row * 40
    document.styles.refresh()
    matched, style_key = [], Matcher.style_key
    monkeypatch.setattr(Matcher, "style_key", lambda self, each: matched.append(each) or style_key(self, each))
    rows.insert_adjacent_html("afterbegin", row)
    document.hovered_element = rows.last_child
    document.styles.refresh()
    assert set(matched) <= {rows.first_child, rows.first_child.first_child}
    assert document.styles.of(rows.first_child).display == "flex"


def test_a_page_past_the_limit_is_refused_until_it_is_not():
    document = page("<style>" + "".join(f"b:has(.z{n}) {{ display: none }}" for n in range(1001)) + "</style><p>")
    assert not document.styles.declared()
    document.body.inner_html = "<b></b><i hidden></i>"
    for _ in range(2):
        with pytest.raises(LimitError):
            document.styles.declared()
    document.query_selector("b").remove()
    assert list(document.styles.declared()) == [document.query_selector("i")]


def test_more_changes_than_are_logged(monkeypatch):
    monkeypatch.setattr(limits, "LOGGED_STYLE_CHANGES", 5)
    document = page("<style>.x { display: none }</style>" + "<p>" * 9)
    restyled, paragraphs = Restyled(document), document.query_selector_all("p")
    assert not document.styles.declared()
    for each in paragraphs:
        each.class_name = "x"
    assert len(document.styles.declared()) == 9
    assert restyled.elements == set(paragraphs)
