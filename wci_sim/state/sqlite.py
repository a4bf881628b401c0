"""Snapshots of a SQLite database, as its pages: https://www.sqlite.org/fileformat.html"""

import os
import sqlite3
import struct
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import Any, Self

from wci_sim.errors import UsageError

Pages = tuple[bytes, ...]
"""Snapshots share the pages that they have in common."""

_JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")
_SECTOR = 512
# A journal cannot hold the page at this offset, which SQLite keeps for its locks.
_LOCK_OFFSET = 2**30
_CHANGE_COUNTER, _SCHEMA_COOKIE, _VALID_FOR = 24, 40, 92


class _OwnConnection(sqlite3.Connection):
    def __del__(self) -> None:
        self.close()


class SqliteStore:
    """`app_connection` gives the app's own, which alone sees a database in memory or an open transaction."""

    place_of: Callable[[str], str] = str
    """Where a connection to a file leads, which may be to its copy."""
    original_of: Callable[[str], str] = str

    def __init__(self, app_connection: Callable[[], sqlite3.Connection | None], path: str | None = None) -> None:
        self._app_connection, self._path = app_connection, path
        self._own: tuple[object, sqlite3.Connection] | None = None
        self._source: tuple[Pages, sqlite3.Connection] | None = None
        self._pages: Pages = ()
        self._version: object = None
        """Of the database when it last held `_pages`."""
        self._was_read = False

    @classmethod
    def of_file(cls, path: str) -> Self:
        if not Path(path).is_file():
            raise UsageError(f'there is no SQLite file {path}: make it first, or for Django give state="django"')
        with closing(sqlite3.connect(path)) as connection, _explained():
            _pragma(connection, "schema_version")
        return cls(lambda: None, path)

    @staticmethod
    def owns(connection: sqlite3.Connection) -> bool:
        return type(connection) is _OwnConnection

    def snapshot(self) -> Pages:
        if self._path and not Path(SqliteStore.place_of(self._path)).exists():
            return ()
        with _explained():
            return self._read(self._connection())

    def restore(self, pages: Pages) -> None:
        if self._path and not Path(SqliteStore.place_of(self._path)).parent.exists():
            return  # A test's folder is gone.
        with _explained():
            connection = self._connection()
            if connection.in_transaction:
                if self._read(connection) != pages:
                    _copy_rows(self._opened(pages, connection), connection)
            elif (_version_of(connection), pages) != (self._version, self._pages):
                if _takes_a_journal(connection, pages):
                    self._roll_back(connection, pages)
                else:
                    back_up(self._opened(pages, connection), connection)
                self._pages, self._version, self._was_read = pages, _version_of(connection), False

    def _roll_back(self, connection: sqlite3.Connection, pages: Pages) -> None:
        """Leave a rollback journal of the pages that differ, which SQLite plays back as a whole.

        A backup would write every page, twice.
        """
        if not self._was_read:  # Another process may have written just after the last restore.
            self._version = None
        connection.execute("begin immediate")
        try:
            journal = _journal(self._read(connection), pages, _pragma(connection, "schema_version"))
            (draft := Path(file_of(connection) + "-journal-draft")).write_bytes(journal)
            draft.replace(file_of(connection) + "-journal")
        finally:
            connection.execute("rollback")
        _pragma(connection, "schema_version")  # Any read plays it back.

    def _opened(self, pages: Pages, target: sqlite3.Connection) -> sqlite3.Connection:
        """As a database in memory. The last is kept, since forks mostly go back to one snapshot."""
        if self._source is None or self._source[0] != pages:
            self._source = pages, sqlite3.connect(":memory:", check_same_thread=False, factory=_OwnConnection)
            if pages:  # Bytes 18 and 19 may say WAL, which a database in memory cannot have.
                self._source[1].deserialize(b"".join((pages[0][:18], b"\1\1", pages[0][20:], *pages[1:])))
            else:
                self._source[1].execute(f"pragma page_size = {_pragma(target, 'page_size')}")
        return self._source[1]

    def _read(self, connection: sqlite3.Connection) -> Pages:
        if (version := _version_of(connection)) is None or version != self._version:
            size, count = _pragma(connection, "page_size"), _pragma(connection, "page_count")
            image = connection.serialize() if count else b""
            self._pages = tuple(
                known if len(known) == size and image.startswith(known, start) else image[start : start + size]
                for start, known in zip(range(0, len(image), size), self._pages + (b"",) * count, strict=False)
            )
            self._version, self._was_read = version, True
        return self._pages

    def _connection(self) -> sqlite3.Connection:
        """Of its own where it can be, since that need not wait for the disk."""
        given = self._app_connection()
        path = self._path or (given and file_of(given))
        if given is not None and (given.in_transaction or not path):
            return given
        assert path
        path = SqliteStore.place_of(path)
        identity = path, Path(path).exists() and Path(path).stat().st_ino, os.getpid()
        if self._own is None or self._own[0] != identity:
            self._own = (
                identity,
                sqlite3.connect(path, isolation_level=None, check_same_thread=False, factory=_OwnConnection),
            )
            self._own[1].executescript(f"pragma synchronous = off; pragma mmap_size = {_LOCK_OFFSET}")
        return self._own[1]


