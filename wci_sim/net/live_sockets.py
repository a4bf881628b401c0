"""A WebSocket to a live site: https://www.rfc-editor.org/rfc/rfc6455

One thread does all its reading and writing, and answers pings however long the session is left alone.
"""

import selectors
import socket
import ssl
import threading
import time
from collections import deque
from contextlib import suppress

from wsproto import ConnectionType, WSConnection, events
from wsproto.connection import ConnectionState
from wsproto.frame_protocol import CloseReason
from wsproto.utilities import ProtocolError

from wci_sim.errors import RequestError
from wci_sim.net import connections
from wci_sim.net.bodies import check_size
from wci_sim.net.connections import ABNORMAL_CLOSURE, NO_STATUS, Connection, End, Message
from wci_sim.net.live import open_socket
from wci_sim.net.messages import Request, Response

_WRITTEN_BY_WSPROTO = ("host", "upgrade", "sec-websocket-protocol")


class LiveSocket(Connection):
    is_remote = True

    def __init__(self, request: Request, arrived: threading.Event) -> None:
        super().__init__(request, arrived)
        self._protocol = WSConnection(ConnectionType.CLIENT)
        self._outbox: deque[events.Event] = deque()
        self._parts: list[bytes] = []
        self._part_bytes = 0
        self._give_up: float | None = None
        self._wakeup_writer, self._wakeup_reader = socket.socketpair()
        self._wakeup_writer.setblocking(False)
        self._thread = threading.Thread(target=self._serve, name="wci-sim-socket", daemon=True)
        self._thread.start()

    def send(self, data: str | bytes) -> None:
        self._post(events.TextMessage(data) if isinstance(data, str) else events.BytesMessage(bytearray(data)))

    def finish(self, code: int, reason: str) -> None:
        self._give_up = time.monotonic() + connections.GRACE_SECONDS
        self._post(events.CloseConnection(CloseReason.NO_STATUS_RCVD if code == NO_STATUS else code, reason))

    def close(self) -> None:
        super().close()
        self._post(events.CloseConnection(1001))

    def abort(self) -> None:
        self._thread.join(connections.GRACE_SECONDS)

    @property
    def is_released(self) -> bool:
        return not self._thread.is_alive()

    def _post(self, event: events.Event) -> None:
        self._outbox.append(event)
        with suppress(OSError):  # Its buffer is full, or the thread has ended.
            self._wakeup_writer.send(b".")

    def _serve(self) -> None:
        try:
            with self._wakeup_writer, self._wakeup_reader, open_socket(self.request.origin) as wire:
                wire.sendall(self._protocol.send(self._handshake()))
                self._converse(wire)
        except RequestError as error:
            self.put(error)
        except (OSError, UnicodeError, ProtocolError) as error:
            self.put(End(ABNORMAL_CLOSURE) if self._give_up else RequestError(f"{self.request.url} failed: {error}"))

    def _handshake(self) -> events.Request:
        request = self.request
        headers = [
            (name.title().encode(), value.encode("latin-1"))
            for name, value in (request.headers | {"accept-encoding": "gzip, deflate"}).items()
            if name not in _WRITTEN_BY_WSPROTO
        ]
        return events.Request(request.headers["host"], request.target, [], headers, request.subprotocols)

    def _converse(self, wire: socket.socket) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(wire, selectors.EVENT_READ)
            selector.register(self._wakeup_reader, selectors.EVENT_READ)
            while not self.has_ended:
                seconds = self._give_up and self._give_up - time.monotonic()
                if seconds is not None and seconds <= 0:
                    raise TimeoutError
                for key, _ in selector.select(seconds):
                    self._receive(wire) if key.fileobj is wire else self._wakeup_reader.recv(1 << 12)
                self._flush(wire)
        self._flush(wire)

    def _flush(self, wire: socket.socket) -> None:
        while self._outbox:
            event, state = self._outbox.popleft(), self._protocol.state
            is_reply = state is ConnectionState.REMOTE_CLOSING and isinstance(event, events.CloseConnection)
            if state is ConnectionState.OPEN or is_reply:
                wire.sendall(self._protocol.send(event))

    def _receive(self, wire: socket.socket) -> None:
        timeout = wire.gettimeout()
        wire.setblocking(False)  # With TLS, what has come may be no data.
        try:
            data = wire.recv(1 << 17)
        except (BlockingIOError, ssl.SSLWantReadError):
            return
        finally:
            wire.settimeout(timeout)
        if not data:
            raise ConnectionError("the server dropped the connection")
        self._protocol.receive_data(data)
        for event in self._protocol.events():
            self._take_in(event)

    def _take_in(self, event: events.Event) -> None:
        if isinstance(event, events.AcceptConnection):
            chosen = [("sec-websocket-protocol", event.subprotocol)] if event.subprotocol else []
            self.put(Response(101, _decoded(event.extra_headers) + chosen))
        elif isinstance(event, events.RejectConnection):
            self.put(Response(event.status_code, _decoded(event.headers)))
            self.put(End(ABNORMAL_CLOSURE))
        elif isinstance(event, events.Ping):
            self._outbox.append(event.response())
        elif isinstance(event, events.CloseConnection):
            self._outbox.append(event.response())
            if self._protocol.state is ConnectionState.OPEN:  # wsproto reports a malformed frame in this way.
                raise ConnectionError(f"the server broke the protocol: {event.reason}")
            self.put(End(int(event.code), event.reason or ""))
        elif isinstance(event, events.Message):
            is_text = isinstance(event.data, str)
            self._parts.append(event.data.encode() if is_text else event.data)
            self._part_bytes += len(self._parts[-1]) + 8
            check_size(self._part_bytes, self.request)
            if event.message_finished:
                data, self._parts, self._part_bytes = b"".join(self._parts), [], 0
                self.put(Message(data.decode() if is_text else data))


def _decoded(headers: list[tuple[bytes, bytes]]) -> list[tuple[str, str]]:
    return [(name.decode("latin-1").lower(), value.decode("latin-1")) for name, value in headers]
