"""Forks against a model, on every kind of state."""

import random
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.state.notes import engine_app, filled_file, on_connection, on_engine, on_file, schema, shown, wsgi_app
from wci_sim import Session, UsageError


class Notes:
    """Its `restore` keeps the snapshot as the live data."""

    def __init__(self):
        self.data = {"ids": [1], "last": 1}

    def execute(self, sql):
        if sql.startswith("insert"):
            self.data["last"] += 1
            self.data["ids"].append(self.data["last"])
        elif sql.startswith("delete"):
            self.data["ids"].clear()
        return [(each,) for each in self.data["ids"]]

    def snapshot(self):
        return self.data | {"ids": self.data["ids"].copy()}

    def restore(self, snapshot):
        self.data = snapshot


KINDS = [
    *("object", "file", "wal file", "connection", "memory", "transaction"),
    *("sqlite://", "sqlite:///", "sqlite+aiosqlite://", "sqlite+aiosqlite:///"),
    *("postgresql+psycopg", "postgresql+psycopg2", "postgresql+asyncpg"),
]


@pytest.fixture(params=KINDS)
def app_and_state(request, tmp_path):
    kind, path = request.param, tmp_path / "notes.db"
    if kind == "object":
        return wsgi_app((notes := Notes()).execute), notes
    if kind.startswith("postgresql"):
        return engine_app(request.getfixturevalue("postgres").replace("postgresql", kind))
    if kind.startswith("sqlite"):
        return engine_app(kind + (str(path) if kind.endswith("///") else ""))
    if kind.endswith("file"):
        on_file(filled_file(path))(f"pragma journal_mode = {'wal' if 'wal' in kind else 'delete'}")
        return wsgi_app(on_file(path)), path
    connection = sqlite3.connect(":memory:" if kind == "memory" else path)
    list(map(on_connection(connection), schema("sqlite")))
    if kind == "transaction":
        connection.execute("begin")
        return wsgi_app(lambda sql: connection.execute(sql).fetchall()), connection
    return wsgi_app(on_connection(connection)), connection


def test_each_fork_sees_its_own_data_in_any_order(app_and_state):
    app, state = app_and_state
    draw, root = random.Random(3), Session(app, state=state)
    root.open("/")
    models = {root: ([1], 1)}
    for _ in range(50):
        session, move = draw.choice(list(models)), draw.choice(["add", "add", "add", "clear", "fork", "fork", "close"])
        ids, last = models[session]
        if move == "fork":
            models[session.fork()] = ids, last
        elif move != "close":
            session.click(move)
            models[session] = ([*ids, last + 1], last + 1) if move == "add" else ([], last)
        elif session is not root:
            session.close()
            del models[session]
        other = draw.choice(list(models))
        assert shown(other) == models[other][0]
    assert len({tuple(ids) for ids, _ in models.values()}) > 2
    for session in models:
        session.close()
    with Session(app) as later:
        assert shown(later) == models[root][0]


def test_the_database_holds_the_data_of_the_session_last_used(tmp_path):
    execute = on_file(path := filled_file(tmp_path / "notes.db"))
    with Session(wsgi_app(execute), state=str(path)) as parent:
        parent.open()
        with parent.fork() as fork:
            execute("insert into note (text) values ('by the test')")
            assert (shown(parent), execute("select count(*) from note")) == ([1], [(1,)])
            assert shown(fork) == [1, 2]
            with Session(parent.site, state=path) as other_user:
                assert shown(other_user) == [1]
                other_user.click("add")
            assert shown(parent) == [1, 2]
            fork.click("clear")
        assert execute("select text from note") == [("first",), ("new",)]


def test_a_fork_left_open_does_not_undo_what_a_later_test_stores(tmp_path):
    execute = on_file(path := filled_file(tmp_path / "notes.db"))
    forgotten = Session(wsgi_app(execute), state=path).fork()
    forgotten.open()
    execute("update note set id = 7")
    with Session(wsgi_app(execute), state=path) as session:
        assert shown(session) == [7]
    assert execute("select id from note") == [(7,)]


def test_forks_on_threads_take_turns(tmp_path):
    path = filled_file(tmp_path / "notes.db")

    def add(fork, count):
        for _ in range(count):
            fork.click("add")
        return len(shown(fork))

    with Session(wsgi_app(on_file(path)), state=path) as session, ThreadPoolExecutor(3) as pool:
        session.open()
        assert list(pool.map(add, [session.fork() for _ in range(3)], (5, 8, 11))) == [6, 9, 12]


