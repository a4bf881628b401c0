"""Real http(s) origins, over HTTP/1.1. There are no proxies and no netrc.

It drives h11 itself, since an HTTP client can limit each read but not a whole answer, and takes longer than a page.
"""

import os
import socket
import ssl
import time
import weakref
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from urllib.parse import urlsplit

import h11

from wci_sim.errors import RequestError
from wci_sim.net import bodies
from wci_sim.net.bodies import extend_body, in_time, timed_out
from wci_sim.net.messages import Request, Response, Site

# The longest wait to connect, and then for each read or write.
SILENCE_SECONDS = 30.0
# Servers close a connection that has been idle for about this long.
_IDLE_SECONDS = 5.0
_CHUNK_BYTES = 256 * 1024


class LiveSite(Site):
    def __init__(self) -> None:
        self._idle: dict[tuple[int, str], _Connection] = {}
        """By process, since one that was forked would read its parent's answers, and by origin."""
        self._finalizer = weakref.finalize(self, _close_all, self._idle.values())

    def answer(self, request: Request) -> Response:
        key, deadline = (os.getpid(), request.origin), time.monotonic() + bodies.ANSWER_SECONDS
        try:
            if (kept := self._idle.pop(key, None)) is not None and kept.is_still_open():
                try:
                    return self._exchange(key, kept, request, deadline)
                except (ConnectionError, ssl.SSLError, h11.RemoteProtocolError):
                    # A server may close a connection that was kept open just as it is used again.
                    if request.method != "GET" or kept.has_answered:
                        raise
            return self._exchange(key, _Connection(self._connect(request.origin, deadline)), request, deadline)
        except TimeoutError:
            raise timed_out(request) from None
        except (OSError, h11.ProtocolError, UnicodeError) as error:
            raise RequestError(f"{request.method} {request.url} failed: {error or type(error).__name__}") from None

    def close(self) -> None:
        self._finalizer()

    def _exchange(self, key: tuple[int, str], connection: "_Connection", request: Request, deadline: float) -> Response:
        try:
            response, body = connection.ask(request, deadline), bytearray()
            extend_body(body, in_time(connection.chunks(deadline), response, request), request)
            response.body = bytes(body)
        except BaseException:
            connection.socket.close()
            raise
        if not connection.rest() or self._idle.setdefault(key, connection) is not connection:
            connection.socket.close()
        return response

    def _connect(self, origin: str, deadline: float) -> socket.socket:
        address = urlsplit(origin)
        is_https = address.scheme == "https"
        port = address.port if address.port is not None else 443 if is_https else 80
        plain = socket.create_connection((address.hostname, port), _patience(deadline))
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return self._tls.wrap_socket(plain, server_hostname=address.hostname) if is_https else plain

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        import httpx2

        return httpx2.create_ssl_context()


class _Connection:
    def __init__(self, connected: socket.socket) -> None:
        self.socket, self._http = connected, h11.Connection(h11.CLIENT, max_incomplete_event_size=_CHUNK_BYTES)
        self.has_answered, self._idle_since = False, 0.0

    def ask(self, request: Request, deadline: float) -> Response:
        """The answer without its body."""
        offered = request.headers | {"accept-encoding": "gzip, deflate"}
        headers = [(name.title().encode(), value.encode("latin-1")) for name, value in offered.items()]
        head = h11.Request(method=request.method, target=request.target.encode(), headers=headers)
        data = b"".join(self._http.send(each) or b"" for each in (head, h11.Data(request.body), h11.EndOfMessage()))
        self.has_answered = False
        with suppress(ConnectionError):  # A server may answer, and hang up, before it has read a large body.
            for start in range(0, len(data), _CHUNK_BYTES):
                self.socket.settimeout(_patience(deadline))
                self.socket.sendall(data[start : start + _CHUNK_BYTES])
        while not isinstance(answer := self._next_event(deadline), h11.Response):
            pass  # such as 103 Early Hints
        self.has_answered = True
        fields = [(name.decode("latin-1"), value.decode("latin-1")) for name, value in answer.headers]
        return Response(answer.status_code, fields, reason=answer.reason.decode("ascii", "ignore"))

    def chunks(self, deadline: float) -> Iterator[bytes]:
        while isinstance(event := self._next_event(deadline), h11.Data):
            yield event.data

    def rest(self) -> bool:
        """Make ready for the next request. False if there can be none."""
        if self._http.states != {h11.CLIENT: h11.DONE, h11.SERVER: h11.DONE} or self._http.trailing_data[0]:
            return False
        self._http.start_next_cycle()
        self._idle_since = time.monotonic()
        return True

    def is_still_open(self) -> bool:
        """An idle connection that has anything to read is being closed."""
        if time.monotonic() - self._idle_since < _IDLE_SECONDS:
            self.socket.settimeout(0)
            with suppress(OSError):
                try:
                    self.socket.recv(1)
                except (BlockingIOError, ssl.SSLWantReadError):
                    return True
        self.socket.close()
        return False

    def _next_event(self, deadline: float) -> object:
        while (event := self._http.next_event()) is h11.NEED_DATA:
            self.socket.settimeout(_patience(deadline))
            data = self.socket.recv(_CHUNK_BYTES)
            if not (data or self.has_answered):
                raise ConnectionError("the server hung up without an answer")
            self._http.receive_data(data)
        if event is h11.PAUSED:
            raise ConnectionError("the server switched to another protocol")
        return event


def _patience(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return min(left, SILENCE_SECONDS)


def _close_all(connections: Iterable[_Connection]) -> None:
    for connection in list(connections):
        connection.socket.close()
