import asyncio
import json
import re
from contextlib import contextmanager
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Event, Thread

import pytest

from tests.mcp_server.clients import SHOP, YES, Human, in_process

FIELDS = "".join(f"<input data-wci-id=f{number} data-wci-role=form>" for number in range(200))
FORM = b"<form method=post><input type=password name=pw data-wci-id=pw><button data-wci-id=go></form>"


@contextmanager
def live_site(folder, files):
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            requests.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def fill(node_id, value="x"):
    return {"nodeId": node_id, "action": "fill", "value": value}


def test_the_tools_and_their_arguments():
    with in_process(SHOP) as model:
        tools = model.portal.call(model.client.list_tools).tools
    assert {tool.name: list(tool.input_schema["properties"]) for tool in tools} == {
        "wci_open_page": ["url"],
        "wci_back": [],
        "wci_reload": [],
        "wci_wait": ["seconds"],
        "wci_distil": ["format", "scope", "maxNodes", "maxTokens", "includeState", "part", "find", "links"],
        "wci_distil_changes": ["format", "scope", "part"],
        "wci_act": ["nodeId", "action", "value"],
        "wci_act_sequence": ["actions"],
        "wci_site_context": [],
        "wci_validate": ["strict"],
        "wci_history": ["limit"],
    }
    assert "$ref" not in json.dumps([tool.input_schema for tool in tools])
    changing = [tool.name for tool in tools if not tool.annotations.read_only_hint]
    assert changing == ["wci_open_page", "wci_back", "wci_reload", "wci_wait", "wci_act", "wci_act_sequence"]


def test_views_in_each_format_and_within_limits():
    with in_process(SHOP) as model:
        assert "### Actionable Nodes" in model.text("distil", format="markdown")
        assert model.json("distil", scope="menu", maxTokens=None)["scope"] == "menu"
        assert len(model.text("distil", format="compact", maxTokens=100)) <= 370
        view, note = model.call("distil", maxNodes="2", includeState=False).content
        assert [node["state"] for node in json.loads(view.text)["nodes"]] == [{}, {}]
        assert "cut by maxNodes" in note.text
        assert "wci_act tool" in model.text("site_context")


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("distil", {"scope": "nowhere"}, "unknown scope 'nowhere': the page has menu"),
        ("distil_changes", {"scope": "nowhere"}, "unknown scope"),
        ("distil", {"format": "xml"}, "format?: compact|json|markdown"),
        ("distil", {"max_nodes": 1}, "maxNodes?: integer"),
        ("history", {"limit": -1}, ">= 0"),
        ("act", {"nodeId": "home", "action": "tap"}, "action: click|fill"),
        ("act_sequence", {"actions": [{"action": "click"}]}, "missing required field `nodeId`"),
        ("open_page", {}, "missing required field `url`"),
        ("open_page", {"url": "/missing"}, '"status":404'),
        ("confirm", {}, "no such tool"),
    ],
)
def test_a_bad_call_is_a_tool_error_that_says_why(tool, arguments, message):
    with in_process(SHOP) as model:
        assert message in model.text(tool, fails=True, **arguments)


def test_changes_are_measured_against_a_view_of_the_same_size():
    with in_process({"/": FIELDS}) as model:
        model.json("distil", maxNodes=500)
        model.json("distil", maxNodes=1, includeState=False)
        model.json("act", **fill("f199", "`a`\nb"))
        diff = model.json("distil_changes")
        assert (diff["added"], diff["removed"], [each["id"] for each in diff["updated"]]) == ([], [], ["f199"])
        model.json("distil", maxTokens=300)
        same, note = model.call("distil_changes", format="compact").content
        assert same.text == "No node of the view has changed."
        assert "were not compared" in note.text


def test_changes_as_text():
    with in_process({"/": "<input data-wci-id=a><p data-wci-id=b>", "/next": "<input data-wci-id=c>"}) as model:
        model.json("distil")
        model.json("act", **fill("a", "`\n"))
        assert model.text("distil_changes", format="markdown") == r'Updated: `"a"` has `{"state":{"value":"\u0060"}}`'
        model.json("open_page", url="/next")
        assert model.text("distil_changes", format="compact") == 'Removed: `["a","b"]`\nAdded:\n# \nc:'


def test_a_sequence_stops_at_a_failure_and_history_keeps_the_latest():
    with in_process({"/": FIELDS}) as model:
        results = model.json("act_sequence", actions=[fill("f1"), fill("nope"), fill("f2")], fails=True)
        assert [result["success"] for result in results] == [True, False]
        assert [model.json("history", limit=limit) for limit in (0, 1, 3)] == [[], results[1:], results]


