"""What is blocked is in tests/recorded/scripts.jsonl. These are about how it is told, and what reaches the site."""

import pytest

from tests.net.apps import Recorder, redirect
from tests.scripts.helpers import logged
from wci_sim import Session

HTML, SCRIPT = ("Content-Type", "text/html"), ("Content-Type", "text/javascript")
FILES = {
    "/a.js": (200, [SCRIPT], b"console.log('ran')"),
    "/plain.js": (200, [("Content-Type", "text/plain"), ("X-Content-Type-Options", "nosniff")], b"console.log('ran')"),
    "/a.css": (200, [("Content-Type", "text/css"), ("Cache-Control", "max-age=60")], b"p { display: none }"),
    "/away.js": redirect("http://other.test/a.js"),
}


def site(markup, policy=""):
    page = 200, [HTML, ("Content-Security-Policy", policy)], f"<!doctype html>{markup}".encode()
    app = Recorder({"/": page, **FILES})
    return app, Session(app, scripts=True, annotate=True, context=False, allow_origins=["http://other.test"])


@pytest.mark.parametrize(
    ("markup", "policy", "reason"),
    [
        ("<script src=a.js integrity=sha256-AAAA></script>", "", "fails its integrity check"),
        ("<script src=//other.test/a.js integrity=sha256-AAAA></script>", "", "only be checked with CORS"),
        ("<script src=//other.test/a.js crossorigin></script>", "", "Access-Control-Allow-Origin"),
        ("<script src=plain.js></script>", "", "nosniff"),
        ("<script src=a.js></script>", "default-src 'none'", "default-src"),
        ("<script>console.log('ran')</script>", "script-src 'self'", "inline code"),
        ("<script>console.log('ran')</script>", "sandbox", "sandbox"),
        ("<script>eval(`console.log('ran')`)</script>", "script-src 'unsafe-inline'", "unsafe-eval"),
        ("<script>setTimeout(`console.log('ran')`)</script>", "script-src 'unsafe-inline'", "unsafe-eval"),
        ("<link rel=stylesheet href=a.css integrity=sha256-AAAA>", "", "fails its integrity check"),
        ("<link rel=stylesheet href=a.css>", "style-src 'none'", "style-src"),
    ],
)
def test_what_is_blocked_is_a_problem_of_the_step(markup, policy, reason):
    with site(markup, policy)[1] as session:
        (problem,) = session.open().problems
        assert reason in problem.message
        assert logged(session) == []


@pytest.mark.parametrize(
    "control", ["<button id=go onclick='console.log(1)'>", "<a id=go href='javascript:console.log(1)'>"]
)
def test_blocked_code_in_an_attribute_is_a_problem_of_the_click(control):
    with site(f"{control}Go", "script-src 'self'")[1] as session:
        assert not session.open().problems
        for each in (session.fork(), session):
            assert ["script-src" in problem.message for problem in each.click("go").problems] == [True]
            assert logged(each) == []


def test_a_fork_still_has_no_eval():
    markup = "<button id=go onclick='eval(`1`)'>Go</button><script>1</script>"
    with site(markup, "script-src 'unsafe-inline'")[1] as session:
        session.open()
        assert "EvalError" in session.fork().click("go").problems[0].message


def test_a_forbidden_address_is_not_requested():
    app, session = site("<script src=away.js></script><script src=//other.test/a.js></script>", "script-src 'self'")
    with session:
        session.open()
    assert [each["PATH_INFO"] for each in app.seen] == ["/", "/away.js"]


def test_a_kept_sheet_is_checked_against_each_links_integrity():
    app, session = site("<link rel=stylesheet href=a.css><p>Sale")
    app.routes["/next"] = 200, [HTML], b"<!doctype html><link rel=stylesheet href=a.css integrity=sha256-AAAA><p>Sale"
    with session:
        session.open()
        assert "Sale" not in session.distil_outline()
        session.open("/next")
        assert "Sale" in session.distil_outline()


@pytest.mark.parametrize(
    ("mode", "sent"),
    [
        ("default", (None, None)),
        ("no-store", ("no-cache", "no-cache")),
        ("reload", ("no-cache", "no-cache")),
        ("no-cache", ("max-age=0", None)),
    ],
)
def test_a_fetchs_cache_mode_reaches_the_site_without_a_preflight(mode, sent):
    app, session = site(f"<script>fetch('//other.test/a.js', {{ cache: '{mode}' }}).catch(() => {{}})</script>")
    with session:
        session.open()
    assert [each["REQUEST_METHOD"] for each in app.seen] == ["GET", "GET"]
    assert (app.last.get("HTTP_CACHE_CONTROL"), app.last.get("HTTP_PRAGMA")) == sent


def test_the_status_text_is_the_sites_own():
    with site("<script>fetch('a.js').then((response) => console.log(response.statusText))</script>")[1] as session:
        session.open()
        assert logged(session) == ["Reason"]
