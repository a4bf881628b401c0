"""Unchanged markup is copied natively. The answers themselves are compared with Chromium's in tests/scripts/cases."""

import pytest

from wci_sim import parse_html
from wci_sim.dom.xpath import TreeCopy, read_expression

PAGE = """<div id=same lang=en hx-on:click=go données=1><p class="x  y">one<!--note--><b>2</b>three</p>
<o:p>odd</o:p></div>
<div id=changed hx-on:click=go données=2><p>one<b>40</b></p><svg viewBox="0 0 1 1"><title>icon</title></svg></div>
<section><template><p>no</p></template><p><i></i></p></section>"""


def evaluate(root, path, context, *, codes_all=False):
    expression = read_expression(path)
    copy = TreeCopy(root, (), codes_all=codes_all or expression.needs_codes)
    return copy.evaluate(expression, context, {}, "", lambda: None)


@pytest.mark.parametrize(
    "path",
    [
        "//P",
        "//node()",
        "//@*",
        "//p[@CLASS = 'x  y']/text()",
        "//*[@données]",
        "//*[@*[starts-with(name(), 'hx-on:')]]",
        "//*[local-name() = 'title' or name() = 'o:p']",
        "id('same')//b/ancestor::*",
        "following::b",
        "../text()",
        "string(/)",
    ],
)
def test_a_native_copy_answers_as_one_made_node_by_node(path):
    document = parse_html(PAGE)
    document.get_element_by_id("changed").append(document.create_element("p"))
    context = document.query_selector("b")
    found = evaluate(document, path, context)
    assert found
    assert found == evaluate(document, path, context, codes_all=True)


def test_only_what_is_found_in_unchanged_markup_gets_a_node():
    document = parse_html("<ul>" + "<li><a href=/x>Link</a>" * 50 + "</ul><p><b id=wanted>Here</b>")
    document.body.class_name = "ready"
    assert [each.id for each in evaluate(document.body, ".//*[@id]", document.body)] == ["wanted"]
    assert len(document._made) < 10
