"""WebSockets, event streams, streamed bodies and long polls, of one app that is served in process and on loopback."""

import json
import queue
import shutil
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import flask
import pytest
from starlette.responses import PlainTextResponse

from tests.net.apps import in_forked_process
from tests.scripts.helpers import logged
from tests.scripts.streaming_app import HELPERS, make_app, on_loopback
from wci_sim import Session, replay


@pytest.fixture
def opened():
    with ExitStack() as stack:

        def opened(site, *, is_live=False, **options):
            site = stack.enter_context(on_loopback(site)) if is_live else site
            session = stack.enter_context(Session(site, annotate=True, scripts=True, **options))
            session.open("/")
            return session

        yield opened


@pytest.fixture(params=[False, True], ids=["in-process", "live"])
def is_live(request):
    return request.param


@pytest.fixture
def short_grace(monkeypatch):
    monkeypatch.setattr("wci_sim.net.connections.GRACE_SECONDS", 0.3)


def eventually(condition):
    end = time.monotonic() + 10
    while not condition() and time.monotonic() < end:
        time.sleep(0.005)
    return condition()


TELLS = "go.onclick = () => fetch('/tell', { method: 'POST' });"

# WebSockets


def test_a_socket_carries_text_and_bytes_with_cookies_and_a_protocol(opened, is_live):
    script = """const line = watch(new WebSocket("/echo", ["old", "new"])); line.binaryType = "arraybuffer";
    line.onmessage = ({ data }) => say(typeof data == "string" ? data : new Uint8Array(data).join());
    go.onclick = () => { say(line.protocol);
      ["é🙂", Uint8Array.of(1, 255), "who", "leave"].forEach((each) => line.send(each)) }"""
    session = opened(make_app(script), is_live=is_live)
    assert 'Still open, so more may arrive if you wait: "WebSocket /echo".' in session.distil_outline()
    session.click("go")
    session.wait_for("close")
    assert logged(session) == ["open", "new", "é🙂", "255,1", "ann True", "close 4001 true enough"]
    assert {cookie.name for cookie in session.cookies} == {"user", "seat"}
    assert (session.requests[-1].status, session.scripts.errors) == (101, [])
    assert "Still open" not in session.distil_outline()


@pytest.mark.parametrize(("arguments", "code"), [("", 1005), ("4000", 4000)])
def test_a_page_closes_its_socket(opened, is_live, arguments, code):
    app = make_app(f"const line = watch(new WebSocket('/echo')); go.onclick = () => line.close({arguments})")
    session = opened(app, is_live=is_live)
    session.click("go")
    session.wait_for(f"close {code} true")
    assert eventually(lambda: app.state.heard == [code])


@pytest.mark.parametrize("leave", [Session.close, lambda session: session.open("/other")], ids=["close", "open"])
def test_leaving_closes_what_the_page_opened(opened, is_live, leave):
    app = make_app("new WebSocket('/echo'); new EventSource('/ticks')")
    leave(opened(app, is_live=is_live))
    assert eventually(lambda: set(app.state.heard) == {1001, "stopped"})
    assert eventually(lambda: not {"wci-sim-socket", "wci-sim-request"} & {each.name for each in threading.enumerate()})


def test_a_static_site_has_no_sockets(opened):
    session = opened({"/": f"{HELPERS}<script>watch(new WebSocket('/echo'))</script>"})
    assert [(logged(session)[0], error.is_unsupported) for error in session.scripts.errors] == [("error 3", True)]


def test_a_socket_fails_if_no_offered_protocol_is_chosen(opened, is_live):
    assert logged(opened(make_app("watch(new WebSocket('/echo', 'old'))"), is_live=is_live))[0] == "error 3"


