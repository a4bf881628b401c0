"""What replay must notice, and what it must overlook."""

import base64
import json
import random
import time
import uuid
from itertools import count

import pytest

from tests.session.recordings import diff, recorded
from wci_sim import Session
from wci_sim.errors import UsageError

HTML = [("Content-Type", "text/html")]
ROWS = "".join(f"<p data-wci-id=r{number}>Row {number}" for number in range(40))


@pytest.mark.parametrize("annotate", [False, True])
@pytest.mark.parametrize(
    ("page", "old", "new"),
    [
        ("<p>Balance: %s", "1000000000", "2999999999"),
        ("<p>%s", "GB29NWBK60161331926819", "GB94BARC10201530093459"),
        ("<p>Parcel %s", "1Z999AA10123456784", "1Z879EB30128956711"),
        ("<p>Due %s", "2031-03-04", "2031-03-05"),
        ("<p>Leaves on 3 May 2031 at %s", "09:15", "21:40"),
        ("<p>Seen %s days ago", "3", "40"),
        ("<p data-wci-id=token-balance>%s", "5 left", "Account suspended"),
        (ROWS + "<p data-wci-id=total data-wci-role=status>%s", "5", "999"),
        ("<p>%s", "PAYMENT_SUCCEEDED", "PAYMENT_CANCELLED"),
        ("<p>/orders/aB3dE5fG7hJ9kL1mN3p/%s", "paid", "lost"),
        ("<title>%s</title>", "Paid", "Lost"),
        ("<input name=total readonly value=%s>", "5", "6"),
        ("<p data-wci-id=p data-wci-state='{\"csrf\": %s}'>Total", "12", "13"),
        ("<i data-wci-id=p data-wci-desc=%s></i>", "Open", "Shut"),
        ("<img src=k.png alt=%s>", "Kettle", "Broken"),
        ("<img alt=Kettle src=%s>", "kettle.png", "mug.png"),
        ("<img alt=Kettle srcset='%s 2x'>", "kettle.png", "mug.png"),
        ("<img alt=Chart src=data:image/png;base64,%s>", "aB3d" * 40, "Zx9k" * 40),
        ("<video poster=%s></video>", "kettle.png", "mug.png"),
        ("<video><source src=%s></video>", "kettle.mp4", "mug.mp4"),
        ("<video><track src=%s></video>", "en.vtt", "de.vtt"),
        ("<audio src=%s></audio>", "bell.ogg", "horn.ogg"),
        ("<picture><source srcset=%s><img alt=Kettle></picture>", "kettle.png", "mug.png"),
        ("<img alt=Plan usemap=#m><map name=m><area href=%s></map>", "/hall", "/yard"),
        ("<input title=Town list=towns><datalist id=towns><option>%s</datalist>", "Oslo", "Bergen"),
        ("<input title=Code pattern=%s>", "[0-9]+", "[a-z]+"),
        ("<form %s><button>Pay</button></form>", "", "novalidate"),
        ("<form><button type=%s>Pay</button></form>", "submit", "reset"),
        ("<a href=/2 %s>Next</a>", "", "target=_blank"),
        ("<svg><image href=%s /></svg>", "kettle.png", "mug.png"),
        ("<select title=Size><option>S%s</select>", "<option>M", ""),
        ("<select data-wci-id=size><option>S<option value=%s>M</select>", "m", "undefined"),
        ("<select title=Size><option>S<option %s>M</select>", "", "disabled"),
        ("<select title=Size><option>S<option %s>M</select>", "", "selected"),
        ("<input title=Count type=number max=%s>", "5", "50"),
        ("<input title=Word type=%s>", "password", "text"),
        ("<fieldset %s><input title=Town></fieldset>", "", "disabled"),
        ("<form action=%s><button>Pay</button></form>", "/pay", "/refund"),
        ("<%s>Pay", "button", "span"),
        ("<button id=icon aria-label=%s></button>", "Close", "Delete"),
        ("<input id=send type=submit value=%s>", "Pay", "Refund"),
        ("<button %s>Pay</button>", "", "disabled"),
        ("<input id=town %s>", "required", ""),
        ("<input id=town placeholder=%s>", "Town", "Street"),
        ("<a href=%s>Next</a>", "/2", "/3"),
        ("<progress max=9 value=%s></progress>", "3", "8"),
        ("<p %s>Card declined", "hidden", ""),
        ("%s", "<p>a<p>b", "<p>b<p>a"),
        ("<p>%s", f"{uuid.UUID(int=2**127 - 9)} {'ab12' * 8}", f"{uuid.UUID(int=2**127 - 9)} {'ab12' * 4}"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_changed_fact_is_noticed(page, old, new, annotate):
    steps = recorded(page % old, annotate=annotate)
    assert not diff(steps, page % old, annotate=annotate)
    assert diff(steps, page % new, annotate=annotate)


def test_a_datalist_that_a_script_fills_is_compared():
    page = "<input list=l><datalist id=l></datalist><button data-wci-id=go onclick='l.append(new Option(%s))'>Go"
    assert diff(recorded(page % 1, CLICK, scripts=True), page % 2, scripts=True)[-1] == '+ elements: option label="2"'


def test_a_diff_shows_only_what_differs_and_is_short():
    page = "<h1>Bill</h1>" + "<p>Same" * 50 + "%s<p>Thanks"
    steps = recorded(page % "<p>Total: $7")
    assert diff(steps, page % "<p>Total: $700") == [
        "- text: Total: $7",
        "+ text: Total: $700",
    ]
    assert diff(recorded(page % ""), page % "".join(f"<p>{n}" for n in range(100)))[-1] == "  and 88 more lines of text"


CLICK = {"nodeId": "go", "action": "click"}


@pytest.mark.parametrize(
    ("old", "new", "sign"),
    [
        ("out.textContent = 'Saved'", "out.textContent = 'Lost'", "+ text: Lost"),
        ("out.textContent = 'Saved'", "", "- text: Saved"),
        ("", "out.textContent = 'Oops'", "+ text: Oops"),
        ("sum.value = 1", "sum.value = 2", '+ elements: input value="2"'),
        ("fetch('/')", "fetch('/gone')", "+ requests: GET /gone 404"),
        ("fetch('/')", "", "- requests: GET / 200"),
        ("", "alert('No')", '+ dialogs: alert("No")'),
        ("", "throw 'no'", "+ scriptErrors: Uncaught no"),
        ("history.pushState(0, '', '/a')", "history.pushState(0, '', '/b')", "+ url: /b"),
        ("setTimeout(() => out.textContent = 'Saved', 500)", "", "- text: Saved"),
        ("", "setTimeout(() => out.dataset.wciState = '{&quot;a&quot;: 1}', 500)", '+ states: out: {"a": 1}'),
    ],
)
def test_what_a_script_does_is_compared(old, new, sign):
    page = '<p id=out data-wci-id=out></p><input id=sum><button data-wci-id=go onclick="%s">Go</button>'
    steps = recorded(page % old, CLICK, 1, scripts=True)
    assert not diff(steps, page % old, scripts=True)
    assert sign in diff(steps, page % new, scripts=True)


@pytest.mark.parametrize("verb", ["hover", "focus", "click"])
def test_what_a_style_sheet_reveals_is_compared(verb):
    page = (
        "<style>p { display: none } %s { display: block }</style><input type=checkbox id=go title=Go><div><p><b>Tip</b>"
    )
    rule = f"input:{verb.replace('click', 'checked')} + div p"
    steps = recorded(page % rule, {"nodeId": "go", "action": verb}, annotate=True)
    assert not diff(steps, page % rule, annotate=True)
    assert diff(steps, page % "q", annotate=True) == ["- text: Tip"]


def test_a_page_is_recorded_as_it_was_at_its_step():
    session = Session({"/": "<p>Before</p><button data-wci-id=go>Go</button>"})
    session.open()
    session.on("button", "click", lambda event: setattr(session.document.query_selector("p"), "text_content", "After"))
    session.click("go")
    assert [step["outcome"]["page"]["text"][0] for step in session.trace] == ["Before", "After"]


@pytest.mark.parametrize(
    "layout",
    [
        *["%Y-%m-%dT%H:%M:%S.123Z", "%a %b %e %H:%M:%S %Y", "%A, %d %B %Y", "%b. %d, %Y, %I:%M %p"],
        *["%d/%m/%Y", "%m/%d/%y %H:%M", "%H:%M", "%s", "%s000", "© %Y"],
    ],
)
def test_the_present_time_is_overlooked_but_no_other(monkeypatch, layout):
    def page_at(seconds, shown=None):
        monkeypatch.setattr(time, "time", lambda: seconds)
        return f"<meta charset=utf-8><p>As of {time.strftime(layout, time.localtime(shown or seconds))}."

    steps = recorded(page_at(1_800_000_000))
    assert not diff(steps, page_at(1_843_456_789))
    assert diff(steps, page_at(1_843_456_789, shown=1_883_000_000))
    assert diff(recorded(page_at(1_800_000_000, shown=1_700_000_000)), page_at(1_843_456_789))


@pytest.mark.parametrize(("layout", "zone"), [("%Y-%m-%d %H:%M", 19800), ("%H:%M:%S", -21600)])
def test_the_present_time_may_be_in_any_zone_when_it_has_its_date_or_seconds(monkeypatch, layout, zone):
    def page_at(seconds):
        monkeypatch.setattr(time, "time", lambda: seconds)
        return time.strftime(f"<p>{layout}", time.gmtime(seconds + zone))

    assert not diff(recorded(page_at(1_800_000_000)), page_at(1_843_456_789))


def test_a_typed_date_must_come_back_although_it_was_today(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000)
    form = "<form action=/booked data-wci-id=form><input data-wci-id=day></form>"
    actions = {"nodeId": "day", "action": "fill", "value": "2027-01-15"}, {"nodeId": "form", "action": "submit"}
    steps = recorded({"/": form, "/booked": "<p>15 January 2027"}, *actions)
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000 + 86400)
    assert not diff(steps, {"/": form, "/booked": "<p>15 January 2027"})
    assert diff(steps, {"/": form, "/booked": "<p>16 January 2027"})


@pytest.mark.parametrize(
    "make",
    [
        lambda draw: base64.b64encode(draw(16)).decode(),
        lambda draw: base64.urlsafe_b64encode(draw(32)).decode(),
        lambda draw: base64.b32encode(draw(10)).decode(),
        lambda draw: f"ord_{draw(8).hex()}",
        lambda draw: f"order-{uuid.UUID(bytes=draw(16))}",
    ],
)
def test_random_ids_are_overlooked_whatever_they_happen_to_spell(make):
    draw = random.Random(0).randbytes
    old, new = ("".join(f"<p>Key {make(draw)}." for _ in range(200)) for _ in range(2))
    assert diff(recorded(old), new) == []


def shop(confuses=False):
    orders, numbers = [], count()

    def app(environ, start):
        if environ["PATH_INFO"] == "/":
            orders.append(str(uuid.uuid4()))
        known = environ["PATH_INFO"] in ("/", *(f"/{each}" for each in orders))
        start("200 OK" if known else "404 No", HTML)
        shown = uuid.uuid4() if confuses and known and next(numbers) else orders[-1]
        return [f"<a data-wci-id=order-{shown} href=/{shown}>Order {shown}</a>".encode()]

    return app


def test_a_fresh_id_is_followed_into_later_steps_and_must_stay_the_same():
    session = Session(shop())
    session.open()
    node_id = session.distil().nodes[0].id
    session.click(node_id)
    session.open(f"/{node_id.removeprefix('order-')}")
    assert not diff(session.trace, shop())
    assert diff(session.trace, shop(confuses=True))


def test_ids_that_change_places_are_not_fresh():
    one, other = uuid.uuid4(), uuid.uuid4()
    assert diff(recorded(f"<p>Paid: {one}<p>Open: {other}"), f"<p>Paid: {other}<p>Open: {one}")


def test_the_user_names_what_else_may_differ(tmp_path):
    page = "<p>Visitor %d, welcome%s<p>Total: %d"
    steps = recorded(page % (1, "<p>Tip: sleep", 5))
    ignore = [r"Visitor \d+", "Tip: .*"]
    assert not diff(steps, page % (22, "", 5), ignore=ignore)
    assert diff(steps, page % (22, "", 6), ignore=ignore) == ["- text: Total: 5", "+ text: Total: 6"]
    (tmp_path / "t").write_text("\n".join(map(json.dumps, [{"wci_sim_trace": 3, "ignore": ignore}, *steps])))
    assert not diff(tmp_path / "t", page % (22, "", 5))
    for wrong in ("(", ".*"):
        with pytest.raises(UsageError, match="cannot be ignored"):
            diff(steps, page, ignore=wrong)


@pytest.mark.parametrize("options", [{"scripts": True}, {"annotate": True}])
def test_a_shown_frame_counts_whenever_it_is_loaded(options):
    def site(shown, hidden):
        frames = "<p>Account<iframe src=/shown></iframe><iframe hidden src=/hidden></iframe>"
        return {"/": frames, "/shown": f"<p>{shown}", "/hidden": f"<p>{hidden}"}

    steps = recorded(site("Paid", "a"), **options)
    assert diff(steps, site("Paid", "b"), **options) == []
    assert diff(steps, site("Declined", "a"), **options) == ["- text: Paid", "+ text: Declined"]
