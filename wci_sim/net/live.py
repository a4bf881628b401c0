"""Real http(s) origins, over HTTP/1.1 connections that are kept open."""

from __future__ import annotations

import os
import re
import socket
import sys
import threading
import time
import weakref
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

import httptools

from wci_sim.errors import RequestError
from wci_sim.net import bodies
from wci_sim.net.bodies import check_size, streaming_seconds, timed_out
from wci_sim.net.connections import Connection, End
from wci_sim.net.hosts import host_of
from wci_sim.net.messages import Request, Response, Site

if TYPE_CHECKING:
    from ssl import SSLContext

# The longest wait to connect, and then for each read or write.
SILENCE_SECONDS = 30.0
# Many servers close an idle connection after five seconds, and a router may drop one without a word.
_IDLE_SECONDS = 4.0
_UNANSWERED_REQUESTS = 6  # To one origin, as in Chromium.
_HEAD_BYTES = 256 * 1024  # As in Chromium.
# The parser refuses a second Content-Length, which a browser takes if it is the same.
_REPEATED_LENGTH = re.compile(rb"\A((?>(?:[^\r\n]+\r\n)*?(content-length: *\d+\r\n))(?:[^\r\n]+\r\n)*?)\2", re.I)

_Idle = dict[tuple[int, str], list[tuple[socket.socket, float]]]


class LiveSite(Site):
    def __init__(self) -> None:
        self._idle: _Idle = defaultdict(list)
        """Each with its last use. By process too, as one that was forked would read its parent's answers."""
        self._finalizer = weakref.finalize(self, _close_all, self._idle)
        self._slots: dict[tuple[int, str], threading.Semaphore] = {}

    def answer(self, request: Request) -> Response:
        return self._answer(request, _Reader)

    def connect(self, request: Request, arrived: threading.Event, grace: float) -> Connection:
        if request.is_socket:
            from wci_sim.net.live_sockets import LiveSocket

            return LiveSocket(request, arrived)
        slots = self._slots.setdefault((os.getpid(), request.origin), threading.Semaphore(_UNANSWERED_REQUESTS))
        return _LiveRequest(request, arrived, self, slots if grace else threading.Semaphore())

    def _answer(self, request: Request, new_reader: Callable[[Request], _Reader]) -> Response:
        try:
            if (connection := self._reused(request.origin)) is not None:
                reader = new_reader(request)
                try:
                    return self._exchange(connection, request, reader)
                except ConnectionError:  # A server may close a connection just as it is used again.
                    if request.method != "GET" or reader.is_under_way:
                        raise
            return self._exchange(open_socket(request.origin), request, new_reader(request))
        except TimeoutError:
            raise timed_out(request) from None
        except (OSError, UnicodeError, httptools.HttpParserError, httptools.HttpParserUpgrade) as error:
            raise RequestError(f"{request.method} {request.url} failed: {error}") from None

    def close(self) -> None:
        self._finalizer()

    def _reused(self, origin: str) -> socket.socket | None:
        with suppress(IndexError):
            connection, since = self._idle[os.getpid(), origin].pop()
            if time.monotonic() - since < _IDLE_SECONDS and _is_silent(connection):
                return connection
            connection.close()
        return None

    def _exchange(self, connection: socket.socket, request: Request, reader: _Reader) -> Response:
        try:
            reader.begin(connection)
            with suppress(ConnectionError):  # A server that refuses an upload answers without reading it.
                connection.sendall(_written(request))
            if sys.platform == "linux":
                # Many servers hold the body back until the head is acknowledged, which Linux would put off for 40 ms.
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, True)
            return reader.read(connection)
        finally:
            if reader.keeps_alive:
                self._idle[os.getpid(), request.origin].append((connection, time.monotonic()))
            else:
                connection.close()


class _Reader:
    """Reads one answer. The parser calls the `on_` methods."""

    keeps_alive = _is_whole = False
    _parser: httptools.HttpResponseParser

    def __init__(self, request: Request) -> None:
        self._request, self._response = request, Response(0)
        self._deadline = time.monotonic() + bodies.ANSWER_SECONDS
        self._reason, self._size = b"", 0
        self._headers: list[tuple[str, str]] = []
        self._chunks: list[bytes] = []

    @property
    def is_under_way(self) -> bool:
        return bool(self._response.status)

    def begin(self, connection: socket.socket) -> None:
        connection.settimeout(SILENCE_SECONDS)

    def read(self, connection: socket.socket) -> Response:
        self._parser = httptools.HttpResponseParser(self)
        self._parser.set_dangerous_leniencies(
            lenient_headers=True, lenient_chunked_length=True, lenient_optional_cr_before_lf=True
        )
        try:
            received = 0
            while not self._is_whole and (data := self._receive(connection)):
                self._feed(data)
                check_size(self._size, self._request)
                if (received := received + len(data)) > _HEAD_BYTES + 8 * self._size:
                    raise RequestError(f"the headers of {self._request.url} are larger than {_HEAD_BYTES >> 10} KB")
        finally:
            del self._parser  # which leads back here, and would leave the body to the collector
        response = self._response
        has_own_end = response.header("content-length") or "chunked" in (response.header("transfer-encoding") or "")
        if not self._is_whole and (has_own_end or not response.status):
            raise ConnectionError("the server closed the connection before its answer had ended")
        response.body = b"".join(self._chunks)
        return response

    def _receive(self, connection: socket.socket) -> bytes:
        if (seconds := min(self._deadline - time.monotonic(), SILENCE_SECONDS)) <= 0:
            raise TimeoutError
        connection.settimeout(seconds)
        return connection.recv(1 << 17)

    def _feed(self, data: bytes) -> None:
        try:
            self._parser.feed_data(data if self._response.status else _REPEATED_LENGTH.sub(rb"\1", data))
        except httptools.HttpParserError:
            self.keeps_alive = False
            if not self._is_whole:  # Whatever follows the answer is no part of it.
                raise

    def on_status(self, reason: bytes) -> None:
        self._reason += reason

    def on_header(self, name: bytes, value: bytes) -> None:
        self._headers.append((name.decode("latin-1").lower(), value.decode("latin-1").strip(" \t")))

    def on_headers_complete(self) -> None:
        # One below 200, such as 103 Early Hints, comes before the real answer.
        if (status := self._parser.get_status_code()) >= 200 and not self._is_whole:
            self._response = Response(status, self._headers, reason=self._reason.decode("latin-1"))
            self._deadline = min(self._deadline, time.monotonic() + streaming_seconds(self._response))
            self._is_whole = self._request.method == "HEAD"
        self._reason, self._headers = b"", []

    def on_body(self, chunk: bytes) -> None:
        if not self._is_whole:
            self._chunks.append(chunk)
            self._size += len(chunk)

    def on_message_complete(self) -> None:
        if self._response.status:
            self._is_whole, self.keeps_alive = True, not self._is_whole and self._parser.should_keep_alive()


