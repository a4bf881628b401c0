import pytest
from hypothesis import given
from hypothesis import strategies as st

from wci_sim import parse_html
from wci_sim.dom.css.sheets import Sheet
from wci_sim.dom.css.subjects import RulesBySubject
from wci_sim.errors import DomError


@pytest.mark.parametrize(
    ("selectors", "subjects"),
    [
        (".menu > li.item:hover", {".item"}),
        ("nav a, #top", {"a", "#top"}),
        (".a:not(.b, .c)::before", {".a"}),
        ('input[value="x, .y"]', {"input"}),
        (r".md\:w-1\/2", {".md:w-1/2"}),
        (".a [hidden]", {""}),
        (r".\31 0", {""}),
        (".a /* , */ .b", {""}),
        (":host .a", {""}),
    ],
)
def test_a_rule_is_filed_under_what_its_elements_must_have(selectors, subjects):
    assert RulesBySubject(Sheet(f"{selectors} {{ color: red }}"), False).filed.keys() == subjects


PAGE = (
    """<!doctype html><div id=top class="a b:c"><p class=b title="x, .a]">1</p><P class="A é">2</p><x-y>3</x-y></div>"""
)
PIECES = [".a", ".b", ".A", ".é", r".b\:c", r".\62 ", "#top", "p", "P", "div", "x-y", "*", " ", ">", "+", ",", "/**/"]
PIECES += [":not(.a)", ":is(p, .a)", ":first-child", "[title]", '[title="x, .a]"]', ":not(:is(.b, [id]))"]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join))
def test_no_rule_is_lost_by_where_it_is_filed(selectors):
    document = parse_html(f"{PAGE}<style>{selectors} {{ float: left }}</style>")
    try:
        expected = document.query_selector_all(selectors)
    except DomError:
        expected = []
    document.styles.use_own_sheets()
    assert [each for each in document.descendants() if document.styles.value(each, "float") == "left"] == expected


def test_a_rule_that_is_read_late_finds_what_the_page_had_all_along():
    document = parse_html(f"{PAGE}<style>#top.a x-y .late {{ display: none }} .dark {{ --shown: none }}</style>")
    document.styles.use_own_sheets()
    document.styles.refresh()
    document.query_selector("x-y").inner_html = '<b class=late></b><i style="display: var(--shown, block)"></i>'
    late, varying = document.query_selector("x-y").children
    assert (late.check_visibility(), varying.check_visibility()) == (False, True)
    document.styles.refresh()
    document.body.class_name = "dark"
    document.styles.refresh()
    assert not varying.check_visibility()


def test_all_counts_in_a_nested_rule():
    document = parse_html("<style>p { width: 5px }</style><style>p { all: unset; &:hover { color: red } }</style><p>")
    document.styles.use_own_sheets()
    assert document.styles.value(document.query_selector("p"), "width") == "auto"


def test_each_selector_of_a_long_list_is_tried_once():
    selectors = ", ".join(f".a{number}.b{number}" for number in range(50))
    document = parse_html(f"<style>{selectors}, svg[viewBox] {{ float: left }}</style>")
    document.styles.use_own_sheets()
    assert len(document.styles.rules.of(document).entries()) == 51
