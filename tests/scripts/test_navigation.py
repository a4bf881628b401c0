import pytest

from tests.scripts.helpers import logged, paths
from wci_sim import Session
from wci_sim.errors import RequestError, UsageError


@pytest.mark.parametrize(
    "code",
    [
        "location = '/next'",
        "location.pathname = 'next'",
        "location.replace('/next')",
        "setTimeout(() => link.click())",
        "fetch('/other').then(() => location.assign('/next'))",
    ],
)
@pytest.mark.parametrize("href", ["javascript:void(0)", "#"])
def test_a_scripts_navigation_is_in_the_result(visit, code, href):
    session = visit(f'<a id=go href="{href}" onclick="{code}"></a><a id=link href=/next></a>')
    assert session.click("go").to_dict()["navigation"] == {"method": "GET", "url": session.url, "status": 200}
    assert session.url.removesuffix("#") == "http://site.test/next"


def test_a_scripts_submission_is_in_the_result(visit):
    session = visit("<form action=/next><input name=q id=q onchange='form.submit()'></form>")
    assert session.fill("q", "tea").navigation.url == "http://site.test/next?q=tea"


def test_a_javascript_link_runs(visit):
    session = visit("""<a id=go href="javascript:console.log('a%20b')"></a>""")
    assert session.click("go").navigation is None
    assert logged(session) == ["a b"]


def test_a_later_navigation_happens_in_the_wait(visit):
    page = """<b id=go onclick="setTimeout(() => location = '/next', 1000)"></b>"""
    session = visit(page, {"/next": "<script>setTimeout(() => console.log(Date.now() % 1e4), 500)</script>"})
    assert session.click("go").navigation is None
    session.wait(2)
    assert logged(session) == ["1500"]


def test_a_page_that_leaves_as_it_loads_is_a_redirect(visit):
    session = visit("", {"/other": "<script>location = '/next'</script>"})
    assert session.open("/other").url == "http://site.test/next"
    assert session.back().url == "http://site.test/"


def test_endless_redirects_are_an_error(visit):
    with pytest.raises(RequestError, match="in a row"):
        visit("<script>location.reload()</script>")


def test_replace_leaves_nothing_to_go_back_to(visit):
    session = visit("""<b id=go onclick="location.replace('/next')"></b>""")
    session.click("go")
    with pytest.raises(UsageError):
        session.back()


def test_a_script_can_go_back(visit):
    session = visit("", {"/next": "<b data-wci-id=go onclick='history.back()'></b>"})
    session.open("/next")
    assert session.click("go").navigation.url == session.url == "http://site.test/"


def test_back_first_undoes_the_pages_own_entries(visit):
    page = """<b id=go onclick="history.pushState(1, '', '/a')"></b><a id=link href=#b></a>
        <script>onpopstate = (event) => console.log(event.state)</script>"""
    session = visit(page)
    session.click("go")
    session.click("link")
    assert [session.back().url, session.back().url] == ["http://site.test/a", "http://site.test/"]
    assert logged(session) == ["null", "1", "null"]
    assert paths(session) == ["/"]


def test_a_script_cannot_leave_the_site(visit):
    session = visit("""<b id=go onclick="fetch('http://other.test/').catch(() => 0); location = '//other.test'"></b>""")
    assert session.click("go").error.code == "ACTION_NOT_SUPPORTED"
    assert paths(session) == ["/"]
    assert [error.is_unsupported for error in session.scripts.errors] == [True, True]


def test_a_scripts_request_is_no_navigation_and_cannot_forge_headers():
    seen = {}

    def app(environ, start_response):
        seen.update(environ)
        start_response("200 OK", [("Content-Type", "text/html"), ("Set-Cookie", "id=1; HttpOnly")])
        return [b"<script>fetch('/a', { headers: { Host: 'other.test', Cookie: 'id=2', 'X-Mine': 3 } })</script>"]

    with Session(app, scripts=True) as session:
        session.open("/")
    headers = [seen[f"HTTP_{name}"] for name in ("HOST", "COOKIE", "X_MINE", "ACCEPT", "REFERER")]
    assert headers == ["site.test", "id=1", "3", "*/*", "http://site.test/"]


@pytest.mark.parametrize("code", ["form.submit()", "setTimeout(() => form.submit())", "location = `/next?n=`"])
def test_a_listener_can_leave_a_form_that_validation_stops(visit, code):
    session = visit(f"<form action=/next><input name=n required><button id=go onclick='{code}'></button></form>")
    assert session.click("go").navigation.url == "http://site.test/next?n="
    assert paths(session) == ["/", "/next?n="]


def test_scripts_go_both_ways_through_one_history(visit):
    page = "<input id=by onchange='history.go(+this.value)'><a id=link href=#a></a>"
    session = visit(page, {"/next": page.replace("id=", "data-wci-id=")})
    session.click("link")
    session.open("/next")
    session.click("link")
    assert session.fill("by", -3).navigation.url == session.url == "http://site.test/"
    assert session.fill("by", 4).navigation is None
    assert session.fill("by", 2).navigation.url == session.url == "http://site.test/next"
    assert paths(session) == ["/", "/next"]


def test_a_reload_keeps_the_state_and_the_entries_of_the_page(visit):
    page = """<b id=go onclick="history.pushState(7, '')"></b>
        <script>console.log(history.state, history.length)</script>"""
    session = visit(page)
    session.click("go")
    session.reload()
    session.back()
    assert logged(session) == ["null 1", "7 2"]
    assert paths(session) == ["/", "/"]


@pytest.mark.parametrize(("policy", "told"), [("no-referrer", ""), ("origin", "http://site.test/"), ("", "/other")])
def test_scripts_are_told_of_the_referrer_what_the_site_is(visit, policy, told):
    link = f"<meta name=referrer content='{policy}'><a data-wci-id=go href=/next></a>"
    session = visit("", {"/other": link, "/next": "<script>console.log(document.referrer)</script>"})
    session.open("/other")
    session.click("go")
    session.reload()
    assert logged(session) == [told.replace("/other", "http://site.test/other")] * 2


def test_a_refresh_that_a_script_inserts_is_followed(visit):
    meta = "<meta http-equiv=refresh content=\\'2;url=/next\\'>"
    session = visit(f"<script>document.head.insertAdjacentHTML('beforeend', '{meta}')</script>")
    session.wait(1)
    assert session.url == "http://site.test/"
    session.wait(1)
    assert session.url == "http://site.test/next"


@pytest.mark.parametrize(
    ("base_url", "is_secure"),
    [("https://site.test", "true"), ("http://shop.localhost:8000", "true"), ("http://site.test", "false")],
)
def test_a_context_is_secure_where_secure_cookies_are_sent(base_url, is_secure):
    with Session({"/": "<script>console.log(isSecureContext)</script>"}, scripts=True, base_url=base_url) as session:
        session.open()
        assert [message.text for message in session.scripts.console] == [is_secure]


@pytest.mark.parametrize(
    ("types", "expected"),
    [
        ("pagehide visibilitychange", "run, pagehide visible, visibilitychange hidden, visibilitychange visible"),
        ("unload beforeunload", "run, beforeunload visible, unload hidden, run"),
    ],
)
def test_a_page_hears_that_it_is_left_and_is_not_kept_once_unloaded(visit, types, expected):
    session = visit(f"""<script>console.log("run");
        for (const type of {types.split()}) addEventListener(type, () => console.log(type, document.visibilityState));
    </script>""")
    session.open("/next")
    session.back()
    assert ", ".join(logged(session)) == expected
