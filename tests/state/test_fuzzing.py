"""The fuzzer leaves the user's data as it was, and begins each example on the same."""

import gc
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from functools import partial
from pathlib import Path
from sqlite3 import connect as open_database
from wsgiref.simple_server import make_server

import pytest

from tests.state.notes import engine_app, filled_file, on_connection, on_engine, on_file, shown, wsgi_app
from wci_sim import Session, UsageError
from wci_sim.fuzz import fuzz, sandboxed, session_machine

KINDS = ["sqlite://", "sqlite:///", "sqlite+aiosqlite:///", "postgresql+psycopg", "postgresql+asyncpg"]
ADDED_TWICE = [{"nodeId": "add", "action": "click"}] * 2


@pytest.fixture
def url(request, tmp_path):
    if (kind := request.param).startswith("postgresql"):
        return request.getfixturevalue("postgres").replace("postgresql", kind)
    return kind + (str(tmp_path / "notes.db") if kind.endswith("///") else "")


def assert_finds_the_third_note(make_session, **options):
    """From one note, that takes exactly two clicks."""
    report = fuzz(make_session, examples=4, steps=8, **options)
    assert not report.obstacles
    posted, *opened_again = report.findings
    assert (posted.steps[-2:], posted.was_repeated) == (ADDED_TWICE, True)
    assert all("open" in each.steps[-1] and each.was_repeated for each in opened_again), "the page stays broken"


@pytest.mark.parametrize("gives_state", [False, True])
@pytest.mark.parametrize("url", KINDS, indirect=True)
def test_an_engines_data_is_left_as_it_was(url, gives_state, tmp_path, capsys):
    app, engine = engine_app(url, breaks_at=3)
    assert_finds_the_third_note(lambda: Session(app, state=engine if gives_state else None))
    assert not re.search(f"{tmp_path.name}|the database|neither", capsys.readouterr().err)
    with Session(app) as session:
        assert shown(session) == [1]
        session.click("add")
        assert shown(session) == [1, 2]


def test_with_state_the_set_up_runs_once(tmp_path):
    execute, posts = on_file(path := filled_file(tmp_path / "notes.db")), []

    def app(environ, start_response):
        posts.append(environ["QUERY_STRING"])
        return wsgi_app(execute, 3)(environ, start_response)

    assert_finds_the_third_note(lambda: Session(app, state=path), setup=[{"open": "/?set-up"}, {"open": "/"}])
    assert posts.count("set-up") == 1


@pytest.mark.parametrize("reset", ["sql", "remove", "copy", "new file"])
def test_a_factory_that_resets_the_data_keeps_working(reset, tmp_path):
    seed, paths = filled_file(tmp_path / "seed.db"), [filled_file(tmp_path / "notes.db")]
    on_file(paths[0])("delete from note")

    def make_session():
        if reset == "sql":
            on_file(paths[0])("drop table note")
        elif reset == "remove":
            paths[0].unlink()
        elif reset == "copy":
            shutil.copy(seed, paths[0])
        else:
            paths.append(tmp_path / f"{len(paths)}.db")
        return Session(engine_app(f"sqlite:///{paths[-1]}", breaks_at=3)[0])

    assert_finds_the_third_note(make_session)


def test_an_invariant_that_opens_the_file_sees_what_the_app_stored(tmp_path):
    app, _ = engine_app(f"sqlite:///{tmp_path}/notes.db")
    count = lambda: on_file(tmp_path / "notes.db")("select count(*) from note")[0][0]  # noqa: E731
    assert_finds_the_third_note(lambda: Session(app), invariants=[lambda session: count() < 3])
    assert count() == 1


def test_a_file_with_an_open_connection_is_restored_and_that_is_said(tmp_path, capsys):
    connection = sqlite3.connect(filled_file(tmp_path / "notes.db"))
    said = []
    app = wsgi_app(lambda sql: (said.append(capsys.readouterr().err), on_connection(connection)(sql))[1], 3)
    assert_finds_the_third_note(lambda: Session(app))
    assert "notes.db has an open connection" in said[0]
    assert connection.execute("select id from note").fetchall() == [(1,)]
    connection.close()