@pytest.mark.skipif(not shutil.which("openssl"), reason="it makes the certificate")
def test_a_secure_socket_answers_pings_while_the_session_rests(opened, tmp_path, monkeypatch):
    command = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=a -keyout key -out cert"
    subprocess.run([*command.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=tmp_path, check=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
    app = make_app("""const line = new WebSocket('/echo'); line.onmessage = ({ data }) => say(data.length);
    go.onclick = () => line.send("é".repeat(200000))""")
    files = {"ssl_certfile": tmp_path / "cert", "ssl_keyfile": tmp_path / "key"}
    with on_loopback(app, ws_ping_interval=0.01, ws_ping_timeout=0.5, **files) as origin:
        session = opened(origin)
        time.sleep(0.7)
        session.click("go")
        session.wait_for("200000")


def test_a_socket_that_drops_is_a_problem_of_a_later_step(opened):
    async def crash(line):
        await line.accept()
        raise RuntimeError(await line.receive_text())

    app = make_app("const line = watch(new WebSocket('/crash')); go.onclick = () => line.send('now')")
    app.router.add_websocket_route("/crash", crash)
    session = opened(app, is_live=True)
    (problem,) = [*session.click("go").problems, *session.wait_for("close").problems]
    assert "dropped the connection" in problem.message
    assert logged(session) == ["open", "close 1006 false -"]


def test_a_forked_process_finds_its_connections_dropped(opened):
    def look():
        with session:
            return session.distil_outline()

    session = opened(make_app("watch(new WebSocket('/echo'))"))
    assert "close 1006" in in_forked_process(look)


def test_a_refused_socket_is_a_problem(opened, is_live):
    session = opened(make_app("go.onclick = () => watch(new WebSocket('/missing'))"), is_live=is_live)
    assert "/missing answered 403" in session.click("go").problems[0].message
    assert logged(session) == ["error 3", "close 1006 false -"]


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("new WebSocket('ftp://site.test')", "SyntaxError"),
        ("new WebSocket('/echo#part')", "SyntaxError"),
        ("new WebSocket('/echo', ['a', 'a'])", "SyntaxError"),
        ("new WebSocket('/echo').send('early')", "InvalidStateError"),
        ("new WebSocket('/echo').close(1001)", "InvalidAccessError"),
        ("new WebSocket('ws://site.test/echo')", "SecurityError"),
        ("new EventSource('http://[')", "SyntaxError"),
    ],
)
def test_misuse_throws(opened, code, name):
    session = opened(make_app(f"try {{ {code} }} catch (error) {{ say(error.name) }}"), base_url="https://site.test")
    assert logged(session) == [name]


@pytest.mark.parametrize(
    ("sources", "is_open"),
    [("'self'", True), ("ws:", True), ("ws://site.test", True), ("http:", False), ("wss:", False), ("'none'", False)],
)
def test_connect_src_decides_on_a_socket(opened, sources, is_open):
    session = opened(make_app("watch(new WebSocket('/echo'))", {"content-security-policy": f"connect-src {sources}"}))
    assert logged(session)[0] == ("open" if is_open else "error 3")


def test_a_socket_reaches_only_allowed_or_routed_origins(opened):
    script = "watch(new WebSocket('ws://chat.test/echo'))"
    session = opened(make_app(script))
    assert [(logged(session)[0], error.is_unsupported) for error in session.scripts.errors] == [("error 3", True)]
    assert len(session.requests) == 1
    assert logged(opened(make_app(script), routes={"http://chat.test": make_app("")})) == ["open"]


def test_a_denied_form_is_not_sent_over_a_socket(opened):
    script = """const line = new WebSocket('/echo'); go.onclick = () => line.send(new FormData(wipe).get("all"))"""
    app = make_app(script, markup="<form id=wipe data-wci-scope=admin><input name=all value=yes></form>")
    app.add_route("/wci.txt", lambda request: PlainTextResponse("Deny-Scope: admin"))
    assert opened(app).click("go").error.code == "SCOPE_DENIED"
    assert app.state.heard == []


def test_a_password_that_comes_back_is_masked(opened):
    script = """const line = watch(new WebSocket('/echo'));
    go.onclick = () => { line.send(word.value); fetch(`/poll?word=${word.value}`) }"""
    session = opened(make_app(script, markup="<input id=word type=password>"))
    session.fill("word", "correct-horse")
    session.click("go")
    assert logged(session) == ["open", "********"]
    assert "correct-horse" not in session.distil_outline() + session.trace.to_jsonl()


def test_a_step_waits_for_an_apps_thread(opened):
    session = opened(make_app("const line = watch(new WebSocket('/echo')); go.onclick = () => line.send('think')"))
    session.click("go")
    assert logged(session) == ["open", "thought"]


def test_an_endless_echo_does_not_hold_up_the_step(opened):
    script = """let count = 0; const line = new WebSocket('/echo');
    line.onopen = line.onmessage = () => line.send(count += 1)"""
    session = opened(make_app(script))
    assert 5 < (before := session.evaluate("count")) < 100
    session.wait(1)
    assert session.evaluate("count") > before


def test_a_flood_meets_a_limit(opened, monkeypatch):
    monkeypatch.setattr("wci_sim.limits.UNREAD_MESSAGES", 200)
    session = opened(make_app("new WebSocket('/flood').onclose = (event) => say(event.code)"))
    assert "over 200 messages" in session.scripts.errors[0].message
    assert logged(session) == ["1006"]


