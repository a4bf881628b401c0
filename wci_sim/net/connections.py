"""One hop whose answer arrives bit by bit: a response, a stream or a WebSocket."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable
from contextvars import ContextVar
from typing import NamedTuple, TypeAlias, cast

from wci_sim import limits
from wci_sim.errors import LimitError, RequestError
from wci_sim.net.bodies import check_size
from wci_sim.net.messages import Request, Response

# How long a step waits for an answer before the request stays open in the background.
GRACE_SECONDS = 2.0
NO_STATUS, ABNORMAL_CLOSURE = 1005, 1006
# About what it takes to hold a chunk, however small.
_CHUNK_BYTES = 64


class Message(NamedTuple):
    """Of a WebSocket."""

    data: str | bytes


class End(NamedTuple):
    """The last event. A WebSocket's has its close code."""

    code: int = NO_STATUS
    reason: str = ""


Event: TypeAlias = Response | bytes | Message | End | BaseException
"""A head comes first, then chunks or messages, then an end. An exception takes the place of whatever was left."""


class FloodError(RequestError, LimitError):
    """More came than the page could take."""


class NoSocketsError(RequestError):
    """The kind of site cannot serve a WebSocket."""


class Timeline:
    """That of one fork of a session. What an app does for its connections sleeps while another fork is in use."""

    is_suspended = False


current_timeline: ContextVar[Timeline | None] = ContextVar("current_timeline", default=None)


class Connection:
    """The site's side calls `put`, on any one thread. All the rest is for the session's thread."""

    is_remote = False
    """Whether answers take real time. An app in process has had its chance by the time that `connect` returns."""

    def __init__(self, request: Request, arrived: threading.Event) -> None:
        self.request = request
        self.head: Response | None = None
        self.has_ended = False
        self.answered = threading.Event()
        """Set once there is no more to wait for: at the end, or at the head of what may never end."""
        self.adapt_head: Callable[[Response], Response] = lambda head: head
        self.arrived = arrived
        self._events: deque[Event] = deque()
        self._process = os.getpid()
        self._size = self._count = 0
        self._taken_size = self._taken_count = 0

    def put(self, event: Event) -> None:
        if self.has_ended or event == b"":
            return
        if isinstance(event, Response):
            self.head = event
        elif isinstance(event, bytes | Message):
            try:
                self._measure(event)
            except RequestError as error:
                event = error
        self._events.append(event)
        self.has_ended |= isinstance(event, End | BaseException)
        if self.has_ended or (isinstance(event, Response) and (event.status == 101 or event.is_event_stream)):
            self.answered.set()
        self.arrived.set()

    def _measure(self, event: bytes | Message) -> None:
        if isinstance(event, Message):
            self._size, self._count = self._size + len(event.data), self._count + 1
            check_size(self._size - self._taken_size, self.request)
        else:
            self._size += max(len(event), _CHUNK_BYTES)
            check_size(self._size, self.request)
            if self.head is not None and self.head.is_event_stream:
                self._count += event.count(b"\n\n") + event.count(b"\n\r\n") or 1
        if self._count - self._taken_count > limits.UNREAD_MESSAGES:
            raise FloodError(f"{self.request.url} sent over {limits.UNREAD_MESSAGES:,} messages without a break")

    @property
    def is_inherited(self) -> bool:
        """A process that was forked has none of the threads that served it."""
        return self._process != os.getpid()

    @property
    def has_news(self) -> bool:
        return bool(self._events)

    def take(self) -> list[Event]:
        self._taken_size, self._taken_count = self._size, self._count
        events = (self._events.popleft() for _ in range(len(self._events)))
        return [self.adapt_head(each) if isinstance(each, Response) else each for each in events]

    def whole_answer(self) -> Response:
        """For one that has ended, and of which nothing has been taken."""
        *parts, last = self.take()
        if isinstance(last, BaseException):
            raise last
        response = cast(Response, parts[0])
        response.body = b"".join(each for each in parts if isinstance(each, bytes))
        return response

    def settle(self) -> None:
        """Let an app in process run until it is idle."""

    @property
    def is_working(self) -> bool:
        """Whether something may arrive as real time passes."""
        return self.is_remote

    @property
    def next_timer(self) -> float:
        """In how many seconds of the session's clock the app will wake."""
        return math.inf

    def send(self, data: str | bytes) -> None:
        """A WebSocket's message."""

    def finish(self, code: int, reason: str) -> None:
        """Begin a WebSocket's closing handshake, which an `End` completes."""

    def close(self) -> None:
        """Hang up. It never waits, so the collector may call it."""
        self.has_ended = True

    def abort(self) -> None:
        """Stop whatever an app still does for a connection that has closed."""

    @property
    def is_released(self) -> bool:
        """Whether there is nothing left to close or abort."""
        return self.has_ended


def refuse_socket(request: Request) -> None:
    if request.is_socket:
        raise NoSocketsError(f"only an ASGI app or a live site can serve {request.url}")


def answered(request: Request, response: Response, arrived: threading.Event) -> Connection:
    """For an answer that is whole already."""
    connection, body, response.body = Connection(request, arrived), response.body, b""
    for event in (response, body, End()):
        connection.put(event)
    return connection
