import math

import pytest

from wci_sim import parse_html
from wci_sim.errors import DomError


def field(markup):
    return parse_html(markup).query_selector("input, textarea")


@pytest.mark.parametrize("markup", ["<input value=a😀c>", "<textarea>a😀c</textarea>"])
def test_the_caret_counts_as_javascript_does_and_follows_a_new_value(markup):
    text = field(markup)
    assert (text.selection_start, text.selection_end, text.selection_direction) == (0, 0, "forward")
    text.set_selection_range(1, 3, "backward")
    text.value = "a😀c"
    assert (text.selection_start, text.selection_end, text.selection_direction) == (1, 3, "backward")
    text.set_range_text("b")
    assert (text.value, text.selection_start, text.selection_end) == ("abc", 1, 2)
    text.value = "😀😀"
    assert (text.selection_start, text.selection_end) == (4, 4)
    text.set_selection_range(1, -1)
    assert (text.selection_start, text.selection_end) == (1, 4)


def test_some_types_keep_their_selection_from_scripts():
    email = field("<input type=email value=a@b>")
    assert email.selection_start is None
    with pytest.raises(DomError, match="no selection"):
        email.set_selection_range(0, 1)


@pytest.mark.parametrize(
    ("attributes", "count", "expected"),
    [
        ("type=number", 1, "1"),
        ("type=number min=5", 1, "5"),
        ("type=number min=0 step=0.1 value=0.25", 2, "0.4"),
        ("type=number min=0 step=2 value=3", -1, "2"),
        ("type=number min=0 max=5 step=2 value=2", 9, "4"),
        ("type=number max=5 value=9", 1, "9"),
        ("type=range", -3, "47"),
        ("type=date value=2024-02-28", 2, "2024-03-01"),
        ("type=month value=2026-12", 1, "2027-01"),
        ("type=week value=2026-W53", 1, "2027-W01"),
        ("type=time value=09:30", -31, "08:59"),
        ("type=datetime-local value=9999-12-31T23:59", 1, "10000-01-01T00:00"),
    ],
)
def test_stepping(attributes, count, expected):
    stepped = field(f"<input {attributes}>")
    stepped.step_up(count)
    assert stepped.value == expected


def test_a_value_as_a_number():
    day = field("<input type=date>")
    assert math.isnan(day.value_as_number)
    day.value_as_number = 86_400_000
    assert (day.value, day.value_as_number) == ("1970-01-02", 86_400_000)
    with pytest.raises(DomError, match="holds no number"):
        field("<input>").value_as_number = 1