def test_a_file_stays_sound_as_it_grows_shrinks_and_changes_its_schema(tmp_path):
    connection, draw = sqlite3.connect(path := filled_file(tmp_path / "notes.db")), random.Random(1)
    execute, root = on_connection(connection), Session({"/": ""}, state=path)
    dumps = {root.fork(): list(connection.iterdump())}
    for number in range(60):
        with (fork := draw.choice(list(dumps))).branch:
            assert list(connection.iterdump()) == dumps[fork]
            assert execute("pragma integrity_check") == [("ok",)]
            grow = f"insert into note (text) values (hex(zeroblob({draw.randrange(30_000)})))"
            execute(draw.choice([grow, grow, "delete from note", "vacuum", f"create table t{number} (x)"]))
            dumps[fork] = dumps[fork.fork()] = list(connection.iterdump())
    assert [each.name for each in tmp_path.iterdir()] == ["notes.db"]


def test_a_write_that_was_never_committed_is_named_and_loses_no_fork_its_data(tmp_path):
    execute = on_file(path := filled_file(tmp_path / "notes.db"))
    with Session(wsgi_app(execute), state=path) as session, session.fork() as fork:
        fork.open()
        fork.click("add")
        (writer := sqlite3.connect(path)).execute("delete from note")
        with pytest.raises(UsageError, match="end the transaction"):
            session.open()
        writer.close()
        assert (shown(session), shown(fork)) == ([1], [1, 2])


AWKWARD_SQLITE = """
pragma foreign_keys = on;
create table parent (id integer primary key, twice as (id * 2));
create table "the child" (parent references parent on delete restrict, picture blob);
create table log (text);
create virtual table search using fts5(text);
create trigger logging after insert on parent begin insert into log values ('added'); end;
insert into parent (id) values (1); insert into "the child" values (1, x'00ff'); insert into search values ('tea');
"""


def test_inside_a_transaction_keys_triggers_and_indexes_come_back():
    (connection := sqlite3.connect(":memory:")).executescript(AWKWARD_SQLITE)
    connection.execute("begin")
    tables = ("parent", '"the child"', "log", "search('tea')", "search('coffee')")
    before = [connection.execute(f"select * from {table}").fetchall() for table in tables]
    with Session({"/": ""}, state=connection) as session, session.fork():
        for sql in ("insert into parent (id) values (2)", "insert into search values ('coffee')"):
            connection.execute(sql)
    assert [connection.execute(f"select * from {table}").fetchall() for table in tables] == before
    assert connection.execute("select name from sqlite_master where type = 'trigger'").fetchall() == [("logging",)]
    connection.commit()


AWKWARD_POSTGRES = r"""
create schema "o'ther";
create type mood as enum ('glad');
create table a (id int generated always as identity primary key, b int, t int generated always as (id * 2) stored);
create table b (id int primary key, a int references a on delete cascade, j jsonb, y bytea, m mood[], x text, f float8);
alter table a add foreign key (b) references b;
create table "o'ther"."Log" (a int references a deferrable initially deferred);
create table parts (id int) partition by range (id); create table low partition of parts for values from (0) to (9);
create function log() returns trigger language plpgsql as $$ begin insert into "o'ther"."Log" values (new.id); return new; end $$;
create trigger logging after insert on a for each row execute function log();
insert into a (b) values (null); insert into parts values (1);
insert into b values (1, 1, '{"k": "\"v"}', '\x00ff', '{glad}', E'5%% :x \\ '' "\n(é,)', 0.1), (2, 1, 'null', '', '{}', '', null);
update a set b = 1;
"""  # noqa: E501


def test_postgresql_restores_cycles_triggers_and_every_type(postgres):
    _, engine = engine_app(postgres.replace("postgresql", "postgresql+psycopg"))
    (execute := on_engine(engine))(AWKWARD_POSTGRES)
    tables = ("a", "b", '"o\'ther"."Log"', "parts")
    before = [execute(f"select * from {table}") for table in tables]
    with Session({"/": ""}, state=engine) as session:
        for sql in ("insert into a (b) values (2)", "update b set x = 'other'", "delete from parts"):
            with session.fork():
                execute(sql)
            assert [execute(f"select * from {table}") for table in tables] == before
    execute("insert into a (b) values (2)")
    assert execute(f"select * from {tables[2]}") == [(1,), (2,)]


@pytest.mark.parametrize(
    ("state", "message"), [(3, "not int"), ("missing.db", "there is no SQLite file"), (__file__, "not a database")]
)
def test_other_things_are_refused(state, message):
    with pytest.raises(UsageError, match=message):
        Session({"/": ""}, state=state)


NEVER_CLOSED = """
import gc, sqlite3, sys
from wci_sim import Session

with Session({"/": ""}, state=sys.argv[1]).fork().branch, sqlite3.connect(sys.argv[1]) as connection:
    connection.execute("delete from note")
gc.collect()
"""


def test_a_fork_that_is_never_closed_leaves_nothing_in_the_database(tmp_path):
    path = filled_file(tmp_path / "notes.db")
    subprocess.run([sys.executable, "-c", NEVER_CLOSED, path], check=True)
    assert on_file(path)("select id from note") == [(1,)]
