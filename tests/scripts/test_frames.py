"""Frames and windows with scripts, where a session has a part: views, policy, secrets, forks, traces and limits."""

import mimetypes

import pytest

from tests.scripts.helpers import logged, paths
from wci_sim import Session, limits
from wci_sim.pytest_plugin import assert_ok
from wci_sim.session import replay

SHOP = """<p id=said>Unpaid</p><iframe name=pay src="http://pay.test/card"></iframe>
<script>onmessage = (event) => { said.textContent = `${event.data} by ${event.origin}` }</script>"""
CARD = """<input id=card autocomplete=cc-number aria-label=Card><button id=go>Pay</button>
<script>let count = 0; go.onclick = () => parent.postMessage(`Paid ${++count} with ${card.value}`, "*")</script>"""
OPENER = """<button id=add onclick="window.open('/popup', 'adding')">Add</button><p id=said>None</p>
<script>function dismiss(popup, text) { said.textContent = `${text} from ${popup.name}`; popup.close() }</script>"""
POPUP = "<button id=save onclick=\"opener.dismiss(window, 'Lamp')\">Save</button>"


def site(pages):
    def app(environ, start_response):
        page = pages.get(path := environ["PATH_INFO"])
        start_response(
            "200 OK" if page else "404 Not Found", [("Content-Type", mimetypes.guess_type(path)[0] or "text/html")]
        )
        return [(page or "").encode()]

    return app


def opened(pages, annotate=True):
    session = Session(site(pages), annotate=annotate, scripts=True, allow_origins=["http://pay.test"])
    session.open()
    return session


def test_a_frame_of_another_origin_tells_its_page_and_keeps_the_secret():
    pages = {"/": SHOP, "/card": CARD}
    session = opened(pages)
    assert_ok(session.fill("pay/card", "4242424242424242"))
    assert_ok(session.click("pay/go"))
    assert "Paid 1 with ******** by http://pay.test" in session.distil_outline().replace("\\", "")
    assert "4242424242424242" not in session.trace.to_jsonl()


def test_forks_the_history_and_a_replay_have_their_own_frames():
    pages = {"/": SHOP, "/card": CARD, "/next": "<p>Next"}
    session = opened(pages)
    session.click("pay/go")
    fork = session.fork()
    fork.click("pay/go")
    fork.click("pay/go")
    session.open("/next")
    session.back()
    session.click("pay/go")
    assert "Paid 3" in fork.distil_outline()
    assert "Paid 2" in session.distil_outline()
    replay(session.trace, site(pages))


def test_a_frame_off_the_site_is_named_and_cannot_be_looked_into():
    script = "onload = () => console.log(document.querySelector('iframe').contentDocument)"
    session = opened({"/": f"<iframe title=Map src=http://maps.test/></iframe><script>{script}</script>"})
    assert 'The frame "Map" was not loaded' in session.distil_outline()
    assert logged(session) == ["null"]


def test_a_page_with_its_own_annotations_runs_its_frames_but_does_not_offer_them():
    inner = "<button data-wci-id=inner>In</button><script>console.log('ran')</script>"
    session = opened({"/": "<iframe src=/in></iframe><iframe src=//maps.test></iframe>", "/in": inner}, annotate=False)
    assert (logged(session), session.distil().nodes) == (["ran"], [])
    assert session.click("inner").error.code == "NODE_NOT_FOUND"


def test_a_frame_sends_the_whole_tab_on():
    session = opened(
        {"/": SHOP, "/card": "<button id=go onclick=\"top.location = '//site.test/done'\">Go", "/done": "."}
    )
    assert session.click("pay/go").navigation.url == session.url == "http://site.test/done"


def test_a_window_covers_its_opener_until_it_closes():
    session = opened({"/": OPENER, "/popup": POPUP})
    assert session.click("add").navigation.url == session.url == "http://site.test/popup"
    fork = session.fork()
    assert session.click("save").navigation.url == "http://site.test/"
    assert (session.url, "Lamp from adding" in session.distil_outline()) == ("http://site.test/", True)
    fork.back()
    assert (fork.url, "None" in fork.distil_outline()) == ("http://site.test/", True)


@pytest.mark.parametrize(
    ("call", "url", "problems"),
    [("'/popup', '_blank', 'noopener'", "/popup", 0), ("'/popup', '_self'", "/popup", 0), ("'//maps.test/'", "/", 1)],
)
def test_other_windows(call, url, problems):
    session = opened({"/": f'<button id=go onclick="window.open({call})">Go</button>', "/popup": POPUP})
    assert (len(session.click("go").problems), session.url) == (problems, f"http://site.test{url}")


