import asyncio
from itertools import repeat
from wsgiref.validate import validator

import pytest

from tests.net.apps import Recorder, serving
from wci_sim.errors import LimitError, RequestError
from wci_sim.net import Client, SentRequest


@pytest.mark.parametrize("target", ["/?f={a|b}`^\\", "/p?", "/caf%C3%A9/a%2Fb/%FF%zz?q=%FF%zz+", "/a//b;c"])
def test_app_sees_what_a_real_server_gives_it(target):
    app = Recorder()
    Client(app).fetch(target)
    with serving(app) as origin:
        Client(origin).fetch(target)
    in_process, served = ([seen[key] for key in ("REQUEST_URI", "PATH_INFO", "QUERY_STRING")] for seen in app.seen)
    assert in_process == served
    assert in_process[0] == target


def test_environ_follows_the_standard():
    assert Client(validator(Recorder())).fetch("/", method="POST", body=b"a", content_type="text/plain").status == 200


def test_late_start_write_and_close():
    closed = []

    def app(environ, start_response):
        try:
            start_response("201 Created", [])(b"a")
            yield b"b"
        finally:
            closed.append(True)

    response = Client(app).fetch("/")
    assert (response.status, response.body, closed) == (201, b"ab", [True])


def test_exception_of_the_app_propagates_unchanged():
    error = KeyError("mine")

    def app(environ, start_response):
        raise error

    client = Client(app)
    with pytest.raises(KeyError) as raised:
        client.fetch("/")
    assert raised.value is error
    assert client.requests == [SentRequest("GET", "http://site.test/", None)]


def test_app_that_does_not_answer():
    with pytest.raises(RequestError, match="start_response"):
        Client(lambda environ, start_response: []).fetch("/")


def test_endless_body_is_refused():
    with pytest.raises(LimitError):
        Client(Recorder({"/": (200, [], repeat(bytes(1 << 20)))})).fetch("/")


def test_an_event_stream_that_never_ends_times_out(monkeypatch):
    monkeypatch.setattr("wci_sim.net.bodies.EVENT_STREAM_SECONDS", 0.05)
    with pytest.raises(RequestError, match="timed out"):
        Client(Recorder({"/": (200, [("Content-Type", "text/event-stream")], repeat(b""))})).fetch("/")


def test_an_app_can_run_an_event_loop_inside_its_callers():
    def app(environ, start):
        start("200 OK", [])
        return [asyncio.run(asyncio.sleep(0, b"slept"))]

    async def visit():
        return await asyncio.sleep(0.001, Client(app).fetch("/").body)

    assert asyncio.run(visit()) == b"slept"


def test_a_body_ends_at_its_content_length():
    assert Client(Recorder({"/": (200, [("Content-Length", "5")], repeat(b"abc"))})).fetch("/").body == b"abcab"


def test_a_body_that_is_shorter_than_its_content_length_is_an_error():
    client = Client(Recorder({"/": (200, [("Content-Length", "9")], b"half")}))
    assert client.fetch("/", method="HEAD").status == 200
    with pytest.raises(RequestError, match="4 bytes, and a Content-Length of 9"):
        client.fetch("/")
