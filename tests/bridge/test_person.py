"""The verbs as a person does them. The events themselves are compared with Chromium's in tests/recorded."""

import re

import pytest

from wci_sim import Session, replay
from wci_sim.errors import UsageError
from wci_sim.session.replaying import start_session
from wci_sim.session.steps import read_steps


def site(markup):
    return {"/": "<!doctype html>" + re.sub(r" id=([\w-]+)", r" id=\1 data-wci-id=\1", markup), "/sent": "<p>Sent"}


def opened(markup, **options):
    session = Session(site(markup), **{"acts_as": "person", "styles": True} | options)
    session.open()
    return session


def listen(session, selector, *types):
    heard = []
    for type in types:
        session.on(selector, type, lambda event: heard.append(event))
    return heard


def after(result):
    assert result, result.error
    return result.state_change.after


def test_a_session_acts_as_a_person_when_it_annotates():
    page = site("<input id=q>")
    assert [Session(page, annotate=annotate).acts_as for annotate in (True, False)] == ["person", "bridge"]
    session = opened("<input id=q>", annotate=True, acts_as="bridge")
    assert [session.press("q", "a").error.code, session.hover("q").error.code] == ["ACTION_NOT_SUPPORTED"] * 2
    with pytest.raises(UsageError, match="acts_as"):
        Session(page, acts_as="human")


def test_a_long_value_costs_no_more_events_than_a_short_one():
    session = opened("<input id=q>")
    heard, counts = listen(session, "#q", "keydown", "keypress", "beforeinput", "input", "keyup", "change"), []
    for value in ("a", "b" * 100_000):
        heard.clear()
        assert after(session.fill("q", value)) == {"value": value}
        counts.append(len(heard))
    assert counts == [5, 5]
    assert (heard[0].key, heard[0].code, heard[0].is_trusted) == ("b", "KeyB", True)


def test_a_page_that_takes_keys_for_itself_gets_each_one():
    session = opened("<input id=q>")

    def double(event):
        event.prevent_default()
        event.target.set_range_text(event.key * 2, mode="end")

    session.on("#q", "keypress", double)
    assert after(session.fill("q", "abc")) == {"value": "aabbcc"}
    assert "1,000" in session.fill("q", "a" * 1001).error.message


def test_a_page_that_filters_keys_is_asked_about_each_once_it_has_cancelled_one():
    session = opened("<input id=q>")
    session.on("#q", "keypress", lambda event: event.key.isdigit() or event.prevent_default())
    assert after(session.fill("q", "a1b2")) == {"value": "12"}


def test_a_field_that_the_focus_unlocks_can_be_filled():
    session = opened("<input id=q readonly>")
    session.on("#q", "focus", lambda event: event.target.remove_attribute("readonly"))
    assert after(session.fill("q", "a")) == {"value": "a"}


@pytest.mark.parametrize(
    ("page", "lock", "verb"),
    [("<input id=q value=a>", "readonly", "fill"), ("<select id=q><option>a<option>b</select>", "disabled", "select")],
)
def test_a_field_that_the_focus_locks_keeps_its_value(page, lock, verb):
    session = opened(page)
    session.on("#q", "focus", lambda event: event.target.set_attribute(lock, ""))
    assert not session.dispatch({"nodeId": "q", "action": verb, "value": "b"})
    assert session.document.get_element_by_id("q").value == "a"


@pytest.mark.parametrize(("second", "held"), [("b", "b"), ("c", "a")])
def test_a_select_is_chosen_from_as_the_focus_leaves_it(second, held):
    session = opened("<select id=q><option>a<option>b</select>")
    session.on("#q", "focus", lambda event: setattr(event.target, "inner_html", f"<option>a<option>{second}"))
    assert session.select("q", "b").success == (held == "b")
    assert session.document.query_selector("option:checked").value == held


