import time
from email.utils import formatdate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.net.apps import Recorder
from wci_sim.clock import VirtualClock
from wci_sim.net import Client, CookieJar

WWW = "https://www.shop.test"
ORIGINS = [
    "https://shop.test",
    "https://a.www.shop.test",
    "http://www.shop.test",
    "https://other.test",
    "http://localhost",
    "https://shop.co.uk",
]


class Browser:
    def __init__(self):
        self.app = Recorder()
        self.client = Client(self.app, base_url=WWW, allow_origins=ORIGINS)

    def receive(self, *lines, url="/", headers=()):
        self.app.default = (200, [*(("Set-Cookie", line) for line in lines), *headers], b"")
        self.client.fetch(url)
        self.app.default = (200, [], b"")

    def sent(self, url="/", **options):
        self.client.fetch(url, **options)
        return self.app.last.get("HTTP_COOKIE", "")


@pytest.fixture
def browser():
    return Browser()


@pytest.mark.parametrize(
    ("line", "set_at", "read_at", "sent"),
    [
        (" a = 1 2 ", "/", "/", "a=1 2"),
        ('a="x;y"', "/", "/", 'a="x'),
        ("bare", "/", "/", "bare"),
        ("=", "/", "/", ""),
        ("=a=b", "/", "/", ""),
        ("a=1\t2", "/", "/", ""),
        ("a=1; Domain=.", "/", "/", ""),
        ("__Host-a=1; Secure; Path=/; Domain=localhost", "http://localhost/", "http://localhost/", ""),
        ("a=\x01", "/", "/", ""),
        pytest.param("a=" + "x" * 4096, "/", "/", "", id="too long"),
        ("a=1", "/", "https://a.www.shop.test/", ""),
        ("a=1; Domain=.SHOP.test", "/", "https://a.www.shop.test/", "a=1"),
        ("a=1; Domain=shop.test", "/", "https://shop.test/", "a=1"),
        ("a=1; Domain=test", "/", "/", ""),
        ("a=1; Domain=co.uk", "https://shop.co.uk/", "https://shop.co.uk/", ""),
        ("a=1; Domain=other.test", "/", "https://other.test/", ""),
        ("a=1; Domain=hop.test", "/", "/", ""),
        ("a=1", "/dir/page?x=/y/z", "/dir", "a=1"),
        ("a=1", "/dir/page", "/", ""),
        ("a=1; Path=/dir", "/", "/dir/x", "a=1"),
        ("a=1; Path=/dir", "/", "/directory", ""),
        ("a=1; Secure", "/", "http://www.shop.test/", ""),
        ("a=1; Secure", "http://www.shop.test/", "/", ""),
        ("a=1; Secure", "http://localhost/", "http://localhost/", "a=1"),
        ("a=1; SameSite=None", "/", "/", ""),
        ("__Secure-a=1", "/", "/", ""),
        ("__Host-a=1; Secure", "/", "/", ""),
        ("__host-a=1; Secure; Path=/; Domain=shop.test", "/", "/", ""),
        ("__Host-a=1; Secure; Path=/", "/", "/", "__Host-a=1"),
        ("a=1; Expires=Thu, 01-Jan-70 00:00:01 GMT", "/", "/", ""),
        ("a=1; Expires=Thu, 31 Feb 1970 00:00:00 GMT", "/", "/", "a=1"),
        ("a=1; Max-Age=5; Expires=Thu, 01 Jan 1970 00:00:00 GMT", "/", "/", "a=1"),
        ("a=1; Max-Age=soon", "/", "/", "a=1"),
    ],
)
def test_which_cookies_are_sent(browser, line, set_at, read_at, sent):
    browser.receive(line, url=set_at)
    assert browser.sent(read_at) == sent


def test_order_replacement_and_deletion(browser):
    browser.receive("a=1", "b=1", "c=1", "d=1", "deep=1; Path=/x")
    browser.receive("a=2", "b=1", "c=; Max-Age=0")
    assert browser.sent("/x") == "deep=1; b=1; d=1; a=2"


def test_expiry_runs_on_the_injected_clock(browser):
    browser.receive("age=1; Max-Age=60", f"date=1; Expires={formatdate(time.time() + 100)}")
    browser.receive(f"signed_out=1; Expires={formatdate(time.time() - 3600)}")
    browser.receive("skewed=1; Expires=1 Jan 2020 00:03:00", headers=[("Date", "Wed, 01 Jan 2020 00:00:00 GMT")])
    for left in ["age=1; date=1; skewed=1", "date=1; skewed=1", "skewed=1", ""]:
        assert browser.sent() == left
        browser.client.clock.sleep(60)


def test_same_site(browser):
    browser.receive("s=1; SameSite=Strict", "l=1; SameSite=Lax", "n=1; SameSite=None; Secure", "unsaid=1")
    assert browser.sent(method="POST", referrer="https://shop.test/") == "s=1; l=1; n=1; unsaid=1"
    assert browser.sent(referrer="https://other.test/") == "l=1; n=1; unsaid=1"
    assert browser.sent(method="POST", referrer="https://other.test/") == "n=1; unsaid=1"
    browser.client.clock.sleep(121)
    assert browser.sent(method="POST", referrer="http://www.shop.test/") == "n=1"


def test_insecure_origin_leaves_secure_cookies_alone(browser):
    browser.receive("a=1; Secure")
    browser.receive("a=2", url="http://www.shop.test/")
    assert browser.sent() == "a=1"


def test_scripts_neither_see_nor_replace_http_only_cookies(browser):
    browser.receive("id=1; HttpOnly")
    for text in ["id=2", "new=1; HttpOnly", "name=é"]:
        browser.client.cookies.set_from_script(f"{WWW}/", text)
    assert browser.client.cookies.script_view(f"{WWW}/") == "name=é"
    assert browser.sent() == "id=1; name=\xc3\xa9"
    assert browser.client.cookies.script_view("about:blank") == ""


def test_jar_is_bounded(browser):
    browser.receive(*(f"c{number}=1" for number in range(200)))
    assert [cookie.name for cookie in browser.client.cookies] == [f"c{number}" for number in range(20, 200)]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from(["; Expires=", "; Max-Age=", "; Domain=", "; Path=", "9" * 400, "=", "\n"]) | st.text())
)
def test_any_line_leaves_a_header_that_can_be_sent(parts):
    browser = Browser()
    browser.client.cookies.set_from_script(f"{WWW}/", "".join(parts))
    assert not {*b"\r\n\0"} & {*browser.sent().encode("latin-1")}


@pytest.mark.parametrize(("suffix", "is_shared"), [("github.io", False), ("pvt.k12.ma.us", False), ("shop.test", True)])
def test_no_cookie_is_set_for_a_public_suffix(suffix, is_shared):
    jar = CookieJar(VirtualClock())
    jar.set_from_script(f"https://a.{suffix}/", f"id=1; Domain={suffix}")
    assert bool(jar.script_view(f"https://b.{suffix}/")) == is_shared
