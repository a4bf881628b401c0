import asyncio
import gc
import subprocess
import sys
import threading
import time
from contextlib import asynccontextmanager, closing
from functools import partial, wraps

import pytest
from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.responses import PlainTextResponse, StreamingResponse
from starlette.routing import Route

from tests.net.apps import in_forked_process
from wci_sim.clock import VirtualClock
from wci_sim.errors import LimitError, RequestError
from wci_sim.net import Client


def make_app(events, fail_at=None):
    @asynccontextmanager
    async def lifespan(app):
        note("startup")
        yield {"db": "open"}
        note("shutdown")

    def note(event):
        events.append(event)
        if event == fail_at:
            raise TimeoutError(event)

    async def echo(request):
        text = f"{request.state.db} {request.scope['path']} {request.scope['query_string']} {await request.body()}"
        return PlainTextResponse(text, background=BackgroundTask(note, "background"))

    def blocking(request):
        note("blocking")
        return PlainTextResponse("done")

    async def endless(request):
        async def chunks():
            while True:
                yield bytes(1 << 20)

        return StreamingResponse(chunks())

    routes = [Route("/blocking", blocking), Route("/endless", endless), Route("/{rest:path}", echo, methods=["POST"])]
    return Starlette(routes=routes, lifespan=lifespan)


async def bare_app(scope, receive, send):
    assert scope["type"] == "http"
    await send({"type": "http.response.start", "status": 200})
    await send({"type": "http.response.body", "body": b"bare", "more_body": scope["path"] == "/unfinished"})


def test_lifespan_runs_once_and_ends_with_the_last_user():
    events = []
    client = Client(make_app(events))
    fork = client.fork(VirtualClock())
    client.close()
    client.close()
    assert fork.fetch("/é?f={a|b}", method="POST", body=b"x").body.decode() == "open /é b'f={a|b}' b'x'"
    assert events == ["startup", "background"]
    fork.close()
    assert events == ["startup", "background", "shutdown"]


def test_dropped_fork_does_not_keep_the_site_open():
    events = []
    with closing(Client(make_app(events))) as client:
        client.fork(VirtualClock())
    assert events == ["startup", "shutdown"]


@pytest.mark.parametrize("event", ["startup", "blocking", "shutdown"])
def test_exception_of_the_app_propagates_unchanged(event):
    with pytest.raises(TimeoutError, match=event) as raised, closing(Client(make_app([], fail_at=event))) as client:
        client.fetch("/blocking")
    assert raised.traceback[-1].name == "note"


@pytest.mark.parametrize("app", [bare_app, lambda scope, receive, send: bare_app(scope, receive, send)])
def test_app_without_a_lifespan(app):
    with closing(Client(app)) as client:
        with pytest.raises(RequestError, match="without finishing"):
            client.fetch("/unfinished")
        assert client.fetch("/").body == b"bare"


def test_caller_may_have_a_running_loop():
    async def visit():
        with closing(Client(bare_app)) as client:
            return client.fetch("/").body

    assert asyncio.run(visit()) == b"bare"


def test_endless_body_is_refused():
    with closing(Client(make_app([]))) as client, pytest.raises(LimitError):
        client.fetch("/endless")


def test_collected_client_shuts_the_app_down_and_leaves_no_thread():
    events, before = [], set(threading.enumerate())
    Client(make_app(events)).fetch("/blocking")
    gc.collect()
    for thread in set(threading.enumerate()) - before:
        thread.join(10)
        assert not thread.is_alive()
    assert events == ["startup", "blocking", "shutdown"]


def test_unclosed_client_lets_the_process_exit():
    code = """
from tests.net.test_asgi import Client, make_app
class Printer:
    append = staticmethod(print)
client = Client(make_app(Printer()))
client.fetch("/blocking")
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60, check=True)
    assert (done.stdout.split(), done.stderr) == (["startup", "blocking", "shutdown"], "")


def test_an_event_stream_that_never_ends_times_out(monkeypatch):
    async def events():
        yield b"data: 1\n\n"
        await asyncio.Event().wait()

    monkeypatch.setattr("wci_sim.net.bodies.EVENT_STREAM_SECONDS", 0.05)
    app = Starlette(routes=[Route("/", lambda request: StreamingResponse(events(), media_type="text/event-stream"))])
    with closing(Client(app)) as client, pytest.raises(RequestError, match="timed out"):
        client.fetch("/")


def test_sessions_of_one_app_share_its_lifespan():
    app = make_app(events := [])
    first, second = Client(app), Client(app)
    first.close()
    Client(app)
    gc.collect()
    second.fetch("/blocking")
    second.close()
    Client(app).close()
    assert events == ["startup", "blocking", "shutdown", "startup", "shutdown"]


def test_a_forked_process_starts_the_app_up_for_itself():
    def visit():
        client.fetch("/blocking")
        client.close()
        return events

    with closing(Client(make_app(events := []))) as client:
        assert in_forked_process(visit) == ["startup", "startup", "blocking", "shutdown"]
        assert client.fetch("/blocking").body == b"done"


@pytest.mark.parametrize("stage", ["lifespan", "http"])
@pytest.mark.parametrize("blocks", [False, True])
def test_an_app_that_never_answers_times_out(monkeypatch, stage, blocks):
    async def app(scope, receive, send):
        if scope["type"] == stage:
            time.sleep(0.5) if blocks else await asyncio.Event().wait()

    monkeypatch.setattr("wci_sim.net.bodies.ANSWER_SECONDS", 0.2)
    with pytest.raises(RequestError, match="timed out"):
        Client(app).fetch("/")


class PassesOn:
    def __init__(self, app):
        self.app = app

    def __call__(self, *arguments):
        return self.app(*arguments)


class PicksItsCall:
    """As Sentry's middleware does."""

    __slots__ = ("__call__",)

    def __init__(self, app):
        self.__call__ = app


@pytest.mark.parametrize("wrap", [PassesOn, PicksItsCall, partial, lambda app: wraps(app)(lambda *given: app(*given))])
@pytest.mark.parametrize("app", [bare_app, lambda environ, start: start("200 OK", []) and [b"bare"]])
def test_an_app_of_either_kind_is_known_inside_middleware(wrap, app):
    with closing(Client(wrap(app))) as client:
        assert client.fetch("/").body == b"bare"


def test_a_body_ends_at_its_content_length():
    async def app(scope, receive, send):
        if scope["type"] == "http":
            await send({"type": "http.response.start", "status": 200, "headers": [(b"content-length", b"4")]})
            await send({"type": "http.response.body", "body": b"keptlost"})

    client = Client(app)
    assert client.fetch("/").body == b"kept"
    client.close()
