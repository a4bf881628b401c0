"""Loops over a page's parts take time in proportion to it, judged by how many calls they make."""

import sys

import pytest

from wci_sim import limits, parse_html
from wci_sim.dom import tables
from wci_sim.dom.syntax.pattern_process import PatternProcess


def add(parent, markup):
    parent.insert_adjacent_html("beforeend", markup)
    return parent.last_child


LOOPS = {
    "closed details": ("<details>", "<input>", lambda parent, each: each.is_focusable),
    "disabled fieldset": (
        "<fieldset disabled>",
        "<legend><input></legend>",
        lambda _, each: each.first_child.is_disabled,
    ),
    "labels": ("<form>", "<label><input></label>", lambda parent, each: each.first_child.labels),
    "new radios": ("<form>", "<p></p>", lambda parent, each: add(parent, "<input type=radio name=a checked>")),
    "new options": ("<select>", "<option>", lambda parent, each: (add(parent, "<option>"), parent.options)),
    "one id": ("<div>", "<p></p>", lambda parent, each: add(parent, "<b id=a>").element_by_id("a")),
    "a search": (
        "<div>",
        "<p></p>",
        lambda parent, each: (add(parent, "<b>"), parent.owner_document.query_selector("i")),
    ),
    "new rows": ("<table><tbody>", "<tr>", lambda parent, each: tables.insert_row(parent, -1)),
    "first rows": ("<table><tbody>", "<tr>", lambda parent, each: tables.delete_row(parent.parent_node, 0)),
    "last rows": ("<table><tbody>", "<tr>", lambda parent, each: tables.delete_row(parent, -1)),
}


def calls(start, part, step, size):
    parent = parse_html(f"{start[:-1]} class=parent>{part * size}").query_selector(".parent")
    count = 0

    def note(*_):
        nonlocal count
        count += 1

    sys.setprofile(note)
    try:
        for each in parent.children:
            step(parent, each)
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.parametrize("name", LOOPS)
def test_eight_times_the_parts_take_about_eight_times_the_calls(name):
    calls(*LOOPS[name], 2)
    assert calls(*LOOPS[name], 320) < 11 * calls(*LOOPS[name], 40)


def test_runaway_patterns_share_one_limit_and_spoil_no_quick_one(monkeypatch):
    waited = []

    def mismatch(self, pattern, value, seconds):
        waited.append(0.001 if value.endswith("y") else seconds)
        return not value.endswith("y"), waited[-1]

    monkeypatch.setattr(PatternProcess, "mismatch", mismatch)
    values = ["x0", "xy", *(f"x{number}" for number in range(1, 50))]
    form = parse_html("<form>" + "".join(f'<input pattern="(x+)+y" value="{each}">' for each in values)).forms[0]
    assert [field.value for field in form.elements if field.check_validity()] == ["xy"]
    assert sum(waited) < 2 * limits.PATTERN_SECONDS
    for field in form.elements:
        field.value = "xxy"
    assert form.check_validity()
