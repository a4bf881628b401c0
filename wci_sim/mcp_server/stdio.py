"""Serving over standard input and output."""

import os
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future
from contextlib import closing
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import Any, TextIO

import anyio
from mcp.server import Server
from mcp.server.stdio import stdio_server

from wci_sim.distiller.budget import TokenCounter
from wci_sim.mcp_server.served import ServedSession
from wci_sim.mcp_server.server import build_server
from wci_sim.mcp_server.tools import Tools
from wci_sim.net import SiteSource


def serve(
    make_site: Callable[[], SiteSource | None], grants: Iterable[str], count_tokens: TokenCounter, **options: Any
) -> None:
    """Serve until the client leaves. From here to the end of the process, whatever is printed goes to stderr.

    The options are those of `Session`. The site is made once nothing that it prints can reach the client.
    """
    with _take_stdout() as wire, closing(ServedSession(make_site(), grants, **options)) as served:
        worker = _CallingThread()
        server = build_server(Tools(served, count_tokens), worker)
        ended: Future[None] = Future()
        ended.add_done_callback(lambda _: worker.stop())
        Thread(target=_run_into, args=(ended, partial(anyio.run, _listen, server, wire)), daemon=True).start()
        worker.work()
        ended.result()


def _take_stdout() -> TextIO:
    """The SDK guards it only while it serves, which is neither when an app is imported nor when it shuts down."""
    sys.stdout.flush()
    wire = os.fdopen(os.dup(1), "w", encoding="utf-8", newline="\n")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return wire


async def _listen(server: Server[Any], wire: TextIO) -> None:
    async with stdio_server(stdout=anyio.wrap_file(wire)) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


class _CallingThread(Executor):
    """Runs jobs in turn on the thread that imported the app, which things like a SQLite connection are tied to."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self._jobs.put(partial(_run_into, future, partial(fn, *args, **kwargs)))
        return future

    def work(self) -> None:
        for job in iter(self._jobs.get, None):
            job()

    def stop(self) -> None:
        self._jobs.put(None)


def _run_into(future: Future[Any], job: Callable[[], Any]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(job())
        except Exception as error:
            future.set_exception(error)