def test_a_button_whose_content_is_drawn_anew_under_the_press_is_not_clicked():
    session = opened("<input id=q><button id=x><b>Go</b></button>")
    clicks = listen(session, "#x", "click")
    session.on("#q", "change", lambda _: setattr(session.document.get_element_by_id("x"), "inner_html", "<b>Go</b>"))
    assert session.fill("q", "a")
    assert (session.click("x").error.code, clicks) == ("PRECONDITION_UNMET", [])


def test_lengths_hold_and_change_waits_for_the_focus_to_leave():
    session = opened("<form action=/sent><input id=q minlength=2 maxlength=3><button id=go>Go</button></form>")
    changes = listen(session, "#q", "change")
    assert after(session.fill("q", "abcdef")) == {"value": "abc"}
    assert session.fill("q", "a")
    assert not changes
    assert "2 characters or more" in session.click("go").error.hint
    assert len(changes) == 1
    assert session.press("q", "b")
    assert session.press("q", "Enter").navigation.url.endswith("/sent?")


def test_pickers_and_options():
    session = opened("<input id=day type=date><select id=size><option value=s>Small<option value=l>Large</select>")
    heard = listen(session, "*[id]", "focus", "input", "change")
    assert after(session.fill("day", "2026-02-01")) == {"value": "2026-02-01"}
    assert after(session.select("size", "Large")) == {"value": "l"}
    assert [event.type for event in heard] == ["focus", "input", "change"] * 2
    assert session.fill("day", "soon").error.code == "VALIDATION_FAILED"


def test_aria_checkboxes_and_hidden_ones_with_a_label():
    session = opened(
        "<div id=dark role=switch aria-checked=false>Dark</div><label><input id=gift type=checkbox hidden>Gift</label>"
    )
    clicks = listen(session, "#dark", "click")
    session.on("#dark", "click", lambda event: event.current_target.set_attribute("aria-checked", "true"))
    assert after(session.check("dark")) == after(session.check("dark")) == {"checked": True}
    assert len(clicks) == 1
    assert after(session.check("gift")) == {"checked": True}


@pytest.mark.parametrize(
    ("markup", "type", "undo", "step"),
    [
        ("<input id=x value=old>", "input", lambda event: setattr(event.target, "value", "old"), ("fill", "new")),
        ("<input id=x value=5>", "input", lambda event: setattr(event.target, "value", "5"), ("fill", "-5")),
        ("<input id=x>", "keydown", lambda event: event.prevent_default(), ("fill", "!")),
        ("<input id=x maxlength=0>", "input", id, ("fill", "a")),
        ("<textarea id=x>old</textarea>", "keydown", lambda event: event.prevent_default(), ("fill", "new")),
        ("<input id=x value=old>", "keydown", lambda event: event.prevent_default(), ("clear", None)),
        ("<div id=x contenteditable>a</div>", "beforeinput", lambda event: event.prevent_default(), ("fill", "b")),
        ("<input id=x type=checkbox>", "click", lambda event: event.prevent_default(), ("check", True)),
        ("<input id=x type=radio checked>", "click", id, ("check", False)),
        ("<b id=x role=checkbox aria-checked=false>A</b>", "click", id, ("check", True)),
        (
            "<select id=x><option>a<option>b",
            "change",
            lambda event: setattr(event.target, "value", "a"),
            ("select", "b"),
        ),
    ],
)
def test_a_change_that_the_page_undoes_is_no_success(markup, type, undo, step):
    session = opened(markup)
    session.on("#x", type, undo)
    assert session.dispatch({"nodeId": "x", "action": step[0], "value": step[1]}).error.code == "VALIDATION_FAILED"


