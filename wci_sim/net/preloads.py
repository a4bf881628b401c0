"""Scripts and sheets that are fetched side by side, before the page comes to need them one by one."""

import threading
import time

from wci_sim.net import bodies
from wci_sim.net.connections import GRACE_SECONDS, Connection
from wci_sim.net.messages import Request, Response, Site

# For one page. Any more are fetched when they are needed.
_UNUSED_AT_MOST = 256


class Preloads:
    def __init__(self) -> None:
        self._connections: dict[tuple[str | None, ...], Connection] = {}

    def start(self, site: Site, request: Request) -> None:
        if _key(request) not in self._connections and len(self._connections) < _UNUSED_AT_MOST:
            self._connections[_key(request)] = site.connect(request, threading.Event(), GRACE_SECONDS)

    def take(self, request: Request) -> Response | None:
        """Waits for the answer, if the request has been started."""
        if not self._connections or (connection := self._connections.pop(_key(request), None)) is None:
            return None
        from wci_sim.net.live import SILENCE_SECONDS

        end = time.monotonic() + bodies.ANSWER_SECONDS
        try:
            while not connection.has_ended:
                if not connection.arrived.wait(SILENCE_SECONDS) or time.monotonic() > end:
                    raise bodies.timed_out(request)
                connection.arrived.clear()
        finally:
            connection.close()
        return connection.whole_answer()

    def drop(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()


def _key(request: Request) -> tuple[str | None, ...]:
    return request.url, *map(request.headers.get, ("accept", "origin", "if-none-match", "if-modified-since"))
