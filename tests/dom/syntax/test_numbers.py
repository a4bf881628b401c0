from hypothesis import given

from tests.dom.syntax.recorded import ROUGH, disagreements, finite_floats, seeded
from wci_sim.dom.syntax.numbers import js_number, parse_integer, parse_number


def test_agrees_with_chromium():
    assert not disagreements("integer", lambda text: -1 if (n := parse_integer(text)) is None else n)
    assert not disagreements("number", lambda text: parse_number(text) is not None)
    assert not disagreements("js", js_number)


def test_rough_text_is_no_number():
    assert {parse_number(text) for text in ROUGH} == {None}
    assert parse_integer("9" * 1_000_000) is None
    assert parse_integer("0" * 1_000_000 + "7px") == 7


def test_js_number_at_the_edges():
    values = [10**5000, -(10**400), float("nan"), -0.0, 2**53 + 1]
    assert list(map(js_number, values)) == ["Infinity", "-Infinity", "NaN", "0", "9007199254740992"]


@seeded
@given(finite_floats)
def test_a_written_number_reads_back(value):
    assert float(parse_number(js_number(value))) == value
