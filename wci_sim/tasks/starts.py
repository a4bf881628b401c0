"""Starting episodes. A task whose session has `state` is started once, and each episode is a fork of that."""

import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple
from weakref import WeakSet

from wci_sim.session import Session
from wci_sim.state import Branch, branching_off
from wci_sim.tasks.task import Task, reads_seed

if TYPE_CHECKING:
    from wci_sim.state.copies import Copies

_MOST_KEPT = 32


class _Start(NamedTuple):
    session: Session
    random_state: Any
    """As `start` left it, or None if it drew nothing, and so serves every task that has it."""


class _NeedsCopies(BaseException):
    pass


class Starts:
    """With `shares_data`, other processes play too, so episodes are played on a copy of the database."""

    _all: ClassVar["WeakSet[Starts]"] = WeakSet()

    def __init__(self, *, shares_data: bool = False) -> None:
        self._kept: dict[tuple[object, ...], _Start] = {}
        self._shares_data, self._has_met_state = shares_data, False
        self._copying = ExitStack()
        self._copies: Copies | None = None
        self._all.add(self)

    def session_for(self, task: Task, seed: int) -> Session:
        """A new one, on the data that `start` gave. Call it with `random` as the episode is to have it."""
        self._copy_data()
        try:
            session = self._session_for(task, seed)
        except _NeedsCopies:
            self._has_met_state = True
            return self.session_for(task, seed)
        if self._copies is not None:
            self._copies.takes_new_files = False  # An agent may have a cache of its own.
        return session

    @contextmanager
    def turn(self) -> Iterator[None]:
        """For a part of an episode. If the data has no copy, the other processes can use it afterwards."""
        self._copy_data()
        try:
            yield
        finally:
            if self._copies is not None and self._copies.open_files:
                self.pause()

    def _copy_data(self) -> None:
        if self._lacks_copies and self._has_met_state:
            from wci_sim.state.copies import copied_databases

            self._copies = self._copying.enter_context(copied_databases())

    def _session_for(self, task: Task, seed: int) -> Session:
        common = id(task.start), seed if reads_seed(task.start) else None
        own = (*common, task.name, seed)
        if (start := self._kept.get(common) or self._kept.get(own)) is None:
            for each in self._all:
                each._set_aside()
            before = random.getstate()
            with branching_off(self._require_copies):
                session = task.session_for(seed)
            if session.branch is None:
                return session
            if self._lacks_copies:  # It is a fork of a session that was made earlier.
                session.close()
                raise _NeedsCopies
            start = _Start(session, None if random.getstate() == before else random.getstate())
            self._kept[own if start.random_state else common] = start
            if len(self._kept) > _MOST_KEPT:
                self._kept.pop(next(iter(self._kept))).session.close()
        if start.random_state:
            random.setstate(start.random_state)
        return start.session.fork().__enter__()

    @property
    def _lacks_copies(self) -> bool:
        return self._shares_data and self._copies is None

    def _require_copies(self) -> None:
        if self._lacks_copies:
            raise _NeedsCopies

    def _set_aside(self) -> None:
        """Put back the data that there was before any `start`."""
        for branch in (start.session.branch for start in self._kept.values()):
            if isinstance(branch, Branch) and branch.parent and branch in branch.checkout.branch.lineage():
                branch.parent.nearest_open().activate()

    def pause(self) -> None:
        """Leave nothing behind but snapshots, since a worker is ended without warning."""
        with self._copying:
            self._copies = None
            self._set_aside()

    def close(self) -> None:
        self.pause()
        while self._kept:
            self._kept.popitem()[1].session.close()
