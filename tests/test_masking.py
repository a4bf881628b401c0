import html
import json
from base64 import b64encode, urlsafe_b64encode
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wci_sim import Session, limits
from wci_sim.errors import UsageError
from wci_sim.forks import forked
from wci_sim.masking import Secrets


def knowing(*values, page=""):
    secrets = Secrets()
    for value in values:
        secrets.add(value, "field", lambda: page)
    return secrets


ESCAPINGS = [
    quote,
    quote_plus,
    html.escape,
    lambda text: json.dumps(text)[1:-1],
    lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
    lambda text: repr(f"'\"{text}")[4:-1],
    lambda text: repr(f"'\"{text}".encode())[5:-1],
]


@given(st.text("ab1F %+&=é😀\\/\"'<;", min_size=3), st.lists(st.sampled_from(ESCAPINGS), max_size=3))
def test_a_secret_is_found_in_any_escaping(middle, escapings):
    echo = secret = f"x7{middle}7x"
    for escape in escapings:
        echo = escape(echo)
    assert knowing(secret).mask(f"50%25 &amp; \\n {echo} %41") == "50%25 &amp; \\n ******** %41"


SEPARATORS = st.sampled_from(["", "", "", *" -./_\xa0\u2009\n", " - ", " • ", "** **", " | "])


@given(
    st.sampled_from(["378282246310005", "3056 930902 5904", "4111.1111.1111.1111", "6759649826438453003"]),
    st.lists(SEPARATORS, min_size=18, max_size=18),
    st.lists(st.sampled_from(ESCAPINGS), max_size=1),
)
def test_a_card_number_is_found_in_any_groups(card, separators, escapings):
    first, *others = filter(str.isdigit, card)
    echo = first + "".join(map(str.__add__, separators, others))
    for escape in escapings:
        echo = escape(echo)
    others = "2026-01-01 10:00:00, 3782 0005"
    assert knowing(card).mask(f"{others} {echo} 09/28") == f"{others} ******** 09/28"


@pytest.mark.parametrize("encode", [b64encode, urlsafe_b64encode])
@pytest.mark.parametrize("user", ["", "a:", "an:", "ann:"])
def test_base64_is_found_wherever_the_secret_begins(user, encode):
    code = encode(f"{user}hu>>ter??2".encode()).decode()
    masked = knowing("hu>>ter??2").mask(f"Basic {quote(code)}")
    assert masked.startswith(f"Basic {code[: len(user)]}")
    assert masked.replace("%3D", "").endswith("********")
    assert len(masked.replace("%3D", "")) <= len("Basic ********") + len(user) * 4 // 3


@pytest.mark.parametrize(
    ("secret", "text", "masked"),
    [
        (
            "password",
            '/password/reset type=password "pw": "password"',
            '/password/reset type=password "pw": "********"',
        ),
        ("admin", "user=admin&field=admin", "user=admin&field=********"),
        ("shop", "Back to the shop", "Back to the shop"),
        ("sunny", "A sunny day. You typed sunny. /sunny", "A sunny day. You typed ********. /sunny"),
        ("sunshine", "sunshine is weak", "******** is weak"),
        ("123", "qty=123&field=123&field=1234", "qty=123&field=********&field=1234"),
        ("482193", "Code 482193 for order 14821930", "Code ******** for order 14821930"),
        ("4111111111111111", "4111 1111 1111 1111, 4111-1111-1111-1111", "********, ********"),
        ("4111 1111 1111 1111", "4111111111111111", "********"),
        ("1234", b64encode(b"1234").decode(), "********"),
    ],
)
def test_a_short_or_common_secret_is_masked_only_where_it_is_meant(secret, text, masked):
    assert knowing(secret, page="<a href=/shop>").mask(text) == masked


def test_a_short_secret_is_masked_under_the_key_that_a_script_sends_it_by():
    secrets = knowing("admin")
    secrets.notice_sent('{"user": "admin", "password": "admin"}')
    secrets.notice_sent("/in?key=admin")
    assert secrets.mask("user=admin&key=admin") == "user=admin&key=********"


def test_a_secret_that_begins_another_leaves_nothing_of_it():
    assert knowing("hunter2", "hunter2345").mask("hunter2345 hunter2") == "******** ********"


def test_forks_learn_apart():
    parent = knowing("first-1")
    child = forked(parent)
    child.add("second-2")
    parent.add("third-3")
    assert parent.mask("first-1 second-2 third-3") == "******** second-2 ********"
    assert child.mask("first-1 second-2 third-3") == "******** ******** third-3"


def test_very_many_secrets_are_all_found_up_to_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "SECRETS", 1000)
    values = [f"{number}-secret" for number in range(1001)]
    assert knowing(*values[:1000]).mask(" ".join(values[:1000])) == " ".join(["********"] * 1000)
    assert knowing(*values).mask("1-secret 1000-secret") == "1-secret ********"


@pytest.mark.parametrize("site", ["ann:hunter2@example.test", "ftp://ann:hunter2#1@example.test", "ann:hunter2 x@a/b"])
def test_an_error_about_a_mistyped_site_leaves_out_its_password(site):
    with pytest.raises(UsageError) as raised:
        Session(site)
    assert "hunter2" not in str(raised.value)


def test_json_stays_json_where_a_secret_is_a_number():
    secrets, groups = knowing("378282246310005", "482193"), [3782, 822463, 10005]
    state = {"card": 378282246310005, "groups": [groups, list(map(str, groups))], "other": [1, 2], "note": '"*'}
    assert secrets.mask_json(state) == state | {"card": "********", "groups": ["********"] * 2}
    masked = json.loads(secrets.mask_encoded_json(json.dumps(state | {"code": -482193.5})))
    assert masked == state | {"card": "********", "groups": [["********"]] * 2, "code": "********"}
