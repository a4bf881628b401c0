"""Back, refreshes and answers that leave the page in place, as Chromium has them."""

import pytest

from tests.net.apps import Recorder
from wci_sim import Session


def at_second_page(markup):
    session = Session({"/": "<a data-wci-id=go href=/b>B</a>", "/b": markup, "/c": "C"})
    session.open()
    session.click("go")
    return session


def test_back_undoes_a_move_within_the_page():
    session = at_second_page("<a data-wci-id=go href=#x>X</a><p id=x>")
    session.click("go")
    twin = session.fork()
    assert [session.back().url, session.back().url] == ["http://site.test/b", "http://site.test/"]
    assert twin.back().url == "http://site.test/b"
    assert twin.document.query_selector(":target") is None


def test_a_link_to_the_same_page_adds_nothing_to_the_history():
    session = at_second_page("<a data-wci-id=go href=/b>Again</a>")
    session.click("go")
    assert session.back().url == "http://site.test/"


@pytest.mark.parametrize(("seconds", "earlier"), [(0, "/"), (1, "/"), (2, "/b")])
def test_only_a_slow_refresh_leaves_its_page_in_the_history(seconds, earlier):
    session = at_second_page(f"<meta http-equiv=refresh content='{seconds};url=/c'>")
    session.wait(3)
    assert session.url == "http://site.test/c"
    assert session.back().url == f"http://site.test{earlier}"


def test_a_refresh_to_a_fragment_sends_nothing():
    session = at_second_page("<meta http-equiv=refresh content='0;url=#x'>")
    assert (session.url, session.request_count) == ("http://site.test/b#x", 2)


def test_not_modified_leaves_the_page_in_place():
    session = Session(Recorder({"/b": (304, [], b"")}))
    session.open()
    assert session.open("/b").status == 304
    assert session.url == "http://site.test/"


@pytest.mark.parametrize(("base_url", "names"), [("https://site.test", []), ("http://site.test", ["user"])])
def test_clear_site_data_signs_out_where_it_is_trusted(base_url, names):
    routes = {"/": (200, [("Set-Cookie", "user=1")], b""), "/out": (200, [("Clear-Site-Data", '"cookies"')], b"")}
    session = Session(Recorder(routes), base_url=base_url)
    session.open()
    session.open("/out")
    assert [cookie.name for cookie in session.cookies] == names


def test_a_reload_keeps_the_moves_within_the_page():
    session = at_second_page("<a data-wci-id=go href=#x>X</a>")
    session.click("go")
    session.reload()
    assert session.back().url == "http://site.test/b"
