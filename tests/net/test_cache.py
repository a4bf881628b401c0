"""Which scripts and sheets a live site is asked for, and when."""

import threading

import pytest

from tests.net.apps import Recorder, serving
from tests.scripts.helpers import logged
from wci_sim import Session
from wci_sim.clock import VirtualClock

HTML, SCRIPT, SHEET = ([("Content-Type", each)] for each in ("text/html", "text/javascript", "text/css"))
MISSING = (404, [], b"")
DATE, LATER = "Sat, 10 Jan 2026 00:00:00 GMT", "Sat, 10 Jan 2026 00:01:00 GMT"


def asked(app, path):
    return [each for each in app.seen if each["PATH_INFO"] == path]


@pytest.mark.parametrize(
    ("headers", "counts"),
    [
        ({}, [2, 3]),
        ({"Cache-Control": "public, MAX-AGE=60"}, [1, 2]),
        ({"Cache-Control": "max-age=600"}, [1, 1]),
        ({"Cache-Control": "max-age=600", "Age": "550"}, [1, 2]),
        ({"Cache-Control": "max-age=600, no-store"}, [2, 3]),
        ({"Cache-Control": "max-age=600, no-cache"}, [2, 3]),
        ({"Cache-Control": "max-age=soon"}, [2, 3]),
        ({"Cache-Control": "max-age=600", "Vary": "*"}, [2, 3]),
        ({"Cache-Control": "max-age=600", "Vary": "Cookie", "Set-Cookie": "a=1"}, [2, 2]),
        ({"Date": DATE, "Expires": LATER}, [1, 2]),
        ({"Date": DATE, "Expires": "0", "Last-Modified": "Thu, 01 Jan 2026 00:00:00 GMT"}, [2, 3]),
        ({"Date": DATE, "Last-Modified": "Fri, 09 Jan 2026 23:50:00 GMT"}, [1, 2]),
    ],
)
def test_a_sheet_is_kept_as_long_as_its_headers_allow(headers, counts):
    page = b"<link rel=stylesheet href=/a.css><p>Hidden"
    app = Recorder({"/": (200, HTML, page), "/a.css": (200, [*SHEET, *headers.items()], b"p{display:none}")}, MISSING)
    found = []
    with Session(app, annotate=True) as session:
        for seconds in (0, 0, 100):
            session.clock.sleep(seconds)
            session.open("/")
            assert "Hidden" not in session.distil_outline()
            found.append(len(asked(app, "/a.css")))
    assert found[1:] == counts


def test_a_stale_script_is_validated_and_a_changed_one_is_run():
    app = Recorder({"/": (200, HTML, b"<script src=/a.js></script>")}, MISSING)
    with serving(app) as origin, Session(origin, scripts=True, clock=VirtualClock()) as session:
        for answer in [
            (200, [*SCRIPT, ("ETag", '"1"')], b"console.log('old')"),
            (304, [("Cache-Control", "max-age=5")], b""),
            MISSING,
        ]:
            app.routes["/a.js"] = answer
            session.open("/")
        session.wait(6)
        app.routes["/a.js"] = (200, SCRIPT, b"console.log('new')")
        session.open("/")
        assert logged(session) == ["old", "old", "old", "new"]
    assert [each.get("HTTP_IF_NONE_MATCH") for each in asked(app, "/a.js")] == [None, '"1"', '"1"']


@pytest.mark.parametrize(
    "markup",
    [
        "<link rel=stylesheet href=/c.css><script src=/a.js></script><script type=module src=/b.js></script>",
        "<script type=module>import '/a.js'; import '/b.js'; import '/c.js'</script>",
        "<script>import('/a.js'); import('/b.js'); import('/c.js')</script>",
        "<script>for (const name of 'abc') document.head.append("
        "Object.assign(document.createElement('script'), { src: name + '.js' }))</script>",
    ],
)
def test_files_are_fetched_side_by_side_and_run_in_order(markup):
    together = threading.Barrier(3, timeout=10)

    def body(text):
        together.wait()
        yield text.encode()

    files = {f"/{name}.js": (200, SCRIPT, body(f"console.log('{name}')")) for name in "abc"}
    app = Recorder({"/": (200, HTML, markup.encode()), "/c.css": (200, SHEET, body("")), **files}, MISSING)
    with serving(app) as origin, Session(origin, scripts=True) as session:
        assert not session.open("/").problems
        assert logged(session)[:2] == ["a", "b"]
    assert len(asked(app, "/a.js")) == 1


def test_what_will_not_run_is_not_fetched_ahead():
    page = b"""<script nomodule src=/a.js></script><script type=text/plain src=/a.js></script>
    <meta http-equiv=Content-Security-Policy content="default-src 'none'">
    <script src=/a.js></script><link rel=stylesheet href=/a.js>"""
    app = Recorder({"/": (200, HTML, page)}, MISSING)
    with serving(app) as origin, Session(origin, scripts=True) as session:
        session.open("/")
        session.open("/")
    assert asked(app, "/a.js") == []
