"""One store holds the data of one branch at a time. The other branches wait as snapshots."""

import atexit
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, Protocol, runtime_checkable
from weakref import WeakValueDictionary

from wci_sim.errors import UsageError


@runtime_checkable
class Store(Protocol):
    def snapshot(self) -> Any: ...

    def restore(self, snapshot: Any, /) -> object: ...


class Checkout:
    """A store, and the branch whose data it holds now."""

    def __init__(self, store: Store, source: object = None) -> None:
        self.store, self.lock = store, threading.RLock()
        self._source = source  # Held, so that no other object gets its id.
        self.branch = Branch(self, None, None, user_count=0)


class Branch:
    """One version of the data. Inside `with branch`, the store holds it, and other threads wait."""

    def __init__(self, checkout: Checkout, parent: "Branch | None", snapshot: Any, user_count: int = 1) -> None:
        self.checkout, self.parent = checkout, parent
        self._snapshot = snapshot
        """Out of date while the store holds this branch."""
        self._user_count = user_count

    def __enter__(self) -> None:
        self.checkout.lock.acquire()
        try:
            self.activate()
        except BaseException:
            self.checkout.lock.release()
            raise

    def __exit__(self, *exception: object) -> None:
        self.checkout.lock.release()

    def activate(self) -> None:
        """Put this branch's data in the store, unless the branch has ended."""
        checkout = self.checkout
        with checkout.lock:
            if (last := checkout.branch) is self or not self._is_open:
                return
            if last._is_open:
                last._snapshot = checkout.store.snapshot()
            # A restore that fails half way leaves data that is nobody's.
            checkout.branch = Branch(checkout, last, None, user_count=0)
            checkout.store.restore(self._snapshot)
            checkout.branch = self
            (_on_a_fork.add if self.parent else _on_a_fork.discard)(checkout)

    def fork(self) -> "Branch":
        checkout = self.checkout
        with checkout.lock:
            return Branch(checkout, self, checkout.store.snapshot() if checkout.branch is self else self._snapshot)

    def join(self) -> "Branch":
        """For one more session, which will `release` it."""
        self._user_count += 1
        return self

    def release(self) -> None:
        """A fork's data ends with its last session, and the store goes back to what it was forked from."""
        with self.checkout.lock:
            self._user_count -= 1
            if self.parent is None:
                if not self._user_count:
                    self.activate()
            elif not self._is_open:
                self._snapshot = None
                if self.checkout.branch is self:
                    self.nearest_open().activate()

    def nearest_open(self) -> "Branch":
        return next(each for each in self.lineage() if each._is_open)

    def lineage(self) -> Iterator["Branch"]:
        branch: Branch | None = self
        while branch is not None:
            yield branch
            branch = branch.parent

    @property
    def _is_open(self) -> bool:
        return self.parent is None or self._user_count > 0


_checkouts: WeakValueDictionary[object, Checkout] = WeakValueDictionary()
_on_new_session: ContextVar[Callable[[Branch], Branch]] = ContextVar("on_new_session", default=Branch.join)
_on_a_fork: set[Checkout] = set()


@atexit.register
def _put_back_first_branches() -> None:
    """A fork that was never closed must not leave its data in the real store."""
    for checkout in list(_on_a_fork):
        *_, first = checkout.branch.lineage()
        with suppress(Exception):  # The store may be gone, as a test's is.
            first.activate()


def branch_for(state: object) -> Branch:
    """That of a new session, which sees the data as it is now, together with any session whose data that is."""
    if isinstance(state, str | os.PathLike) and state != "django":
        state = os.path.realpath(state)
    state = getattr(state, "sync_engine", state)
    key = state if isinstance(state, str) else id(state)
    checkout = _checkouts.get(key) or _checkouts.setdefault(key, Checkout(_store_for(state), state))
    branch = _on_new_session.get()(checkout.branch.nearest_open())
    branch.activate()
    return branch


@contextmanager
def branching_off(before: Callable[[], object] = lambda: None) -> Iterator[None]:
    """The sessions that are made inside share a fork of the data. `before` runs when the first one is made."""
    made: set[Branch] = set()

    def branch_off(current: Branch) -> Branch:
        if not made.isdisjoint(current.lineage()):
            return current.join()
        before()
        made.add(branch := current.fork())
        return branch

    token = _on_new_session.set(branch_off)
    try:
        yield
    finally:
        _on_new_session.reset(token)


def _store_for(state: Any) -> Store:
    import sqlite3

    from wci_sim.state.sqlite import SqliteStore

    if isinstance(state, Store):
        return _UsersStore(state)
    if isinstance(state, sqlite3.Connection):
        return SqliteStore(lambda: state)
    if isinstance(state, str):
        if state != "django":
            return SqliteStore.of_file(state)
        if "django.conf" not in sys.modules or not sys.modules["django.conf"].settings.configured:
            raise UsageError('state="django" needs Django to be set up: import your WSGI or ASGI application first')
        from wci_sim.state.django import DjangoStore

        return DjangoStore()
    if hasattr(state, "raw_connection"):
        from wci_sim.state.sqlalchemy import engine_store

        return engine_store(state)
    raise UsageError(
        'state is a sqlite3 connection or file, a SQLAlchemy engine, "django", '
        f"or an object with snapshot() and restore(snapshot), not {type(state).__name__}"
    )


class _UsersStore:
    """Its `restore` may keep the snapshot as the live data, so each is restored once and then taken anew."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def snapshot(self) -> list[Any]:
        return [self._store.snapshot()]

    def restore(self, snapshot: list[Any]) -> None:
        self._store.restore(snapshot[0])
        snapshot[0] = self._store.snapshot()
