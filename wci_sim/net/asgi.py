"""An ASGI app, run in process with its lifespan: https://asgi.readthedocs.io/en/latest/specs/

The app gets an event loop on a thread of its own, so callers may have a running loop themselves.
"""

import asyncio
import os
import threading
import weakref
from collections.abc import Awaitable, Callable
from typing import Any, ClassVar
from urllib.parse import unquote

from wci_sim.errors import RequestError
from wci_sim.loops import LoopThread, outcome_of
from wci_sim.net import bodies
from wci_sim.net.bodies import as_served, extend_body, streaming_seconds, timed_out
from wci_sim.net.hosts import host_of
from wci_sim.net.messages import Request, Response, Site

App = Callable[..., Awaitable[None]]
Message = dict[str, Any]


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
        exchange = _exchange(self._app, request, server.lifespan.state)
        return server.loop.run(exchange, bodies.ANSWER_SECONDS, timed_out(request))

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
        self.loop = LoopThread("wci-sim-asgi")
        try:
            self._announce("startup")
        except BaseException:
            self.loop.stop()
            raise
        self._finalizer = weakref.finalize(self, _abandon, self.loop, self.lifespan, os.getpid())

    def shut_down(self) -> None:
        if self._finalizer.detach():
            try:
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
        self._events: asyncio.Queue[Message] = asyncio.Queue()
        self._replies: asyncio.Queue[Message] = asyncio.Queue()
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


def _abandon(loop: LoopThread, lifespan: _Lifespan, process: int) -> None:
    """Shut down an app that nobody closed. The collector may call this on any thread, the loop's own included."""
    if process == os.getpid():
        loop.start(lifespan.announce("shutdown")).add_done_callback(lambda _: loop.stop())
        loop.join()


async def _exchange(app: App, request: Request, state: dict[str, Any]) -> Response:
    """Wait for the app to return, not only to answer, so that its background tasks and exceptions are not lost."""
    response = Response(0)
    body = bytearray()
    unread: list[Message] = [{"type": "http.request", "body": request.body, "more_body": False}]
    answered, limit = asyncio.Event(), asyncio.timeout(None)

    async def receive() -> Message:
        if unread:
            return unread.pop()
        await answered.wait()
        return {"type": "http.disconnect"}

    async def send(message: Message) -> None:
        if message["type"] == "http.response.start":
            response.status = int(message["status"])
            response.headers = [
                (name.decode("latin-1").lower(), value.decode("latin-1").strip(" \t"))
                for name, value in message.get("headers", ())
            ]
            limit.reschedule(asyncio.get_running_loop().time() + streaming_seconds(response))
        elif message["type"] == "http.response.body":
            extend_body(body, message.get("body", b""), request)
            if not message.get("more_body"):
                limit.reschedule(None)
                answered.set()

    try:
        async with limit:
            await app(_scope(request, state), receive, send)
    except TimeoutError:
        if limit.expired():
            raise timed_out(request) from None
        raise
    if not (response.status and answered.is_set()):
        raise RequestError(f"the app returned without finishing its answer to {request.url}")
    response.body = as_served(body, response, request)
    return response


def _scope(request: Request, state: dict[str, Any]) -> dict[str, Any]:
    host = host_of(request.origin)
    path, _, query = request.target.partition("?")
    return {
        "type": "http",
        "asgi": {"version": "3.0", "spec_version": "2.4"},
        "http_version": "1.1",
        "method": request.method,
        "scheme": host.scheme,
        "path": unquote(path),
        "raw_path": path.encode(),
        "query_string": query.encode(),
        "root_path": "",
        "headers": [(name.encode(), value.encode("latin-1")) for name, value in request.headers.items()],
        "client": ("127.0.0.1", 50000),
        "server": (host.name, host.port),
        "state": state.copy(),
    }
