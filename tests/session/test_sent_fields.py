"""Replay compares what each request sends."""

import json
import random
import time
import uuid
from base64 import b64encode, urlsafe_b64encode

import pytest
from itsdangerous import URLSafeTimedSerializer
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Route, WebSocketRoute

from tests.session.recordings import diff, recorded, taking_posts

PAY = {"nodeId": "pay", "action": "click"}
FORMS = ["method=get", "method=post", "method=post enctype=multipart/form-data", "method=post enctype=text/plain"]


def form(kind, value, name="total", more=""):
    fields = f"<input type=hidden name='{name}' value='{value}'>{more}"
    return taking_posts(f"<form action=/api {kind}>{fields}<button data-wci-id=pay>Pay</button></form>")


def script(body):
    code = f"fetch('/api', {{method: 'POST', body: {body}}})"
    return taking_posts(f"<button data-wci-id=pay>Pay</button><script>document.body.onclick = () => {code}</script>")


@pytest.mark.parametrize("kind", FORMS)
@pytest.mark.parametrize(("old", "new"), [("18", "0"), ("18", ""), ("a b", "a+b"), ("é", "è"), ("18", "18 ")])
def test_a_form_that_sends_another_value_is_noticed(kind, old, new):
    steps = recorded(form(kind, old), PAY)
    assert not diff(steps, form(kind, old))
    assert diff(steps, form(kind, new))
    assert diff(steps, form(kind, old, name="sum"))
    assert diff(steps, form(kind, old, more="<input type=hidden name=admin>"))


def test_the_diff_names_the_field():
    assert diff(recorded(form(FORMS[1], 18), PAY), form(FORMS[1], 0)) == ["- sent: total=18", "+ sent: total=0"]
    assert not diff(recorded(form(FORMS[1], 18), PAY), form(FORMS[1], 0), ignore=r"total=\d+")


@pytest.mark.parametrize(
    ("old", "new", "sign"),
    [
        ("JSON.stringify({items: [{n: 2}]})", "JSON.stringify({items: [{n: 3}]})", "+ sent: items[0].n=3"),
        ("JSON.stringify({n: 2})", "JSON.stringify({n: '2'})", '+ sent: n="2"'),
        ("JSON.stringify({n: []})", "JSON.stringify({n: {}})", "+ sent: n={}"),
        ("'[0.10000000000000001]'", "'[0.10000000000000002]'", "+ sent: [0]=0.10000000000000002"),
        ("JSON.stringify(['\\ud800', 1])", "JSON.stringify(['\\ud800', 2])", "+ sent: [1]=2"),
        ("'['.repeat(9e3) + 1", "'['.repeat(9e3) + 2", "+ sent: …[[["),
        ("'<a>1</a>'", "'<a>2</a>'", "+ sent: <a>2</a>"),
        ("'{\"n\": 1'", "'{\"n\": 2'", '+ sent: {"n": 2'),
        ("'n=1'", "new URLSearchParams('n=1')", "+ sent: POST /api application/x-www-form-urlencoded"),
        ("'n=1'", "null", "- sent: n=1"),
        ("new Uint8Array([255, 1])", "new Uint8Array([255, 2])", "+ sent: 2 bytes"),
        ("'x'.repeat(5e4) + 1", "'x'.repeat(5e4) + 2", "+ sent: xxx"),
        ("JSON.stringify([...Array(3e4), 1])", "JSON.stringify([...Array(3e4), 2])", "+ sent: and "),
    ],
)
def test_a_script_that_sends_another_body_is_noticed(old, new, sign):
    steps = recorded(script(old), PAY, scripts=True)
    assert not diff(steps, script(old), scripts=True)
    assert any(line.startswith(sign) for line in diff(steps, script(new), scripts=True))


def test_the_order_of_keys_and_fields_does_not_count_but_that_of_values_does():
    assert not diff(
        recorded(script("""'{"a":1,"b":2}'"""), PAY, scripts=True), script("""'{"b": 2, "a": 1}'"""), scripts=True
    )
    a, b, again = (f"<input type=hidden name={field}>" for field in ("a value=1", "b value=2", "a value=3"))
    steps = recorded(form(FORMS[1], 1, more=a + b + again), PAY)
    assert not diff(steps, form(FORMS[1], 1, more=b + a + again))
    assert diff(steps, form(FORMS[1], 1, more=again + b + a))


def test_an_id_that_the_page_shows_in_both_runs_must_be_sent_again():
    shown, other = uuid.uuid4(), uuid.uuid4()
    steps = recorded(form(FORMS[1], shown, more=f"Item {shown}"), PAY)
    assert diff(steps, form(FORMS[1], other, more=f"Item {shown}"))


@pytest.mark.parametrize("name", ["secretary", "annonce", "api_token", "password_expires"])
def test_a_field_is_not_overlooked_for_a_name_that_only_sounds_like_a_tokens(name):
    assert diff(recorded(form(FORMS[1], 31415926, name), PAY), form(FORMS[1], 27182818, name))


@pytest.mark.parametrize("kind", ["message/rfc822", "multipart/mixed; boundary=b", "text/plain; charset=odd"])
def test_a_file_of_any_type_is_told_by_its_bytes(kind):
    def sent(content):
        upload = {"nodeId": "file", "action": "upload", "value": {"name": "a", "content": content, "type": kind}}
        return recorded(form(FORMS[2], 1, more="<input type=file name=é data-wci-id=file>"), upload, PAY)[-1][
            "outcome"
        ]["sent"]

    assert sent(b"To: \xff\n\n--b\n")[-1].startswith('é=file "a"')
    assert sent(b"To: \xff\n\n--b\n") != sent(b"To: \xff\r\n\n--b\n")


