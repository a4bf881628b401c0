import json

from tests.mcp_server.clients import in_process
from tests.mcp_server.test_tools import live_site

SHOP = {
    "/": "<h1>Shop</h1><p>A<p>Story<form action=/done><label>Town <input name=t required></label><button>Go</button>",
    "/done": "<h1>Thanks</h1>",
}


def texts(model, tool, **arguments):
    return [block.text for block in model.call(tool, **arguments).content]


def test_each_step_is_one_call_in_the_outlines_language():
    with in_process(SHOP, annotate=True) as model:
        assert "[Go](@2" in texts(model, "open_page", url="/")[-1]
        result, changes = texts(model, "act", nodeId="@2", action="click")
        assert json.loads(result)["error"]["hint"] == 'First set @1 "Town".'
        assert "nothing has changed" in changes
        fill = {"nodeId": "@1", "action": "fill", "value": "Oslo"}
        result, changes = texts(model, "act", **fill)
        assert json.loads(result) == {"success": True, "name": "Town", **fill}
        assert ('"Oslo"' in changes, "Story" in changes) == (True, False)
        assert "nothing has changed" in texts(model, "wait", seconds=1)[-1]
        assert "# Thanks" in texts(model, "act_sequence", actions=[{"nodeId": "@2", "action": "click"}])[-1]


def test_a_list_of_nodes_changes_as_a_diff_beside_the_protocols_result():
    with in_process({"/": "<input data-wci-id=a><input data-wci-id=b>"}) as model:
        model.json("distil")
        for node in "ab":
            result, diff = map(json.loads, texts(model, "act", nodeId=node, action="fill", value="x"))
            assert "timestamp" in result
            assert ([each["id"] for each in diff["updated"]], diff["added"]) == ([node], [])
        assert len(model.json("distil_changes")["updated"]) == 2


def test_an_action_is_no_way_around_the_limit_on_distils_and_does_not_fail_by_it():
    with in_process({"/": "<input data-wci-id=a>", "/wci.txt": "Rate-Limit-Distil: 0"}) as model:
        reply = model.call("act", nodeId="a", action="fill", value="x")
        assert not reply.is_error
        assert "limit on distils" in reply.content[1].text


def test_what_an_action_shows_leaves_the_limit_on_distils_to_the_views_that_are_asked_for(tmp_path):
    files = {"index.html": "<input data-wci-id=a>", "wci.txt": "Rate-Limit-Distil: 1 per hour"}
    with live_site(tmp_path / "a", files) as (origin, _), in_process(origin) as model:
        for value in "xyz":
            assert f'"{value}"' in texts(model, "act", nodeId="a", action="fill", value=value)[1]
        assert model.json("distil")["node_count"] == 1
        assert "limit on distils" in texts(model, "act", nodeId="a", action="clear")[1]