def test_concurrent_calls_take_turns():
    async def all_at_once(client):
        calls = [client.call_tool("wci_act_sequence", {"actions": [fill(f"f{n}")] * 5}) for n in range(20)]
        await asyncio.gather(*calls)

    with in_process({"/": FIELDS}) as model:
        model.portal.call(all_at_once, model.client)
        ids = [result["nodeId"] for result in model.json("history", limit=500)]
    assert len(ids) == 100
    assert ids == [each for each in dict.fromkeys(ids) for _ in range(5)]


def test_a_cancelled_sequence_stops_acting():
    posts, is_posting, is_cancelled = [], Event(), Event()

    def app(environ, start_response):
        if environ["REQUEST_METHOD"] == "POST":
            posts.append(is_posting.set())
            is_cancelled.wait(20)
        start_response("200 OK", [("Content-Type", "text/html")])
        return [FORM]

    with in_process(app) as model:
        actions = {"actions": [{"nodeId": "go", "action": "click"}] * 10}
        call = model.portal.start_task_soon(model.client.call_tool, "wci_act_sequence", actions)
        is_posting.wait(20)
        call.cancel()
        model.portal.call(asyncio.sleep, 0.2)
        is_cancelled.set()
        assert len(model.json("history")) == len(posts) == 1


def test_a_visitors_moves_are_held_to_the_policy():
    site = {"/": "<a data-wci-id=a href=/pay>Pay</a>", "/pay": "", "/wci.txt": "Require-Human-Confirmation: a"}
    human = Human(YES)
    with in_process(site, human) as model:
        assert model.json("wait", seconds=5)["timestamp"] == "2026-01-01T00:00:05.000Z"
        assert model.json("open_page", url="/pay")["status"] == 200
        assert "open an address with '/pay'" in human.questions[0]
        assert model.json("back")["navigation"] == model.json("reload")["navigation"]
    with in_process(site) as model:
        model.json("distil")
        assert model.json("open_page", url="/pay", fails=True)["error"]["code"] == "HUMAN_CONFIRMATION_REQUIRED"


def test_validate_gives_the_worst_findings_first():
    with in_process({"/": FIELDS + "<p data-wci-id=f0>"}) as model:
        report, note = model.call("validate").content
        report = json.loads(report.text)
        assert (report["valid"], report["counts"]["warning"], len(report["findings"])) == (False, 201, 100)
        assert report["findings"][0]["rule"] == "duplicate-id"
        assert note.text.startswith("102 more")
    with in_process({"/": FIELDS}) as model:
        assert [model.json("validate", strict=strict)["valid"] for strict in (False, True)] == [True, False]


@pytest.mark.parametrize("raised", [ValueError, SystemExit])
def test_an_apps_exception_hides_the_password_and_loses_no_result(raised):
    def app(environ, start_response):
        if environ["REQUEST_METHOD"] == "POST":
            raise raised(environ["wsgi.input"].read().decode())
        start_response("200 OK", [("Content-Type", "text/html")])
        return [FORM]

    with in_process(app) as model:
        result = model.call("act_sequence", actions=[fill("pw", "hunter 2!"), {"nodeId": "go", "action": "click"}])
        assert result.is_error
        assert json.loads(result.content[0].text)[0]["success"]
        assert f"Action 2 of 2: The site raised {raised.__name__}: pw=********" in result.content[1].text
        assert model.json("distil")["node_count"] == 2


def test_a_plain_page_needs_annotate():
    site = {"/": "<button>Save</button>"}
    with in_process(site) as model:
        assert "--annotate" in model.call("open_page", url="/").content[1].text
    with in_process(site, annotate=True) as model:
        assert model.json("distil", format="json")["nodes"][0]["desc"] == "Save"


def test_a_plain_page_is_read_as_an_outline_in_parts_and_by_its_changes():
    page = "<label>Name <input></label>" + "".join(f"<h2>Room {n}</h2><p>It has {n} chairs." for n in range(2000))
    with in_process({"/": page}, annotate=True) as model:
        first = model.text("distil")
        assert "[Name](@1 fill)" in first
        assert "part 1 of" in first
        assert model.json("act", **fill("@1", "Wren"))["name"] == "Name"
        changes = model.text("distil_changes")
        assert ("Wren" in changes, "Room 5" in changes) == (True, False)
        assert "It has 1999 chairs" in model.text("distil", find="Room 1999") + model.text("distil", find="1999 ch")
        assert "part 2 of" in model.text("distil", part=2)
        assert "part" in model.text("distil", part=999, fails=True)


