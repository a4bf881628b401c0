"""Traces that wci-sim 0.2 wrote replay for ever, and notice what they did then."""

import json
from pathlib import Path

import pytest

from tests.old_traces.format_2 import record_misread
from tests.old_traces.format_2.record import PASSWORDS, TRACES, site
from wci_sim import Session
from wci_sim.session import DivergenceError, replay

FOLDER = Path(__file__).with_name("format_2")


@pytest.mark.parametrize("name", TRACES)
def test_a_trace_replays_on_its_site_and_not_on_a_changed_one(name):
    path, options = FOLDER / f"{name}.jsonl", TRACES[name]
    assert json.loads(path.read_text("utf-8").splitlines()[0])["wci_sim_trace"] == 2
    replay(path, site(options), passwords=PASSWORDS)
    with pytest.raises(DivergenceError, match="Out of order"):
        replay(path, site(options, note="Out of order"), passwords=PASSWORDS)


def test_it_is_not_held_to_what_it_did_not_record():
    replay(FOLDER / "annotate.jsonl", site(TRACES["annotate"], hidden=0), passwords=PASSWORDS)


@pytest.mark.parametrize("name", TRACES)
def test_steps_taken_out_of_a_trace_replay_too(name):
    steps = list(map(json.loads, (FOLDER / f"{name}.jsonl").read_text("utf-8").splitlines()[1:]))
    with Session(site(TRACES[name]), **TRACES[name]) as session:
        replay(steps, session, passwords=PASSWORDS)
        assert session.history[0].value == "{{ password:name }}"


def test_its_rule_for_fresh_ids_is_kept():
    page = {"number": 1, "url": "/", "text": ["Galaxy_S24Ultra_512GB"]}
    steps = [{"open": "/", "outcome": {"method": "GET", "url": "/", "status": 200, "page": page}}]
    replay(steps, {"/": "Galaxy_S23Ultra_128GB"})
    with pytest.raises(DivergenceError):
        replay([{"wci_sim_trace": 3}, *steps], {"/": "Galaxy_S23Ultra_128GB"})


def test_the_states_that_it_lost_behind_a_dialog_are_not_expected():
    page = """<input data-wci-id=town name=t><button aria-expanded=%s>More</button>\
<button onclick="d.showModal()">Ask</button><dialog id=d><button onclick="d.close()">No</button></dialog>"""
    replay(FOLDER / "covered-by-a-dialog.jsonl", {"/": page % "false"})
    with pytest.raises(DivergenceError, match="expanded"):
        replay(FOLDER / "covered-by-a-dialog.jsonl", {"/": page % "true"})


@pytest.mark.parametrize("name", record_misread.TRACES)
def test_a_page_is_misread_as_it_was_then(name):
    replay(FOLDER / f"{name}.jsonl", {"/": record_misread.PAGE})
    with pytest.raises(DivergenceError, match="19"):
        replay(FOLDER / f"{name}.jsonl", {"/": record_misread.PAGE.replace("$18", "$19")})
