"""Matching, as people use it and as Chromium was recorded to do it."""

import json

import pytest

from tests.dom.selectors.record import RECORDING
from wci_sim.dom import parse_html
from wci_sim.dom.selectors import Selector, compile_selector
from wci_sim.errors import DomError

RECORDED_PAGES = json.loads(RECORDING.read_text(encoding="utf-8"))["pages"]


def ids(root, selector):
    return " ".join(element.attr("id") or element.local_name for element in root.query_selector_all(selector))


@pytest.mark.parametrize("page", RECORDED_PAGES)
def test_matches_what_chromium_matched(page):
    document = parse_html(page["html"])
    elements = list(document.descendants())
    for selector, expected in page["matches"].items():
        if expected is None:
            with pytest.raises(DomError):
                document.query_selector(selector)
            continue
        compiled = compile_selector(selector, document.compat_mode == "BackCompat")
        # The query goes through the prefilter and the single tests do not.
        assert [elements.index(each) for each in document.query_selector_all(selector)] == expected, selector
        assert [index for index, each in enumerate(elements) if compiled.matches(each, None)] == expected, selector
        matcher = compiled.matcher(None)
        assert [index for index in reversed(range(len(elements))) if matcher(elements[index])] == expected[::-1]


def test_a_query_sees_state_and_structure_as_they_are_now():
    document = parse_html("<input id=a type=checkbox><input id=b type=checkbox>")
    first = document.get_element_by_id("a")
    assert (ids(document, ":checked ~ *"), ids(document, "input:nth-child(2)")) == ("", "b")
    first.checked = True
    assert ids(document, ":checked ~ *") == "b"
    document.body.append_child(first)
    assert (ids(document, ":checked ~ *"), ids(document, "input:nth-child(2)")) == ("", "a")


def test_focus():
    document = parse_html("<form id=f><input id=a></form><input id=b>")
    assert ids(document, ":focus, :focus-visible, :focus-within") == ""
    document.get_element_by_id("a").focus()
    assert ids(document, ":focus") == ids(document, ":focus-visible") == "a"
    assert ids(document, ":focus-within") == "html body f a"


def test_target():
    document = parse_html("<p id=a><p id=b>", url="http://site.test/#b")
    document.focus_on_load()
    assert ids(document, ":target") == "b"


def test_a_progress_bar_without_a_value_is_indeterminate():
    assert ids(parse_html("<progress id=a></progress><progress value=1></progress>"), ":indeterminate") == "a"


def test_only_html_elements_are_read_write():
    assert ids(parse_html("<p contenteditable><svg></svg><math></math>"), ":read-write") == "p"


def test_language_comes_from_the_nearest_tag_or_the_last_pragma():
    pragmas = "<meta http-equiv=content-language content=de><meta http-equiv=Content-Language content=fr-CA>"
    document = parse_html(pragmas + "<p id=a><p id=b lang=''><p id=c lang=DE-at><p id=d lang=de_AT>")
    assert (ids(document, "p:lang(fr)"), ids(document, "p:lang(de)")) == ("a", "c")


@pytest.mark.parametrize("scope", [":scope", "&", ":is(:scope)"])
def test_scope_is_the_element_asked_or_else_the_root(scope):
    document = parse_html("<div id=a><p id=b><span id=c>")
    assert ids(document.get_element_by_id("a"), f"{scope} > *") == "b"
    assert ids(document, f"{scope} > *") == "head body"
    assert document.get_element_by_id("c").closest(f":has(> {scope})").attr("id") == "b"


def test_a_detached_element_is_an_only_child_and_no_root():
    element = parse_html("").create_element("html")
    assert element.matches(":only-child:nth-last-of-type(1):empty:not(:root)")


def test_ids_and_classes_ignore_ascii_case_only_in_quirks_mode():
    markup = "<p id=Ab class='Cd É'>"
    assert ids(parse_html(markup), "#aB.cD") == "Ab"
    assert ids(parse_html(markup), ".é, [id=ab]") == ""
    assert ids(parse_html("<!doctype html>" + markup), "#aB, .cD") == ""


@pytest.mark.parametrize(
    ("selector", "prefilter"),
    [
        ("form > INPUT#a.b[Name=c]:checked", "input#a.b[name]"),
        ("a, b c, a:hover", "a,c"),
        ("a, :checked", "*"),
        (":not(a)", "*"),
        (r".sm\:flex", "[class]"),
        ("svg[viewBox]", "svg"),
    ],
)
def test_the_prefilter_keeps_what_the_native_parser_can_test(selector, prefilter):
    assert compile_selector(selector).prefilter == prefilter


def test_the_last_of_a_long_list_is_found_without_testing_the_others(monkeypatch):
    document = parse_html("<ul>" + "<li>" * 50 + "<li id=last></ul><ol><li id=lone></li> <!-- --></ol>")
    tested = []
    monkeypatch.setattr(Selector, "matcher", lambda *_: lambda element: not tested.append(element))
    assert ids(document, "li:last-child") == "last lone"
    assert len(tested) == 2
