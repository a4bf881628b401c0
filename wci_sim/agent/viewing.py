"""Which view an agent gets, and how far it has read."""

from collections.abc import Callable
from contextlib import suppress
from copy import copy

from wci_sim.agent.moves import Read
from wci_sim.distiller import DistilOptions, Rendered, WciDistiller
from wci_sim.errors import UsageError
from wci_sim.session import Session

PART_TOKENS = 8000
"""The size of an outline's parts, unless a budget is given."""


def default_format(session: Session) -> str:
    return "outline" if session.annotates else "json"


class Viewer:
    def __init__(
        self, session: Session, format: str, scope: Callable[[Session], str | None] | None, options: DistilOptions
    ) -> None:
        self._session, self._format, self._scope, self._options = session, format, scope, options
        self._reading: Read | None = None
        self._url = ""

    def fork(self, session: Session) -> "Viewer":
        twin = copy(self)
        twin._session = session
        return twin

    def read(self, reading: Read) -> None:
        """Raises UsageError for a part that is not there."""
        WciDistiller(**self._outline_options(reading)).render(self._session.document, "outline")
        self._reading, self._url = reading, self._session.url

    def view(self) -> Rendered:
        """A search is shown once. A part stays while the agent works in it."""
        session, reading, self._reading = self._session, self._reading, None
        if reading is not None and session.url == self._url:
            with suppress(UsageError):  # The page has grown shorter.
                view = session.render("outline", **self._outline_options(reading))
                self._reading = None if reading.find else reading
                return view
        options = self._outline_options(Read()) if self._format == "outline" else self._scoped_options()
        return session.render(self._format, **options)

    def _outline_options(self, reading: Read) -> DistilOptions:
        return {"max_tokens": PART_TOKENS, **self._scoped_options(), "part": reading.part or 1, "find": reading.find}

    def _scoped_options(self) -> DistilOptions:
        return self._options if self._scope is None else {**self._options, "scope": self._scope(self._session)}
