"""All that a Django project stores: its databases, its caches in memory, and the mail that it has sent to memory."""

# mypy: disable-error-code="import-untyped"

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core import mail
from django.core.cache import caches
from django.core.signals import request_started, setting_changed
from django.db import connections
from django.db.backends.signals import connection_created

from wci_sim.errors import UsageError
from wci_sim.net.django import on_database_thread
from wci_sim.state.branches import Store
from wci_sim.state.copies import OTHER_KIND, Copies
from wci_sim.state.postgres import COPY_PREFIX, AutocommitConnection, Execute, PostgresStore, rows_of
from wci_sim.state.sqlite import SqliteStore

_MEMORY_CACHE = "django.core.cache.backends.locmem.LocMemCache"


class DjangoStore:
    def __init__(self) -> None:
        self._stores: list[Store] = [*map(_DatabaseStore, _aliases()), _CachesAndMail()]

    def snapshot(self) -> list[Any]:
        return [store.snapshot() for store in self._stores]

    def restore(self, snapshot: list[Any]) -> None:
        for store, part in zip(self._stores, snapshot, strict=True):
            store.restore(part)


class _DatabaseStore:
    """It uses Django's own connection, so it works inside a test's transaction."""

    def __init__(self, alias: str) -> None:
        self._alias, self._name = alias, connections[alias].settings_dict["NAME"]
        self._store: Store
        match connections[alias].vendor:
            case "sqlite":
                self._store = SqliteStore(self._connection)
            case "postgresql":
                self._store = PostgresStore(self._connected)
            case other:
                raise UsageError(
                    f'state="django" takes SQLite and PostgreSQL, and "{alias}" is {other}: '
                    "give an object with snapshot() and restore(snapshot)"
                )

    def snapshot(self) -> Any:
        return on_database_thread(self._store.snapshot)

    def restore(self, snapshot: Any) -> None:
        on_database_thread(partial(self._store.restore, snapshot))

    def _connection(self) -> Any:
        database = connections[self._alias]
        # After a test run, the name is the real database's again.
        if (name := database.settings_dict["NAME"]) != self._name and not str(name).startswith(COPY_PREFIX):
            raise UsageError(f"this session's database was {self._name}, and Django now uses {name}: close it sooner")
        database.ensure_connection()
        return database.connection

    @contextmanager
    def _connected(self) -> Iterator[Execute]:
        yield partial(rows_of, self._connection())


class _CachesAndMail:
    """Django offers no way to list a cache, which may hold the sessions."""

    def snapshot(self) -> Any:
        held = [(table, table.copy()) for cache in _memory_caches() for table in (cache._cache, cache._expire_info)]
        return held, list(getattr(mail, "outbox", ()))

    def restore(self, snapshot: Any) -> None:
        held, outbox = snapshot
        for table, entries in held:
            table.clear()
            table.update(entries)
        getattr(mail, "outbox", [])[:] = outbox


def _memory_caches() -> list[Any]:
    return [caches[alias] for alias, cache in settings.CACHES.items() if cache["BACKEND"] == _MEMORY_CACHE]


def _aliases() -> list[str]:
    """Without a project's stand-in for no database, and without a test's mirrors."""
    named = {alias: each for alias, each in connections.settings.items() if not each["ENGINE"].endswith(".dummy")}
    return list({(each["HOST"], each["PORT"], each["NAME"]): alias for alias, each in reversed(named.items())}.values())


def has_sessions_in_snapshots() -> bool:
    """Otherwise, signing out in one fork would sign out the others."""
    kind = settings.SESSION_ENGINE.removeprefix("django.contrib.sessions.backends.")
    is_in_memory = settings.CACHES[settings.SESSION_CACHE_ALIAS]["BACKEND"] == _MEMORY_CACHE
    return kind in ("db", "signed_cookies") or (kind in ("cache", "cached_db") and is_in_memory)


def redirect(copies: Copies) -> None:
    """A SQLite file needs only a new connection, which `sqlite3.connect` leads to the copy."""

    def connect_to_copy(connection: Any, **_: object) -> None:
        survey()
        try:
            copies.check()
        except UsageError:
            _close(connection)
            raise
        if connection.vendor == "postgresql" and connection.alias in connections:
            _connect_to_copy(connection, copies)

    def note_request(**_: object) -> None:
        survey()
        copies.has_called_django = True

    def survey() -> None:
        if settings.configured and "django" not in copies.frameworks:
            copies.frameworks.add("django")
            on_database_thread(partial(_take_over, copies))

    on_database_thread(_close_connections)
    copies.undo.callback(on_database_thread, _close_connections)
    for signal, receiver in ((connection_created, connect_to_copy), (request_started, note_request)):
        signal.connect(receiver, weak=False)
        copies.undo.callback(signal.disconnect, receiver)
    copies.surveys.append(survey)
    survey()


def _close_connections() -> None:
    for database in connections.all(initialized_only=True) if settings.configured else ():
        if not database.in_atomic_block:
            _close(database)


def _take_over(copies: Copies) -> None:
    _override(copies, "EMAIL_BACKEND", "django.core.mail.backends.locmem.EmailBackend")
    if settings.MEDIA_ROOT:
        media = copies.folder / "media"
        if Path(settings.MEDIA_ROOT).is_dir():  # Deleting an upload then deletes only a link to it.
            shutil.copytree(Path(settings.MEDIA_ROOT).resolve(), media, copy_function=os.symlink)
        _override(copies, "MEDIA_ROOT", str(media))
    copies.add(_CachesAndMail, _CachesAndMail())
    for database in (connections[alias] for alias in _aliases()):
        if database.vendor not in ("sqlite", "postgresql"):
            if not database.in_atomic_block:
                copies.note_uncopied(f'the database "{database.alias}"', OTHER_KIND)
        elif database.connection and (
            database.is_in_memory_db() if database.vendor == "sqlite" else database.in_atomic_block
        ):
            copies.add((_DatabaseStore, database.alias), _DatabaseStore(database.alias))


def _override(copies: Copies, name: str, value: object) -> None:
    def change(value: object, enter: bool) -> None:
        setattr(settings, name, value)
        setting_changed.send(type(settings), setting=name, value=value, enter=enter)

    copies.undo.callback(change, getattr(settings, name), False)
    change(value, True)


def _connect_to_copy(database: Any, copies: Copies) -> None:
    """Django has just connected, and has sent no query yet."""
    options, parameters = database.settings_dict, database.get_connection_params()
    if str(name := options["NAME"]).startswith(COPY_PREFIX) or f"the database {name}" in copies.uncopied:
        return

    def connect(other: str | None) -> AutocommitConnection:
        return AutocommitConnection(
            partial(database.Database.connect, **parameters | ({"dbname": other} if other else {}))
        )

    _close(database)
    if (copy := copies.database_for(name, connect, parameters)) != name:
        copies.undo.callback(options.update, NAME=name)
        options["NAME"] = copy
    database.connect()


def _close(database: Any) -> None:
    database.close()
    if database.vendor == "postgresql" and database.settings_dict["OPTIONS"].get("pool"):
        database.close_pool()
