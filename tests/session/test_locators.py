import re

import pytest

from wci_sim import LocatorError, Session, UsageError, WaitError, replay
from wci_sim.session.locator_text import read_locator

PAGE = """<title>Tom</title><h1>People</h1><h2 title="All of them">Staff</h2>
<table><tr><th>Name<th>Do
<tr id=tom><td>Tom<td><form action=/gone><button id=d1 name=who value=tom>Delete</button></form>
<tr id=ann><th>Ann<td><form action=/gone><button id=d2 name=who value=ann>Delete</button></form></table>
<form action=/gone method=post><label>Town <input id=town name=town placeholder="Such as Oslo"></label>
<label for=size>Size</label><select id=size name=size><option value=s>Small<option id=large value=l>Large</select>
<label><input id=gift type=checkbox name=gift> Gift wrap</label>
<input id=pw type=password name=pw aria-label=Password> <input id=go type=submit value="Send it"></form>
<p id=note data-testid=note>Two  <b id=bold>parcels</b>\n left</p><p id=empty></p>
<button id=hidden hidden>Delete all</button><button id=off disabled>Undo</button><img id=pic alt="A lamp">
<div id=host><template shadowrootmode=open><a id=inner href=/gone>Inside</a></template></div>
<div><template shadowrootmode=closed><a href=/gone>Shut</a></template></div>"""
SITE = {"/": PAGE, "/gone": "Done"}


def opened(site=SITE, **options):
    session = Session({"/": site} if isinstance(site, str) else site, **options)
    session.open("/")
    return session


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("get_by_role('button', name='delete')", "d1 d2"),
        ("get_by_role('button', name='delete', exact=True)", ""),
        ("get_by_role('button', name='Send it', exact=True)", "go"),
        ("get_by_role('button', disabled=True)", "off"),
        ("get_by_role('button', include_hidden=True).nth(3)", "hidden"),
        ("get_by_role('row', name='Tom Delete')", "tom"),
        ("get_by_role('row').filter(has_text='tom').get_by_role('button')", "d1"),
        ("get_by_role('row').filter(has=get_by_role('rowheader'))", "ann"),
        ("get_by_role('row').filter(has_not_text=re.compile('(?i)ann|name'))", "tom"),
        ("get_by_role('option', selected=False)", "large"),
        ("get_by_role('link')", "inner"),
        ("get_by_role('textbox').last", "pw"),
        ("get_by_label('size')", "size"),
        ("get_by_label('Password')", "pw"),
        ("get_by_text('two parcels left')", "note"),
        ("get_by_text('parcels')", "bold"),
        ("get_by_text('Inside')", "inner"),
        ("get_by_text('Delete')", "d1 d2 hidden"),
        ("get_by_text('Delete').filter(visible=True).first", "d1"),
        ("get_by_placeholder('oslo')", "town"),
        ("get_by_alt_text('lamp')", "pic"),
        ("get_by_test_id('note')", "note"),
        ("get_by_test_id('not')", ""),
        ("locator('#host > a, p b')", "bold inner"),
        ("locator('#note').locator('body b')", ""),
        ("locator('#note').locator('> b')", "bold"),
        ("locator('#note + p')", "empty"),
    ],
)
def test_what_a_locator_finds(text, ids):
    locator = read_locator(text, opened())
    assert [each.id for each in locator.elements()] == ids.split()
    assert str(locator) == text


@pytest.mark.parametrize("annotate", [False, True])
def test_a_form_is_filled_in_traced_and_replayed(annotate):
    session = opened(annotate=annotate)
    assert session.get_by_label("Town").fill("Oslo").success
    assert session.get_by_label("Size").select("Large").success
    assert session.get_by_text("Gift wrap").check().success
    assert session.get_by_label("Password").fill("hunter2!").success
    assert session.get_by_label("Gift").is_checked()
    assert session.get_by_label("Town").input_value() == "Oslo"
    assert "data-wci" not in session.document.body.outer_html
    assert session.get_by_role("button", name="Send").click().navigation.method == "POST"
    assert session.requests[-1].body.startswith(b"town=Oslo&size=l&gift=on&pw=")
    assert "hunter2" not in session.trace.to_jsonl()
    passwords = {"pw" if annotate else "password": "hunter2!"}
    replay(session.trace, SITE, passwords=passwords)
    with pytest.raises(AssertionError, match="Failed"):
        replay(session.trace, SITE | {"/gone": "Failed"}, passwords=passwords)


def test_names_are_playwrights_where_chromium_has_others():
    session = opened("""<input type=submit value='' title=Up><figure><figcaption>Map</figure>
    <a href=/><i title=Bin></i></a><h1><img alt=Sea>Side</h1><form aria-label=F><input type=image value=Go></form>""")
    assert session.get_by_role("form").get_by_role("button", name="Submit").count() == 1
    assert session.get_by_role("button", name="Submit").count() == 2
    for role, name in {"figure": "Map", "link": "Bin", "heading": "SeaSide"}.items():
        assert session.get_by_role(role, name=name, exact=True).count() == 1


