import pytest

from tests.scripts.helpers import logged, paths, text_of
from wci_sim.errors import UsageError
from wci_sim.scripts import engine

COUNTER = """<input id=step value=1><button id=add></button><p id=total></p><a id=away href=/next></a><script>
    let count = 0;
    const loose = document.createElement("b"), other = new DOMParser().parseFromString("<i>i</i>", "text/html");
    const bus = new EventTarget();
    bus.addEventListener("added", () => (total.textContent = loose.title + other.body.textContent));
    add.addEventListener("click", () => { loose.title = count += +step.value; bus.dispatchEvent(new Event("added")) });
    fetch("/other").then(() => localStorage.setItem("fetched", "yes"));
    setTimeout(() => console.log("timer", count, Math.random()), 1000);
</script>"""


def test_forks_go_their_own_ways_and_send_nothing_again(visit):
    session = visit(COUNTER)
    session.click("add")
    fork = session.fork()
    fork.document.get_element_by_id("step").value = "10"
    fork.click("add")
    session.click("add")
    second = fork.fork()
    second.click("add")
    assert [text_of(each, "total") for each in (session, fork, second)] == ["2i", "11i", "21i"]
    assert paths(second) == paths(session) == ["/", "/other"]
    assert second.scripts.errors == []


def test_the_first_of_two_twins_to_run_plays_nothing_again(visit, monkeypatch):
    session = visit(COUNTER)
    sent, write = [], engine._Process.write
    monkeypatch.setattr(engine._Process, "write", lambda *given: (sent.extend(given[0]._unsent), write(*given)))
    latest = session
    for _ in range(3):
        latest = latest.fork()
        latest.click("add")
    assert b"Q1\n" not in sent
    session.click("add")
    assert b"Q1\n" in sent
    assert (text_of(latest, "total"), text_of(session, "total")) == ("3i", "1i")


def test_a_fork_keeps_timers_and_the_random_sequence(visit):
    session = visit(COUNTER)
    session.wait(0.5)
    fork = session.fork()
    fork.wait(0.5)
    assert logged(session) == []
    session.wait(0.5)
    assert logged(fork) == logged(session) != []


def test_a_fork_has_its_own_storage(visit):
    session = visit("<b id=b onclick='localStorage.n = +(localStorage.n ?? 0) + 1'></b>")
    session.click("b")
    session.fork().click("b")
    assert session.scripts.local_storage == {"http://site.test": {"n": "1"}}


def test_more_forks_than_live_contexts_all_work(visit, monkeypatch):
    monkeypatch.setattr(engine, "PROCESS_LOAD", 2)
    session = visit(COUNTER)
    forks = [session.fork() for _ in range(4)]
    for fork in forks * 2:
        fork.click("add")
    assert {text_of(fork, "total") for fork in forks} == {"2i"}


def test_pages_that_take_turns_spread_over_processes_and_are_not_played_again(visit, monkeypatch):
    monkeypatch.setattr(engine, "PROCESS_LOAD", 4)
    engine.end_processes()
    sessions = [visit(COUNTER) for _ in range(6)]
    for session in sessions * 2:
        session.click("add")
    sent, write = [], engine._Process.write
    monkeypatch.setattr(engine._Process, "write", lambda *given: (sent.extend(given[0]._unsent), write(*given)))
    for session in sessions:
        session.click("add")
    assert {text_of(session, "total") for session in sessions} == {"3i"}
    assert b"Q1\n" not in sent


def test_back_finds_the_scripts_as_they_were_and_reload_starts_them_again(visit):
    session = visit(COUNTER + "<script>onpageshow = (event) => console.log(event.persisted)</script>")
    session.click("add")
    session.click("away")
    fork = session.fork()
    for each in (session, fork):
        each.back()
        each.click("add")
        assert text_of(each, "total") == "2i"
    session.reload()
    session.click("add")
    assert text_of(session, "total") == "1i"
    assert logged(session) == ["false", "true", "false"]


def test_a_fork_in_the_middle_of_a_script_is_refused(visit):
    session = visit("<b id=outer onclick='inner.click()'></b><b id=inner></b>")
    session.on("#inner", "click", lambda event: session.fork())
    with pytest.raises(UsageError, match="while one of its page's scripts is running"):
        session.click("outer")


def test_two_sessions_give_the_same_bytes(visit):
    page = """<script>
        setTimeout(() => console.log(new Date().toISOString(), performance.now(), new Date().getHours()), 1500);
        console.log(Math.random(), crypto.randomUUID())
    </script>"""
    first, second = visit(page), visit(page)
    assert logged(first) == logged(second)
    first.wait(2)
    assert logged(first)[1] == "2026-01-01T00:00:01.500Z 1500 0"
