"""A SQLAlchemy engine's database, whether its driver is sync or async."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any
from weakref import WeakSet

from sqlalchemy import Engine, event
from sqlalchemy.engine import Dialect
from sqlalchemy.util import greenlet_spawn

from wci_sim.errors import UsageError
from wci_sim.loops import LoopThread
from wci_sim.state.branches import Store
from wci_sim.state.copies import OTHER_KIND, Copies
from wci_sim.state.heap import instances_of
from wci_sim.state.postgres import AutocommitConnection, Execute, PostgresStore, rows_of
from wci_sim.state.sqlite import Pages, SqliteStore

_THREAD = "wci-sim-database"
_IS_LED = "wci_sim_copy"


def engine_store(given: Any) -> Store:
    engine: Engine = getattr(given, "sync_engine", given)
    if engine.name == "postgresql":
        return PostgresStore(partial(_connected, engine))
    if engine.name != "sqlite":
        raise UsageError(
            f"state takes an engine for SQLite or PostgreSQL, not {engine.name}: "
            "give an object with snapshot() and restore(snapshot)"
        )
    with _connected(engine) as execute:
        path = execute("pragma database_list")[0][2]
    return SqliteStore(lambda: None, SqliteStore.original_of(path)) if path else _InMemoryDatabase(engine)


class _InMemoryDatabase:
    """The pool has the one connection that holds the database."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._connection: Any = None
        self._store = SqliteStore(lambda: self._connection)

    def snapshot(self) -> Pages:
        pages: Pages = self._on_its_thread(self._store.snapshot)
        return pages

    def restore(self, pages: Pages) -> None:
        self._on_its_thread(partial(self._store.restore, pages))

    def _on_its_thread(self, call: Callable[[], Any]) -> Any:
        run = partial(_run, self._engine.dialect)
        pooled = run(self._engine.raw_connection)
        driver = pooled.driver_connection
        run(pooled.close)
        if not self._engine.dialect.is_async:
            self._connection = driver
            return call()
        self._connection = driver._conn  # aiosqlite has no public way to restore a database.
        return _loop_of(os.getpid()).run(driver._execute(call))


@contextmanager
def _connected(engine: Engine) -> Iterator[Execute]:
    run = partial(_run, engine.dialect)
    # An async connection to a server serves only the loop that made it.
    is_own_pool = engine.dialect.is_async and engine.name != "sqlite"
    pool = engine.pool.recreate() if is_own_pool else engine.pool
    connection = run(pool.connect)
    try:
        yield partial(run, rows_of, connection)
        run(connection.commit)
    finally:
        run(connection.close)
        if is_own_pool:
            run(pool.dispose)


def _run(dialect: Dialect, call: Callable[..., Any], *arguments: Any) -> Any:
    if not dialect.is_async or threading.current_thread().name == _THREAD:
        return call(*arguments)
    return _loop_of(os.getpid()).run(greenlet_spawn(call, *arguments))


@cache
def _loop_of(process: int) -> LoopThread:
    return LoopThread(_THREAD)


def redirect(copies: Copies) -> None:
    """A SQLite file needs only a new connection, which `sqlite3.connect` leads to the copy."""

    def connect_to_copy(dialect: Dialect, record: Any, arguments: list[Any], options: dict[str, Any]) -> Any:
        if dialect.name != "postgresql":
            return None
        record.info[_IS_LED] = True
        key = "dbname" if dialect.driver.startswith("psycopg") else "database"

        def connect(name: str | None) -> Any:
            return dialect.connect(*arguments, **options | ({key: name} if name else {}))

        def connect_to_manage(name: str | None) -> AutocommitConnection:
            return AutocommitConnection(partial(connect, name), partial(_run, dialect))

        return connect(copies.database_for(options.get(key, ""), connect_to_manage, options))

    def check_connection(connection: Any) -> None:
        engines.add(connection.engine)
        copies.frameworks.add("sqlalchemy")
        if (engine := connection.engine).name != "sqlite" and _IS_LED not in connection.info:
            reason = "its engine has a creator or pool of its own" if engine.name == "postgresql" else OTHER_KIND
            copies.note_uncopied(f"the database {engine.url.database or engine.name}", reason)
        copies.check()

    def survey() -> None:
        for engine in instances_of(Engine):
            engines.add(engine)
            copies.frameworks.add("sqlalchemy")
            if _is_in_memory(engine) and engine not in copies.stores:
                copies.add(engine, _InMemoryDatabase(engine))

    engines: WeakSet[Engine] = WeakSet()
    survey()
    _close_pools(engines, copies, must_be_idle=True)
    copies.undo.callback(_close_pools, engines, copies, must_be_idle=False)
    for name, listener in (("do_connect", connect_to_copy), ("engine_connect", check_connection)):
        event.listen(Engine, name, listener)
        copies.undo.callback(event.remove, Engine, name, listener)
    copies.surveys.append(survey)


def _close_pools(engines: Iterable[Engine], copies: Copies, *, must_be_idle: bool) -> None:
    for engine in list(engines):
        if _is_in_memory(engine):
            continue
        if must_be_idle and engine.name != "sqlite" and getattr(engine.pool, "checkedout", int)():
            copies.note_uncopied(f"the database {engine.url.database}", "a connection to it is in use")
        # Only its own loop can close an async connection to a server.
        _run(engine.dialect, engine.dispose, not engine.dialect.is_async or engine.name == "sqlite")


def _is_in_memory(engine: Engine) -> bool:
    name = engine.url.database or ":memory:"
    return engine.name == "sqlite" and (":memory:" in name or engine.url.query.get("mode") == "memory")
