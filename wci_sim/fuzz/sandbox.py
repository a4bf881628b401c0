"""Where a run gets its sessions: each on the same data, and none on the user's own."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, ClassVar

from wci_sim.net.sites import is_url
from wci_sim.session import Session
from wci_sim.state.branches import Branch, Checkout, branching_off
from wci_sim.state.copies import Copies, copied_databases

Warn = Callable[[str], object]


def print_warning(message: str) -> None:
    print(f"wci-sim: {message}", file=sys.stderr)


class Sandbox:
    """Enter it before the app is imported, if you can. There is one at a time, which an inner `with` gets too."""

    _current: ClassVar["Sandbox | None"] = None

    def __init__(self, undo: ExitStack, allow_writes: bool, warn: Warn) -> None:
        self.undo, self._say = undo, cache(warn)  # Each message once.
        self._copying = undo.enter_context(ExitStack())
        self._copies = self._copying.enter_context(copied_databases(allow_writes=allow_writes))
        self._first: Session | None = None
        """The one session that a factory is asked for if it gives `state`."""
        self._start: Branch | None = None
        """The data as the factory's first call left it."""
        self._is_live = False

    @classmethod
    @contextmanager
    def entered(cls, *, allow_writes: bool = False, warn: Warn = print_warning) -> Iterator["Sandbox"]:
        if cls._current is not None:
            yield cls._current
            return
        with ExitStack() as undo:
            cls._current = cls(undo, allow_writes, warn)
            undo.callback(setattr, cls, "_current", None)
            yield cls._current

    def new_session(self, make_session: Callable[[], Session]) -> Session:
        if self._first is not None:
            return self._first.fork()
        if self._start is not None:
            return self._made_on(self._start.fork(), make_session)
        return make_session() if self._is_live else self._first_session(make_session)

    @property
    def has_state(self) -> bool:
        return self._first is not None

    @property
    def works_in_place(self) -> bool:
        """Whether snapshots go back into the user's own store, which another process would then share."""
        return bool(self._copies.open_files) or (self.has_state and (self._is_live or not self._copies.stores))

    def can_fork(self) -> bool:
        """Whether a fork gets all that the app stores to itself. It is known once a page has been opened."""
        if self.has_state or self._is_live or not self._copies.has_called_django:
            return self.has_state
        from wci_sim.state.django import has_sessions_in_snapshots

        return not self._copies.uncopied and has_sessions_in_snapshots()

    def check(self) -> None:
        """An app may meet a database at any time, and turns the refusal into a page."""
        if not self._is_live:
            self._copies.check()
            for name, reason in self._copies.uncopied.items():
                self._say(f"{name} is really changed, as {reason}")

    def _first_session(self, make_session: Callable[[], Session]) -> Session:
        copies = self._copies
        start = Checkout(_AllStores(copies)).branch.fork()
        self._copying.callback(start.release)
        start.activate()
        with branching_off():
            session = make_session()
        if is_url(session.site):
            # Its server uses the originals, so the factory and the invariants must too.
            session.close()
            self._copying.close()
            self._is_live = True
            with branching_off():
                session = make_session()
            self._say("the site is not in this process, so its data is really changed" + _until_the_end(session))
        else:
            with ExitStack() as if_refused:
                if_refused.callback(session.close)
                self._look_around(session)
                if_refused.pop_all()
        if session.branch is not None:
            self._first = self.undo.enter_context(session)
            return session.fork()
        if not self._is_live:
            self._start, session.branch = start, start.fork()
        return session

    def _look_around(self, session: Session) -> None:
        copies = self._copies
        copies.survey()
        copies.follow_originals()
        copies.follows_originals = False
        self.check()
        if not callable(session.site):
            return
        for path in copies.open_files:
            self._say(f"{path} has an open connection, so it is used in place, and restored when the run ends")
        if session.branch is None and not copies.frameworks:
            self._say(
                "the app uses neither Django nor SQLAlchemy: "
                "what it opens with sqlite3.connect is protected, but any other data that it stores is really changed"
            )

    def _made_on(self, branch: Branch, make_session: Callable[[], Session]) -> Session:
        branch.activate()
        self._copies.follows_originals = True
        try:
            session = make_session()
            self._copies.follow_originals()
        finally:
            self._copies.follows_originals = False
        session.branch = branch
        return session


def _until_the_end(session: Session) -> str:
    return "" if session.branch is None else " until the run ends"


class _AllStores:
    """More may be met at any time. One that a snapshot lacks, or has without tables, goes back to its first data."""

    def __init__(self, copies: Copies) -> None:
        self._stores = copies.stores
        self._first: dict[object, Any] = {}
        copies.on_found = self._note_first

    def _note_first(self, key: object) -> None:
        self._first[key] = self._stores[key].snapshot()

    def snapshot(self) -> dict[object, Any]:
        taken = {key: store.snapshot() for key, store in list(self._stores.items())}
        self._first = taken | {key: each for key, each in self._first.items() if each}
        return taken

    def restore(self, snapshot: dict[object, Any]) -> None:
        for key, store in list(self._stores.items()):
            if wanted := snapshot.get(key) or self._first.get(key):
                store.restore(wanted)
            else:
                self._note_first(key)