def test_a_query_that_is_no_longer_escaped_is_noticed():
    page = "<a data-wci-id=pay href='/api?q=%s'>Pay</a>"
    assert diff(recorded(taking_posts(page % "a%26b=1"), PAY), taking_posts(page % "a&b=1"))


def test_a_file_is_told_by_its_name_type_and_digest():
    upload = {
        "nodeId": "file",
        "action": "upload",
        "value": {"name": "é.png", "content": b"\xff\r\n", "type": "image/png"},
    }
    steps = recorded(form(FORMS[2], 1, more="<input type=file name=art data-wci-id=file>"), upload, PAY)
    assert steps[-1]["outcome"]["sent"] == [
        "POST /api multipart/form-data",
        'art=file "é.png", image/png, 3 bytes, digest 1320b5dc13aa',
        "total=1",
    ]


def signed(data):
    return URLSafeTimedSerializer(str(random.random())).dumps(data)


def web_token(**claims):
    parts = [b'{"alg":"HS256"}', json.dumps(claims | {"exp": time.time() + 3600}).encode(), random.randbytes(32)]
    return ".".join(urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


@pytest.mark.parametrize("kind", FORMS[:3])
@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("csrf_token", lambda: signed(random.randbytes(20).hex())),
        ("authenticity_token", lambda: b64encode(random.randbytes(64)).decode()),
        ("_wpnonce", lambda: random.randbytes(5).hex()),
        ("form[_token]", lambda: random.randbytes(8).hex() + "." + signed(1)),
        ("state", lambda: signed({"id": random.randbytes(16).hex(), "total": 18})),
        ("grant", lambda: web_token(total=18)),
        ("key", lambda: uuid.UUID(bytes=random.randbytes(16), version=4)),
        ("at", lambda: int(time.time())),
    ],
)
def test_what_varies_by_itself_is_overlooked_until_it_is_missing(monkeypatch, kind, name, make):
    random.seed(0)
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000)
    steps = recorded(form(kind, make(), name), PAY)
    monkeypatch.setattr(time, "time", lambda: 1_843_456_789)
    assert not diff(steps, form(kind, make(), name))
    for broken in ("", "undefined", "0" * 32, "{{ csrf_token }}"):
        assert diff(steps, form(kind, broken, name))


@pytest.mark.parametrize("sign", [lambda total: signed({"total": total}), lambda total: web_token(total=total)])
def test_what_a_signed_token_says_is_compared(sign):
    assert diff(recorded(form(FORMS[1], sign(18)), PAY), form(FORMS[1], sign(10)))


@pytest.mark.parametrize("kind", FORMS)
@pytest.mark.parametrize("password", ["hunter 2&é", "x"])
def test_a_password_is_not_written_and_another_replays(kind, password):
    site = form(kind, 1, more="<input type=password name=word data-wci-id=pw>")
    steps = recorded(site, {"nodeId": "pw", "action": "fill", "value": password}, PAY)
    assert "word=********" in json.dumps(steps[-1])
    assert not diff(steps, site, passwords={"pw": "open sesame"})


@pytest.mark.parametrize("name", ["csrfmiddlewaretoken", "password_hash", "refresh_token"])
def test_a_token_or_a_hash_of_a_password_is_not_written(name):
    steps = recorded(form(FORMS[1], "5f4dcc3b5aa765d61d8327deb882cf99", name), PAY)
    assert steps[-1]["outcome"]["sent"][1:] == [f"{name}=********"]


def with_headers(headers):
    return script(f"null, headers: {headers}")


@pytest.mark.parametrize(
    ("old", "new", "sign"),
    [
        ("{'X-Shop': 'north'}", "{'X-Shop': 'south'}", "+ headers: POST /api x-shop: south"),
        ("{Accept: 'application/json'}", "{}", "- headers: POST /api accept: application/json"),
        ("{Authorization: 'Bearer open-sesame'}", "{}", "- headers: POST /api authorization: Bearer ********"),
        ("{'X-CSRF-Token': 'a'}", "{'X-CSRF-Token': undefined}", "+ headers: POST /api x-csrf-token: undefined"),
    ],
)
def test_a_script_that_sets_other_headers_is_noticed(old, new, sign):
    steps = recorded(with_headers(old), PAY, scripts=True)
    assert not diff(steps, with_headers(old), scripts=True)
    assert sign in diff(steps, with_headers(new), scripts=True)


def test_a_headers_credential_and_tracing_are_not_written():
    headers = "{'X-Api-Key': 'open-sesame', Authorization: 'open sesame', baggage: 'sesame=0.1'}"
    assert "sesame" not in json.dumps(recorded(with_headers(headers), PAY, scripts=True))


def test_another_message_over_a_websocket_is_noticed():
    async def listen(socket):
        await socket.accept()
        async for _ in socket.iter_text():
            pass

    def site(total):
        page = f"""<script>ws = new WebSocket('/ws')</script>
        <button data-wci-id=pay onclick='ws.send(JSON.stringify({{total: {total}}}))'>Pay</button>"""
        return Starlette(routes=[Route("/", lambda request: HTMLResponse(page)), WebSocketRoute("/ws", listen)])

    steps = recorded(site(18), PAY, scripts=True)
    assert not diff(steps, site(18), scripts=True)
    assert diff(steps, site(0), scripts=True) == ["- sent: total=18", "+ sent: total=0"]
