"""What Django's test client and development server do for a Django app, which may be inside other middleware."""

# mypy: disable-error-code="import-untyped"

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cached_property, partial
from typing import Any, TypeVar

from asgiref.sync import AsyncToSync
from django.apps import apps
from django.conf import settings
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, connections

from wci_sim.net.connections import Connection, answered
from wci_sim.net.hosts import DEFAULT_HOST
from wci_sim.net.messages import Request, Response, Site
from wci_sim.net.wsgi import WsgiSite, outside_any_loop
from wci_sim.net.wsgi_streams import prepare_thread

T = TypeVar("T")

# The site that is answering, with its caller's database connections.
_answering: ContextVar[tuple["DjangoSite", list[Any]]] = ContextVar("answering")
# The signals that would close those, with one entry for each request that is under way.
_muted: list[list[Any]] = []


class DjangoSite(Site):
    """Stands before any app in a process that has set Django up."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self.users = site.users
        self.has_called_django = False
        self._unfinished: dict[Connection, ExitStack] = {}
        request_started.connect(_note_request)

    def answer(self, request: Request) -> Response:
        shared = self._callers_databases()
        with _lending(shared):
            return self._serve(shared, request, self._site.answer, lambda response: response)

    def connect(self, request: Request, arrived: threading.Event, grace: float) -> Connection:
        shared, connect = self._callers_databases(), partial(self._site.connect, arrived=arrived, grace=grace)
        with ExitStack() as loan:
            loan.enter_context(_lending(shared))
            connection = self._serve(shared, request, connect, partial(answered, request, arrived=arrived))
            if not connection.is_released:
                self._unfinished[connection] = loan.pop_all()
        return connection

    def pass_time(self, seconds: float) -> None:
        self._site.pass_time(seconds)

    def close(self) -> None:
        while self._unfinished:
            self._unfinished.popitem()[1].close()
        self._site.close()

    def _callers_databases(self) -> list[Any]:
        for connection in [each for each in self._unfinished if each.is_released]:
            self._unfinished.pop(connection).close()
        return list(on_database_thread(connections.all))

    def _serve(
        self, shared: list[Any], request: Request, ask_app: Callable[[Request], T], as_file: Callable[[Response], T]
    ) -> T:
        _allow_default_host()
        with ExitStack() as undo:
            undo.callback(_answering.reset, _answering.set((self, shared)))
            undo.callback(prepare_thread.reset, prepare_thread.set(partial(_use_databases, shared)))
            is_read = request.method in ("GET", "HEAD") and not request.is_socket
            files = self._static_files if self.has_called_django and is_read else None
            if files is not None and (response := files.answer(request)).status != 404:
                return as_file(response)
            return ask_app(request)

    @cached_property
    def _static_files(self) -> Site | None:
        if not (settings.STATIC_URL and apps.is_installed("django.contrib.staticfiles")):
            return None
        from django.contrib.staticfiles.handlers import StaticFilesHandler

        return WsgiSite(StaticFilesHandler(_not_found))


@contextmanager
def _lending(shared: list[Any]) -> Iterator[None]:
    """A test's data is in a transaction of its own connections, so the app must use those and leave them open."""
    signals = [each for each in (request_started, request_finished) if each.disconnect(close_old_connections)]
    _muted.append(signals + (_muted[-1] if _muted else []))
    for connection in shared:
        connection.inc_thread_sharing()
    try:
        yield
    finally:
        for connection in shared:
            connection.dec_thread_sharing()
        signals = _muted.pop()
        for signal in () if _muted else signals:
            signal.connect(close_old_connections)


def on_database_thread(call: Callable[[], T]) -> T:
    """Call something that uses the caller's database connections, even from async code."""
    owner = _async_tests_thread()
    return owner.submit(call).result() if owner else outside_any_loop(call)


def _async_tests_thread() -> Executor | None:
    """Django runs an async test elsewhere, and sends its queries back to the thread that has the transaction."""
    return getattr(AsyncToSync.executors, "current", None) if asyncio._get_running_loop() else None


def _note_request(**_: object) -> None:
    """Django calls this on the thread that will run the view, which under ASGI is a new one."""
    if (answering := _answering.get(None)) is not None:
        site, shared = answering
        site.has_called_django = True
        _use_databases(shared)


def _use_databases(shared: list[Any]) -> None:
    for connection in shared:
        connections[connection.alias] = connection


def _allow_default_host() -> None:
    """As Django's test runner allows `testserver`. No real host has this name."""
    if DEFAULT_HOST not in (allowed := settings.ALLOWED_HOSTS):
        implied = [".localhost", "127.0.0.1", "[::1]"] if settings.DEBUG else []
        settings.ALLOWED_HOSTS = [*(allowed or implied), DEFAULT_HOST]


def _not_found(environ: object, start_response: Callable[..., object]) -> list[bytes]:
    start_response("404 Not Found", [])
    return []
