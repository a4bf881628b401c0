"""A trace holds the user's JavaScript, without the secrets in it."""

import re

import pytest

from wci_sim import Session, UsageError, replay
from wci_sim.session.credentials import credentials_in

SITE = {"/": "<input type=password id=pw><p id=a8Xk2Lp9Qw7Zr4Tn5Yb3>Hello"}


@pytest.mark.parametrize(
    ("code", "secret"),
    [
        ("localStorage.setItem('access_token', '%s')", "sesame"),
        ("window.config = {apiKey: \"%s\", theme: 'dark'}", "open-sesame"),
        ("globalThis.password = `%s`", "admin"),
        ("document.cookie = 'sessionid=%s; path=/'", "k3j4h5"),
        ("fetch('/', {headers: {Authorization: 'Bearer %s'}})", "open.sesame"),
        ("fetch('/?token=%s&page=2')", "sesame"),
        ("const SECRET_KEY  = '%s'", "sesame"),
        (r'localStorage.user = "{\"token\":\"%s\"}"', "sesame"),
        ("window.start = ['%s']", "Zz1Hh7Yq0Bm5Xc3Vu6Jd"),
        ("window.api = 'https://ann:%s@api.test/'", "sesame"),
    ],
)
@pytest.mark.parametrize("is_init", [False, True])
def test_a_credential_is_withheld_and_given_again(code, secret, is_init):
    with Session(SITE, scripts=True, init_scripts=[code % secret] * is_init) as session:
        session.open()
        session.evaluate("0" if is_init else code % secret)
    text = session.trace.to_jsonl()
    assert secret not in text
    [name] = re.findall(r"\{\{password:(.+?)\}\}", text)
    replay(session.trace, SITE, passwords={name: secret})
    with pytest.raises(UsageError, match=f"need a password for {name}"):
        replay(session.trace, SITE)


def test_any_secret_that_the_session_knows_is_filled_in_as_a_string():
    with Session(SITE, scripts=True, init_scripts=["word = 'it\\'s 42!'"]) as session:
        session.secrets.add("it's 42!")
        session.open()
        session.evaluate("document.body.append(word.length)")
    assert "42!" not in session.trace.to_jsonl()
    replay(session.trace, SITE, passwords={"script": "it's 42!"})


@pytest.mark.parametrize(
    "code",
    [
        "fetch('/orders/3f2b8c1e-9a4d-4e7b-8c21-5d6f7a8b9c0d', {credentials: 'include'})",
        "show('3f2b8c1e-9a4d-4e7b-8c21-5d6f7a8b9c0d', {author: 'Ann', authenticated: 'yes'})",
        "document.cookie = 'consent=yes'; document.querySelector('input[type=password]')",
        "document.getElementById('a8Xk2Lp9Qw7Zr4Tn5Yb3')",
        "headers.token = `${token}`; ['password', 'email'].map(fill)",
        "rules = {token: 'keyword'};" * 200,
    ],
)
def test_other_strings_stay(code):
    assert credentials_in(code, lambda: SITE["/"]) == []


def test_a_credential_is_what_its_string_means():
    with Session(SITE, scripts=True) as session:
        session.open()
        session.evaluate(r"token = 'it\'s 42!'; document.body.append(token)")
        assert "42!" not in session.distil_outline()
