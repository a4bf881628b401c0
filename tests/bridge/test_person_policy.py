"""Whatever a key, the pointer or a listener sets off is held to the site's policy."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wci_sim import Session

# The page is one form, or two. Any one of its parts may be the denied one.
PAGE = """<form {form} action=/sent><input {field} name=q><input {box} name=box type=checkbox>
<input {post} name=by type=radio checked><input {van} name=by type=radio><select {size} name=size><option>a<option>b
</select><button {send}>Send</button><button {wipe} type=reset>Wipe</button></form>
<form {other} action=/other><textarea {note} name=note></textarea></form><a {link} href=/linked>Link</a>"""
PARTS = ["form", "field", "box", "post", "van", "size", "send", "wipe", "other", "note", "link"]
NAMES = st.sampled_from(PARTS)
STEPS = st.sampled_from(
    [("press", key) for key in ("Enter", "Space", "Tab", "Shift+Tab", "ArrowDown", "Backspace", "b")]
    + [("click", None), ("fill", "tea"), ("check", None), ("hover", None)]
)
LURES = st.tuples(NAMES, st.sampled_from(["blur", "keydown", "keyup", "change", "mousedown", "mouseover"]), NAMES)


def opened(denied):
    marks = {name: f"id={name} data-wci-id={name}{' data-wci-scope=vault' * (name == denied)}" for name in PARTS}
    session = Session({"/": PAGE.format_map(marks), "/wci.txt": "Deny-Scope: vault"}, acts_as="person")
    session.open()
    return session


def lure(session, source, type, target):
    """A listener that submits a form, or sends the focus to any other part."""
    element = session.document.get_element_by_id(target)
    session.on(
        f"#{source}", type, lambda _: element.request_submit() if element.local_name == "form" else element.focus()
    )


def use_of(session, denied):
    """A list that grows whenever the denied part is worked or sent, and a way to read what it holds."""
    part, used = session.document.get_element_by_id(denied), []
    inside = [part, *part.descendants()]

    def note_submission(event):
        event.prevent_default()
        if event.target is part or (part.has_attribute("name") and part.form is event.target):
            used.append(event)

    def note_click(event):
        if event.target.id == "link":
            event.prevent_default()
        if event.target in inside:
            used.append(event)

    session.document.add_event_listener("submit", note_submission)
    session.document.add_event_listener("click", note_click)
    return used, lambda: [getattr(each, "live_value", None) for each in inside]


@given(NAMES, st.lists(LURES, max_size=2), st.lists(st.tuples(NAMES, STEPS), min_size=10, max_size=30))
def test_no_way_in_works_on_a_denied_part(denied, lures, steps):
    session = opened(denied)
    for each in lures:
        if each[0] != each[2]:
            lure(session, *each)
    used, values = use_of(session, denied)
    before = values()
    for node, (action, value) in steps:
        session.dispatch({"nodeId": node, "action": action, "value": value})
    assert (used, values()) == ([], before)


@pytest.mark.parametrize(
    ("denied", "listener", "step"),
    [
        ("send", None, ("field", "Enter")),
        ("box", None, ("send", "Space")),
        ("van", None, ("post", "ArrowDown")),
        ("box", None, ("field", "Tab")),
        ("other", ("field", "blur", "other"), ("field", "Shift+Tab")),
        ("note", ("field", "keydown", "note"), ("field", "b")),
    ],
    ids=["Enter in a field", "Space on a button", "an arrow", "Tab", "a blur that submits", "a redirected key"],
)
def test_a_key_that_leads_to_a_denied_part_is_refused(denied, listener, step):
    session = opened(denied)
    if listener:
        lure(session, *listener)
    used, values = use_of(session, denied)
    before = values()
    assert session.press(*step).error.code == "SCOPE_DENIED"
    assert (used, values()) == ([], before)
