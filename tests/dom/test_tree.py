import pytest

from wci_sim import parse_html
from wci_sim.errors import DomError


@pytest.fixture(params=["native", "html5lib"])
def document(request):
    return parse_html("<!doctype html><div id=d><i id=a>A</i><i id=b>B</i><i id=c>C</i></div>", parser=request.param)


@pytest.mark.parametrize(
    ("change", "text"),
    [
        (lambda d, a, b, c: d.append_child(a), "BCA"),
        (lambda d, a, b, c: d.insert_before(c, a), "CAB"),
        (lambda d, a, b, c: d.insert_before(b, b), "ABC"),
        (lambda d, a, b, c: d.replace_child(b, a), "BC"),
        (lambda d, a, b, c: d.replace_child(a, a), "ABC"),
        (lambda d, a, b, c: d.replace_children(c, "x"), "Cx"),
        (lambda d, a, b, c: d.prepend("x", c), "xCAB"),
        (lambda d, a, b, c: b.before(c, a), "CAB"),
        (lambda d, a, b, c: b.after(c, a), "BCA"),
        (lambda d, a, b, c: b.replace_with("x", b, "y"), "AxByC"),
        (lambda d, a, b, c: b.remove(), "AC"),
        (lambda d, a, b, c: setattr(b.first_child, "data", "x"), "AxC"),
        (lambda d, a, b, c: setattr(b, "outer_html", "<u>x</u>y"), "AxyC"),
        (lambda d, a, b, c: setattr(d, "text_content", "<b>"), "<b>"),
    ],
)
def test_mutation(document, change, text):
    change(*map(document.get_element_by_id, "dabc"))
    div = document.get_element_by_id("d")
    assert document.body.text_content == text
    assert [node.next_sibling for node in div.child_nodes] == [*div.child_nodes[1:], None]
    assert [node.previous_sibling for node in div.child_nodes] == [None, *div.child_nodes[:-1]]


@pytest.mark.parametrize(
    ("change", "name"),
    [
        (lambda d, a: a.append_child(d), "HierarchyRequestError"),
        (lambda d, a: d.owner_document.append_child(a), "HierarchyRequestError"),
        (lambda d, a: a.remove_child(d), "NotFoundError"),
        (lambda d, a: a.set_attribute("a b", ""), "InvalidCharacterError"),
        (lambda d, a: a.class_list.add("a b"), "InvalidCharacterError"),
        (lambda d, a: d.owner_document.create_element("1"), "InvalidCharacterError"),
        (lambda d, a: d.query_selector("a["), "SyntaxError"),
    ],
)
def test_what_a_browser_throws_changes_nothing(document, change, name):
    before = document.serialize()
    with pytest.raises(DomError) as caught:
        change(*map(document.get_element_by_id, "da"))
    assert (caught.value.name, document.serialize()) == (name, before)


def test_queries_follow_changes(document):
    a, c = document.get_element_by_id("a"), document.get_element_by_id("c")
    c.id = "a"
    c.class_list.add("on")
    assert (document.get_element_by_id("a"), document.get_element_by_id("c")) == (a, None)
    a.before(c)
    assert document.get_element_by_id("a") is c
    assert document.query_selector_all("div > .on:first-child") == document.get_elements_by_class_name("on") == [c]
    assert (c.closest("div").id, c.matches("i + i")) == ("d", False)


def test_class_list_and_dataset(document):
    element = document.get_element_by_id("a")
    element.set_attribute("CLASS", " x  y x")
    assert (element.class_list.toggle("y"), element.class_list.replace("x", "z")) == (False, True)
    element.dataset["userId"] = "7"
    element.dataset["row_key"] = "k"
    assert element.outer_html == '<i id="a" class="z" data-user-id="7" data-row-key="k">A</i>'
    del element.dataset["rowKey"]
    assert (dict(element.dataset), "z" in element.class_list) == ({"userId": "7"}, True)


def test_a_node_moves_between_documents_with_its_state_and_listeners(document):
    other, clicks = parse_html("<p><input id=x type=checkbox><b>t</b></p>"), []
    other.get_element_by_id("x").add_event_listener("click", clicks.append)
    other.get_element_by_id("x").checked = True
    document.body.append(other.query_selector("p"))
    box = document.query_selector("#x:checked")
    box.click()
    assert (len(clicks), box.owner_document, other.body.inner_html) == (1, document, "")
    assert document.body.text_content == "ABCt"


def test_normalize_joins_text(document):
    element = document.get_element_by_id("a")
    element.append("", "1", "2")
    element.normalize()
    assert [node.data for node in element.child_nodes] == ["A12"]


def test_a_tree_built_deeper_than_the_stack(document):
    top = document.create_element("b")
    top.append(document.create_element("input"))
    for _ in range(5_000):
        top, inner = document.create_element("b"), top
        top.append_child(inner)
    document.body.append(top.clone_node(deep=True))
    document.query_selector_all("b")[-1].text_content = "deep"
    assert (document.body.text_content, document.serialize().count("<b>")) == ("ABCdeep", 5_001)


def test_text_is_made_of_whatever_is_assigned():
    paragraph, field = parse_html("<p>old</p><input value=old>").body.children
    paragraph.text_content = 0
    paragraph.append(5)
    field.value = None
    assert (paragraph.inner_html, field.value) == ("05", "")
    paragraph.inner_text = "a\nb"
    assert (paragraph.inner_html, paragraph.inner_text) == ("a<br>b", "a\nb")


def test_a_modal_dialog_cannot_be_shown_as_a_plain_one():
    dialog = parse_html("<dialog>").query_selector("dialog")
    dialog.show_modal()
    with pytest.raises(DomError, match="modal"):
        dialog.show()


def test_a_fragment_finds_an_anchor_that_was_named_or_added_later():
    document = parse_html("<a href=#end></a><a></a><input name=end>")
    link, anchor, _ = document.body.children
    targets = []
    for change in (
        lambda: None,
        lambda: anchor.set_attribute("name", "end"),
        anchor.remove,
        lambda: link.after(anchor),
    ):
        change()
        link.click()
        targets.append(document.target_element)
    assert targets == [None, anchor, None, anchor]


def test_links_follow_a_base_that_comes_changes_and_goes():
    document = parse_html("<a href=x></a><div></div>")
    link, holder = document.query_selector_all("a, div")
    seen = [link.href]
    holder.inner_html = "<p><base href=/one/></p>"
    seen.append(link.href)
    document.query_selector("base").set_attribute("href", "/two/")
    seen.append(link.href)
    holder.remove()
    assert [*seen, link.href] == [f"http://site.test/{path}" for path in ("x", "one/x", "two/x", "x")]
