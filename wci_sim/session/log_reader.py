"""What has been added to a session's logs of requests, script errors and dialogs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from wci_sim.net import SentRequest

if TYPE_CHECKING:
    from wci_sim.scripts import Dialog, ScriptError, Scripts

Logged = TypeVar("Logged")


class Logs(Protocol):
    """The logs of a session."""

    @property
    def requests(self) -> list[SentRequest]: ...
    @property
    def request_count(self) -> int: ...
    @property
    def scripts(self) -> "Scripts | None": ...


class Consequences(NamedTuple):
    """What a step added to the logs."""

    requests: Sequence[SentRequest] = ()
    """And after them, the messages that were sent over WebSockets."""
    script_errors: "Sequence[ScriptError]" = ()
    dialogs: "Sequence[Dialog]" = ()
    downloads: Sequence[str] = ()
    """As the lines that a trace holds."""


LogCounts = tuple[int, int, int, int]


def log_counts(request_count: int, scripts: "Scripts | None") -> LogCounts:
    """How many requests, script errors, dialogs and messages there have been."""
    if scripts is None:
        return request_count, 0, 0, 0
    return request_count, scripts.error_count, scripts.dialog_count, scripts.message_count


class LogReader:
    """Each method gives what has come since it was last called, or else since those counts, by default the present."""

    def __init__(self, logs: Logs, since: LogCounts | None = None) -> None:
        self._logs = logs
        counts = since or log_counts(logs.request_count, logs.scripts)
        self._request_count, self._error_count, self._dialog_count, self._message_count = counts

    def consequences(self) -> Consequences:
        if (scripts := self._logs.scripts) is None:
            return Consequences(self.requests())
        earlier, self._message_count = self._message_count, scripts.message_count
        messages = latest(scripts.messages, scripts.message_count - earlier)
        return Consequences([*self.requests(), *messages], self.script_errors(), self.dialogs())

    def requests(self) -> Sequence[SentRequest]:
        earlier, self._request_count = self._request_count, self._logs.request_count
        return latest(self._logs.requests, self._request_count - earlier)

    def script_errors(self) -> "Sequence[ScriptError]":
        if (scripts := self._logs.scripts) is None:
            return ()
        earlier, self._error_count = self._error_count, scripts.error_count
        return latest(scripts.errors, scripts.error_count - earlier)

    def dialogs(self) -> "Sequence[Dialog]":
        if (scripts := self._logs.scripts) is None:
            return ()
        earlier, self._dialog_count = self._dialog_count, scripts.dialog_count
        return latest(scripts.dialogs, scripts.dialog_count - earlier)


def latest(log: Sequence[Logged], count: int) -> Sequence[Logged]:
    """What was added to a bounded log, given how much its count grew."""
    return log[max(0, len(log) - count) :]
