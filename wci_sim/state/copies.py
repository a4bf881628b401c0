"""Inside `copied_databases`, this process's connections lead to copies of its databases.

The originals are only read, so there is nothing to put back, however the process ends. The exception is a SQLite file
that already has a connection. That is used in place, and a watchdog puts it back if the process is killed.
"""

import gc
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from wci_sim.errors import UsageError
from wci_sim.state.branches import Store
from wci_sim.state.heap import globals_that_are, instances_of
from wci_sim.state.postgres import COPY_PREFIX, AutocommitConnection, PostgresCopy
from wci_sim.state.sqlite import SqliteStore, back_up, file_of
from wci_sim.state.watchdog import watched

OTHER_KIND = "only SQLite and PostgreSQL can be copied"

# A factory may make a new file for each session.
_MOST_STORES = 32


@contextmanager
def copied_databases(*, allow_writes: bool = False) -> Iterator["Copies"]:
    """A database that cannot be copied is refused, unless `allow_writes`."""
    with TemporaryDirectory(prefix="wci-sim-") as folder, ExitStack() as drops, ExitStack() as undo:
        copies = Copies(Path(folder).resolve(), undo, drops, allow_writes)
        undo.callback(copies.end)
        for name in ("django", "sqlalchemy"):
            if find_spec(name):  # The app may import it only when it is made.
                import_module(f"wci_sim.state.{name}").redirect(copies)
        copies.keep_open_files_in_place()
        copies.take_over_connect()
        copies.replace(SqliteStore, "place_of", copies.place_of)
        copies.replace(SqliteStore, "original_of", copies.original_of)
        yield copies


