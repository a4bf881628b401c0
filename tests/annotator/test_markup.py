import codecs
import re

import pytest

from wci_sim import WciDistiller, parse_html
from wci_sim.annotator import annotate_bytes, annotate_html

ADDED = rb""" data-wci-\w+=(?:"[^"]*"|'[^']*')"""


def nodes_of(page):
    return WciDistiller().distil(parse_html(page)).nodes


def test_only_attributes_are_added():
    page = "\ufeff<!DocType html>\r\n<PRE>\n\n😀 &amp x</pre>\r<A HREF=/a/>One</A><!-- <a href=b> --><input/name=q>"
    annotated = annotate_html(page)
    assert re.sub(ADDED, b"", annotated.encode()) == page.encode()
    assert [node.desc for node in nodes_of(annotated)] == ["q", "One"]


@pytest.mark.parametrize(
    ("charset", "word"), [("windows-1252", "café"), ("shift_jis", "表示"), ("koi8-r", "да"), ("utf-8", "é😀")]
)
def test_a_page_keeps_its_bytes_and_its_encoding(charset, word):
    page = f"<meta charset={charset}><p>{word}<button>{word} &#9731;</button>".encode(charset) + b"\xff"
    annotated = annotate_bytes(page)
    assert re.sub(ADDED, b"", annotated) == page
    assert annotate_bytes(annotated) == annotated
    assert nodes_of(annotated)[0].desc == nodes_of(annotate_html(page))[0].desc == f"{word} ☃"


@pytest.mark.parametrize("charset", ["utf-16", "iso-2022-jp"])
def test_a_page_whose_bytes_cannot_be_spliced_becomes_utf_8(charset):
    annotated = annotate_bytes(f"<meta charset={charset}><button>七ぜ㰼</button>".encode(charset, "ignore"))
    assert annotated.startswith(codecs.BOM_UTF8)
    assert nodes_of(annotated)[0].desc.startswith("七ぜ")


def test_page_text_stays_text():
    annotated = annotate_html("<button>&quot;'&gt;&lt;script&gt;&amp;lt;&#27;[2J</button>")
    assert nodes_of(annotated)[0].desc == "\"'><script>&lt;\x1b[2J"
    assert "\x1b" not in annotated


def test_a_link_that_the_parser_copies_gets_no_duplicate_id():
    nodes = nodes_of(annotate_html("<p><a href=/x>One<p>two</a>"))
    assert [node.role for node in nodes] == ["nav", "nav"]
    assert nodes[0].id != nodes[1].id


def test_attributes_are_held_back_where_they_would_change_how_tags_are_repaired():
    page = "<p>" + "<b class=error>x" * 4 + "<p>y"
    counts = [len(parse_html(each).query_selector_all("b")) for each in (page, annotate_html(page))]
    assert counts == [7, 7]