def test_a_fork_and_a_kept_page_find_their_connections_dropped(opened):
    session = opened(make_app("const line = watch(new WebSocket('/echo')); go.onclick = () => line.send('here')"))
    with session.fork() as fork:
        assert "close 1006 false" in (view := fork.distil_outline())
        assert "Still open" not in view
    session.click("go")
    session.open("/other")
    session.back()
    assert logged(session) == ["open", "here", "close 1006 false -"]


def test_an_exception_of_the_app_reaches_the_test(opened):
    async def broken(line):
        await line.accept()
        return await line.receive_text() / 2

    app = make_app("const line = new WebSocket('/broken'); go.onclick = () => line.send('4')")
    app.router.add_websocket_route("/broken", broken)
    with pytest.raises(TypeError, match="unsupported operand"):
        opened(app).click("go")


def test_a_worker_has_sockets(opened):
    code = """const line = new WebSocket('ws://site.test/echo');
    line.onopen = () => line.send('hi'); line.onmessage = (e) => postMessage(e.data)"""
    session = opened(make_app(f"watch(new Worker(URL.createObjectURL(new Blob([{json.dumps(code)}]))))"))
    assert logged(session) == ["hi"]


# Event streams


def test_events_are_parsed_and_the_source_reconnects(opened, is_live):
    script = """const source = watch(new EventSource("/events")); source.addEventListener("from", (event) => {
      say(JSON.stringify(event.data), event.lastEventId); if (event.data != "\\nb") source.close() })"""
    session = opened(make_app(script), is_live=is_live)
    session.wait_for(r'"é7\nb"')
    assert logged(session) == ["open", r'"\nb" é7', "last", "error 0", "open", r'"é7\nb" é7']


def test_an_answer_of_another_type_closes_the_source(opened):
    session = opened(make_app("watch(new EventSource('/other'))"))
    session.wait(10)
    assert (logged(session), len(session.requests)) == (["error 2"], 2)


def test_an_apps_timers_follow_the_virtual_clock_and_replay(opened):
    script = "new EventSource('/ticks').onmessage = (event) => say(event.data, 'at', Math.round(performance.now()))"
    session = opened(make_app(script))
    session.wait(2.5)
    assert logged(session) == ["tick 1 at 1000", "tick 2 at 2000"]
    session.wait_for("tick 100 ", timeout=600)
    assert logged(session)[-1] == "tick 100 at 100000"
    replay(session.trace, make_app(script))


def test_a_forks_time_is_its_own(opened):
    session = opened(make_app("watch(new EventSource('/ticks'))"))
    session.wait(0.5)
    with session.fork() as fork:
        fork.wait(5.5)
        session.wait(1)
        fork.wait(1)
        assert logged(fork) == ["open", "error 0", "open", "tick 1", "tick 2", "tick 3"]
    session.wait(1)
    assert logged(session) == ["open", "tick 1", "tick 2"]


# Streamed bodies and long polls


@pytest.mark.usefixtures("short_grace")
@pytest.mark.parametrize("path", ["/parts", "/packed", "/moved"])
def test_a_body_arrives_in_parts(opened, is_live, path):
    session = opened(make_app(f"{TELLS} fetch('{path}').then(read).then(() => say('end'))"), is_live=is_live)
    session.wait_for("first")
    assert f"GET {path}" in session.distil_outline()
    session.click("go")
    session.wait_for("end;")
    assert logged(session) == ["first", "news", "end"]


@pytest.mark.usefixtures("short_grace")
def test_an_xhr_reports_progress(opened, is_live):
    script = """const xhr = new XMLHttpRequest(); xhr.open("GET", "/parts"); xhr.send();
    xhr.onprogress = xhr.onload = (event) => say(event.type, xhr.readyState, xhr.responseText)"""
    session = opened(make_app(TELLS + script), is_live=is_live)
    session.wait_for("first")
    session.click("go")
    session.wait_for("load")
    assert logged(session) == ["progress 3 first", "progress 3 firstnews", "load 4 firstnews"]


@pytest.mark.usefixtures("short_grace")
def test_a_long_poll_stays_open(opened, is_live):
    app = make_app(f"{TELLS} (async () => {{ for (;;) say(await (await fetch('/poll?t=' + Date.now())).text()) }})()")
    session = opened(app, is_live=is_live)
    assert '"GET /poll"' in session.distil_outline()
    session.click("go")
    session.wait_for("news")
    assert eventually(lambda: app.state.heard == ["poll", "poll"])
    assert session.scripts.errors == []


