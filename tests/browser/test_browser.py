"""These need Playwright and a `chromium` on the PATH."""

import asyncio
import shutil
import sqlite3
from contextlib import contextmanager
from pathlib import Path
from socketserver import ThreadingMixIn
from threading import Thread
from urllib.parse import parse_qsl
from wsgiref.simple_server import WSGIServer, make_server
from zipfile import ZipFile

import pytest
from click.testing import CliRunner
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Route, WebSocketRoute

from wci_sim import DivergenceError, Session, UsageError, replay
from wci_sim.cli import main

pytest.importorskip("playwright")
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")

SHOP = str(Path(__file__).parents[2] / "corpora/shop")


def test_the_sample_shop_with_a_file_for_playwrights_viewer(tmp_path):
    with Session(SHOP) as session:
        session.open("/sign-in.html")
        session.fill("email", "ada@example.test")
        session.fill("password", "correct horse")
        session.click("log-in")
        session.open("/kettle.html")
        session.fill("qty", 2)
        session.click("add-to-cart")
        session.back()
        assert all(result.success for result in session.history)
        session.trace.save(trace := tmp_path / "shop.jsonl")
    options = ["--password", "password=correct horse", "--playwright-trace", str(saved := tmp_path / "trace.zip")]
    result = CliRunner().invoke(main, ["run", SHOP, str(trace), *options])
    assert result.exit_code == 0, result.output
    assert "GET http://site.test/kettle.html -> 200" in result.output
    with ZipFile(saved) as archive:
        held = b"".join(map(archive.read, archive.namelist()))
    assert b"ada@example.test" in held
    assert b"horse" not in held + result.output.encode()


FORM = """<!doctype html><script src=https://cdn.example/clock.js></script>
<style>.gone { display: none }</style><p class=gone>Hidden</p><p id=day></p><iframe src=/frame></iframe>
<form method=post enctype=multipart/form-data onsubmit="return confirm('Sure?')">
<label>Town <input name=town required></label>
<label>Size <select name=size><option>Small<option value=l>Large</select></label>
<label>Map <input type=file name=map></label>
<label><input type=checkbox name=gift hidden> Gift</label><button>Send</button></form>
<span onclick="setTimeout(() => day.append('Later'), 60000)">Remind me</span>"""
ROUTES = {"https://cdn.example": {"/clock.js": "onload = () => day.append(new Date().toISOString().slice(0, 16))"}}


def shop(orders):
    """Its database can be used only in this thread."""
    database = sqlite3.connect(":memory:")

    def app(environ, start):
        database.execute("select 1")
        if environ["REQUEST_METHOD"] == "POST":
            orders.append(environ["wsgi.input"].read())
            start("303 See Other", [("Location", "/done"), ("Set-Cookie", "order=7")])
            return [b""]
        start("200 OK", [("Content-Type", "text/html")])
        pages = {"/": FORM, "/frame": "<button onclick=\"this.after('Framed')\">Inner</button>"}
        return [pages.get(environ["PATH_INFO"], f"Thanks, {environ.get('HTTP_COOKIE')}").encode()]

    return app


def test_an_app_in_process_with_its_routes_cookies_and_clock():
    with Session(shop([]), annotate=True, scripts=True, routes=ROUTES) as session:
        session.open("/")
        session.get_by_text("Remind me").click()
        session.wait_for("Later", timeout=90)
        session.frame_locator("iframe").get_by_role("button").click()
        assert session.get_by_role("button", name="Send").click().error
        session.get_by_label("Town").fill("Oslo")
        session.get_by_label("Size").select("Large")
        session.get_by_label("Gift").check()
        session.get_by_label("Map").upload({"name": "map.txt", "content": "North"})
        session.get_by_label("Town").press("Enter")
        session.wait_for("Thanks, order=7")
    orders = []
    replay(session.trace, shop(orders), browser=True, routes=ROUTES)
    assert len(orders) == 1


def test_an_apps_websocket_with_its_cookies_and_timers():
    page = """<button onclick="socket.send('Hello')">Greet</button><script>
    socket = new WebSocket("ws://site.test/chat"); socket.onmessage = (event) => document.body.append(event.data);
    socket.onclose = (event) => fetch("/", {headers: {"X-Code": event.code, Accept: "text/html"}})</script>"""

    async def chat(socket):
        await socket.accept()
        await socket.send_text(f"{await socket.receive_text()}, {socket.cookies['user']}.")
        await asyncio.sleep(60)
        await socket.send_text("Bye")
        await socket.close(4000)

    home = Route("/", lambda request: HTMLResponse(page, headers={"Set-Cookie": "user=Ann"}))
    app = Starlette(routes=[home, WebSocketRoute("/chat", chat)])
    with Session(app, annotate=True, scripts=True) as session:
        session.open("/")
        session.get_by_role("button").click()
        session.wait_for("Hello, Ann.")
        session.wait_for("Bye", timeout=90)
    assert "x-code: 4000" in session.trace.to_jsonl()
    replay(session.trace, app, browser=True)


