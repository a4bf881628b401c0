import gzip
import tracemalloc
import zlib

import pytest

from tests.net.apps import Recorder, redirect
from wci_sim import limits
from wci_sim.clock import VirtualClock
from wci_sim.errors import LimitError, OffSiteError, RequestError, UsageError
from wci_sim.net import Client, SentRequest

FORM = "application/x-www-form-urlencoded"


@pytest.mark.parametrize(
    ("status", "method", "body"),
    [(301, "GET", b""), (302, "GET", b""), (303, "GET", b""), (307, "POST", b"a=1"), (308, "POST", b"a=1")],
)
def test_redirect_after_post(status, method, body):
    app = Recorder({"/form": redirect("done", status)})
    client = Client(app)
    response = client.fetch("/form", method="post", body=b"a=1", content_type=FORM)
    assert (response.url, response.status, response.method) == ("http://site.test/done", 200, method)
    assert (app.last["body"], app.last.get("CONTENT_TYPE")) == (body, FORM if body else None)
    assert client.requests == [
        SentRequest("POST", "http://site.test/form", status, FORM, b"a=1"),
        SentRequest(method, "http://site.test/done", 200, FORM if body else None, body),
    ]


@pytest.mark.parametrize(("location", "final"), [("/b", "/b#top"), ("/b#end", "/b#end"), ("/b#", "/b#")])
def test_fragment_is_carried_but_never_sent(location, final):
    app = Recorder({"/a": redirect(location)})
    assert Client(app).fetch("/a#top").url == f"http://site.test{final}"
    assert [seen["REQUEST_URI"] for seen in app.seen] == ["/a", "/b"]


def test_raw_bytes_in_a_location_are_percent_encoded():
    app = Recorder({"/a": redirect("/caf\xc3\xa9?q=\xe9")})
    assert Client(app).fetch("/a").url == "http://site.test/caf%C3%A9?q=%E9"


def test_redirect_without_a_location_is_a_page():
    assert Client(Recorder({"/": (302, [], b"here")})).fetch("/").body == b"here"


def test_redirect_loop_stops():
    app = Recorder({"/": redirect("/")})
    with pytest.raises(RequestError, match="redirects"):
        Client(app).fetch("/")
    assert len(app.seen) == limits.REDIRECTS + 1


@pytest.mark.parametrize(
    "url",
    [
        "http://other.test/",
        "//other.test/",
        "/\\other.test/",
        "https://site.test/",
        "http://site.test:81/",
        "http://site.test@other.test/",
        "http://sub.site.test/",
        "mailto:a@site.test",
        "blob:http://site.test/1",
    ],
)
def test_nothing_is_sent_off_site(url):
    app = Recorder({"/out": redirect(url)})
    client = Client(app)
    assert not client.allows(url)
    with pytest.raises(OffSiteError):
        client.fetch(url)
    assert app.seen == []
    with pytest.raises(OffSiteError, match="/out redirects to"):
        client.fetch("/out")
    assert len(app.seen) == 1


def test_allowed_origins_are_served_by_the_same_app():
    app = Recorder({"/out": redirect("https://pay.test:8443/x")})
    Client(app, allow_origins=["HTTPS://Pay.test:8443/"]).fetch("/out", headers={"Authorization": "Bearer t"})
    assert (app.last["HTTP_HOST"], app.last["wsgi.url_scheme"]) == ("pay.test:8443", "https")
    assert ["HTTP_AUTHORIZATION" in seen for seen in app.seen] == [True, False]


@pytest.mark.parametrize("options", [{"base_url": "shop.test"}, {"allow_origins": ["*"]}, {"base_url": "http://"}])
def test_origins_must_be_urls(options):
    with pytest.raises(UsageError, match="not an http"):
        Client({}, **options)


