"""Replay finds an inferred node by its description, and holds pages to facts of the DOM."""

import json
import random
import time
import uuid
from contextlib import suppress

import pytest

from tests.session.recordings import diff, recorded
from wci_sim import Session, limits
from wci_sim.errors import LimitError, UsageError
from wci_sim.session import replay


def rows(*names):
    lines = (
        f"<tr><td>{name}<td><button onclick=\"fetch('/?row={at}')\">Delete</button>" for at, name in enumerate(names)
    )
    return {"/": f"<table>{''.join(lines)}</table>"}


def delete(site, row, frame=""):
    with Session(site, annotate=True, scripts=True) as session:
        session.open()
        buttons = [node.id for node in session.distil().nodes if node.action == "click"]
        assert session.click(buttons[row]).node_id.startswith(frame)
        return session.trace


def clock(seconds_ago):
    return time.strftime("%H:%M:%S", time.gmtime(time.time() - seconds_ago))


def test_a_step_describes_its_node_and_its_page_holds_nothing_inferred():
    opening, click = (step["outcome"] for step in delete(rows("Lamp", "Kettle"), 1))
    assert {"role": "button", "name": "Delete", "context": "Kettle"}.items() <= click["target"].items()
    assert click.keys() == {"target", "requests"}
    assert "delete-" not in json.dumps(opening)


@pytest.mark.parametrize("row", [0, 1])
@pytest.mark.parametrize(("then", "now"), [((20, 10), (10, 0)), ((10, 10), (5, 0)), ((20, 10), (0, 0))])
def test_rows_that_are_named_by_the_present_time_are_not_mixed_up(monkeypatch, row, then, now):
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000)
    replay(delete(rows(*map(clock, then)), row), rows(*map(clock, now)))


@pytest.mark.parametrize("words", ["Order", "An order that was placed by telephone as"])
def test_a_row_that_is_named_by_a_fresh_id_is_found_again(words):
    draw = random.Random(0).randbytes

    def site():
        return rows(*(f"{words} {uuid.UUID(bytes=draw(16), version=4)}" for _ in range(3)))

    replay(delete(site(), 1), site())


def test_a_node_in_a_frame_is_found_again():
    def site(seconds_ago):
        return {"/": "<iframe name=list src=/in></iframe>", "/in": rows("Old", f"At {clock(seconds_ago)}")["/"]}

    replay(delete(site(20), 1, "list/"), site(0))


def test_another_rows_namesake_is_never_acted_on():
    trace = delete(rows("Order for Ann", "Order for Bob"), 1)
    with Session(rows("Order for Ann", "Order for Eve"), annotate=True, scripts=True) as again:
        steps = [{"open": "/"}, list(trace)[1]]
        assert diff(steps, again) == ['+ the page has not just one button "Delete" in "Order for Bob"']
        assert again.history == []


def test_a_wrong_target_is_refused_before_any_step_runs():
    with pytest.raises(UsageError, match='steps:1: the outcome\'s "target" is wrong'):
        replay([{"nodeId": "a", "action": "click", "outcome": {"target": 1}}], {"/": ""})


@pytest.mark.parametrize("attributes", ["", "data-wci-hidden=true"])
def test_an_authors_states_are_compared_among_inferred_nodes(attributes):
    page = (
        f"<p id=out data-wci-id=out {attributes}></p><button id=go onclick='out.dataset.wciState = `{{\"n\": %d}}`'>Go"
    )
    steps = recorded(page % 1, {"nodeId": "go", "action": "click"}, annotate=True, scripts=True)
    assert not diff(steps, page % 1, annotate=True, scripts=True)
    assert '+ states: out: {"n": 2}' in diff(steps, page % 2, annotate=True, scripts=True)


@pytest.mark.parametrize(("old", "new"), [("to.value = 1", "to.value = 2"), ("", "box.checked = true")])
def test_what_an_action_does_to_an_inferred_field_is_compared(old, new):
    page = "<input id=to title=To><input id=box type=checkbox title=Box><button id=go onclick='%s'>Go</button>"
    steps = recorded(page % old, {"nodeId": "go", "action": "click"}, annotate=True, scripts=True)
    assert not diff(steps, page % old, annotate=True, scripts=True)
    assert diff(steps, page % new, annotate=True, scripts=True)


@pytest.mark.parametrize("options", [{"annotate": True}, {"scripts": True}, {"styles": True}])
@pytest.mark.parametrize("style", ['[class*="i%d"] { display: block }', ".i%d { display: block }"])
def test_a_page_past_a_limit_on_styles_is_still_recorded_and_compared(monkeypatch, options, style):
    monkeypatch.setattr(limits, "RULES_RUN_ON_AN_ELEMENT", 3)
    monkeypatch.setattr(limits, "SHEET_RULES", 20 if "*" in style else 3)

    def site(total):
        return {"/": f"<style>{''.join(style % n for n in range(9))}</style><p class=i1>{total}", "/next": "Next"}

    with Session(site(18), **options) as session:
        session.open("/")
        with suppress(LimitError):
            session.wait(1)
        session.open("/next")
    assert [step["outcome"]["page"]["text"] for step in session.trace if "open" in step] == [["18"], ["Next"]]
    assert not diff(session.trace, site(18))
    assert diff(session.trace, site(0)) == ["- text: 18", "+ text: 0"]
