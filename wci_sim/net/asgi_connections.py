"""One call of an ASGI app, for a request or a WebSocket: https://asgi.readthedocs.io/en/latest/specs/www.html"""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextvars import copy_context
from typing import Any
from urllib.parse import unquote

from wci_sim.errors import RequestError
from wci_sim.net import bodies
from wci_sim.net.connections import ABNORMAL_CLOSURE, Connection, End, Event, Message
from wci_sim.net.hosts import host_of
from wci_sim.net.messages import Request, Response
from wci_sim.net.paced_loop import PacedLoop

App = Callable[..., Awaitable[None]]
AsgiDict = dict[str, Any]


class AsgiConnection(Connection):
    _call: Future[Any]

    def __init__(self, request: Request, arrived: threading.Event, loop: PacedLoop) -> None:
        super().__init__(request, arrived)
        self._loop = loop
        self._inbox: asyncio.Queue[AsgiDict] = asyncio.Queue()

    def start(self, app: App, state: AsgiDict) -> None:
        self._call = self._loop.start(self._serve(app, self._scope(state)))

    async def _serve(self, app: App, scope: AsgiDict) -> None:
        try:
            await app(scope, self._receive, self._send)
        except BaseException as error:
            self._returned(error)
        else:
            self._returned(None)

    async def _receive(self) -> AsgiDict:
        if (message := await self._inbox.get())["type"].endswith(".disconnect"):
            self._inbox.put_nowait(message)
        return message

    async def _send(self, message: AsgiDict) -> None:
        raise NotImplementedError

    def _returned(self, error: BaseException | None) -> None:
        raise NotImplementedError

    def _tell_app(self, message: AsgiDict) -> None:
        if not self._call.done():
            self._loop.call(self._inbox.put_nowait, message)

    def settle(self) -> None:
        self._loop.run_until_idle()

    @property
    def is_working(self) -> bool:
        return self._loop.idle_state.has_threads

    @property
    def next_timer(self) -> float:
        return self._loop.idle_state.next_timer

    def abort(self) -> None:
        if not self._call.done():
            self._loop.run_until_idle()
            self.cancel()
            self._loop.run_until_idle()

    def cancel(self) -> None:
        self._call.cancel()

    @property
    def is_released(self) -> bool:
        return self._call.done()

    def _scope(self, state: AsgiDict) -> AsgiDict:
        request = self.request
        host = host_of(request.origin)
        path, _, query = request.target.partition("?")
        return {
            "type": "http",
            # As uvicorn has it. From 2.4 on, frameworks no longer listen for the end of a stream's connection.
            "asgi": {"version": "3.0", "spec_version": "2.3"},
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


class AsgiRequest(AsgiConnection):
    """It ends when the app has returned, not only answered, so that background tasks and exceptions are not lost."""

    is_whole = False
    _sent = 0
    _length: int | None = None

    def start(self, app: App, state: AsgiDict) -> None:
        self._inbox.put_nowait({"type": "http.request", "body": self.request.body, "more_body": False})
        self._over, self._context = threading.Event(), copy_context()
        super().start(app, state)

    def put(self, event: Event) -> None:
        super().put(event)
        if self.has_ended:
            self._over.set()

    async def _send(self, message: AsgiDict) -> None:
        if self.has_ended:
            raise ConnectionResetError("the page has closed the connection")
        if message["type"] == "http.response.start":
            head = Response(int(message["status"]), _headers(message))
            self._length = bodies.declared_length(head)
            self.put(head)
        elif message["type"] == "http.response.body" and self.head is not None and not self.is_whole:
            chunk = bodies.app_chunk(message.get("body", b""), self._sent, self._length, self.request)
            self._sent += len(chunk)
            self.put(chunk)
            if not message.get("more_body"):
                self.is_whole = True
                self._inbox.put_nowait({"type": "http.disconnect"})

    def _returned(self, error: BaseException | None) -> None:
        if error is None and self.head is not None and self.is_whole:
            error = bodies.shortfall(self._sent, self.head, self.request)
        elif error is None:
            error = RequestError(f"the app returned without finishing its answer to {self.request.url}")
        self.put(error or End())

    def run_to_end(self, seconds: float) -> None:
        if not self._context.run(self._loop.run_until, self._over, seconds):
            self.put(bodies.timed_out(self.request))
            self.cancel()

    def settle(self) -> None:
        super().settle()
        if self.is_whole and not self.has_ended:
            self.run_to_end(bodies.ANSWER_SECONDS)

    def close(self) -> None:
        super().close()
        self._tell_app({"type": "http.disconnect"})


class AsgiSocket(AsgiConnection):
    def start(self, app: App, state: AsgiDict) -> None:
        self._inbox.put_nowait({"type": "websocket.connect"})
        super().start(app, state)

    def _scope(self, state: AsgiDict) -> AsgiDict:
        scope = super()._scope(state)
        del scope["method"]
        scope["headers"] += [(b"sec-websocket-version", b"13"), (b"connection", b"Upgrade")]
        return scope | {
            "type": "websocket",
            "scheme": scope["scheme"].replace("http", "ws"),
            "subprotocols": self.request.subprotocols,
            "extensions": {"websocket.http.response": {}},
        }

    async def _send(self, message: AsgiDict) -> None:
        kind = message["type"].removeprefix("websocket.")
        if self.has_ended:
            if kind == "send":
                raise ConnectionResetError("the page has closed the connection")
        elif kind == "accept":
            chosen = message.get("subprotocol")
            self.put(Response(101, _headers(message) + ([("sec-websocket-protocol", chosen)] if chosen else [])))
        elif self.head is None:
            self.put(Response(message.get("status", 403), _headers(message)))
            self._end(End(ABNORMAL_CLOSURE))
        elif kind == "send":
            self.put(Message(bytes(message["bytes"]) if message.get("text") is None else message["text"]))
        elif kind == "close":
            self._end(End(message.get("code") or 1000, message.get("reason") or ""))

    def _end(self, end: End) -> None:
        self.put(end)
        self._inbox.put_nowait({"type": "websocket.disconnect", "code": end.code, "reason": end.reason})

    def _returned(self, error: BaseException | None) -> None:
        if self.head is None:  # As from any app that knows only HTTP.
            self.put(RequestError(f"the app did not accept {self.request.url}" + (f": {error!r}" if error else "")))
        self.put(error or End(1000))

    def send(self, data: str | bytes) -> None:
        self._tell_app({"type": "websocket.receive", "text" if isinstance(data, str) else "bytes": data})

    def finish(self, code: int, reason: str) -> None:
        self._loop.call(self._end_once, End(code, reason))

    def _end_once(self, end: End) -> None:
        if not self.has_ended:
            self._end(end)

    def close(self) -> None:
        super().close()
        self._tell_app({"type": "websocket.disconnect", "code": 1001, "reason": ""})


def _headers(message: AsgiDict) -> list[tuple[str, str]]:
    pairs = message.get("headers") or ()
    return [(name.decode("latin-1").lower(), value.decode("latin-1").strip(" \t")) for name, value in pairs]