@pytest.mark.parametrize(
    ("markup", "reason"),
    [
        ("<style>.folded { display: none }</style><p class=folded><a id=x href=/sent>Go</a>", "'.folded'"),
        ("<details><a id=x href=/sent>Go</a></details>", "closed"),
        ("<p inert><a id=x href=/sent>Go</a>", "inert"),
        ("<a id=x href=/sent style='pointer-events: none'>Go</a>", "pointer events"),
        ("<button disabled><b id=x>Go</b></button>", "disabled"),
    ],
)
def test_what_a_person_cannot_reach_is_refused_with_the_reason(markup, reason):
    session = opened(markup)
    heard = listen(session, "#x", "pointerover", "click")
    error = session.click("x").error
    assert (error.code, reason in error.hint, heard) == ("PRECONDITION_UNMET", True, [])


def test_hovering_opens_a_menu_of_style_alone():
    style = "<style>ul { display: none } nav:hover ul { display: block }</style>"
    session = opened(f"{style}<nav><b id=menu>Shop</b><ul><li><a id=go href=/sent>Tea</a></ul></nav><p id=away>Away")
    assert session.hover("menu")
    assert session.fork().click("go").navigation
    assert session.hover("away")
    assert session.click("go").error.code == "PRECONDITION_UNMET"


def test_a_mask_that_already_holds_the_value_has_taken_it():
    session = opened("<input id=x value='AB-12'>")
    session.on("#x", "input", lambda event: setattr(event.target, "value", "AB-12"))
    assert after(session.fill("x", "ab12")) == {"value": "AB-12"}


@pytest.mark.parametrize("step", [("fill", "new"), ("focus", None)])
def test_nothing_is_typed_into_a_field_that_will_not_let_the_focus_go(step):
    session = opened("<input id=age value=old><input id=x>")
    session.on("#age", "blur", lambda event: event.target.focus())
    assert session.focus("age")
    error = session.dispatch({"nodeId": "x", "action": step[0], "value": step[1]}).error
    assert (error.code, '"age"' in error.hint) == ("PRECONDITION_UNMET", True)
    assert session.document.get_element_by_id("age").value == "old"


@pytest.mark.parametrize("hears_clicks", [False, True])
@pytest.mark.parametrize("attribute", ["hidden", "disabled"])
def test_a_button_that_a_blur_takes_away_is_not_clicked(attribute, hears_clicks):
    session = opened("<form action=/sent><input id=q><button id=x>Go</button></form>")
    clicks = listen(session, "#x", *["click"] * hears_clicks)
    session.on("#q", "blur", lambda _: session.document.get_element_by_id("x").set_attribute(attribute, ""))
    assert session.fill("q", "a")
    assert (session.click("x").error.code, clicks, session.url[-1]) == ("PRECONDITION_UNMET", [], "/")


def test_an_item_that_acts_on_the_press_may_be_gone_before_the_click():
    session = opened("<input id=q><ul><li id=x>Leeds<li>York</ul>")
    presses = listen(session, "#x", "mousedown")
    session.on("#q", "blur", lambda _: session.document.query_selector("ul").set_attribute("hidden", ""))
    assert session.fill("q", "L")
    assert session.click("x")
    assert len(presses) == 1


def test_options_are_chosen_by_a_click_but_not_when_hidden():
    session = opened("<select id=s size=3><option selected>a<option id=b>b<option style=display:none>c</select>")
    assert [effect.change for effect in session.click("b").side_effects] == [{"value": "b"}]
    assert session.select("s", "c").error.code == "PRECONDITION_UNMET"


@pytest.mark.parametrize(
    ("markup", "step", "code"),
    [
        ("<form id=x action=/sent><input><button disabled>Go</button></form>", ("submit", None), "PRECONDITION_UNMET"),
        ("<label><input id=x type=checkbox hidden>Gift</label>", ("press", "Space"), "PRECONDITION_UNMET"),
        ("<input id=x value=old>", ("press", "Control+z"), "ACTION_NOT_SUPPORTED"),
        ("<select id=x multiple><option>a<option>b", ("press", "Shift+End"), "ACTION_NOT_SUPPORTED"),
        ("<input id=x type=date>", ("press", "ArrowUp"), "ACTION_NOT_SUPPORTED"),
    ],
)
def test_what_cannot_be_done_is_no_success(markup, step, code):
    assert opened(markup).dispatch({"nodeId": "x", "action": step[0], "value": step[1]}).error.code == code


