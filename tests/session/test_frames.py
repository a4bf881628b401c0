"""Frames without scripts: loading, targets, history, views, policy, traces and forks."""

import pytest

from tests.net.apps import Recorder
from wci_sim import Session, limits
from wci_sim.errors import UsageError
from wci_sim.session import DivergenceError, replay

FORM = "<form method=post action=/sent><label>Name <input id=name name=n></label><button id=send>Send</button></form>"
SITE = {
    "/": "<h1>Outer</h1><input id=name aria-label=Own><iframe name=box title=Box src=/form></iframe><p>After",
    "/form": FORM,
    "/sent": "<p>Thanks",
    "/next": "<title>Next</title><p>Elsewhere",
}


def opened(site, **options):
    session = Session(SITE | site if isinstance(site, dict) else site, annotate=True, **options)
    session.open()
    return session


def inner(session):
    return session.document.query_selector("iframe").content_document


def ids(session, **options):
    return {node.id for node in session.distil(**options).nodes}


def test_a_form_in_a_frame_is_sent_and_only_the_frame_moves():
    session = opened({})
    assert {"name", "box/name", "box/send"} <= ids(session)
    assert session.fill("box/name", "Wren").node_id == "box/name"
    assert session.click("send").navigation.url == inner(session).url == "http://site.test/sent"
    assert session.requests[-1].body == b"n=Wren"
    assert (session.url, session.document.get_element_by_id("name").value) == ("http://site.test/", "")


@pytest.mark.parametrize("format", ["json", "markdown", "compact"])
def test_every_format_gives_the_ids_of_a_frames_nodes(format):
    assert "box/send" in opened({}).render(format).text


def test_a_session_that_does_not_see_as_a_person_loads_no_frame():
    session = Session(SITE)
    session.open()
    assert session.request_count == 1


def test_srcdoc_has_the_address_of_its_page_and_frames_of_its_own():
    session = opened({"/": "<iframe srcdoc='<a id=go href=next>Go</a><iframe src=form></iframe>'></iframe>"})
    assert {"frame/go", "frame/frame/send"} <= ids(session)
    assert session.click("frame/go").navigation.url == "http://site.test/next"


@pytest.mark.parametrize("hiding", ["<iframe hidden", "<div inert><iframe", "<details><iframe"])
def test_a_hidden_frame_offers_nothing(hiding):
    session = opened({"/": f"{hiding} src=/form></iframe>"})
    assert not any("send" in each for each in ids(session))
    assert not session.click("frame/send")


@pytest.mark.parametrize(
    ("link", "outer", "framed"),
    [
        ("<a id=go href=/next>Go</a>", "/", "/next"),
        ("<a id=go href=/next target=_top>Go</a>", "/next", None),
        ("<base target=_parent><a id=go href=/next>Go</a>", "/next", None),
        ("<a id=go href=/next target=_blank>Go</a>", "/next", None),
        ("<form action=/next target=_top><button id=go formtarget=box>Go</button></form>", "/", "/next?"),
    ],
)
def test_targets_from_inside(link, outer, framed):
    session = opened({"/form": link})
    assert session.click("box/go").navigation.url == f"http://site.test{framed or outer}"
    assert session.url == f"http://site.test{outer}"


def test_a_link_loads_in_the_frame_that_it_names():
    session = opened({"/": "<a id=go href=/form target=box>Go</a><iframe name=box></iframe>"})
    session.click("go")
    assert "box/send" in ids(session)
    with pytest.raises(UsageError):  # The empty page that it began with is none to go back to.
        session.back()


def test_frames_share_the_history_and_are_kept_with_their_page():
    session = opened({})
    session.fill("box/name", "Wren")
    session.click("box/send")
    session.open("/next")
    for each in (session.fork(), session):
        each.back()
        assert inner(each).url == "http://site.test/sent"
        each.back()
        assert inner(each).get_element_by_id("name").value == "Wren"
        assert each.click("box/send").navigation.status == 200


def test_a_fork_has_its_own_frames():
    session = opened({})
    branch = session.fork()
    branch.fill("box/name", "Wren")
    assert inner(session).get_element_by_id("name").value == ""
    branch.click("box/send")
    assert (inner(session).url, inner(branch).url) == ("http://site.test/form", "http://site.test/sent")


