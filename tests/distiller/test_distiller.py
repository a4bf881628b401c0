import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from wci_sim import WciContextLoader, WciDistiller, WciError, diff_views, parse_html

PAGE = """<title>Shop</title>
<div data-wci-id=cart data-wci-role=landmark data-wci-desc="Your cart">
<input data-wci-id=qty data-wci-role=form data-wci-state='{"value":"1","tags":[]}'></div><p data-wci-id=ad>Ad</p>"""
SITE = {
    "name": "Shop",
    "purpose": "Tea",
    "denied_scopes": ["admin", "hr"],
    "active_task_flow": "buy",
    "current_step": 2,
}


def test_a_scoped_view_with_a_site_context():
    distiller, document = WciDistiller(scope="cart", site_context=SITE), parse_html(PAGE)
    view = json.loads(distiller.distil_json(document))
    assert list(view) == [
        "wci_version",
        "page_title",
        "scope",
        "scope_desc",
        "distilled_at",
        "node_count",
        "site_context",
        "nodes",
    ]
    assert view == distiller.distil(document).to_dict()
    assert distiller.distil_markdown(document).split("\n")[:8] == [
        "> **Site:** Shop — Tea",
        "> **Denied scopes:** admin, hr",
        "> **Active task flow:** buy (step 2)",
        "",
        "## Page: Shop",
        "**Scope:** `cart` — Your cart",
        "",
        "### Actionable Nodes",
    ]


@pytest.mark.parametrize(("indent", "style"), [(None, {"separators": (",", ":")}), (4, {"indent": 4})])
def test_other_indents(indent, style):
    text = WciDistiller().distil_json(parse_html(PAGE), indent=indent)
    assert text == json.dumps(json.loads(text), **style)


def test_an_element_is_distilled_with_itself_in_or_out_of_the_page():
    cart = parse_html(PAGE).query_selector("div")
    assert [node.id for node in WciDistiller().distil(cart).nodes] == ["cart", "qty"]
    cart.remove()
    assert [node.id for node in WciDistiller().distil(cart).nodes] == ["cart", "qty"]


def test_a_loaded_context_serves_as_the_site_context():
    context = WciContextLoader.load({"/": "", "/wci.txt": "Site-Name: Tea\nDeny-Scope: admin"})
    site = WciDistiller(site_context=context).distil(parse_html(PAGE)).site_context
    assert (site.name, site.denied_scopes) == ("Tea", ("admin",))


def test_a_view_is_the_callers_own():
    document = parse_html(PAGE)
    WciDistiller().distil(document).nodes[1].state["tags"].append("x")
    assert WciDistiller().distil(document).nodes[1].state == {"value": "1", "tags": []}


@pytest.mark.parametrize("line_break", ["\n", "\r", "\r\n", "\v", "\f", "\x1e", "\x85", "\u2028"])
def test_page_text_starts_no_line_or_cell(line_break):
    def markdown(text):
        document = parse_html("<p data-wci-role=landmark>")
        document.title = text
        fields = dict.fromkeys(["id", "desc", "precondition"], text)
        fields |= {"options": json.dumps([text]), "state": json.dumps({text: text})}
        for name, value in fields.items():
            document.query_selector("p").set_attribute(f"data-wci-{name}", value)
        lines = (
            WciDistiller(scope=text, site_context={"name": text, "purpose": text})
            .distil_markdown(document)
            .splitlines()
        )
        return [line.replace("\\\\", "").replace("\\|", "").count("|") if line.startswith("|") else 0 for line in lines]

    assert markdown(f"a{line_break}| b \\| c") == markdown("plain")


MARKUP = st.lists(
    st.sampled_from(["<img src=x>", "[a](/b)", "![a](/b)", "<1@b.c>", "<!--a-->", "`", "``", "\\", "|", " ", ""]),
    max_size=4,
).map("".join)


@given(st.lists(MARKUP, min_size=6, max_size=6), st.booleans())
@example(["<img src=x>", "", "`", "", "<img src=x>", ""], True)
def test_page_text_opens_no_tag_or_link(texts, has_tables):
    name, desc, precondition, first, second, title = texts
    document = parse_html("<p data-wci-role=landmark><p data-wci-role=form>")
    document.title = title
    for node in document.query_selector_all("p"):
        fields = {"wciId": name, "wciDesc": desc, "wciPrecondition": precondition}
        node.dataset.update(fields, wciOptions=json.dumps([first, second]), wciState=json.dumps({first: second}))
    view = WciDistiller(scope=name, site_context={"name": title, "purpose": desc}).distil_markdown(document)
    blocks = MarkdownIt("commonmark").enable(["table"] * has_tables).parse(view)
    kinds = {token.type for block in blocks for token in (block, *(block.children or ()))}
    assert not kinds & {"html_inline", "html_block", "link_open", "image"}


def test_a_diff_holds_only_what_changed():
    document, distiller = parse_html(PAGE), WciDistiller()
    before = distiller.distil(document)
    assert diff_views(before, before).unchanged
    document.query_selector("p").outer_html = "<p data-wci-id=new>New</p>"
    document.query_selector("input").dataset["wciState"] = '{"value":"2"}'
    document.clock.sleep(1.5)
    assert diff_views(before, distiller.distil(document)).to_dict() == {
        "wci_version": "1.0",
        "kind": "diff",
        "from": "2026-01-01T00:00:00.000Z",
        "to": "2026-01-01T00:00:01.500Z",
        "added": [{"id": "new", "role": "display", "desc": "New", "state": {}}],
        "removed": ["ad"],
        "updated": [
            {"id": "qty", "changed": {"state": {"value": "2"}}, "previous": {"state": {"value": "1", "tags": []}}}
        ],
        "unchanged": False,
    }


@pytest.mark.parametrize(
    "options", [{"max_nodes": -1}, {"max_tokens": "9"}, {"roles": ["button"]}, {"site_context": {}}]
)
def test_bad_options_are_named(options):
    with pytest.raises(WciError, match=next(iter(options)).rstrip("s")):
        WciDistiller(**options)