def test_a_switch_that_is_drawn_a_frame_later_has_been_checked():
    markup = "<b id=x role=switch onclick='requestAnimationFrame(() => this.ariaChecked = true)'>Dark</b>"
    with opened(markup, scripts=True) as session:
        assert after(session.check("x")) == {"checked": True}
        assert session.check("x", False).error.code == "VALIDATION_FAILED"
        replay(session.trace, site(markup))


def test_the_pointer_is_over_what_it_points_at_and_never_stands_still():
    script = "onmousemove = (e) => console.log(document.elementFromPoint(e.clientX, e.clientY).id, e.pageX)"
    with opened(f"<p id=a>One<p>Two <b id=b>Three</b><script>{script}</script>", scripts=True) as session:
        assert session.hover("a")
        assert session.hover("b")
        names, places = zip(*(message.text.split() for message in session.scripts.console), strict=True)
    assert (names, len(set(places))) == (("a", "b"), 2)


@pytest.mark.parametrize(
    ("inside", "hit"),
    [
        ("<input type=hidden><input id=field role=combobox><div>Choose a town</div>", "field"),
        ("<input role=combobox hidden><b>Choose</b> a town", "box"),
        ("<input role=combobox><button>Clear</button>", "box"),
        ("<input type=checkbox> Oslo", "box"),
    ],
)
def test_a_click_on_the_box_of_a_searchable_drop_down_lands_on_its_field(inside, hit):
    session = opened(f"<div id=box>{inside}</div>")
    clicks = listen(session, "#box", "click")
    assert session.click("box")
    assert [click.target.id for click in clicks] == [hit]


def test_a_button_that_opens_a_file_chooser_takes_the_upload():
    session = opened("<input id=f type=file hidden><button id=x>Attach</button>")
    session.on("#x", "click", lambda _: session.document.get_element_by_id("f").click())
    changes, file = listen(session, "#f", "change"), {"name": "a.txt"}
    assert session.upload("x", file).error.code == "ACTION_NOT_SUPPORTED"
    assert after(session.click("x"))["awaits"] == "upload"
    assert after(session.fork().upload("x", file))["files"] == ["a.txt"]
    assert [event.target.files[0].name for event in changes] == ["a.txt"]


def test_a_message_for_an_invalid_field_shows_once_a_person_has_left_it_or_submitted():
    style = "<style>i { display: none } :user-invalid + i { display: inline }</style>"
    fields = "<input id=a type=email><i>Wrong</i><input id=b required><i>Missing</i>"
    session = opened(f"{style}<form>{fields}<button id=go>Go</button><button id=wipe type=reset>Wipe</button></form>")
    shown = []
    for node, action, value in (
        ("a", "fill", "x"),
        ("a", "press", "Tab"),
        ("go", "click", None),
        ("wipe", "click", None),
    ):
        session.dispatch({"nodeId": node, "action": action, "value": value})
        shown.append(re.findall("Wrong|Missing", session.document.body.inner_text))
    assert shown == [[], ["Wrong"], ["Wrong", "Missing"], []]


def test_the_caret_at_the_pointer_is_after_the_text():
    script = "onclick = (e) => console.log(document.caretPositionFromPoint(e.clientX, e.clientY).offset)"
    with opened(f"<p id=a>One <b>three</b></p><script>{script}</script>", scripts=True) as session:
        assert session.click("a")
        assert [message.text for message in session.scripts.console] == ["5"]


def test_nothing_is_clicked_in_place_of_what_goes_away():
    session = opened("<div id=row>Row <button id=x>Go</button></div>")
    clicks = listen(session, "#row", "click")
    session.on("#x", "mouseover", lambda event: event.target.remove())
    assert (session.click("x").error.code, clicks) == ("PRECONDITION_UNMET", [])