@pytest.mark.parametrize(
    "code",
    [
        "parent.wipe.click()",
        "parent.location = '/wipe'",
        "window.open('/wipe')",
        "fetch('/wipe')",
        "window.open().fetch('/wipe')",
        "document.body.append(Object.assign(document.createElement('iframe'), { src: '/wipe' }))",
        "document.body.append(Object.assign(document.createElement('iframe'), { src: '/fetching' }))",
        "parent.postMessage('wipe')",
        "document.body.append(Object.assign(document.createElement('script'), { src: '/wipe' }))",
        "import('/wipe').catch(() => {})",
        "history.pushState(null, '', '/wipe'); location.reload()",
    ],
)
def test_a_frame_is_no_way_round_the_policy(code):
    outer = "<a id=wipe data-wci-scope=admin href=/wipe>Wipe</a><iframe name=box src=/in></iframe>"
    pages = {
        "/": f"{outer}<script>onmessage = () => wipe.click()</script>",
        "/in": f'<button id=go onclick="{code}">Go</button>',
        "/fetching": "<script>fetch('/wipe')</script>",
        "/wci.txt": "Deny-Scope: admin",
    }
    session = opened(pages)
    result = session.click("box/go")
    assert "/wipe" not in paths(session)
    assert "restricts" in str(result.problems)


def test_frames_that_make_frames_stop_at_the_limits():
    script = (
        "for (const _ of [1, 2]) document.body.append(Object.assign(document.createElement('iframe'), { src: 'a/' }))"
    )

    def app(environ, start_response):
        start_response("200 OK", [("Content-Type", "text/html")])
        return [f"<body><script>{script}</script>".encode()]

    session = Session(app, annotate=True, scripts=True, context=False)
    session.open()
    assert session.request_count <= limits.FRAMES + 1
    assert "was not loaded: a tab holds at most" in session.distil_outline()


def test_pages_that_answer_each_other_without_end_let_the_session_go_on():
    echo = "<script>onmessage = (event) => event.source.postMessage(1); parent.postMessage(1)</script>"
    assert "Here" in opened({"/": f"Here<iframe src=/in></iframe>{echo}", "/in": echo}).distil_outline()


def test_pages_that_call_each_other_without_end_get_an_error():
    inner = "<script>function ping() { parent.pong() }</script>"
    outer = "<script>function pong() { frames[0].ping() }</script><iframe src=/in onload=pong()></iframe>"
    session = opened({"/": outer, "/in": inner})
    assert "RangeError" in session.scripts.errors[0].message


def test_a_frame_that_reloads_without_end_is_named():
    session = opened({"/": "<iframe src=/in></iframe>", "/in": "<script>location.reload()</script>"})
    assert f"was not loaded: more than {limits.REDIRECTS} refreshes in a row" in session.distil_outline()


def test_a_page_opens_no_window_of_itself():
    session = opened({"/": "<script>console.log(window.open('/popup'))</script>", "/popup": POPUP})
    assert (session.url, logged(session)) == ("http://site.test/", ["null"])
    assert "blocked" in session.scripts.errors[0].message


def test_an_editor_that_is_a_frames_body_is_a_field_with_the_frames_title():
    script = "<script>onload = () => { frames[0].document.designMode = 'on' }</script>"
    session = opened({"/": f"<iframe title=Letter></iframe>{script}"})
    assert "[Letter](@1 fill)" in session.distil_outline()
    assert_ok(session.fill("@1", "Dear Wren"))
    assert session.document.query_selector("iframe").content_document.body.text_content == "Dear Wren"


def test_a_sandbox_shares_its_origin_with_no_other_page():
    listening = """<script>onmessage = onstorage = new BroadcastChannel("all").onmessage = (event) =>
        console.log(event.data ?? event.newValue)</script>"""
    telling = """<script>parent[0].postMessage("own", "/"); parent[0].postMessage("data", "data:,");
        new BroadcastChannel("all").postMessage("channel"); parent[0].postMessage("any", "*")</script>"""
    frames = "".join(f"<iframe sandbox=allow-scripts src=/{name}></iframe>" for name in "ab")
    page = f"{frames}<button id=go onclick='localStorage.token = `kept`'>Go</button>"
    session = opened({"/": page, "/a": listening, "/b": telling})
    assert_ok(session.click("go"))
    assert logged(session) == ["any"]


def test_a_handler_that_is_added_under_a_window_reaches_the_page_beneath():
    session, clicked = opened({"/": OPENER, "/popup": POPUP}), []
    session.click("add")
    session.on("#add", "click", clicked.append)
    session.back()
    session.click("add")
    assert len(clicked) == 1


def test_a_sandbox_without_scripts_runs_no_javascript_url():
    link = "<a id=go href='javascript:console.log(1)'>Go</a>"
    session = opened({"/": "<iframe name=box sandbox src=/in></iframe>", "/in": link})
    session.click("box/go")
    assert logged(session) == []