def test_an_app_without_a_known_framework_is_warned_about():
    """In a process of its own, since other tests leave frameworks in this one."""
    program = """
from wci_sim import Session
from wci_sim.fuzz import fuzz
def app(environ, start_response):
    start_response("200 OK", [("Content-Type", "text/html")])
    return [b"<button data-wci-id=go>Go</button>"]
fuzz(lambda: Session(app), examples=1)
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert "neither Django nor SQLAlchemy" in run.stderr


@pytest.mark.parametrize("kind", ["connection", "engine"])
def test_a_state_machine_finds_what_was_opened_since_its_last_run(kind, tmp_path):
    path = filled_file(tmp_path / "notes.db")
    app = wsgi_app(on_file(path))
    machine_class = session_machine(lambda: Session(app))
    machine_class().teardown()
    with closing(sqlite3.connect(path)) as connection:
        if kind == "engine":
            connection.close()
        app = wsgi_app(on_connection(connection)) if kind == "connection" else engine_app(f"sqlite:///{path}")[0]
        machine = machine_class()
        machine.take(ADDED_TWICE[0])
        assert shown(machine.session) == [1, 2]
        machine.teardown()
    assert on_file(path)("select id from note") == [(1,)]


def test_a_connection_of_the_apps_own_class_is_found_in_a_program_that_has_frozen_its_objects(tmp_path):
    kind = type("Grandchild", (type("Child", (sqlite3.Connection,), {}),), {})
    with closing(sqlite3.connect(filled_file(tmp_path / "notes.db"), factory=kind)) as connection:
        gc.freeze()
        with sandboxed(lambda: Session(wsgi_app(on_connection(connection)))) as session:
            session.open()
            assert session.click("add")
        assert connection.execute("select id from note").fetchall() == [(1,)]


def test_what_took_hold_of_connect_earlier_is_led_to_the_copy(tmp_path):
    path = filled_file(tmp_path / "notes.db")
    for connect in (lambda: open_database(path), partial(sqlite3.connect, path)):
        with sandboxed(lambda: Session({"/": ""})), closing(connect()) as connection:
            connection.executescript("delete from note; vacuum")
            assert on_file(path)("select id from note") == []
        with closing(connect()) as connection:
            assert connection.execute("select id from note").fetchall() == [(1,)]


def test_a_file_that_the_app_attaches_is_refused(tmp_path):
    path = filled_file(tmp_path / "notes.db")

    def execute(sql):
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.executescript(f"attach ':memory:' as cache; attach '{path}' as notes")
            return on_connection(connection)(sql)

    with pytest.raises(UsageError, match=r"cannot protect .*notes\.db, as the app attaches it"):
        fuzz(lambda: Session(wsgi_app(execute)), examples=1)
    assert on_file(path)("select id from note") == [(1,)]


def test_a_servers_file_is_used_in_place_and_that_is_said(tmp_path, capsys):
    execute = on_file(path := filled_file(tmp_path / "notes.db"))
    with make_server("127.0.0.1", 0, wsgi_app(execute, 3)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            assert_finds_the_third_note(lambda: Session(f"http://127.0.0.1:{server.server_port}", state=path))
        finally:
            server.shutdown()
    assert capsys.readouterr().err.startswith("wci-sim: the site is not in this process")
    assert execute("select id from note") == [(1,)]


def test_a_state_machine_leaves_the_data_as_it_was(tmp_path):
    app, engine = engine_app(f"sqlite:///{tmp_path}/notes.db")
    machine = session_machine(lambda: Session(app))()
    machine.take(ADDED_TWICE[0])
    assert shown(machine.session) == [1, 2]
    machine.teardown()
    assert on_engine(engine)("select id from note") == [(1,)]


def test_a_database_that_cannot_be_copied_is_refused(postgres, capsys):
    url = postgres.replace("postgresql", "postgresql+psycopg")
    owner = engine_app(url)[1]
    on_engine(owner)("grant all on note, note_id_seq to guest")
    app, _ = engine_app(url.replace("app@", "guest@"), breaks_at=3)
    with pytest.raises(UsageError, match=r"permission denied to create database.*--allow-writes"):
        fuzz(lambda: Session(app), examples=2)
    assert on_engine(owner)("select last_value from note_id_seq") == [(1,)]
    fuzz(lambda: Session(app), examples=2, steps=5, allow_writes=True)
    assert "is really changed" in capsys.readouterr().err
    assert on_engine(owner)("select last_value from note_id_seq") != [(1,)]


def test_an_engine_that_makes_its_own_connections_is_refused(postgres):
    import psycopg

    app, engine = engine_app("postgresql+psycopg://", creator=lambda: psycopg.connect(postgres))
    with pytest.raises(UsageError, match="a creator or pool of its own"):
        fuzz(lambda: Session(app), examples=2)
    assert on_engine(engine)("select last_value from note_id_seq") == [(1,)]


KILLED = """
import os, signal, sys
from tests.state.notes import engine_app

notes, engine = engine_app({url!r})

def app(environ, start_response):
    answer = notes(environ, start_response)
    if environ["PATH_INFO"] == "/clear":
        os.kill(os.getpid(), signal.SIGKILL)
    return answer
"""


@pytest.mark.parametrize("url", ["sqlite:///", "postgresql+psycopg2"], indirect=True)
def test_a_killed_command_has_changed_nothing(url, tmp_path):
    app, engine = engine_app(url)  # Its connection stays open, as a development server's would.
    (tmp_path / "killed.py").write_text(KILLED.format(url=url))
    command = [sys.executable, "-m", "wci_sim", "fuzz", f"{tmp_path}/killed.py:app"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], env=os.environ | {"TMPDIR": str(tmp_path)})
    assert done.returncode == -signal.SIGKILL
    assert on_engine(engine)("select * from note") == [(1, "first")]
    if url.startswith("postgresql"):
        copies = "select count(*) from pg_database where datname ~ '^wci_sim'"
        assert on_engine(engine)(copies) == [(1,)]
        fuzz(lambda: Session(app), examples=1, steps=1)
        assert on_engine(engine)(copies) == [(0,)]


KILLED_WITH_A_CONNECTION = """
import os, signal, sqlite3, sys
from wci_sim import Session
from wci_sim.fuzz import sandboxed

connection = sqlite3.connect(sys.argv[1], isolation_level=None)
connection.execute(f"pragma journal_mode = {sys.argv[2]}")
with sandboxed(lambda: Session({"/": ""})):
    connection.execute("delete from note")
    os.killpg(0, signal.SIGKILL)
"""


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_a_file_with_an_open_connection_is_restored_after_a_kill(journal, tmp_path):
    path = filled_file(tmp_path / "notes.db")
    command = [sys.executable, "-c", KILLED_WITH_A_CONNECTION, path, journal]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    # The watchdog has the same stderr, so this waits for it too.
    done = subprocess.run(command, env=environment, capture_output=True, start_new_session=True)
    assert (done.returncode, done.stderr) == (-signal.SIGKILL, b"")
    assert on_file(path)("select * from note") == [(1, "first")]
