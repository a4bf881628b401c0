"""What a client has going on between its requests."""

import threading

from wci_sim import limits
from wci_sim.clock import Clock
from wci_sim.forks import Cache, Forkable, Shared
from wci_sim.net.connections import Connection, Timeline, current_timeline
from wci_sim.net.messages import Request, Site


class Background(Forkable):
    arrived: Cache[threading.Event]
    """Set whenever a connection has news."""
    _connections: Cache[list[Connection]]
    _timeline: Cache[Timeline]
    _in_use: Shared[list[Timeline]]
    """That of the fork that was used last, unless it has closed."""
    _site: Shared[Site]

    def __init__(self, site: Site, clock: Clock) -> None:
        self._site, self._clock = site, clock
        self.arrived, self._connections = threading.Event(), []
        self.long_polls: dict[str, None] = {}
        """The addresses that have kept a step waiting in vain."""
        self._app_time, self._timeline = clock.now(), Timeline()
        self._in_use = [self._timeline]
        site.pass_time(0)

    def connect(self, request: Request, grace: float) -> Connection:
        token = current_timeline.set(self._timeline)
        try:
            connection = self._site.connect(request, self.arrived, grace)
        finally:
            current_timeline.reset(token)
        self._connections = [each for each in (*self._connections, connection) if not each.is_released]
        return connection

    def note_long_poll(self, address: str) -> None:
        self.long_polls[address] = None
        if len(self.long_polls) > limits.CONNECTIONS:
            del self.long_polls[next(iter(self.long_polls))]

    def keep_time(self) -> None:
        """Have an app's timers catch up with the clock."""
        is_switch = self._timeline not in self._in_use
        if is_switch:
            for other in self._in_use:
                other.is_suspended = True
            self._in_use[:], self._timeline.is_suspended = [self._timeline], False
        if (seconds := (now := self._clock.now()) - self._app_time) > 0 or is_switch:
            self._app_time = now
            self._site.pass_time(max(0.0, seconds))

    def close(self) -> None:
        """An app hears of each end, and is stopped only if it then goes on."""
        self._in_use[:] = [each for each in self._in_use if each is not self._timeline]
        self._timeline.is_suspended = False
        connections, self._connections = [each for each in self._connections if not each.is_inherited], []
        for connection in connections:
            connection.close()
        for connection in connections:
            connection.abort()
