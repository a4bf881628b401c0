"""What Django's test client and development server do for a Django app, which may be inside other middleware."""

# mypy: disable-error-code="import-untyped"

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cached_property, partial
from typing import Any

from asgiref.sync import AsyncToSync
from django.apps import apps
from django.conf import settings
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, connections

from wci_sim.net.hosts import DEFAULT_HOST
from wci_sim.net.messages import Request, Response, Site
from wci_sim.net.wsgi import WsgiSite, outside_any_loop

# The site that is answering, with its caller's database connections.
_answering: ContextVar[tuple["DjangoSite", list[Any]]] = ContextVar("answering")


class DjangoSite(Site):
    """Stands before any app in a process that has set Django up."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self.users = site.users
        self.has_called_django = False
        request_started.connect(_note_request)

    def answer(self, request: Request) -> Response:
        return outside_any_loop(partial(self._answer, _async_tests_thread()), request)

    def _answer(self, owner: Executor | None, request: Request) -> Response:
        _allow_default_host()
        with self._with_databases(owner.submit(connections.all).result() if owner else connections.all()):
            files = self._static_files if self.has_called_django and request.method in ("GET", "HEAD") else None
            if files is not None and (response := files.answer(request)).status != 404:
                return response
            return self._site.answer(request)

    def close(self) -> None:
        self._site.close()

    @cached_property
    def _static_files(self) -> Site | None:
        if not (settings.STATIC_URL and apps.is_installed("django.contrib.staticfiles")):
            return None
        from django.contrib.staticfiles.handlers import StaticFilesHandler

        return WsgiSite(StaticFilesHandler(_not_found))

    @contextmanager
    def _with_databases(self, shared: list[Any]) -> Iterator[None]:
        """A test's data is in a transaction of its own connections, so the app must use those and leave them open."""
        with ExitStack() as undo:
            for signal in (request_started, request_finished):
                if signal.disconnect(close_old_connections):
                    undo.callback(signal.connect, close_old_connections)
            for connection in shared:
                connection.inc_thread_sharing()
                undo.callback(connection.dec_thread_sharing)
            undo.callback(_answering.reset, _answering.set((self, shared)))
            yield


def _async_tests_thread() -> Executor | None:
    """Django runs an async test elsewhere, and sends its queries back to the thread that has the transaction."""
    return getattr(AsyncToSync.executors, "current", None) if asyncio._get_running_loop() else None


def _note_request(**_: object) -> None:
    """Django calls this on the thread that will run the view, which under ASGI is a new one."""
    if (answering := _answering.get(None)) is not None:
        site, shared = answering
        site.has_called_django = True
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
