"""An agent drags, scrolls and types on production builds, going only by the outline. `make front-ends` builds them."""

import re
from contextlib import ExitStack
from pathlib import Path

import pytest

from wci_sim import Session
from wci_sim.pytest_plugin import assert_ok

DIST = Path(__file__).with_name("dist")

pytestmark = pytest.mark.skipif(not DIST.is_dir(), reason="needs npm: run `make front-ends`")


@pytest.fixture
def visit():
    with ExitStack() as stack:

        def visit(name):
            session = stack.enter_context(Session(DIST / name, annotate=True, scripts=True))
            assert_ok(session.open())
            session.wait(1)
            return session

        yield visit


def handle(session, name, facts=""):
    outline = session.distil_outline()
    found = re.search(rf"\[[^\[\]]*{name}[^\[\]]*\]\((@\d+)[^)]*{facts}", outline)
    assert found, f"no {name} in:\n{outline}"
    return found[1]


def act(session, action, name, value=None, facts=None):
    node = handle(session, name, action if facts is None else facts)
    assert_ok(session.dispatch({"nodeId": node, "action": action, "value": value}))
    assert session.wait(1).problems == ()


IN_ONE_LIST = [
    ("Lamp", "Vase", "Rake Vase Lamp Wool"),
    ("Wool", "Vase", "Rake Wool Vase Lamp"),
    ("Rake", "Wool", "Wool Rake Vase Lamp"),
]
ACROSS = [
    ("Vase", "Bell", "Wool Rake Lamp/Vase Bell/"),
    ("Wool", "Packed", "Rake Lamp/Vase Bell Wool/"),
    ("Bell", "Sent", "Rake Lamp/Vase Wool/Bell"),
]


@pytest.mark.parametrize("name", ["sortablejs", "dnd-kit", "pangea-board"])
def test_what_is_dragged_takes_the_place_of_its_target(visit, name):
    session = visit(name)
    for item, target, order in IN_ONE_LIST + (ACROSS if name != "dnd-kit" else []):
        act(session, "drag", item, handle(session, target))
        assert f"Order: {order}" in session.distil_outline()


@pytest.mark.parametrize("name", ["react-window", "tanstack-virtual", "feed", "ag-grid", "codemirror"])
def test_scrolling_while_more_may_follow_shows_every_row(visit, name):
    session, seen = visit(name), []
    for _ in range(30):
        outline = session.distil_outline()
        seen.append(set(map(int, re.findall(r"Parcel (\d+)\.", outline))))
        if "more may follow" not in outline:
            break
        act(session, "scroll", "", "down", facts="more may follow")
    assert len(seen[0]) < 100
    assert len(seen) < 30
    assert set().union(*seen) == set(range(1, 121))


def test_a_grids_cell_is_edited_after_a_double_click(visit):
    session = visit("ag-grid")
    act(session, "double_click", "Town 3", facts="")
    act(session, "fill", "Editor", "Oslo")
    act(session, "press", "Editor", "Enter", facts="fill")
    assert "Parcel 3. Now to Oslo" in session.distil_outline()


def test_what_react_delegates_is_offered_with_its_verb(visit):
    session = visit("react-files")
    act(session, "double_click", "notes")
    act(session, "right_click", "plan")
    act(session, "drag", "photo", handle(session, "Bin", "takes drops"))
    assert "Opened notes. Menu of plan. Binned photo." in session.distil_outline()


def test_a_one_time_code_goes_into_six_boxes_or_one(visit):
    session = visit("one-time-code")
    act(session, "fill", "character 1", "481902")
    act(session, "fill", "Backup code", "48-1902")
    assert "2 accepted" in session.distil_outline()
