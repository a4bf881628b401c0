import json

import pytest

from wci_sim import ActionRequest, WciBridge, dispatch_action, limits, parse_html

PAGE = """<form data-wci-id=form action=/send>
<input data-wci-id=name name=name data-wci-state='{"value":"","valid":true}' data-wci-emit=named>
<input data-wci-id=secret name=secret type=password><input data-wci-id=day type=date name=day max=2026-01-01>
<input data-wci-id=a type=radio name=r checked><input data-wci-id=b type=radio name=r>
<select data-wci-id=size><option value=s>Small<option disabled>m</select><input data-wci-id=file type=file>
<button data-wci-id=reset type=reset></button></form><p data-wci-id=note></p>
<span data-wci-id=locked aria-disabled=true data-wci-precondition="Accept the terms"></span>"""


@pytest.fixture
def bridge():
    return WciBridge(parse_html(PAGE))


def node(bridge, name):
    return bridge.document.query_selector(f"[data-wci-id={name}]")


def effects(result):
    return {effect.node_id: effect.change for effect in result.side_effects}


def test_the_wire_form_of_a_success():
    result = dispatch_action(ActionRequest("name", "fill", "a\nb"), parse_html(PAGE))
    assert json.dumps(result.to_dict(), separators=(",", ":")) == (
        '{"success":true,"nodeId":"name","action":"fill","value":"a\\nb","timestamp":"2026-01-01T00:00:00.000Z",'
        '"stateChange":{"before":{"value":"","valid":true},"after":{"value":"ab","valid":true}}}'
    )


@pytest.mark.parametrize(
    ("sent", "code", "hint"),
    [
        (("nam", "click", None), "NODE_NOT_FOUND", '"name"'),
        (("name", "hover", None), "ACTION_NOT_SUPPORTED", "click, fill"),
        (("a", "fill", "x"), "ACTION_NOT_SUPPORTED", "check"),
        (("size", "select", "Small"), "VALIDATION_FAILED", 'Choose from "s" (Small).'),
        (("day", "fill", "1/2/2026"), "VALIDATION_FAILED", "2026-01-31"),
        (("a", "check", 1), "VALIDATION_FAILED", "check"),
        (("file", "upload", "/etc/hosts"), "VALIDATION_FAILED", "content"),
        (("locked", "click", None), "PRECONDITION_UNMET", "Accept the terms"),
        (("note", "navigate", "mailto:a@b.test"), "ACTION_NOT_SUPPORTED", "link"),
        (("note", "navigate", "http://"), "VALIDATION_FAILED", "URL"),
    ],
)
def test_a_refusal_says_what_to_do(bridge, sent, code, hint):
    result = bridge.dispatch(ActionRequest(*sent))
    assert (bool(result), result.error.code, result.state_change) == (False, code, None)
    assert hint in result.error.hint


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize(
    "request_",
    [None, [], {}, {"nodeId": 1, "action": "click"}, {"nodeId": "name", "action": []}]
    + [
        {"nodeId": "name", "action": "fill", "value": v}
        for v in (nested(50_000), 10**5000, float("nan"), object(), {1: 2})
    ],
    ids=lambda request: "request",
)
def test_a_request_of_the_wrong_shape(bridge, request_):
    assert bridge.dispatch(request_).to_dict()["error"]["code"] == "VALIDATION_FAILED"


@pytest.mark.parametrize(
    ("value", "text"), [("a\ud800\0", "a\ufffd\0"), (2.0, "2"), (10**20 + 1, "100000000000000000001")]
)
def test_odd_values_are_filled(bridge, value, text):
    assert bridge.fill("name", value).to_dict()["stateChange"]["after"]["value"] == node(bridge, "name").value == text


def test_invalid_fields_are_named_with_their_reasons(bridge):
    bridge.fill("day", "2027-01-01")
    assert '"day": Must be 2026-01-01 or less.' in bridge.submit("name").error.hint
    assert bridge.document.pending_navigation is None


def test_a_field_marked_required_stops_the_form_before_any_event(bridge):
    node(bridge, "name").dataset["wciRequired"] = ""
    bridge.document.add_event_listener("submit", pytest.fail)
    error = bridge.submit("form").error
    assert (error.code, error.hint) == ("PRECONDITION_UNMET", 'First set "name".')


def test_other_controls_stay_true(bridge):
    bridge.focus("name")
    assert effects(bridge.focus("b")) == {"name": {"value": "", "valid": True, "focused": False}}
    assert effects(bridge.click("b")) == {"a": {"checked": False}}
    assert effects(bridge.click("reset")) == {"a": {"checked": True}, "b": {"focused": True, "checked": False}}


def test_what_a_listener_does_is_reported(bridge):
    def react(event):
        event.target.value = event.target.value.upper()
        node(bridge, "day").value = "2025-01-01"
        node(bridge, "note").outer_html = "<p data-wci-id=note></p><p data-wci-id=toast></p>"

    node(bridge, "name").add_event_listener("input", react)
    result = bridge.fill("name", "x")
    assert result.state_change.after["value"] == "X"
    assert effects(result) == {"day": {"value": "2025-01-01"}, "toast": {}}


def test_side_effects_and_history_are_bounded(bridge):
    rows = "".join(f"<i data-wci-id=row{number}></i>" for number in range(100))
    bridge.document.on("p", "click", lambda event: setattr(event.target, "inner_html", rows))
    assert list(effects(bridge.click("note"))) == [f"row{number}" for number in range(limits.SIDE_EFFECTS)]
    for number in range(limits.HISTORY):
        bridge.fill("name", number)
    assert [result.value for result in bridge.history] == list(range(limits.HISTORY))


def test_events_and_subscribers(bridge):
    seen = []
    for kind in ("named", "wci:state-change"):
        bridge.document.add_event_listener(kind, lambda event: seen.append(event.detail))
    stops = bridge.on_state_change(seen.append), bridge.on_result(lambda result: seen.append(result.success))
    results = bridge.dispatch_sequence([ActionRequest("name", "fill", "x"), {}, ActionRequest("a", "click")])
    detail = {"nodeId": "name", "action": "fill", "stateAfter": {"value": "x", "valid": True}}
    assert (len(results), seen) == (2, [{**detail, "value": "x"}, detail, detail, True, False])
    for stop in stops:
        stop()
    bridge.click("a")
    assert len(seen) == 6


def test_a_password_is_masked_even_when_shown_but_is_sent(bridge):
    seen = []
    bridge.on_state_change(seen.append)
    assert bridge.fill("secret", "hunter2").value == "********"
    node(bridge, "secret").type = "text"
    bridge.fill("secret", "hunter22")
    bridge.select("secret", "hunter2")
    bridge.submit("form")
    assert "hunter2" not in repr(
        (seen, bridge.history, bridge.document.serialize(), bridge.document.pending_navigation)
    )
    assert "secret=hunter22" in bridge.document.pending_navigation.url


def test_a_listeners_exception_propagates_and_state_stays_true(bridge):
    node(bridge, "b").add_event_listener("change", lambda _: 1 / 0, once=True)
    with pytest.raises(ZeroDivisionError):
        bridge.check("b")
    assert bridge.click("b").state_change.before == {"checked": True}
