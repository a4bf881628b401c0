"""An ASGI app, run in process with its lifespan: https://asgi.readthedocs.io/en/latest/specs/

The app gets an event loop on a thread of its own, so callers may have a running loop themselves.
"""

import asyncio
import os
import threading
import weakref
from typing import Any, ClassVar

from wci_sim.errors import RequestError
from wci_sim.loops import outcome_of
from wci_sim.net import bodies
from wci_sim.net.asgi_connections import App, AsgiDict, AsgiRequest, AsgiSocket
from wci_sim.net.connections import Connection
from wci_sim.net.messages import Request, Response, Site
from wci_sim.net.paced_loop import PacedLoop


class AsgiSite(Site):
    """An app has one lifespan at a time, however many sessions visit it, so it has one of these."""

    _by_app: ClassVar[weakref.WeakValueDictionary[int, "AsgiSite"]] = weakref.WeakValueDictionary()

    def __init__(self, app: App) -> None:
        self._app = app
        self._lock = threading.Lock()
        self._servers: dict[int, _Server] = {}
        """By process. One that was forked has none of its parent's threads, so it starts up for itself."""

    @classmethod
    def of(cls, app: App) -> "AsgiSite":
        """The app's site, started up."""
        site = cls._by_app.setdefault(id(app), cls(app))
        site._server()
        return site

    def answer(self, request: Request) -> Response:
        server = self._server()
        call = AsgiRequest(request, threading.Event(), server.loop)
        call.start(self._app, server.lifespan.state)
        try:
            is_answered = server.loop.run_until(call.answered, bodies.ANSWER_SECONDS)
            call.run_to_end(bodies.streaming_seconds(call.head) if is_answered and call.head else 0)
        finally:
            call.close()
            call.cancel()
        return call.whole_answer()

    def connect(self, request: Request, arrived: threading.Event, grace: float) -> Connection:
        server = self._server()
        call = (AsgiSocket if request.is_socket else AsgiRequest)(request, arrived, server.loop)
        call.start(self._app, server.lifespan.state)
        server.loop.run_until(call.answered, grace, or_idle=True)
        if not call.has_ended:
            call.settle()
        return call

    def pass_time(self, seconds: float) -> None:
        self._server().loop.pass_time(seconds)

    def close(self) -> None:
        with self._lock:
            if not self.users and (server := self._servers.pop(os.getpid(), None)) is not None:
                server.shut_down()

    def _server(self) -> "_Server":
        if (server := self._servers.get(os.getpid())) is not None:
            return server
        with self._lock:
            if os.getpid() not in self._servers:
                self._servers[os.getpid()] = _Server(self._app)
            return self._servers[os.getpid()]


class _Server:
    def __init__(self, app: App) -> None:
        self.lifespan = _Lifespan(app)
        self.loop = PacedLoop("wci-sim-asgi")
        try:
            self._announce("startup")
        except BaseException:
            self.loop.stop()
            raise
        self._finalizer = weakref.finalize(self, _abandon, self.loop, self.lifespan, os.getpid())

    def shut_down(self) -> None:
        if self._finalizer.detach():
            try:
                self.loop.resume()
                self._announce("shutdown")
            finally:
                self.loop.stop()

    def _announce(self, event: str) -> None:
        self.loop.run(
            self.lifespan.announce(event), bodies.ANSWER_SECONDS, RequestError(f"the app's {event} timed out")
        )


class _Lifespan:
    def __init__(self, app: App) -> None:
        self.state: dict[str, Any] = {}
        self._app = app
        self._events: asyncio.Queue[AsgiDict] = asyncio.Queue()
        self._replies: asyncio.Queue[AsgiDict] = asyncio.Queue()
        self._task: asyncio.Task[BaseException | None] | None = None

    async def announce(self, event: str) -> None:
        """Send `startup` or `shutdown`. An app that ends without a reply has no lifespan, which the standard allows."""
        if self._task is None:
            self._task = asyncio.create_task(outcome_of(self._run_app()))
            self._task.add_done_callback(lambda _: self._replies.put_nowait({"type": "ended"}))
        elif self._task.done():
            return
        self._events.put_nowait({"type": f"lifespan.{event}"})
        reply = await self._replies.get()
        if reply["type"] == f"lifespan.{event}.failed":
            await asyncio.wait([self._task], timeout=0.1)  # frameworks go on to raise the cause
            if self._task.done() and (cause := self._task.result()):
                raise cause
            reason = str(reply.get("message", "")).strip().rpartition("\n")[2]
            raise RequestError(f"the app's {event} failed: {reason or 'it gave no reason'}")

    async def _run_app(self) -> None:
        scope = {"type": "lifespan", "asgi": {"version": "3.0", "spec_version": "2.0"}, "state": self.state}
        await self._app(scope, self._events.get, self._replies.put)


def _abandon(loop: PacedLoop, lifespan: _Lifespan, process: int) -> None:
    """Shut down an app that nobody closed. The collector may call this on any thread, the loop's own included."""
    if process == os.getpid():
        loop.resume()
        loop.start(lifespan.announce("shutdown")).add_done_callback(lambda _: loop.stop())
        loop.join()
