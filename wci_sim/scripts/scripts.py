"""What the host program can read from a session's scripts, and set for them."""

from typing import Any

import msgspec

from wci_sim.forks import Forkable
from wci_sim.limits import PAGE_BYTES
from wci_sim.net import SentRequest
from wci_sim.spec.results import Dialog

KEPT_RECORDS = 500
_LARGE_MESSAGE = PAGE_BYTES // KEPT_RECORDS


class ScriptError(msgspec.Struct, frozen=True):
    """An uncaught exception or rejection, a script that had to be stopped, or something that could not be run."""

    message: str
    url: str
    line: int | None = None
    is_unsupported: bool = False
    """True when the lack is wci_sim's and not the page's, as with a script of another origin."""
    stack: str = ""
    """The calls that led to it, innermost first, each on a line such as `    at save (http://site.test/app.js:3:9)`."""

    def __str__(self) -> str:
        place = self.url if self.line is None else f"{self.url}:{self.line}"
        return "".join(char if char.isprintable() else " " for char in f"{place}: {self.message}")


class ConsoleMessage(msgspec.Struct, frozen=True):
    level: str
    text: str


class Scripts(Forkable):
    """`session.scripts`. It outlives navigation, and each list holds the latest records, oldest first."""

    def __init__(self) -> None:
        self.errors: list[ScriptError] = []
        self.error_count = 0
        """How many errors there have been, including those that `errors` no longer holds."""
        self.console: list[ConsoleMessage] = []
        self.dialogs: list[Dialog] = []
        self.dialog_count = 0
        self.messages: list[SentRequest] = []
        """What has been sent over WebSockets, with `SEND` for a method."""
        self.message_count = 0
        self.confirm_answer = True
        self.prompt_answer: str | None = None
        """None cancels the prompt."""
        self.local_storage: dict[str, dict[str, str]] = {}
        """By origin."""
        self.session_storage: dict[str, dict[str, str]] = {}

    def add(self, record: ScriptError | ConsoleMessage | Dialog | SentRequest) -> None:
        if isinstance(record, ScriptError):
            _keep(self.errors, record)
            self.error_count += 1
        elif isinstance(record, Dialog):
            _keep(self.dialogs, record)
            self.dialog_count += 1
        elif isinstance(record, SentRequest):
            _keep(self.messages, record)
            self.message_count += 1
            while len(record.body) > _LARGE_MESSAGE and sum(len(each.body) for each in self.messages[:-1]) > PAGE_BYTES:
                del self.messages[0]
        else:
            _keep(self.console, record)


def _keep(records: list[Any], record: object) -> None:
    records.append(record)
    del records[:-KEPT_RECORDS]