class _StreamReader(_Reader):
    """Passes each part on as it comes. It has no time-out, since a long poll may be silent for minutes."""

    def __init__(self, outlet: _LiveRequest) -> None:
        super().__init__(outlet.request)
        self._outlet = outlet

    @property
    def is_under_way(self) -> bool:
        return super().is_under_way or self._outlet.has_ended

    def begin(self, connection: socket.socket) -> None:
        super().begin(connection)
        self._outlet.wire = connection
        if self._outlet.has_ended:
            raise ConnectionAbortedError

    def read(self, connection: socket.socket) -> Response:
        try:
            return super().read(connection)
        finally:
            self._outlet.wire = None
            self.keeps_alive &= not self._outlet.has_ended

    def _receive(self, connection: socket.socket) -> bytes:
        if self._outlet.has_ended:
            raise ConnectionAbortedError
        connection.settimeout(None)
        return connection.recv(1 << 17)

    def _feed(self, data: bytes) -> None:
        super()._feed(data)
        if self._response.status and self._outlet.head is None:
            self._outlet.free_slot()
            self._outlet.put(Response(self._response.status, self._response.headers, reason=self._response.reason))
        self._outlet.put(b"".join(self._chunks))
        self._chunks.clear()


class _LiveRequest(Connection):
    """Sent and read on a thread of its own."""

    is_remote = True
    wire: socket.socket | None = None

    def __init__(self, request: Request, arrived: threading.Event, site: LiveSite, slots: threading.Semaphore) -> None:
        super().__init__(request, arrived)
        self._slots: threading.Semaphore | None = None
        self._thread = threading.Thread(target=self._serve, args=(site, slots), name="wci-sim-request", daemon=True)
        self._thread.start()

    def _serve(self, site: LiveSite, slots: threading.Semaphore) -> None:
        slots.acquire()
        self._slots = slots
        try:
            if not self.has_ended:
                site._answer(self.request, lambda _: _StreamReader(self))
            self.put(End())
        except Exception as error:
            self.put(error)
        finally:
            self.free_slot()

    def free_slot(self) -> None:
        if self._slots is not None:
            self._slots.release()
            self._slots = None

    def close(self) -> None:
        super().close()
        if (wire := self.wire) is not None and self._thread.is_alive():  # It is not, in a process that was forked.
            with suppress(OSError):
                socket.socket.shutdown(wire, socket.SHUT_RDWR)  # Beneath TLS, which the other thread is using.

    def abort(self) -> None:
        self._thread.join(1)

    @property
    def is_released(self) -> bool:
        return not self._thread.is_alive()


def _is_silent(connection: socket.socket) -> bool:
    """All that an idle connection can have to read is its end."""
    connection.setblocking(False)
    try:
        socket.socket.recv(connection, 1, socket.MSG_PEEK)  # Beneath TLS.
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _written(request: Request) -> bytes:
    headers = "".join(f"{name.title()}: {value}\r\n" for name, value in request.headers.items())
    coding = "" if "accept-encoding" in request.headers else "Accept-Encoding: gzip, deflate\r\n"
    return f"{request.method} {request.target} HTTP/1.1\r\n{headers}{coding}\r\n".encode("latin-1") + request.body


def open_socket(origin: str) -> socket.socket:
    host = host_of(origin)
    name = host.name.strip("[]")
    # The name is in ASCII already. As text, it would load the IDNA codec.
    connection = socket.create_connection((name.encode(), host.port), SILENCE_SECONDS)  # type: ignore[arg-type]
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    if host.scheme == "http":
        return connection
    with connection:  # Wrapping takes it over.
        return _tls(os.getenv("SSL_CERT_FILE"), os.getenv("SSL_CERT_DIR")).wrap_socket(connection, server_hostname=name)


@cache
def _tls(cert_file: str | None, cert_folder: str | None) -> SSLContext:
    import ssl

    import truststore

    if cert_file or cert_folder:
        return ssl.create_default_context(cafile=cert_file, capath=cert_folder)
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _close_all(idle: _Idle) -> None:
    for connections in idle.values():
        for connection, _ in connections:
            connection.close()