@pytest.mark.parametrize(
    ("site", "cause"),
    [(3, "not int"), ("no/such/folder", "no such file"), ("<p>hi", "looks like HTML"), (lambda: None, "call it first")],
)
def test_what_is_not_a_site_is_named(site, cause):
    with pytest.raises(UsageError, match=cause):
        Client(site)


@pytest.mark.parametrize(
    "options", [{"headers": {"x": "a\r\nb: c"}}, {"content_type": "a\nb"}, {"method": "GET /"}, {"url": "http://["}]
)
def test_malformed_request_is_not_sent(options):
    app = Recorder()
    with pytest.raises(RequestError):
        Client(app).fetch(**{"url": "/"} | options)
    assert app.seen == []


def test_credentials_in_the_site_url_become_a_header_and_stay_out_of_urls():
    app = Recorder()
    client = Client(app, base_url="http://ann:p%40ss@site.test/")
    assert client.fetch("http://bob:x@site.test/a").url == client.requests[0].url == "http://site.test/a"
    assert (client.base_url, app.last["HTTP_AUTHORIZATION"]) == ("http://site.test/", "Basic YW5uOnBAc3M=")


def test_log_is_bounded_but_counts_everything():
    client = Client({})
    for number in range(limits.LOGGED_REQUESTS + 5):
        client.fetch(f"/{number}")
    client.fetch("/quiet", log=False)
    assert (len(client.requests), client.sent_count) == (limits.LOGGED_REQUESTS, limits.LOGGED_REQUESTS + 5)
    assert client.requests[0].url == "http://site.test/5"


def test_log_drops_old_uploads():
    client = Client({})
    upload = bytes(limits.PAGE_BYTES // 2)
    for _ in range(6):
        client.fetch("/", method="POST", body=upload)
    assert len(client.requests) == 3


def test_fork_has_its_own_cookies_and_log():
    app = Recorder({f"/{value}": (200, [("Set-Cookie", f"who={value}")], b"") for value in "ab"})
    client = Client(app)
    client.fetch("/a")
    fork = client.fork(VirtualClock())
    assert fork.cookies.script_view("http://site.test/") == "who=a"
    fork.fetch("/b")
    assert [each.cookies.script_view("http://site.test/") for each in (client, fork)] == ["who=a", "who=b"]
    assert (len(client.requests), len(fork.requests), client.sent_count, fork.sent_count) == (1, 2, 1, 2)
    client.close()
    assert fork.fetch("/a").status == 200
    with pytest.raises(UsageError, match="closed"):
        client.fetch("/a")


@pytest.mark.parametrize(
    ("coding", "compress"),
    [
        ("gzip", gzip.compress),
        ("gzip", lambda body: gzip.compress(body) + b"\n"),
        ("deflate", zlib.compress),
        ("deflate", lambda body: zlib.compress(body, wbits=-15) + b"\r\n"),
        ("deflate, x-gzip", lambda body: gzip.compress(zlib.compress(body))),
        ("utf-8", bytes),
    ],
)
def test_content_encoding(coding, compress):
    body = b"hi" * 600_000
    assert Client(Recorder({"/": (200, [("Content-Encoding", coding)], compress(body))})).fetch("/").body == body


@pytest.mark.parametrize("coding", ["gzip", "br"])
def test_undecodable_body_is_an_error(coding):
    with pytest.raises(RequestError, match=r"site\.test"):
        Client(Recorder({"/": (200, [("Content-Encoding", coding)], b"plain")})).fetch("/")


def test_compressed_body_that_expands_without_end_is_refused_in_bounded_memory():
    bomb = gzip.compress(gzip.compress(bytes(3 * limits.PAGE_BYTES), 1))
    client = Client(Recorder({"/": (200, [("Content-Encoding", "gzip, gzip")], bomb)}))
    tracemalloc.start()
    try:
        with pytest.raises(LimitError):
            client.fetch("/")
        assert tracemalloc.get_traced_memory()[1] < 2 * limits.PAGE_BYTES
    finally:
        tracemalloc.stop()