class Copies:
    def __init__(self, folder: Path, undo: ExitStack, drops: ExitStack, allow_writes: bool) -> None:
        self.folder, self.undo, self._drops, self._allow_writes = folder, undo, drops, allow_writes
        self.stores: dict[object, Store] = {}
        """The databases that have been met."""
        self.open_files: list[str] = []
        """Those that are used in place, since something held a connection to them."""
        self.uncopied: dict[str, str] = {}
        """The other databases of which there is no copy, each with the reason."""
        self.frameworks: set[str] = set()
        """Those that are in use."""
        self.has_called_django = False
        self.on_found: Callable[[object], object] = lambda key: None
        self.surveys: list[Callable[[], None]] = []
        self.follows_originals = True
        """Whether a file that has been replaced, as by a factory that resets the data, is copied again."""
        self.takes_new_files = True
        self._files: dict[str, tuple[str, object]] = {}
        """For each original, where it is used, and what it was like when it was copied."""
        self._databases: dict[object, str] = {}
        self._connect, self._lock = sqlite3.connect, threading.RLock()

    def end(self) -> None:
        """A module that was imported meanwhile may have kept our `connect`."""
        self.takes_new_files, self._files = False, {}

    def replace(self, owner: object, name: str, value: object) -> None:
        self.undo.callback(setattr, owner, name, getattr(owner, name))
        setattr(owner, name, value)

    def survey(self) -> None:
        """Look for what has been set up since the last time."""
        for look in self.surveys:
            look()

    def follow_originals(self) -> None:
        for path in [path for path in self.stores if isinstance(path, str)]:
            self.place_of(path)

    def add(self, key: object, store: Store) -> None:
        self.stores[key] = store
        self.on_found(key)

    def note_uncopied(self, name: str, reason: str) -> None:
        self.uncopied.setdefault(name, reason)

    def check(self) -> None:
        """Raises if a database has been met that may not be used."""
        for name, reason in () if self._allow_writes else self.uncopied.items():
            raise UsageError(
                f"cannot protect {name}, as {reason}: "
                "if its data may be changed, add --allow-writes (in Python, allow_writes=True)"
            )

    # SQLite

    def take_over_connect(self) -> None:
        for module, name in globals_that_are(self._connect):  # Such as by `from sqlite3 import connect`.
            self.replace(module, name, self.connect_to_copy)
        for each in instances_of(partial):
            if each.func is self._connect:
                state: Any = each.__reduce__()[2]
                self.undo.callback(set_state := each.__setstate__, state)  # type: ignore[attr-defined]
                set_state((self.connect_to_copy, *state[1:]))

    def keep_open_files_in_place(self) -> None:
        """A connection that is open cannot be led elsewhere, and all must see the same data."""
        if _connections_to_files():
            gc.collect()  # Some may be garbage.
            for path, connection in _connections_to_files():
                self._keep_in_place(path, connection)
        if self.open_files:
            self._drops.enter_context(watched(self.open_files))

    def _keep_in_place(self, path: str, connection: sqlite3.Connection) -> None:
        if path not in self._files:
            self.open_files.append(path)
        if path not in self._files or connection.in_transaction:
            self._files[path] = path, None
            self.stores[path] = SqliteStore(lambda: connection if _is_in_transaction(connection) else None, path)

    def connect_to_copy(self, database: Any, *arguments: Any, **options: Any) -> sqlite3.Connection:
        name, query = os.fsdecode(database), ""
        if is_uri := name.startswith("file:"):
            address = urlsplit(name)
            name, query = url2pathname(address.path), address.query
        place = None if _is_temporary(name, query) else Path(self.place_of(name))
        if place is not None:
            database = f"{place.as_uri()}?{query}" if is_uri else place
        connection: sqlite3.Connection = self._connect(database, *arguments, **options)
        if place is not None and place.parent == self.folder and not connection.in_transaction:
            connection.execute("pragma synchronous = off")
        connection.set_authorizer(self._authorize)
        return connection

    def _authorize(self, action: int, name: str | None, *_: object) -> int:
        """The file of an ATTACH is named in SQL, where it cannot be led to a copy. A parameter's name is None."""
        if action != sqlite3.SQLITE_ATTACH or name == "x" or not self.takes_new_files:  # `deserialize` attaches `x`.
            return sqlite3.SQLITE_OK
        if name is not None and _is_temporary(*name.removeprefix("file:").partition("?")[::2]):
            return sqlite3.SQLITE_OK
        self.note_uncopied(name or "a SQLite file", "the app attaches it to another database")
        return sqlite3.SQLITE_OK if self._allow_writes else sqlite3.SQLITE_DENY

    def place_of(self, name: str) -> str:
        path = os.path.realpath(name)
        with self._lock:
            place, was = self._files.get(path, (None, None))
            if place is None:
                if not self.takes_new_files or Path(path).parent == self.folder:
                    return path
                self._copy_file(path, str(self.folder / f"{len(self._files)}-{Path(path).name}"))
                if len(self.stores) < _MOST_STORES:
                    self.add(path, SqliteStore(lambda: None, path))
            elif place != path and self.follows_originals and _signature(path) != was:
                self._copy_file(path, place)
            return self._files[path][0]

    def original_of(self, place: str) -> str:
        return next((path for path, (copy, _) in self._files.items() if copy == place), place)

    def _copy_file(self, path: str, place: str) -> None:
        if _signature(path) is None:  # It has no data to lose, and whoever makes it may look for it.
            self._files[path] = path, None
            return
        with closing(self._connect(path)) as original, closing(self._connect(place)) as copy:
            copy.execute("pragma synchronous = off")
            back_up(original, copy)
            with suppress(sqlite3.OperationalError):  # Without WAL, a snapshot is restored sooner.
                copy.executescript("pragma busy_timeout = 0; pragma journal_mode = delete")
        self._files[path] = place, _signature(path)

    # PostgreSQL

    def database_for(
        self, name: str, connect: Callable[[str | None], AutocommitConnection], parameters: Mapping[str, Any]
    ) -> str:
        """The name of the database to use in place of the one that the parameters lead to."""
        key = str(parameters.get("host") or ""), str(parameters.get("port") or 5432), name
        with self._lock:
            if key not in self._databases and not name.startswith(COPY_PREFIX):
                try:
                    copy = PostgresCopy(connect, parameters)
                except UsageError as error:
                    self.note_uncopied(f"the database {name}", f"it cannot be copied ({error})")
                    self.check()
                    self._databases[key] = name
                else:
                    self._drops.callback(copy.drop)
                    self._databases[key] = copy.name
                    self.add(key, copy.store)
            return self._databases.get(key, name)


def _is_temporary(name: str, query: str) -> bool:
    return name in ("", ":memory:") or "mode=memory" in query or "vfs=memdb" in query


def _connections_to_files() -> list[tuple[str, sqlite3.Connection]]:
    found = []
    for connection in instances_of(sqlite3.Connection):
        with suppress(sqlite3.Error):  # It is closed, or another thread's.
            if not SqliteStore.owns(connection) and (path := file_of(connection)) and Path(path).exists():
                found.append((os.path.realpath(path), connection))
    return found


def _is_in_transaction(connection: sqlite3.Connection) -> bool:
    try:
        return connection.in_transaction
    except sqlite3.ProgrammingError:  # It has been closed.
        return False


def _signature(path: str) -> object:
    with suppress(OSError):
        if (status := Path(path).stat()).st_size:
            return status.st_ino, status.st_size, status.st_ctime_ns
    return None
