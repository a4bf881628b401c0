import pytest
from ada_url import URL
from hypothesis import given
from hypothesis import strategies as st

from tests.dom.syntax.recorded import seeded
from wci_sim.dom import urls

BASE = "http://s.test/a/b?q"


@pytest.mark.parametrize(
    ("url", "charset", "expected"),
    [
        (" ../c\n ", "UTF-8", "http://s.test/c"),
        ("x\0y\ud800", "UTF-8", "http://s.test/a/x%00y%EF%BF%BD"),
        ("/a|b?c|d#e|f", "UTF-8", "http://s.test/a%7Cb?c|d#e|f"),
        ("/é?é あ#é", "windows-1252", "http://s.test/%C3%A9?%E9%20%26%2312354%3B#%C3%A9"),
        ("#é?é", "windows-1252", "http://s.test/a/b?q#%C3%A9?%C3%A9"),
        ("ws://h/?é", "windows-1252", "ws://h/?%C3%A9"),
        ("http://[", "UTF-8", None),
    ],
)
def test_resolve(url, charset, expected):
    assert urls.resolve(url, BASE, charset) == expected


def test_is_valid():
    assert all(map(urls.is_valid, ["a:", "http://h", "http://a b/"]))
    assert not any(map(urls.is_valid, ["", "/a", "example.com", "http://", "x://a b", "http://h:99999"]))


def test_with_query_keeps_the_fragment():
    assert urls.with_query("http://h/?a#b?c", "") == "http://h/?#b?c"
    assert [urls.fragment(url) for url in ("a:b", "a:b#", "a:b#c#")] == [None, "", "c#"]


@seeded
@given(st.sampled_from(["", "https://", "x://", "mailto:", "ws://u:p@h:81"]), st.text("ab/.?#:@1"))
def test_parts_agree_with_the_parser(prefix, rest):
    url = urls.resolve(prefix + rest, BASE) or BASE
    parsed = URL(url)
    assert (urls.origin(url), urls.path(url), urls.query(url)) == (parsed.origin, parsed.pathname, parsed.search[1:])
