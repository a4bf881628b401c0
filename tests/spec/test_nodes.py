import pytest

from wci_sim import WciBridge, parse_html, prune_dom, read_wci_node_spec
from wci_sim.spec.index import NodeIndex


def spec(attributes):
    return read_wci_node_spec(parse_html(f"<input data-wci-id=a {attributes}>").query_selector("input"))


@pytest.mark.parametrize(
    ("attributes", "field", "value"),
    [
        ("data-wci-priority=" + "9" * 5000, "priority", 5),
        ("data-wci-priority=002x", "priority", 2),
        ("data-wci-priority=٢", "priority", 3),
        ("""data-wci-state='{"a":1.0,"b":1e999}'""", "state", {"a": 1, "b": None}),
        ("""data-wci-state='{"a":""" + "[" * 50_000 + "]" * 50_000 + "}'", "state", {}),
        ("""data-wci-state='{"a":""" + "[" * 500 + "]" * 500 + "}'", "state", {}),
        ("""data-wci-state='{"value":"hunter2"}' type=PASSWORD""", "state", {"value": "********"}),
        ("""data-wci-options='[null,1.0,[1,2]]'""", "options", ["null", "1", "1,2"]),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_values_are_repaired(attributes, field, value):
    assert repr(getattr(spec(attributes), field)) == repr(value)


def test_an_element_without_id_or_role_is_no_node():
    document = parse_html('<p id=a data-wci-id=""><b id="" data-wci-role="">')
    assert read_wci_node_spec(document.query_selector("p")) is None
    assert (prune_dom(document), document.get_element_by_id("")) == ([], None)


def test_generated_ids_stay_put_and_can_be_dispatched():
    document = parse_html("<button data-wci-role=action>Delete row</button>" * 2 + "<p data-wci-id=action-x>")
    first, second = document.query_selector_all("button")
    assert [node.id for node in prune_dom(document)] == ["action-delete-row", "action-delete-row-2", "action-x"]
    first.outer_html = "<button data-wci-role=action>X</button>"
    second.text_content = "Undo"
    assert [node.id for node in prune_dom(document)] == ["action-x-2", "action-delete-row-2", "action-x"]
    assert WciBridge(document).click("action-delete-row-2")
    assert second.dataset["wciState"] == '{"clicked":true}'


def landmark(name, scope="", content=""):
    return f'<div data-wci-role=landmark data-wci-id={name} data-wci-scope="{scope}">{content}</div>'


def test_the_scope_chain_follows_nesting_and_names():
    page = (
        landmark("outer", content=landmark("inner"))
        + '<p data-wci-id=far data-wci-scope=inner></p><p data-wci-id="alone">'
    )
    document = parse_html(page)
    index = NodeIndex.of(document)
    assert index.scopes.chain(index.find("far")) == ("inner", "outer")
    assert index.scopes.chain(index.find("alone")) == ("alone",)
    assert [node.id for node in prune_dom(document, scope="outer")] == ["outer", "inner", "far"]
    assert [node.id for node in prune_dom(document, scope="alone")] == ["alone"]


def test_scopes_that_name_each_other():
    document = parse_html("".join(landmark(f"s{number}", f"s{(number + 1) % 3000}") for number in range(3000)))
    index = NodeIndex.of(document)
    assert len(index.scopes.chain(index.find("s0"))) == len(index.scopes.members("s7")) == 3000
