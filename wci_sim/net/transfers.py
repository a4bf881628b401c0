"""A request that goes on in the background, through all its hops."""

import time
from collections.abc import Callable, Generator
from typing import TypeAlias

from wci_sim.errors import RequestError
from wci_sim.net.bodies import Decoder, has_body
from wci_sim.net.connections import Connection, End, Event, NoSocketsError
from wci_sim.net.messages import Request, Response

Hops: TypeAlias = Generator[Request, Response, Response]
"""Gives each request, takes its answer, and returns what the page may see of the last."""


class Transfer:
    """Its events are those of a connection. Redirects, cookies and the log are dealt with as they are read."""

    connection: Connection
    request: Request
    """The latest hop."""
    _is_logged: bool

    def __init__(
        self, hops: Hops, connect: Callable[[Request], Connection], log: Callable[[Request, int | None], None]
    ) -> None:
        self._hops, self._connect, self._log = hops, connect, log
        self.started = time.monotonic()
        self.is_over = False
        self._decoder: Decoder | None = None
        self._open(next(hops))

    def __del__(self) -> None:
        if hasattr(self, "connection"):
            self.connection.close()

    def read(self) -> list[Event]:
        """What has arrived since the last call."""
        read: list[Event] = []
        try:
            while not self.is_over:
                connection = self.connection
                for event in connection.take():
                    self._take_in(event, read)
                if connection is self.connection:
                    break
        except BaseException as error:
            self.close(None)
            read.append(error)
        return read

    def close(self, status: int | None = 0) -> None:
        """A hop that has had no answer is logged with `status`."""
        self.is_over = True
        self.connection.close()
        if not self._is_logged:
            self._is_logged = True
            self._log(self.request, status)

    def _open(self, request: Request) -> None:
        self.request, self._is_logged = request, True
        self._interim: Response | None = None
        try:
            self.connection = self._connect(request)
        except NoSocketsError:
            raise
        except BaseException:
            self._log(request, None)
            raise
        self._is_logged = False

    def _take_in(self, event: Event, read: list[Event]) -> None:
        request = self.request
        if isinstance(event, BaseException):
            raise event
        if isinstance(event, Response):
            self._is_logged = True
            self._log(request, event.status)
            if event.location or "access-control-request-method" in request.headers:
                self._interim = event  # The next hop waits for the end of this one.
            else:
                self._advance(event, read)
        elif isinstance(event, bytes):
            if self._decoder is not None and (chunk := self._decoder.decode(event)):
                read.append(chunk)
        elif self._interim is None or self._advance(self._interim, read):
            self.is_over = isinstance(event, End)
            read.append(event)

    def _advance(self, head: Response, read: list[Event]) -> bool:
        """False if there is another hop."""
        request, coding = self.request, head.header("content-encoding")
        try:
            following = self._hops.send(head)
        except StopIteration as last:
            seen: Response = last.value
        else:
            self._open(following)
            return False
        if request.is_socket and seen.status != 101:
            raise RequestError(f"{request.url} answered {seen.status}")
        if request.is_socket and (seen.header("sec-websocket-protocol") or "") not in (request.subprotocols or [""]):
            raise RequestError(f"{request.url} did not choose among the subprotocols that were offered")
        if seen.status and has_body(request, head):
            self._decoder = Decoder(coding, request)
        read.append(seen)
        return True