@pytest.mark.parametrize("key", [None, "", "Return", "Ctrl+a", "a+b", "Shift+", "Shift+Shift+a", "\n", ["Enter"], True])
def test_a_wrong_key_is_refused_before_anything_happens(key):
    session = opened("<input id=q>")
    assert session.press("q", key).error.code == "VALIDATION_FAILED"
    assert session.document.focused_element is None


def test_editing_keys_and_the_clipboard():
    session = opened("<input id=a value='one two'><textarea id=b></textarea>")
    for key in ("End", "Control+Shift+ArrowLeft", "ControlOrMeta+x", "+", "Shift++", "é"):
        result = session.press("a", key)
    assert after(result) == {"value": "one ++é"}
    for key in ("Control+v", "Enter", "Control+v", "ArrowUp", "Backspace"):
        result = session.press("b", key)
    assert after(result) == {"value": "tw\ntwo"}


def test_keys_in_a_password_field_are_masked_unless_they_type_nothing():
    session = opened("<input id=p type=password>")
    assert [session.press("p", key).value for key in ("x", "Enter", "hunter22")] == ["********", "Enter", "********"]


def test_pointer_focus_and_keys_cross_shadow_trees():
    component = (
        "<x-y id={0} {1}><template shadowrootmode=closed><button class={0}><slot></slot></button></template>A</x-y>"
    )
    session = opened(f"<input id=q>{component.format('one', '')}{component.format('no', 'tabindex=-1')}<input id=end>")
    heard = listen(session, "button", "mouseenter", "click")
    assert session.press("q", "Tab")
    assert session.document.focused_element.class_name == "one"
    assert session.press("one", "Space")
    assert session.press("one", "Tab")
    assert session.document.focused_element.id == "end"
    assert session.click("no")
    assert [event.type for event in heard] == ["click", "mouseenter", "click"]
    assert session.document.focused_element.class_name == "no"


def test_a_trace_replays_in_its_own_manner_and_format_1_as_the_bridge():
    markup = "<input id=q maxlength=1>"
    session = opened(markup)
    assert session.fill("q", "ab")
    assert session.press("q", "Backspace")
    assert session.hover("q")
    replay(session.trace, site(markup))

    old = read_steps(b'{"wci_sim_trace": 1, "options": {"annotate": true}}\n{"open": "/"}', "old")
    assert start_session(old, site(markup)).acts_as == "bridge"


def test_pointer_focus_and_tab_cross_frames():
    inner = site("<input id=a><p id=note>Note</p><input id=b>")["/"]
    session = Session(
        site("<input id=q><iframe name=f src=/in.html></iframe><input id=end>") | {"/in.html": inner}, annotate=True
    )
    session.open()
    heard = listen(session, "input", "focus", "change", "mouseleave")
    assert session.fill("q", "x")
    assert session.click("f/note")
    for node, key in (("f/note", "Tab"), ("f/b", "Tab"), ("end", "Shift+Tab"), ("f/a", "Shift+Tab"), ("q", "Tab")):
        assert session.press(node, key)
    assert session.hover("f/a")
    assert session.hover("end")
    assert [f"{event.type} {event.target.id}" for event in heard] == [
        *("focus q", "change q", "focus b", "focus end", "focus b", "focus a", "focus q", "focus a", "mouseleave a")
    ]
    session.document.query_selector("iframe").hidden = True
    assert not session.click("f/a")


def test_letters_spell_an_option_until_a_pause():
    session = opened("<select id=tree><option>ash<option>beech<option>birch<option>oak</select>")
    assert [after(session.press("tree", key))["value"] for key in "bio"] == ["beech", "birch", "birch"]
    session.wait(2)
    assert after(session.press("tree", "o")) == {"value": "oak"}