def test_time_passes_as_the_model_looks():
    with in_process({"/": "<meta http-equiv=refresh content='2;/done'>", "/done": "<title>Done</title>"}) as model:
        assert [model.json("distil")["page_title"] for _ in range(2)] == ["", "Done"]


def test_only_the_allowed_origins_can_be_opened(tmp_path):
    page = {"index.html": "<title>Live</title><p data-wci-id=p>"}
    with live_site(tmp_path / "a", page) as (allowed, _), live_site(tmp_path / "b", page) as (other, requests):
        with in_process(None, allow_origins=[allowed]) as model:
            assert "call wci_open_page first" in model.text("distil", fails=True)
            assert model.json("open_page", url=allowed)["title"] == "Live"
            for url in (other, other.removeprefix("http:"), (tmp_path / "b/index.html").as_uri()):
                assert "outside the allowed origins" in model.text("open_page", url=url, fails=True)
                assert model.refusal("p", "navigate", value=url)["code"] == "ACTION_NOT_SUPPORTED"
        with in_process(None) as model:
            assert "no site is allowed" in model.text("open_page", url=other, fails=True)
    assert requests == []


def test_a_site_of_one_file_has_its_policy_but_not_its_neighbours(tmp_path):
    files = {"a b.html": "<p data-wci-id=p></p><p data-wci-id=no>", "diary.html": "", "wci.txt": "Deny-Scope: no"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with in_process(str(tmp_path / "a b.html")) as model:
        assert model.json("open_page", url="a b.html?x")["nodeCount"] == 2
        assert model.refusal("no")["code"] == "SCOPE_DENIED"
        assert "given one file" in model.text("open_page", url="/diary.html", fails=True)
        assert "given one file" in model.refusal("p", "navigate", value="diary.html")["message"]


def test_a_long_wait_is_refused_on_a_live_site_and_free_on_any_other(tmp_path):
    files = {"index.html": FIELDS, "wci.txt": "Rate-Limit-Actions: 1 per hour\nRate-Limit-Distil: 1 per hour"}
    with live_site(tmp_path / "a", files) as (origin, _), in_process(origin) as model:
        _, second = model.json("act_sequence", actions=[fill("f1"), fill("f2")], fails=True)
        assert second["error"]["code"] == "RATE_LIMITED"
        model.text("distil")
        assert "used up for the next" in model.text("distil", fails=True)
    with in_process(files) as model:
        assert len(model.json("act_sequence", actions=[fill("f1"), fill("f2")])) == 2


def test_a_short_wait_is_made(tmp_path):
    files = {"index.html": FIELDS, "wci.txt": "Rate-Limit-Actions: 2/s"}
    with live_site(tmp_path / "a", files) as (origin, _), in_process(origin) as model:
        assert len(model.json("act_sequence", actions=[fill("f1")] * 3)) == 3


def test_a_script_that_could_not_run_is_told_beside_every_view():
    with in_process({"/": "<script src=/app.js></script>"}, scripts=True) as model:
        for _ in range(2):
            _, *notes = model.call("distil", format="json").content
            assert any("may be incomplete" in note.text for note in notes)


@pytest.mark.parametrize("node", ["link", "fetch", "throw"])
def test_an_action_that_the_site_fails_is_an_error_and_ends_a_sequence(node):
    page = """<a data-wci-id=link href=/missing>Go</a><button data-wci-id=fetch onclick="fetch('/missing')"></button>
        <button data-wci-id=throw onclick="missing()"></button>"""
    click = {"nodeId": node, "action": "click"}
    with in_process({"/": page}, scripts=True) as model:
        reply = model.call("act", **click)
        result, note, *_ = (block.text for block in reply.content)
        assert (reply.is_error, "missing" in result, "was carried out" in note) == (True, True, True)
        model.text("open_page", url="/")
        assert [each["success"] for each in model.json("act_sequence", actions=[click] * 2, fails=True)] == [True]


def test_each_dialog_and_failed_request_is_in_one_reply():
    page = """<button data-wci-id=go onclick="alert('Clicked')"></button>
        <script>alert("Loaded"); setTimeout(() => { alert("Late"); fetch("/missing") }, 200)</script>"""

    def told(tool, **arguments):
        reply = model.call(tool, **arguments)
        assert not reply.is_error
        return re.findall("Loaded|Late|Clicked|/missing", " ".join(block.text for block in reply.content))

    with in_process({"/": page}, scripts=True) as model:
        assert told("act", nodeId="go", action="click") == ["Clicked", "Loaded", "Late", "/missing"]
        assert told("distil") == []
        assert told("open_page", url="/") == told("reload") == ["Loaded", "Late", "/missing"]