def test_a_persons_other_verbs_and_a_second_window():
    page = """<p ondblclick="this.append('2')" oncontextmenu="this.append('R'); return false">Text</p>
    <div draggable=true>Card</div><div ondragover="return false" ondrop="this.append('Got'); return false">Bin</div>
    <a href=/two target=_blank>Two</a><div contenteditable aria-label=Note></div>"""
    with Session(site := {"/": page, "/two": "Second"}, annotate=True, scripts=True) as session:
        session.open("/")
        session.get_by_text("Two").click()
        session.back()
        session.locator("p").double_click()
        session.locator("p").right_click()
        session.get_by_text("Card").drag(session.get_by_text("Bin"))
        session.get_by_label("Note").fill("Hi there")
        session.wait_for("Text2R Card BinGot Two Hi there")
    replay(session.trace, site, browser=True)


def test_what_depends_on_layout_is_caught_at_its_step():
    script = """low = this.offsetTop > 100; this.after(low); location.hash = low;
    fetch('/?' + low, {method: 'PUT', body: low})"""
    site = {"/": f'<button style="margin-top: 300px" onclick="{script}">Go</button>'}
    with Session(site, annotate=True, scripts=True) as session:
        session.open("/")
        session.get_by_role("button").click()
        session.wait(1)
    with pytest.raises(DivergenceError) as raised:
        replay(session.trace, site, browser=True)
    assert raised.value.step.line == 3
    for line in ("+ text: Go true", "+ url: /#true", "+ sent: true", "+ requests: PUT /?true"):
        assert line in str(raised.value)


@contextmanager
def served(page):
    asked = []

    def app(environ, start):
        asked.append(environ["PATH_INFO"])
        headers = [("Content-Type", "text/html"), ("Set-Cookie", "visit=k3j4h5g6")]
        start("200 OK" if environ["PATH_INFO"] in ("/", "/next") else "404 No", headers)
        return [page.encode()]

    with make_server(
        "127.0.0.1", 0, app, type("Server", (ThreadingMixIn, WSGIServer), {"daemon_threads": True})
    ) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_on_a_live_site_it_keeps_to_the_allowed_origins():
    with served("Other") as (other, asked_of_other):
        page = f"""<a href=/next>Next</a> <a href={other}>Away</a><img src={other}/i><iframe src={other}></iframe>
        <script>fetch("{other}").catch(() => 0);
        try {{ new WebSocket("{other}".replace("http", "ws")) }} catch {{}}</script>"""
        with served(page) as (own, asked), Session(own, annotate=True, scripts=True) as session:
            session.open("/")
            session.get_by_text("Away").click()
            session.get_by_text("Next").click()
            replay(session.trace, own, browser=True)
    assert asked.count("/next") == 2
    assert asked_of_other == []


def test_a_live_sites_socket_is_among_the_requests_and_its_cookie_is_not_saved(tmp_path):
    page = "<script>new WebSocket(`ws://${location.host}/socket`).onclose = () => document.body.append('Shut')</script>"
    with served(page) as (url, _), Session(url, scripts=True) as session:
        session.open("/")
        session.wait_for("Shut")
        assert "GET /socket 404" in session.trace.to_jsonl()
        replay(session.trace, url, playwright_trace=tmp_path / "trace.zip")
    with ZipFile(tmp_path / "trace.zip") as archive:
        held = b"".join(map(archive.read, archive.namelist()))
    assert b"visit=********" in held
    assert b"k3j4h5g6" not in held


def test_a_finding_crashes_the_app_there_too():
    def app(environ, start):
        weeks = int(dict(parse_qsl(environ["QUERY_STRING"])).get("weeks", 1))
        start("200 OK", [("Content-Type", "text/html")])
        return [f"<form><label>Weeks <input name=weeks value={weeks}></label><button>Go</button></form>".encode()]

    steps = [{"nodeId": "weeks-field", "action": "fill", "value": "x"}, {"nodeId": "go-button", "action": "click"}]
    with pytest.raises(ValueError, match="invalid literal"):
        replay(steps, app, annotate=True, browser=True)


def test_an_old_trace_is_refused():
    with pytest.raises(UsageError, match="--update"):
        replay(
            Path(__file__).parents[1] / "old_traces/format_2/annotate.jsonl",
            {"/": ""},
            browser=True,
            passwords={"password-field": "x"},
        )


def test_a_script_error_that_only_chromium_has_is_a_difference():
    site = {"/": '<button style="margin-top: 300px" onclick="if (this.offsetTop > 100) throw Error(`low`)">Go</button>'}
    with Session(site, annotate=True, scripts=True) as session:
        session.open("/")
        session.get_by_role("button").click()
    with pytest.raises(DivergenceError, match="scriptErrors: low"):
        replay(session.trace, site, browser=True)
