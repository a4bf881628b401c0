from pathlib import Path

import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import run_state_machine_as_test

from tests.fuzz.apps import LOGIN, make_shop
from wci_sim import Session, WciBridge, WciDistiller, parse_html
from wci_sim.fuzz import actions, assert_no_faults, pages, session_machine, submissions, values
from wci_sim.fuzz.controls import values_of
from wci_sim.fuzz.moves import moves_on

SHOP = Path(__file__).parents[2] / "corpora" / "shop"
CONTROLS = [
    *(
        f"<input type={kind}>"
        for kind in ["text", "email", "url", "tel", "password", "color", "range", "number", "week"]
    ),
    "<input type=number min=0.05 max=1 step=0.1>",
    "<input type=number min=3 max=3>",
    "<input type=number max=-7 step=any>",
    "<input type=date min=2020-01-01 max=2020-03-01 step=7>",
    "<input type=month min=2040-11>",
    "<input type=time min=22:00 max=02:00>",
    "<input type=time step=1>",
    "<input type=datetime-local max=2001-01-01T00:00>",
    r"<input pattern='[A-Z]{2}-\d{3}'>",
    r"<input pattern='\p{L}+'>",
    "<input type=email minlength=30 maxlength=40>",
    "<input type=checkbox>",
    "<input type=file accept=image/*>",
    "<select><option value=''><option disabled>a<option>b</select>",
    "<select multiple><option>a<option>b</select>",
    "<textarea minlength=3 maxlength=9></textarea>",
]


def control_in(markup):
    document = parse_html(markup.replace(">", " data-wci-id=c required>", 1))
    return document.body.children[0]


@pytest.mark.parametrize("markup", CONTROLS)
@settings(max_examples=15)
@given(data=st.data())
def test_values_without_boundaries_are_valid(markup, data):
    control = control_in(markup)
    value = data.draw(values(control, boundaries=False))
    (field,) = moves_on(control.owner_document).fields
    assert WciBridge(control.owner_document).dispatch({"nodeId": "c", "action": field.verb, "value": value})
    assert control.validation_message == ""
    if (shortest := getattr(control, "min_length", -1)) > 0:
        assert shortest <= len(value) <= control.max_length


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<input type=number min=1 max=10 step=2>", {"-1", "1", "9", "11", ""}),
        ("<input type=date max=2028-03-01>", {"2028-03-01", "2028-02-29", "2028-03-02"}),
        ("<input type=week min=2026-W53>", {"2026-W52", "2026-W53", "2027-W01"}),
        ("<input minlength=2 maxlength=4>", {"a", "aa", "aaaa", "aaaaa", "éééé", ""}),
    ],
)
def test_boundaries(markup, expected):
    assert expected <= set(values_of(control_in(markup)).boundaries)


LIMITS = st.sampled_from(
    ["", "0", "-5", "1e308", "-1e308", "1e-300", "any", "x", "9999999999", "0001-01-01", "275760-09-13", "23:59"]
)


@settings(max_examples=300)
@given(
    st.sampled_from(["number", "range", "date", "time", "month", "text", "email"]),
    st.dictionaries(st.sampled_from(["min", "max", "step", "value", "minlength", "maxlength"]), LIMITS),
    st.sampled_from(["", "(", "[[a-z]--[b]]", "(?<n>a)\\k<n>", "\\u4e00"]),
    st.data(),
)
def test_any_constraints_give_values(kind, limits, pattern, data):
    attributes = " ".join(f'{name}="{value}"' for name, value in {**limits, "pattern": pattern}.items() if value)
    assert isinstance(data.draw(values(control_in(f"<input type={kind} {attributes}>"))), str)


@settings(max_examples=30)
@given(st.data())
def test_valid_submissions_get_through(data):
    session = Session(SHOP)
    session.open("/checkout.html")
    assert all(session.dispatch_sequence(data.draw(submissions(session, boundaries=False))))
    assert session.url.endswith("/payment.html")


@pytest.mark.parametrize("code", ["NODE_NOT_FOUND", "ACTION_NOT_SUPPORTED", "VALIDATION_FAILED"])
def test_mistakes_are_made_on_request(code):
    session = Session({"/": "<input data-wci-id=name>"})
    session.open()
    find(
        actions(session, mistakes=True),
        lambda request: (e := session.fork().dispatch(request).error) and e.code == code,
    )


@settings(max_examples=40)
@given(pages(max_nodes=8))
def test_pages_are_sound(page):
    session = Session({"/": page})
    assert_no_faults(session, [])
    assert 1 <= len(WciDistiller(include_hidden=True).distil(session.document).nodes) <= 8


def test_the_machine_finds_a_fault_behind_a_login():
    machine = session_machine(lambda: Session(make_shop("login")), setup=LOGIN)
    with pytest.raises(AssertionError, match="ZeroDivisionError") as caught:
        run_state_machine_as_test(
            machine, settings=settings(max_examples=3000, stateful_step_count=6, phases=["generate"])
        )
    assert "hunter2" not in str(caught.value)


def test_the_machine_holds_invariants():
    machine = session_machine(lambda: Session(SHOP), invariants=[lambda session: "cart" not in session.url])
    with pytest.raises(AssertionError, match="invariant 1 does not hold") as caught:
        run_state_machine_as_test(machine, settings=settings(stateful_step_count=5))
    assert str(caught.value).splitlines()[1:] == ['{"open": "/"}', '{"nodeId": "view-cart", "action": "navigate"}']


TestTheShop = session_machine(lambda: Session(SHOP), mistakes=True).TestCase
TestTheShop.settings = settings(TestTheShop.settings, max_examples=10, stateful_step_count=20)