def file_of(connection: sqlite3.Connection) -> str:
    """Empty for a database in memory."""
    return os.fsdecode(_rows(connection, "pragma database_list")[0][2])


def _rows(connection: sqlite3.Connection, sql: str) -> list[Any]:
    cursor = sqlite3.Cursor(connection)  # Not the app's kind of cursor, nor its kind of row.
    return cursor.execute(sql).fetchall()


def _pragma(connection: sqlite3.Connection, name: str) -> Any:
    return _rows(connection, f"pragma {name}")[0][0]


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        advice = ": end the transaction that another connection has open" if "locked" in str(error) else ""
        raise UsageError(f"cannot save or restore the SQLite database: {error}{advice}") from None


def back_up(source: sqlite3.Connection, target: sqlite3.Connection) -> None:
    def give_up_if_locked(status: int, *counts: int) -> None:  # Python would try again for ever.
        if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise sqlite3.OperationalError("database is locked")

    source.backup(target, progress=give_up_if_locked)


def _version_of(connection: sqlite3.Connection) -> object:
    """None in the app's transaction, whose rollback would change none of these."""
    if connection.in_transaction and not SqliteStore.owns(connection):
        return None
    return (
        connection,
        connection.total_changes,
        *(_pragma(connection, f"{each}_version") for each in ("data", "schema")),
    )


def _takes_a_journal(connection: sqlite3.Connection, pages: Pages) -> bool:
    if not (SqliteStore.owns(connection) and pages and len(pages) * len(pages[0]) < _LOCK_OFFSET):
        return False
    mode, size, count = (_pragma(connection, name) for name in ("journal_mode", "page_size", "page_count"))
    return bool(mode == "delete" and size == len(pages[0]) and count)


def _journal(now: Pages, wanted: Pages, schema_cookie: int) -> bytes:
    """https://www.sqlite.org/fileformat.html#the_rollback_journal"""
    first = bytearray(wanted[0])
    # Other connections drop their caches when these differ from what they last saw.
    count = (max(schema_cookie, int.from_bytes(now[0][_CHANGE_COUNTER:][:4])) + 1) % 2**31
    for offset in (_CHANGE_COUNTER, _SCHEMA_COOKIE, _VALID_FOR):
        struct.pack_into(">I", first, offset, count)
    records = [
        struct.pack(">I", number) + page + struct.pack(">I", sum(page[-200:0:-200]))
        for number, (page, old) in enumerate(zip_longest((bytes(first), *wanted[1:]), now, fillvalue=b""), 1)
        if page not in (b"", old)
    ]
    header = _JOURNAL_MAGIC + struct.pack(">5I", len(records), 0, len(wanted), _SECTOR, len(first))
    return b"".join([header.ljust(_SECTOR, b"\0"), *records])


def _copy_rows(source: sqlite3.Connection, target: sqlite3.Connection) -> None:
    """Inside a transaction, such as a test's, only SQL can write."""
    triggers = _rows(target, "select name, sql from sqlite_master where type = 'trigger'")
    # A virtual table keeps its rows in plain ones. Inserting moves the sequences, so they come last.
    listing = "select name from sqlite_master where type = 'table' and rootpage order by name = 'sqlite_sequence'"
    tables = [_quoted(name) for (name,) in _rows(source, listing)]
    was_deferred = _pragma(target, "defer_foreign_keys")
    for sql in (
        "pragma defer_foreign_keys = on",
        *(f"drop trigger {_quoted(name)}" for name, _ in triggers),
        *(f"delete from {_quoted(name)}" for (name,) in _rows(target, listing)),
    ):
        _rows(target, sql)
    for table in tables:
        columns = [_quoted(column[1]) for column in _rows(source, f"pragma table_info({table})")]
        names, marks = ", ".join(columns), ", ".join("?" * len(columns))
        if table == '"sqlite_sequence"':
            _rows(target, f"delete from {table}")
        rows = source.execute(f"select {names} from {table} not indexed")
        sqlite3.Cursor(target).executemany(f"insert into {table} ({names}) values ({marks})", rows)
    for sql in (*(sql for _, sql in triggers), f"pragma defer_foreign_keys = {was_deferred}"):
        _rows(target, sql)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
