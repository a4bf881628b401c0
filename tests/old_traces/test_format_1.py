"""Traces that wci-sim 0.1 wrote replay for ever, and notice what they did then."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.old_traces.format_1.record import PASSWORDS, TRACES, site
from wci_sim import Session
from wci_sim.cli import main
from wci_sim.session import DivergenceError, replay

FOLDER = Path(__file__).with_name("format_1")


@pytest.mark.parametrize("name", TRACES)
def test_a_trace_replays_on_its_site_and_not_on_a_changed_one(name):
    path, page = FOLDER / f"{name}.jsonl", TRACES[name][0]
    assert json.loads(path.read_text("utf-8").splitlines()[0])["wci_sim_trace"] == 1
    replay(path, site(page), passwords=PASSWORDS)
    with pytest.raises(DivergenceError, match="Out of order"):
        replay(path, site(page, note="Out of order"), passwords=PASSWORDS)


def test_a_session_of_ones_own_is_told_what_it_lacks():
    with pytest.raises(DivergenceError, match='acts_as="bridge" and styles=False'):
        replay(FOLDER / "annotate.jsonl", Session(site(TRACES["annotate"][0]), annotate=True), passwords=PASSWORDS)


ROW = "<tr><td>WH-%d<td>%s<td><a href=/?%d>Adjust</a>"
PROSE = "<h2>Lamps</h2><p>See <a href=/?1>more</a><p>Bulbs: <a href=/?2>more</a><p>Shades: <a href=/?1>more</a>"
POST = "<div><b>Ann</b><p>Hello<div><a href=/?1>Like</a></div><div><p>Hi<p><a href=/?2>Like</a></div></div>"


@pytest.mark.parametrize(
    ("page", "old_id", "end"),
    [
        ("<table>" + ROW % (4400, "Wheel core", 1) + ROW % (4500, "Handle kit", 2), "adjust-wh-4500-link", "?2"),
        (PROSE, "more-see-link-2", "?1"),
        (POST, "like-ann-link", "?1"),
        ("<a href=/?1 title='Next page'>»</a>", "link", "?1"),
        ("<a href=/?1><i class='fa fa-search'></i></a>", "1-link", "?1"),
    ],
)
def test_inferred_ids_are_those_of_its_time(page, old_id, end):
    steps = [{"wci_sim_trace": 1}, {"nodeId": old_id, "action": "click"}]
    session = Session({"/": page}, annotate=True)
    replay(steps, session)
    assert session.url.endswith(end)
    session.open("/")
    assert session.click(old_id).error.code == "NODE_NOT_FOUND"


def test_what_it_could_not_see_is_no_side_effect():
    page = "<button id=add onclick=\"this.insertAdjacentHTML('afterend', '<p tabindex=0>New')\">Add</button>"
    header = {"wci_sim_trace": 1, "options": {"annotate": True, "scripts": True}}
    steps = [header, {"open": "/"}, {"nodeId": "add", "action": "click", "outcome": {"state": {"clicked": True}}}]
    replay(steps, {"/": page})
    with pytest.raises(DivergenceError, match="new-button"):
        replay(steps, {"/": page.replace("p tabindex=0", "button")})


def test_a_modal_dialog_leaves_the_page_its_nodes():
    page = (
        "<button id=ask command=show-modal commandfor=d>Ask</button><dialog id=d><form method=dialog><button id=no>No"
    )
    shown = {"d": {}, "no-form": {}, "no": {}}
    steps = [
        {"wci_sim_trace": 1, "options": {"annotate": True}},
        {"open": "/"},
        {"nodeId": "ask", "action": "click", "outcome": {"state": {"clicked": True}, "sideEffects": shown}},
        {"nodeId": "no", "action": "click", "outcome": {"state": {"clicked": True}}},
    ]
    replay(steps, {"/": page})


def test_a_password_may_be_the_users_name_too():
    fill = {"action": "fill", "value": "{{password:pw}}", "outcome": {"state": {"value": "********"}}}
    steps = [{"wci_sim_trace": 1}, {"open": "/"}, {"nodeId": "pw", **fill}, {"nodeId": "user", **fill}]
    replay(steps, {"/": "<input data-wci-id=user><input data-wci-id=pw type=password>"}, passwords={"pw": "admin"})


def test_steps_taken_out_of_a_trace_replay_too():
    lines = (FOLDER / "annotated-by-hand.jsonl").read_text("utf-8").splitlines()
    replay(list(map(json.loads, lines[1:])), site(TRACES["annotated-by-hand"][0]), passwords=PASSWORDS)


def updated(tmp_path, page, *steps):
    (tmp_path / "index.html").write_text(page)
    lines = [{"wci_sim_trace": 1, "options": {"annotate": True}}, {"open": "/"}, *steps]
    (trace := tmp_path / "trace.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return CliRunner().invoke(main, ["run", str(tmp_path), str(trace), "--update"]), trace


@pytest.mark.parametrize(("page", "old_id"), [(PROSE, "more-see-link-2"), ("<a href=/?1 title=Next>»</a>", "link")])
def test_an_updated_trace_finds_its_nodes_by_todays_names(tmp_path, page, old_id):
    result, trace = updated(tmp_path, page, {"nodeId": old_id, "action": "click"})
    assert "recorded again" in result.output
    replay(trace, tmp_path)


def test_a_step_behind_a_modal_dialog_is_not_recorded_again(tmp_path):
    page = "<button id=ask command=show-modal commandfor=d>Ask</button><dialog id=d>Sure?</dialog>"
    result, trace = updated(tmp_path, page, *[{"nodeId": "ask", "action": "click", "outcome": {}}] * 2)
    assert 'a person cannot reach the button "Ask"' in result.output
    assert '"wci_sim_trace": 1' in trace.read_text()
