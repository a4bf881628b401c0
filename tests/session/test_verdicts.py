"""`assert_ok`, `replay` and `wci-sim run` judge a step alike."""

import json

import pytest
from click.testing import CliRunner

from wci_sim import Session, run_agent
from wci_sim.cli import main
from wci_sim.pytest_plugin import assert_ok
from wci_sim.session import DivergenceError, replay

PAGE = b"""<a data-wci-id=fine href=/200>Go</a> <a data-wci-id=gone href=/404>Go</a>
<a data-wci-id=boom href=/500>Go</a>
<button data-wci-id=save onclick="fetch('/500', {method: 'POST'})">Save</button>
<button data-wci-id=forbidden onclick="fetch('/200').then(() => fetch('/403'))">Save</button>
<button data-wci-id=throw onclick="missing()">Save</button> <a data-wci-id=broken href=/broken>Go</a>
<a data-wci-id=tracked href=/tracked>Go</a>"""
PAGES = {"/": PAGE, "/broken": b"<script src=/404></script>", "/tracked": b"<script src=//other.test/a.js></script>"}


def app(environ, start):
    path = environ["PATH_INFO"]
    status = "200" if path in PAGES else path[1:] if path[1:].isdigit() else "404"
    start(f"{status} So", [("Content-Type", "text/html")])
    return [PAGES.get(path, b"")]


@pytest.mark.parametrize(
    ("node", "why"),
    [
        ("fine", None),
        ("tracked", None),
        ("nothing", "failed with NODE_NOT_FOUND"),
        ("gone", "led to http://site.test/404, which answered 404"),
        ("boom", "which answered 500"),
        ("save", "caused a failed request: POST http://site.test/500 answered 500"),
        ("forbidden", "GET http://site.test/403 answered 403"),
        ("throw", "caused a script error: .*missing"),
        ("broken", "GET http://site.test/404 answered 404"),
    ],
)
def test_one_rule(node, why):
    step = {"nodeId": node, "action": "click"}
    ran = CliRunner().invoke(main, ["run", f"{__name__}:app", "-", "--scripts"], input=json.dumps(step))
    assert ran.exit_code == (1 if why else 0), ran.output
    with Session(app, scripts=True) as session:
        session.open()
        if why is None:
            assert_ok(session.dispatch(step))
            return replay([step], app, scripts=True)
        with pytest.raises(AssertionError, match=why):
            assert_ok(session.dispatch(step))
    with pytest.raises(DivergenceError, match=why):
        replay([step], app, scripts=True)
    return None


def test_a_result_has_the_problems_of_its_own_step_only():
    with Session(app, scripts=True) as session:
        assert [each.kind for each in session.open("/tracked").problems] == ["unsupported"]
        with pytest.raises(AssertionError, match="the step caused a failed request"):
            assert_ok(session.open("/broken"))
        session.open()
        problem = {"kind": "request", "message": "POST http://site.test/500 answered 500"}
        assert session.click("save").to_dict()["problems"] == [problem]
        assert "problems" not in session.click("gone").to_dict()


def test_an_interrupted_step_is_in_the_trace():
    def interrupted(environ, start):
        if environ["PATH_INFO"] == "/200":
            raise KeyboardInterrupt
        return app(environ, start)

    session = Session(interrupted)
    session.open()
    for step in (lambda: session.click("fine"), lambda: session.open("/200")):
        with pytest.raises(KeyboardInterrupt):
            step()
        assert list(session.trace)[-1]["outcome"]["raised"] == "KeyboardInterrupt"


def test_what_fails_while_time_passes_is_told_of():
    page = "<button data-wci-id=save onclick=\"setTimeout(() => fetch('/gone'), 500)\">Save</button>"
    site = {"/": page, "/wci.txt": "Rate-Limit-Actions: 1/s"}
    with Session(site, scripts=True) as session:
        session.open()
        assert_ok(session.click("save"))
        with pytest.raises(AssertionError, match="/gone answered 404"):
            assert_ok(session.wait(1))
        assert_ok(session.wait(1))

        assert_ok(session.click("save"))
        with pytest.raises(AssertionError, match="/gone answered 404"):
            assert_ok(session.click("save"))  # It waits for the site's rate.
        session.wait(1)

        transcript = run_agent(session, lambda messages: {"nodeId": "save", "action": "click"}, max_steps=2)
        assert "/gone answered 404" in transcript.turns[1].messages[2]["content"]