def test_reading():
    session = opened()
    assert session.get_by_test_id("note").inner_text() == "Two parcels left"
    assert session.get_by_role("heading", level=2).get_attribute("title") == "All of them"
    shown = [session.locator(each).is_visible() for each in ("#note", "#pic", "#empty", "#hidden", "#none")]
    assert shown == [True, True, False, False, False]
    assert [each.is_enabled() for each in session.get_by_role("button").all()] == [True, True, True, False]


def test_two_matches_are_listed_and_nothing_is_done():
    session = opened()
    with pytest.raises(LocatorError, match=r"(?s)matches 2 elements.*nth\(0\).*Tom.*nth\(1\).*Ann"):
        session.get_by_role("button", name="Delete").click()
    assert not session.history


@pytest.mark.parametrize(
    ("text", "nearest"),
    [
        ("get_by_role('button', name='Sent it')", 'button "Send it"'),
        ("get_by_role('button', name='Delete all')", "it is hidden"),
        ("get_by_label('Twon')", 'textbox "Town"'),
        ("get_by_role('row').filter(has_text='Tim').get_by_role('button')", 'row "Tom Delete"'),
        ("locator('#nots')", 'id="note"'),
    ],
)
def test_no_match_shows_the_nearest(text, nearest):
    with pytest.raises(LocatorError) as raised:
        read_locator(text, opened()).click()
    assert nearest in str(raised.value).splitlines()[1], raised.value


@pytest.mark.parametrize("annotate", [False, True])
@pytest.mark.parametrize("selector", ["#hidden", "#off"])
def test_what_stays_out_of_reach_is_refused(selector, annotate):
    session = opened(annotate=annotate)
    start = session.clock.now()
    assert session.locator(selector).click(timeout=2).error.code == "PRECONDITION_UNMET"
    assert session.clock.now() == start + 2
    replay(session.trace, SITE)


LATE = """<button id=b disabled onclick="this.remove(); setTimeout(() => out.innerText = 'Saved', 900)">Save</button>
<p id=out role=status></p><script>setTimeout(() => b.disabled = false, 1500)</script>"""


def test_it_waits_on_the_sessions_clock():
    with opened(LATE, scripts=True, annotate=True) as session:
        start = session.clock.now()
        assert session.get_by_role("button").click().success
        session.get_by_role("button").wait_for(state="hidden")
        with pytest.raises(WaitError, match="not visible"):
            session.wait_for(session.get_by_role("status"), timeout=0.5)
        session.wait_for(session.get_by_role("status"))
        assert session.clock.now() - start == pytest.approx(2.4, abs=0.1)
        replay(session.trace, {"/": LATE})


def test_the_policy_covers_what_is_no_node():
    page = "<div data-wci-scope=admin><a href=/gone><i>Wipe</i></a></div>"
    session = opened(SITE | {"/": page, "/wci.txt": "Deny-Scope: admin"})
    assert session.get_by_text("Wipe").click().error.code == "SCOPE_DENIED"
    assert session.url.endswith("/")


def test_an_agent_cannot_use_a_locator_for_an_id():
    session = opened()
    assert session.locator("#town").focus().success
    assert session.focus("locator('#town')").error.code == "NODE_NOT_FOUND"
    replay(session.trace, SITE)


def test_dragging_to_what_is_no_node_and_reaching_into_a_frame():
    site = {"/": "<iframe src=/in></iframe>", "/in": "<button>Card</button><p>Bin"}
    session, heard = opened(site, annotate=True), []
    session.on("p", "mouseup", lambda event: heard.append(event.target.local_name))
    frame = session.frame_locator("iframe")
    assert frame.get_by_role("button").click().node_id.endswith("/card-button")
    frame.get_by_role("button").drag(frame.get_by_text("Bin"))
    assert heard == ["p"]
    replay(session.trace, site)


def test_steps_can_be_written_with_locators():
    session = Session(SITE)
    replay([{"nodeId": "get_by_role('row', name='Ann').get_by_role('button')", "action": "click"}], session)
    assert session.url.endswith("/gone?who=ann")


@pytest.mark.parametrize(
    "text",
    [
        "locator('p:nonsense(')",
        "locator('')",
        "locator('p >')",
        "get_by_role('buton')",
        "get_by_text(5)",
        "get_by_text(print('x'))",
        "locator('p').click()",
        "locator('p').nth('1')",
    ],
)
def test_a_bad_locator_is_a_usage_error(text):
    with pytest.raises(UsageError):
        read_locator(text, opened()).count()


def test_a_pattern_keeps_its_flags_in_a_trace():
    locator = (session := opened()).get_by_text(re.compile("^PARCELS$", re.IGNORECASE))
    assert read_locator(str(locator), session).inner_text() == "parcels"