def test_frames_follow_changes_to_the_page():
    session = opened({})
    frame = session.document.query_selector("iframe")
    frame.set_attribute("srcdoc", "<button id=new>New</button>")
    assert "box/new" in ids(session)
    frame.remove()
    assert session.click("box/new").error.code == "NODE_NOT_FOUND"


def test_a_frame_refreshes_by_itself():
    session = opened({"/form": "<meta http-equiv=refresh content='5;url=/sent'>"})
    session.wait(6)
    assert inner(session).url == "http://site.test/sent"


def test_the_focus_is_in_one_page_at_a_time():
    session = opened({})
    session.focus("name")
    session.focus("box/name")
    assert session.document.active_element.local_name == "iframe"
    session.focus("name")
    assert inner(session).focused_element is None


@pytest.mark.parametrize(
    ("header", "loads"),
    [
        (("X-Frame-Options", "DENY"), False),
        (("X-Frame-Options", "sameorigin"), False),
        (("Content-Security-Policy", "default-src *; frame-ancestors 'self'"), False),
        (("Content-Security-Policy", "frame-ancestors 'none'"), False),
        (("Content-Security-Policy", "frame-ancestors http://site.test:8000"), False),
        (("Content-Security-Policy", "frame-ancestors 'self' http://*.test"), True),
    ],
)
def test_a_page_can_refuse_to_be_framed(header, loads):
    html = ("Content-Type", "text/html")
    outer = b"<iframe title=Card src=http://pay.test/form></iframe>"
    app = Recorder({"/": (200, [html], outer), "/form": (200, [html, header], FORM.encode())})
    session = opened(app, allow_origins=["http://pay.test"], context=False)
    assert ("frame/send" in ids(session)) == loads
    assert (header[0] in session.distil_json()) != loads


@pytest.mark.parametrize("format", ["outline", "compact", "json", "markdown"])
def test_a_frame_that_is_not_loaded_is_named(format):
    view = opened({"/": "<iframe title='Card details' src=https://pay.test/card></iframe>"}).render(format)
    assert "Card details" in view.text
    assert "not loaded" in view.text


def test_the_outline_has_a_frames_text_and_nodes_in_its_place():
    session = opened({})
    outline = session.distil_outline()
    assert outline.index("Outer") < outline.index("Send") < outline.index("After")
    handle = outline.partition("[Send](")[2].split()[0].rstrip(")")
    assert session.click(handle).node_id == "box/send"
    assert "Thanks" in session.distil_outline()


@pytest.mark.parametrize("path", ["/", "a/"])
def test_frames_without_end_stop_at_the_limits(path):
    def app(environ, start_response):
        start_response("200 OK", [("Content-Type", "text/html")])
        return [f"<iframe src='{path}'></iframe>".encode() * 3]

    session = opened(app, context=False)
    assert session.request_count <= limits.FRAMES + 1
    assert "not loaded" in session.distil_json()


def test_a_sandbox_keeps_a_form_from_being_sent():
    session = opened({"/": "<iframe sandbox src=/form></iframe>"})
    assert "sandbox" in session.click("frame/send").error.message
    assert session.requests[-1].method == "GET"


@pytest.mark.parametrize(
    "site",
    [
        {"/": "<div data-wci-scope=admin><iframe name=box src=/form></iframe></div>"},
        {"/form": f"<div data-wci-scope=admin>{FORM}</div>"},
    ],
)
def test_a_scope_covers_the_frames_in_it(site):
    session = opened(site | {"/wci.txt": "Deny-Scope: admin"})
    assert session.click("box/send").error.code == "SCOPE_DENIED"
    assert "box/send" in ids(session, scope="admin")
    assert "Send" in session.distil_outline(scope="admin")


def test_a_frame_is_no_way_round_a_guarded_link():
    outer = "<a data-wci-scope=admin href=/next>Wipe</a><iframe name=box src=/form></iframe>"
    session = opened({"/": outer, "/wci.txt": "Deny-Scope: admin"})
    assert session.navigate("box/send", "/next").error.code == "SCOPE_DENIED"


