"""Traces that wci-sim 0.1 wrote replay for ever, and notice what they did then."""

import json
from pathlib import Path

import pytest

from tests.session.format_1.record import PASSWORDS, TRACES, site
from wci_sim import Session
from wci_sim.session import DivergenceError, replay
from wci_sim.session.steps import read_steps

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


def test_an_id_that_took_other_words_from_its_row_is_found():
    row = "<tr><td>WH-%d<td>%s<td><a href=/?%d>Adjust</a>"
    page = "<table>" + row % (4400, "Wheel core", 1) + row % (4500, "Handle kit", 2)
    steps = b'{"wci_sim_trace": 1}\n{"nodeId": "adjust-wh-%d-link", "action": "click"}'
    session = Session({"/": page}, annotate=True)
    replay(read_steps(steps % 4500, "t"), session)
    assert session.url.endswith("?2")
    with pytest.raises(DivergenceError, match="NODE_NOT_FOUND"):
        replay(read_steps(steps % 4600, "t"), session)


def test_steps_taken_out_of_a_trace_replay_too():
    lines = (FOLDER / "annotated-by-hand.jsonl").read_text("utf-8").splitlines()
    replay(list(map(json.loads, lines[1:])), site(TRACES["annotated-by-hand"][0]), passwords=PASSWORDS)
