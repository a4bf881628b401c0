import re
import subprocess
import sys
from pathlib import Path

import pytest

SUITE = """
import pytest
from unittest.mock import create_autospec
from wci_sim import Session
from wci_sim.pytest_plugin import assert_ok
from wci_sim.session import replay

FIELDS = "<input data-wci-id=pw name=pw type=password><input data-wci-id=plain>"
PAGE = {"/": f"<form method=post data-wci-id=form>{FIELDS}</form>"}
SECRET = "hunter" + '2|"'
made = []

def test_fails(wci_session):
    session = wci_session(PAGE)
    made.append(session)
    session.open()
    assert_ok(session.fill("pw", SECRET))
    assert_ok(session.submit("form"))
    assert_ok(session.click("from"))

def test_password_in_a_plain_field(wci_session):
    session = wci_session(PAGE)
    session.open()
    session.fill("pw", SECRET)
    session.fill("plain", SECRET)
    replay(session.trace, {"/": "Closed"}, passwords={"pw": SECRET})

def test_closed():
    with pytest.raises(Exception, match="closed"):
        made[0].reload()

@pytest.fixture
def own():
    return Session(PAGE)

def test_error_page(own):
    own.open()
    assert_ok(own.navigate("form", "/gone"))

@pytest.fixture
def mock():
    return create_autospec(Session, instance=True)

def test_with_a_mock(mock):
    assert False

def test_with_a_patched_session(own):
    own.trace = None
    assert False

def test_of_an_ordinary_page(wci_session):
    assert not wci_session({"/": "<p>Sold out"}, annotate=True).open()

def test_before_any_page(wci_session):
    assert not wci_session(PAGE)
"""


PYTEST = ("-m", "pytest", "--disable-plugin-autoload", "-p", "wci_sim.pytest_plugin")


def python(*arguments, folder=None):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, cwd=folder).stdout


def test_a_failed_test_shows_its_sessions(tmp_path):
    (tmp_path / "test_suite.py").write_text(SUITE)
    output = python(*PYTEST, folder=tmp_path)
    for expected in (
        'click "from" failed with NODE_NOT_FOUND',
        'hint: The nearest ids are "form"',
        '{"nodeId": "from", "action": "click"} -> NODE_NOT_FOUND',
        "POST http://site.test/ -> 200\n    pw=********",
        "View of http://site.test/:",
        'navigate "form" led to http://site.test/gone, which answered 404',
        "View of http://site.test/gone:",
        "\n  Sold out\n",
        "7 failed, 1 passed",
    ):
        assert expected in output
    assert "hunter2" not in output
    pages = [Path(name).read_text() for name in re.findall("The page as it stood: (.*)", output)]
    assert len(pages) == 4
    assert "Sold out" in pages[-1]
    assert not any("hunter2" in page for page in pages)


LEAKS = """
import os
from wci_sim import Session
from wci_sim.session import replay

SECRET = os.environ["SECRET"]
FORM = b"<form method=post data-wci-id=form><input data-wci-id=pw name=pw type=password></form>"

def app(environ, start):
    if body := environ["wsgi.input"].read():
        check(body)
    start("200 OK", [("Content-Type", "text/html")])
    return [FORM]

def check(body):
    print(body)
    raise ValueError(body)

def test_the_app_raises():
    session = Session(app)
    session.open()
    session.fill("pw", SECRET)
    session.submit("form")

def test_pytest_cuts_a_long_one():
    session = Session(app)
    session.secrets.add(key := SECRET[:7] + "x" * 40)
    assert key == "another"

def test_no_page_is_open():
    Session(app).fill("pw", SECRET)

def test_another_password_is_missing():
    replay([{"nodeId": "pw", "action": "fill", "value": "{{password:other}}"}], app, passwords={"pw": SECRET})

def test_the_app_raises_in_a_replay():
    steps = [{"nodeId": "pw", "action": "fill", "value": "{{password:pw}}"}, {"nodeId": "form", "action": "submit"}]
    replay(steps, app, passwords={"pw": SECRET})
"""


@pytest.mark.parametrize("options", [[], ["--tb=long", "--showlocals"], ["--tb=native"]])
def test_tracebacks_show_no_password(tmp_path, monkeypatch, options):
    monkeypatch.setenv("SECRET", "hunter2 & co")
    (tmp_path / "test_leaks.py").write_text(LEAKS)
    output = python(
        "-m", "pytest", "--disable-plugin-autoload", "-p", "wci_sim.pytest_plugin", *options, folder=tmp_path
    )
    assert "5 failed" in output
    assert "ValueError: b'pw=********'" in output
    assert "hunter2" not in output


def test_the_plugin_loads_nothing_else():
    code = "import sys, pytest; old = set(sys.modules); import wci_sim.pytest_plugin; print(*sys.modules.keys() - old)"
    assert sorted(python("-c", code).split()) == ["wci_sim", "wci_sim.pytest_plugin"]
