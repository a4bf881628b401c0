"""Searches and walks agree with a plain walk of every node, whatever has been done to the page."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wci_sim import parse_html
from wci_sim.dom import Element, Search, Text
from wci_sim.forks import forked

ROW = '<li class="a" id="r"><b title="t" type=RADIO><i class="c:d"></i>x</b>'
ROW += '<svg><a class="b"/><foreignObject/></svg><a href="/">y</a></li>'
SELECTORS = ["li", "a,b", "[title]", ".a", "li.b", "#r", '[class*="b"]:not([title])', "*", "foreignobject", "a[href]"]
SELECTORS += ["[type=radio], .c\\:d", "[data-n]"]
SEARCHES = [Search(css) for css in SELECTORS]
CHANGES = st.tuples(
    st.sampled_from(["class", "title", "data", "remove", "move", "put back", "markup", "many", "fork", "look", "look"]),
    st.integers(0, 10_000),
    st.integers(0, 10_000),
)


def below(node):
    return [each for child in node.children for each in (child, *below(child))]


def parts(element):
    nodes = [node for node in element.child_nodes if isinstance(node, Text | Element)]
    return [node.data if isinstance(node, Text) else node for node in nodes]


def check(root):
    # The searches go first, so that they meet elements that nothing has made yet.
    found = [search.all(root) for search in SEARCHES]
    for search, elements in zip(SEARCHES, found, strict=True):
        assert elements == [each for each in below(root) if each.matches(search.css)]
        assert search.first(root) is next(iter(elements), None)
    assert Search.for_tags("a").all(root) == [each for each in below(root) if each.tag_name == "A"]
    if isinstance(root, Element):
        assert root.flat_parts() == parts(root)


@pytest.mark.parametrize("rows", [2, 40])
@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(CHANGES, min_size=4, max_size=14))
def test_a_search_finds_what_a_walk_finds(rows, changes):
    document = parse_html(f"<!doctype html><ul>{ROW * rows}</ul><template>{ROW}</template><div><p>z</div>")
    removed = []
    for change, first, second in changes:
        elements = document.query_selector_all("body :not(template)") or [document.body]
        one, other = elements[first % len(elements)], elements[second % len(elements)]
        match change:
            case "class":
                one.class_name = "ab"[second % 2]
            case "title":
                one.toggle_attribute("title")
            case "data":
                one.set_attribute("data-n", str(second))
            case "remove" if one is not document.body:
                one.remove()
                removed.append(one)
            case "move" if not one.contains(other):
                other.prepend(one)
            case "put back" if removed:
                check(removed[-1])
                one.append(removed.pop())
            case "markup" | "many":
                one.insert_adjacent_html("afterbegin", ROW * (1 if change == "markup" else 25))
            case "fork":
                document, removed = forked(document), []
            case "look":
                check(document)
                check(one.parent_element)
    check(document.body)
    check(document)


def test_listening_gives_the_elements_with_listeners_of_their_own():
    document = parse_html("<p><b></b><i></i></p>")
    bold, italic = document.query_selector_all("b, i")
    italic.add_event_listener("click", print)
    bold.add_event_listener("keydown", print)
    assert document.listening({"click", "keydown"}) == [bold, italic]
    italic.remove_event_listener("click", print)
    assert document.listening({"click"}) == []
