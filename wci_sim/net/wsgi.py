"""A WSGI app, called in process: https://peps.python.org/pep-3333/"""

import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack, closing
from contextvars import copy_context
from functools import lru_cache, partial
from io import BytesIO
from typing import Any, TypeVar
from urllib.parse import unquote

from wci_sim.errors import RequestError
from wci_sim.net import bodies
from wci_sim.net.connections import Connection, answered, refuse_socket
from wci_sim.net.hosts import host_of
from wci_sim.net.messages import Request, Response, Site
from wci_sim.net.wsgi_polls import unless_it_waits
from wci_sim.net.wsgi_streams import WsgiStream

T = TypeVar("T")

# The types in which apps send news as it comes.
_NEWS_TYPES = ("text/event-stream", "text/plain", "application/x-ndjson", "application/jsonl", "application/json-seq")


def outside_any_loop(work: Callable[[], T]) -> T:
    """A server's thread runs no event loop. Where one runs, Django refuses its database and Flask its async views.

    These calls are for whoever runs a loop: https://docs.python.org/3/library/asyncio-extending.html
    """
    asyncio = sys.modules.get("asyncio")
    if asyncio is None or (loop := asyncio._get_running_loop()) is None:
        return work()
    with ExitStack() as undo:
        if (task := asyncio.current_task()) is not None:  # Since Python 3.14, a thread can be in one task only.
            asyncio._leave_task(loop, task)
            undo.callback(asyncio._enter_task, loop, task)
        asyncio._set_running_loop(None)
        undo.callback(asyncio._set_running_loop, loop)
        return work()


class WsgiSite(Site):
    def __init__(self, app: Callable[..., Iterable[bytes]]) -> None:
        self._app = app

    def answer(self, request: Request) -> Response:
        return outside_any_loop(partial(self._answer, request))

    def connect(self, request: Request, arrived: threading.Event, grace: float) -> Connection:
        refuse_socket(request)
        connect = partial(self._connect, request, arrived)
        if not grace or request.method != "GET":  # Only a GET may be sent twice.
            return outside_any_loop(partial(connect, grace))
        return outside_any_loop(lambda: unless_it_waits(partial(connect, grace), grace) or connect(0))

    def _answer(self, request: Request) -> Response:
        call = _Call(self._app, request)
        with closing(call.chunks()) as chunks:
            body, start = list[bytes](), None
            for chunk in chunks:
                body += [chunk] if chunk else ()
                if start is None:
                    start = time.monotonic()
                elif time.monotonic() - start > bodies.streaming_seconds(call.head):
                    raise bodies.timed_out(request)
        call.head.body = b"".join(body)
        return call.head

    def _connect(self, request: Request, arrived: threading.Event, grace: float) -> Connection:
        """An app may need its caller's thread, for its database. Only streams and known long polls get another."""
        call, context, end = _Call(self._app, request), copy_context(), time.monotonic() + grace
        chunks, taken = call.chunks(), list[bytes]()
        needs_thread = not grace and request.method == "GET"
        while not needs_thread:
            if (chunk := context.run(next, chunks, None)) is None:
                call.head.body = b"".join(taken)
                return answered(request, call.head, arrived)
            taken.append(chunk)
            is_late = bool(chunk) and time.monotonic() > end
            needs_thread = call.is_lazy and call.head.status > 0 and (call.is_news or is_late)
        stream = WsgiStream(request, arrived, call.head)
        stream.add(b"".join(taken))
        stream.start(chunks, context)
        if grace and not call.head.is_event_stream:
            stream.run_until_idle(end - time.monotonic())
        else:
            stream.settle()
        return stream


class _Call:
    def __init__(self, app: Callable[..., Iterable[bytes]], request: Request) -> None:
        self._app, self._request = app, request
        self.head = Response(0)
        self.is_lazy = False
        """Whether the body is made as it is read, and has no known length."""
        self._length: int | None = None
        self._size = 0
        self._written: list[bytes] = []

    @property
    def is_news(self) -> bool:
        return (self.head.header("content-type") or "").lower().startswith(_NEWS_TYPES)

    def chunks(self) -> Generator[bytes, None, None]:
        """The first is empty, and comes when the app has returned."""
        request = self._request
        body = self._app(_environ(request), self._start_response)
        try:
            # Django's responses tell which kind they are.
            is_lazy = getattr(body, "streaming", not isinstance(body, list | tuple))
            self.is_lazy = is_lazy and self._length is None
            yield b""
            for chunk in body:
                size = self._size
                self._write(chunk)
                self.is_lazy &= self._length is None
                if self._size - size < len(chunk):
                    break
                yield self._take()
        finally:
            if hasattr(body, "close"):
                body.close()
        if not self.head.status:
            raise RequestError(f"the app answered {request.url} without calling start_response")
        if error := bodies.shortfall(self._size, self.head, request):
            raise error
        self.is_lazy = False
        yield self._take()

    def _take(self) -> bytes:
        written, self._written = self._written, []
        return b"".join(written)

    def _write(self, chunk: bytes) -> None:
        self._written.append(chunk := bodies.app_chunk(chunk, self._size, self._length, self._request))
        self._size += len(chunk)
        bodies.check_size(self._size, self._request)

    def _start_response(self, status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> Callable[..., None]:
        if exc_info and self._size:  # too late to send an error page instead
            raise exc_info[1]
        if not status[:3].isdecimal():
            raise RequestError(f"the app answered {self._request.url} with the status {status!r}")
        self.head.status, self.head.reason = int(status[:3]), status[3:].strip()
        self.head.headers = [(name.lower(), value.strip(" \t")) for name, value in headers]
        self._length = bodies.declared_length(self.head)
        return self._write


def _environ(request: Request) -> dict[str, Any]:
    host = host_of(request.origin)
    path, _, query = request.target.partition("?")
    environ = {
        "REQUEST_METHOD": request.method,
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote(path, "latin-1"),
        "QUERY_STRING": query,
        "REQUEST_URI": request.target,
        "SERVER_NAME": host.name,
        "SERVER_PORT": str(host.port),
        "SERVER_PROTOCOL": "HTTP/1.1",
        "REMOTE_ADDR": "127.0.0.1",
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": host.scheme,
        "wsgi.input": BytesIO(request.body),
        "wsgi.errors": sys.stderr,
        "wsgi.multithread": False,
        "wsgi.multiprocess": False,
        "wsgi.run_once": False,
    }
    for name, value in request.headers.items():
        environ[_environ_key(name)] = value
    return environ


@lru_cache(maxsize=64)
def _environ_key(header: str) -> str:
    key = header.upper().replace("-", "_")
    return key if key in ("CONTENT_TYPE", "CONTENT_LENGTH") else f"HTTP_{key}"
