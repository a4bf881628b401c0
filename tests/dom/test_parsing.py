import codecs

import pytest

from wci_sim import WciDistiller, WciError, limits, parse_html

parsers = pytest.mark.parametrize("parser", ["native", "html5lib"])


@parsers
@pytest.mark.parametrize(
    ("data", "encoding", "charset"),
    [
        ("<p>é".encode(), None, "UTF-8"),
        ("<p>é".encode("cp1252"), None, "windows-1252"),
        ("<p>é".encode("utf-8-sig"), "latin1", "UTF-8"),
        (codecs.BOM_UTF16_LE + "<p>é".encode("utf-16-le"), None, "UTF-16LE"),
        ("<meta charset=iso-8859-2><p>é".encode("iso-8859-2"), None, "ISO-8859-2"),
        ("<meta charset=koi8-r><p>é".encode("cp1252"), "latin1", "windows-1252"),
        ("<meta charset=koi8-r><p>é", None, "UTF-8"),
        ("\ufeff<p>é", "latin1", "windows-1252"),
    ],
)
def test_encoding_is_sniffed(data, encoding, charset, parser):
    document = parse_html(data, encoding=encoding, parser=parser)
    assert (document.body.text_content, document.character_set) == ("é", charset)


@parsers
@pytest.mark.parametrize(
    "markup",
    [
        '<p title="&lt;&amp;&quot;&nbsp;" class=" a  b">&lt;&nbsp;<br><!--c--></p>',
        "<script>a < b && c</script><noscript><b>&amp;</b></noscript>",
        '<svg viewBox="0 0 1 1"><foreignObject><p>x</p></foreignObject><a xlink:href="y"></a></svg>',
        "<template><p>a<template><b>b</b></template></p></template>",
    ],
)
def test_markup_survives_a_round_trip(markup, parser):
    document = parse_html(f"<body>{markup}", parser=parser)
    assert document.body.inner_html == markup
    document.body.inner_html = markup
    assert document.body.clone_node(deep=True).inner_html == markup


@parsers
def test_template_content_is_inert(parser):
    document = parse_html("<div>a<template><input id=x>b</template></div>", parser=parser)
    template = document.query_selector("template")
    assert (document.query_selector("input"), document.get_element_by_id("x")) == (None, None)
    assert (document.body.text_content, template.child_nodes, template.content.text_content) == ("a", [], "b")
    document.body.append(template.content.clone_node(deep=True))
    assert document.get_element_by_id("x").parent_node is document.body


@parsers
def test_a_fragment_is_parsed_in_its_context(parser):
    row = parse_html("<table><tr></table>", parser=parser).query_selector("tr")
    row.inner_html = "<td>1<td>2"
    row.insert_adjacent_html("afterend", "<tr><td>3")
    assert row.parent_node.inner_html == "<tr><td>1</td><td>2</td></tr><tr><td>3</td></tr>"


def test_serialising_keeps_the_doctype_that_sets_quirks_mode():
    doctype = '<!DOCTYPE html PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN">'
    document = parse_html(doctype)
    assert (document.compat_mode, parse_html("<!doctype html>").compat_mode) == ("BackCompat", "CSS1Compat")
    assert document.serialize().startswith(doctype)


def test_a_lone_surrogate_is_replaced():
    assert parse_html("<p>a\ud800").body.text_content == "a\ufffd"


def test_twenty_thousand_nested_elements():
    markup = "<div data-wci-role=landmark>" * 20_000 + "<b>deep</b>"
    document = parse_html(markup)
    document.query_selector("b").click()
    assert WciDistiller(scope="landmark-deep").distil(document).node_count == 128
    assert document.serialize().count("<div") == 20_000
    with pytest.raises(WciError, match="nested"):
        parse_html(markup, parser="html5lib")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"html": None}, "str or bytes"),
        ({"html": "", "parser": "lxml"}, "unknown parser"),
        ({"html": b"", "encoding": "klingon"}, "unknown encoding"),
        ({"html": "", "url": "/relative"}, "absolute URL"),
        ({"html": bytes(limits.PAGE_BYTES + 1)}, "32 MB"),
    ],
)
def test_bad_arguments_name_their_cause(arguments, cause):
    with pytest.raises(WciError, match=cause):
        parse_html(**arguments)