@pytest.mark.parametrize(("host", "scope"), [("pay.test", "card"), ("site.test", "checkout")])
def test_a_frame_of_another_origin_is_under_both_policies(host, scope):
    pages = {
        "site.test/": "<div data-wci-scope=checkout><iframe src=http://pay.test/></iframe></div>",
        "pay.test/": f"<div data-wci-scope=card>{FORM}</div>",
        "pay.test/sent": "Thanks",
        f"{host}/wci.txt": f"Require-Human-Confirmation: {scope}",
    }

    def app(environ, start_response):
        page = pages.get(environ["HTTP_HOST"] + environ["PATH_INFO"])
        start_response("200 OK" if page else "404 Not Found", [])
        return [(page or "").encode()]

    asked = []
    session = opened(app, allow_origins=["http://pay.test"], human_agrees=lambda scope: asked.append(scope) or False)
    assert session.click("frame/send").error.code == "HUMAN_CONFIRMATION_REQUIRED"
    assert asked == [scope]
    with pytest.raises(UsageError, match="takes an origin"):
        session.policy_of(host)
    session.policy_of(f"http://{host}/").confirm(scope)
    assert session.click("frame/send").success
    replay(session.trace, app)

    pages[f"{host}/wci.txt"] += f"\nAuth-Required: {scope}"
    session = opened(app, allow_origins=["http://pay.test"], human_agrees=bool, is_signed_in=bool)
    assert session.click("frame/send").success
    replay(session.trace, app)


def test_a_trace_notices_a_change_in_a_frame():
    session = opened({})
    session.fill("box/name", "Wren")
    session.click("box/send")
    replay(session.trace, SITE)
    with pytest.raises(DivergenceError, match="Sorry"):
        replay(session.trace, SITE | {"/sent": "<p>Sorry"})


def test_the_one_node_that_an_action_changes_in_another_frame_is_its_side_effect():
    session = opened({})
    session.on("#name", "input", lambda event: setattr(inner(session).get_element_by_id("name"), "value", "Copied"))
    assert [effect.node_id for effect in session.fill("name", "Wren").side_effects] == ["box/name"]


@pytest.mark.parametrize(
    "frames",
    [
        "<iframe name=box src=/form></iframe><iframe hidden src=/next></iframe><iframe></iframe>",
        "<iframe title=Card src=https://pay.test/card></iframe><iframe src=/missing></iframe>",
        "<iframe src=/styled></iframe><iframe src=/moves></iframe>",
        "<iframe srcdoc='<a href=next>On</a><iframe src=form></iframe>'></iframe><iframe src='data:text/html,Hi'>",
        "<p><template shadowrootmode=open><iframe src=/form></iframe></template><iframe src=/></iframe>",
    ],
)
def test_the_trace_has_the_same_page_whether_it_reads_its_frames_later_or_at_once(monkeypatch, frames):
    site = {
        "/": f"<h1>Outer</h1>{frames}",
        "/styled": "<link rel=stylesheet href=a.css><p class=gone>Gone</p><input autofocus><p data-wci-id=own>Own",
        "/a.css": ".gone, :focus + p { display: none }",
        "/moves": "<meta http-equiv=refresh content='0;url=/next'>",
    }
    site["/padded"] = site["/"] + " " * 5000
    session = opened(site)
    session.open("/padded")
    assert session._tab.frame.page_source().size < 10_000
    later = list(session.trace)
    monkeypatch.setattr("wci_sim.session.frame.Frame.page_source", lambda frame: None)
    session = opened(site)
    session.open("/padded")
    assert later == list(session.trace)


@pytest.mark.parametrize("scripts", [False, True])
def test_a_page_that_is_gone_back_to_still_says_why_a_frame_is_empty(scripts):
    site = {"/": "<iframe src=https://elsewhere.test/></iframe>", "/2": "Two"}
    with Session(site, annotate=True, scripts=scripts) as session:
        session.open()
        session.open("/2")
        session.back()
        assert "was not loaded: https://elsewhere.test/ is outside" in session.distil_outline()
