import pytest

from tests.scripts.helpers import logged, paths
from wci_sim.scripts import workers

COUNTER = {"/w.js": "let n = 0; onmessage = () => postMessage([++n, Math.random()])"}
PAGE = """<button id=add onclick="worker.postMessage('')"></button><script>
    const worker = new Worker("/w.js"); worker.onmessage = ({ data }) => console.log(...data)</script>"""


def test_a_fork_has_its_own_worker_with_the_same_chance(visit):
    session = visit(PAGE, COUNTER)
    session.click("add")
    fork = session.fork()
    for each in (fork, session, fork):
        each.click("add")
    assert [line[0] for line in logged(fork)] == ["1", "2", "3"]
    assert logged(session) == logged(fork)[:2]
    assert paths(fork).count("/w.js") == 1


def test_a_worker_sleeps_while_its_page_is_left(visit):
    session = visit(PAGE, {"/w.js": COUNTER["/w.js"] + "; setInterval(console.log, 1000, 'tick')"})
    session.click("add")
    session.open("/next")
    session.wait(1.5)
    assert len(logged(session)) == 1
    session.back()
    session.click("add")
    assert [line[0] for line in logged(session)] == ["1", "t", "2"]


def test_an_error_in_a_worker_is_in_the_result_and_the_view(visit):
    session = visit(PAGE, {"/w.js": "\nonmessage = function fail() { missing() }"})
    assert "missing is not defined" in session.click("add").problems[0].message
    assert session.scripts.errors[0].stack == "    at fail (http://site.test/w.js:2:31)"
    assert "missing is not defined" in session.distil_outline()


def test_a_worker_is_held_to_the_policy_of_its_page(visit):
    page = PAGE + "<a href=/other data-wci-scope=admin id=admin>Admin</a>"
    session = visit(page, {"/w.js": "onmessage = () => fetch('/other')", "/wci.txt": "Deny-Scope: admin"})
    assert session.click("add").error.code == "SCOPE_DENIED"
    assert "/other" not in paths(session)


@pytest.mark.parametrize("code", ["for (let i = 0; i < 9; i++) new Worker('/w.js')", "new Worker('/w.js')"])
def test_a_page_has_only_so_many_workers(visit, monkeypatch, code):
    monkeypatch.setattr(workers, "WORKERS", 3)
    session = visit(f"<script>{code}</script>", {"/w.js": f"console.log('on'); {code}"})
    assert logged(session) == ["on"] * 3
    assert "a page may have 3" in session.scripts.errors[0].message


def test_endless_talk_only_takes_clock_time(visit):
    page = "<script>const w = new Worker('/w.js'); let n = 0; (w.onmessage = () => w.postMessage(++n))()</script>"
    session = visit(page, {"/w.js": "onmessage = () => postMessage(0)"})
    before = session.evaluate("n")
    session.wait(0.2)
    assert (session.evaluate("n") > before, session.scripts.errors) == (True, [])