def test_a_step_waits_for_a_plain_function_of_an_asgi_app(opened):
    app = make_app("go.onclick = () => fetch('/plain').then(read)")
    app.add_route("/plain", lambda request: time.sleep(0.05) or PlainTextResponse("plain"))
    session = opened(app)
    session.click("go")
    assert logged(session) == ["plain"]


def test_a_step_waits_for_a_slow_answer(opened, is_live):
    session = opened(make_app("go.onclick = () => fetch('/slow').then(read)"), is_live=is_live)
    session.click("go")
    assert logged(session) == ["slow"]


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("fetch('/poll', { signal: AbortSignal.timeout(50) }).catch((error) => say(error.name))", "TimeoutError"),
        ("fetch('/parts', { signal: AbortSignal.timeout(400) }).then(read).catch(() => say('cut'))", "cut"),
        ("fetch('/ticks').then((response) => response.body.cancel()).then(() => say('cancelled'))", "cancelled"),
        (
            "x = new XMLHttpRequest(); x.open('GET', '/poll'); x.timeout = 50;"
            "x.ontimeout = () => say('late'); x.send()",
            "late",
        ),
    ],
)
def test_a_request_that_the_page_gives_up_is_no_problem(opened, is_live, script, said):
    session = opened(make_app(f"go.onclick = () => {{ {script} }}"), is_live=is_live)
    assert [*session.click("go").problems, *session.wait_for(said).problems] == []
    assert "Still open" not in session.distil_outline()


def test_an_endless_body_meets_a_limit(opened, is_live, monkeypatch):
    monkeypatch.setattr("wci_sim.limits.PAGE_BYTES", 3 << 20)
    session = opened(make_app("fetch('/endless').then((r) => r.text()).catch(() => say('cut'))"), is_live=is_live)
    session.wait_for("cut")
    assert "larger than 3 MB" in session.scripts.errors[0].message


def test_a_flask_stream_waits_for_its_queue(opened):
    app, news, ended = flask.Flask(__name__), queue.Queue(), threading.Event()
    app.add_url_rule("/", "page", lambda: f"{HELPERS}<script>{TELLS} watch(new EventSource('/news?to=ann'))</script>")
    app.add_url_rule("/tell", "tell", lambda: news.put("news") or "", methods=["POST"])

    @app.route("/news")
    def stream():
        @flask.stream_with_context
        def events():
            try:
                while True:
                    yield f"data: {news.get()} for {flask.request.args['to']}\n\n"
            finally:
                ended.set()

        return flask.Response(events(), mimetype="text/event-stream")

    session = opened(app)
    session.wait(3600)
    session.click("go")
    assert logged(session) == ["open", "news for ann"]
    session.close()
    news.put("late")
    assert ended.wait(10)


def by_sleeping(news):
    while news.empty():
        time.sleep(0.005)
    return news.get()


@pytest.mark.usefixtures("short_grace")
@pytest.mark.parametrize("wait", [queue.Queue.get, by_sleeping])
def test_a_flask_long_poll_stays_open_from_the_first(opened, wait):
    app, news = flask.Flask(__name__), queue.Queue()
    script = f"{TELLS} (async () => {{ for (;;) await fetch('/poll').then(read) }})()"
    app.add_url_rule("/", "page", lambda: f"{HELPERS}<script>{script}</script>")
    app.add_url_rule("/tell", "tell", lambda: news.put("news") or "", methods=["POST"])
    app.add_url_rule("/poll", "poll", lambda: wait(news))

    session = opened(app)
    assert '"GET /poll"' in session.distil_outline()
    session.click("go")
    session.wait_for("news")
    assert logged(session) == ["news"]
    session.close()
    news.put("late")


@pytest.mark.usefixtures("short_grace")
@pytest.mark.parametrize(
    "work", [time.sleep, lambda seconds: ThreadPoolExecutor().submit(time.sleep, seconds).result()]
)
def test_a_slow_flask_view_keeps_its_callers_thread(opened, work):
    app, threads = flask.Flask(__name__), []
    app.add_url_rule("/", "page", lambda: f"{HELPERS}<script>fetch('/slow').then(read)</script>")
    app.add_url_rule("/slow", "slow", lambda: threads.append(threading.current_thread()) or work(0.4) or "slow")
    assert logged(opened(app)) == ["slow"]
    assert threads == [threading.current_thread()]
