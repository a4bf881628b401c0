from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.net.apps import Recorder, redirect
from wci_sim.errors import OffSiteError
from wci_sim.net import Client

MASK = b"pw=********"


def test_body_is_masked_in_every_hop_but_sent_whole():
    app = Recorder({"/a": redirect("/b", 307)})
    client = Client(app)
    client.conceal([(b"pw=hunter2", MASK)])
    client.fetch("/a", method="POST", body=b"u=ann&pw=hunter2")
    assert [sent.body for sent in client.requests] == [b"u=ann&pw=********"] * 2
    assert app.last["body"] == b"u=ann&pw=hunter2"


def test_echoed_query_is_masked_in_the_log_and_in_errors():
    routes = {"/a": redirect("/b?next=%2Fa%3Fpw%3Dmy%2Bsecret"), "/b": redirect("http://other.test/?pw=my%20secret")}
    client = Client(Recorder(routes))
    client.conceal([(b"pw=my+secret", MASK)])
    with pytest.raises(OffSiteError) as raised:
        client.fetch("/a?pw=my+secret")
    assert "secret" not in f"{client.requests} {raised.value}"


def test_secret_that_begins_another():
    client = Client({})
    client.conceal([(b"pw=abc", MASK), (b"pw=abcdef", MASK)])
    assert client.redact("?pw=abcdef&pw=abc") == "?pw=********&pw=********"


def test_only_recent_secrets_are_kept():
    client = Client({})
    for number in range(200):
        client.conceal([(b"pw=%d." % number, MASK)])
    assert client.redact("pw=0. pw=150.") == "pw=0. pw=********"


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text("ab1F %+&=é\\/", min_size=1), st.sampled_from([quote, quote_plus]), st.integers(0, 2))
def test_any_encoding_of_a_password_is_masked(password, encode, depth):
    client = Client({})
    client.conceal([(f"pw={quote_plus(password)}".encode(), MASK)])
    echo = f"pw={encode(password)}"
    for _ in range(depth):
        echo = encode(echo)
    assert client.redact(f"/?{echo}&x=1") == "/?pw=********&x=1"
