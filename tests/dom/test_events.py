import pytest

from wci_sim import CustomEvent, Event, parse_html
from wci_sim.dom import KeyboardEvent
from wci_sim.errors import DomError, LimitError


@pytest.fixture
def button():
    return parse_html("<div><button type=button>x</button></div>").query_selector("button")


def test_an_event_has_the_fields_of_its_class_and_no_others():
    event = KeyboardEvent("keydown", key="Enter", shift_key=True)
    assert (event.key, event.code, event.get_modifier_state("Shift"), event.detail) == ("Enter", "", True, 0)
    with pytest.raises(TypeError, match="no field 'button'"):
        KeyboardEvent("keydown", button=1)


def test_only_what_the_browser_fires_is_trusted():
    document, heard = parse_html("<input type=checkbox>"), []
    for type in ("click", "change", "focus"):
        document.on("input", type, lambda event: heard.append((event.type, event.is_trusted)))
    box = document.query_selector("input")
    box.click()
    box.focus()
    box.dispatch_event(Event("focus"))
    assert heard == [("click", False), ("change", True), ("focus", True), ("focus", False)]


def test_phases_run_in_order(button):
    seen, document = [], button.owner_document
    for name, target in {"button": button, "div": button.parent_node, "window": document.default_view}.items():
        for capture in (False, True):
            target.add_event_listener("x", lambda e, name=name: seen.append(f"{name}{e.event_phase}"), capture)
    button.dispatch_event(Event("x", bubbles=True))
    button.dispatch_event(Event("x"))
    assert " ".join(seen) == "window1 div1 button2 button2 div3 window3 window1 div1 button2 button2"


@pytest.mark.parametrize(
    ("stop", "heard"), [(Event.stop_propagation, ["same"]), (Event.stop_immediate_propagation, [])]
)
def test_stopping(button, stop, heard):
    seen = []
    button.add_event_listener("click", stop)
    button.add_event_listener("click", lambda _: seen.append("same"))
    button.parent_node.add_event_listener("click", lambda _: seen.append("parent"))
    button.click()
    assert seen == heard


@pytest.mark.parametrize(
    ("cancelable", "passive", "goes_on"), [(True, False, False), (False, False, True), (True, True, True)]
)
def test_cancelling(button, cancelable, passive, goes_on):
    button.add_event_listener("x", Event.prevent_default, passive=passive)
    assert button.dispatch_event(Event("x", cancelable=cancelable)) is goes_on


def test_once_and_duplicates(button):
    seen = []
    button.add_event_listener("x", seen.append, once=True)
    button.add_event_listener("x", seen.append)
    for detail in (1, 2):
        button.dispatch_event(CustomEvent("x", detail=detail))
    assert [event.detail for event in seen] == [1]


def test_listeners_changed_during_dispatch(button):
    seen = []

    def first(event):
        button.remove_event_listener("x", seen.append)
        button.add_event_listener("x", lambda _: seen.append("late"))
        button.remove()

    button.add_event_listener("x", first)
    button.add_event_listener("x", seen.append)
    button.parent_node.add_event_listener("x", lambda _: seen.append("old parent"))
    button.dispatch_event(Event("x", bubbles=True))
    assert seen == ["old parent"]


def test_dispatching_again(button):
    seen = []
    button.add_event_listener("click", lambda _: (seen.append("click"), button.click()))
    button.click()
    assert seen == ["click"]
    button.add_event_listener("same", button.dispatch_event)
    with pytest.raises(DomError, match="already"):
        button.dispatch_event(Event("same"))
    button.add_event_listener("loop", lambda _: button.dispatch_event(Event("loop")))
    with pytest.raises(LimitError, match="deep"):
        button.dispatch_event(Event("loop"))
    assert button.dispatch_event(Event("quiet"))


def test_a_failing_listener_undoes_the_click():
    box = parse_html("<input type=checkbox>").query_selector("input")
    box.add_event_listener("click", lambda _: 1 / 0, once=True)
    with pytest.raises(ZeroDivisionError):
        box.click()
    assert not box.checked
    box.click()
    assert box.checked


def test_focus_is_lost_with_removal_or_hiding():
    document = parse_html("<input id=a><div><input id=b></div>")
    a, b = map(document.get_element_by_id, "ab")
    a.focus()
    a.remove()
    assert document.active_element is document.body
    b.focus()
    b.parent_node.hidden = True
    document.fix_up_focus()
    assert document.focused_element is None


def test_a_modal_dialog_takes_keeps_and_returns_the_focus():
    document = parse_html("<input id=a><dialog><form method=dialog><button id=b value=yes></button></form></dialog>")
    (a, b), dialog = map(document.get_element_by_id, "ab"), document.query_selector("dialog")
    a.focus()
    dialog.show_modal()
    a.focus()
    assert document.active_element is b
    b.click()
    assert (dialog.open, dialog.return_value, document.active_element) == (False, "yes", a)
