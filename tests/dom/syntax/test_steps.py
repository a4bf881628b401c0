from decimal import Decimal, localcontext

from hypothesis import given
from hypothesis import strategies as st

from tests.dom.syntax.recorded import disagreements, finite_floats, seeded
from wci_sim.dom.syntax import steps
from wci_sim.dom.syntax.numbers import format_number, parse_number

SCALES = {
    "number": steps.NUMBER,
    "date": steps.DATE,
    "month": steps.MONTH,
    "week": steps.WEEK,
    "time": steps.TIME,
    "datetime-local": steps.LOCAL_DATETIME,
}
number_texts = finite_floats.map(repr) | st.sampled_from(["1e-1000", "1e-9999", "1e308", "-1e308", "any"])


def validity(case):
    kind, value, attributes = case
    allowed, number = steps.StepRange.read(SCALES[kind], attributes.get), SCALES[kind].parse(value)
    return [allowed.underflows(number), allowed.overflows(number), allowed.mismatches(number)]


def range_value(case):
    value, attributes = case
    return format_number(steps.StepRange.read(steps.RANGE, attributes.get).clamp(parse_number(value)))


def test_agrees_with_chromium():
    assert not disagreements("validity", validity)
    assert not disagreements("range", range_value)


def test_the_callers_decimal_context_changes_nothing():
    with localcontext(prec=2):
        assert not disagreements("range", range_value)


@seeded
@given(st.dictionaries(st.sampled_from(["min", "max", "step", "value"]), number_texts), number_texts)
def test_a_range_stays_within_its_bounds(attributes, value):
    allowed = steps.StepRange.read(steps.RANGE, attributes.get)
    clamped = allowed.clamp(parse_number(value))
    assert allowed.minimum <= clamped <= allowed.maximum
    assert Decimal(format_number(clamped)).is_finite()
