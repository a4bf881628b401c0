import json
import threading
from wsgiref.simple_server import WSGIRequestHandler, make_server

import pytest

from wci_sim import Session, UsageError, replay

CDN, PAY = "https://cdn.example", "https://pay.example"


def echo(environ, start_response):
    if environ["PATH_INFO"].endswith("/old"):
        start_response("302 Found", [("Location", environ["PATH_INFO"].replace("old", "new"))])
        return [b""]
    start_response("200 OK" if "wci" not in environ["PATH_INFO"] else "404 No", [("Content-Type", "text/html")])
    body = environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0)).decode()
    return [f"<title>{environ['HTTP_HOST']} {environ['PATH_INFO']} {body}</title>".encode()]


def logged(page, routes):
    with Session({"/": page}, scripts=True, routes=routes) as session:
        session.open()
        return [each.text for each in session.scripts.console], session.scripts.errors


def test_a_folder_serves_scripts_and_modules_as_a_cdn_does(tmp_path):
    (tmp_path / "a.js").write_text("console.log('classic')")
    (tmp_path / "b.js").write_text("console.log(import.meta.url)")
    page = f"<script src={CDN}/a.js></script><script type=module src={CDN}/b.js></script>"
    assert logged(page, {CDN: tmp_path}) == (["classic", f"{CDN}/b.js"], [])


def test_a_dict_answers_a_request_that_needs_a_preflight():
    options = json.dumps({"headers": {"X-Key": "1"}, "credentials": "include"})
    page = f"<script>fetch('{PAY}/a.json', {options}).then(r => r.json()).then(console.log)</script>"
    assert logged(page, {PAY: {"/a.json": "7"}}) == (["7"], [])


def test_an_app_sets_its_own_cors_headers():
    lines, errors = logged(f"<script>fetch('{PAY}/').catch(() => console.log('refused'))</script>", {PAY: echo})
    assert lines == ["refused"]
    assert "Access-Control-Allow-Origin" in errors[0].message


def test_the_notice_for_a_missing_file_says_how_to_route_it():
    with Session({"/": f"<script src={CDN}/a.js></script>"}, scripts=True) as session:
        session.open()
        assert f"routes={{'{CDN}'" in session.distil_outline()


def test_a_form_posts_to_another_host_and_its_trace_says_what_it_needs():
    site = {"/": f"<form method=post action={PAY}/charge><button name=sum value=5 data-wci-id=pay>Pay</button></form>"}
    with Session(site, routes={PAY: echo}) as session:
        session.open()
        fork = session.fork()
    assert fork.click("pay").navigation.url == f"{PAY}/charge"
    assert (fork.document.title, fork.live_origins) == ("pay.example /charge sum=5", ())
    replay(fork.trace, site, routes={PAY: echo})
    with pytest.raises(UsageError, match=f"routes for {PAY}"):
        replay(fork.trace, site)


def test_the_longest_route_wins_and_its_site_sees_the_rest_of_the_path():
    routes = {f"{CDN}/npm": {"/x": "<title>short"}, f"{CDN}/npm/lib@2/": echo, "http://site.test/api": echo}
    with Session({"/apiary": "<title>own"}, routes=routes) as session:
        titles = []
        for url in (f"{CDN}/npm/x", "/api/cart", "/apiary", f"{CDN}/npm/lib@2/old"):
            session.open(url)
            titles.append(session.document.title)
        assert titles == ["short", "site.test /cart", "own", "cdn.example /new"]
        assert session.url == f"{CDN}/npm/lib@2/new"
        assert session.open(f"{CDN}/apiary").status == 404


def test_a_live_server_can_stand_in_for_an_origin(monkeypatch):
    monkeypatch.setattr(WSGIRequestHandler, "log_message", lambda *_: None)
    with make_server("127.0.0.1", 0, echo) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        host = f"127.0.0.1:{server.server_port}"
        with Session({}, routes={PAY: f"http://{host}/v1"}) as session:
            session.open(f"{PAY}/old")
            assert (session.url, session.document.title) == (f"{PAY}/new", f"{host} /v1/new")
            assert session.live_origins == (f"http://{host}",)
        server.shutdown()


@pytest.mark.parametrize("routes", [{"cdn.example": {}}, {f"{CDN}/?v=1": {}}, {CDN: "no/such"}, {CDN: 3}, [CDN]])
def test_a_bad_route_is_refused(routes):
    with pytest.raises(UsageError):
        Session({}, routes=routes)
