"""The other half of `js/foreign.js`: one page's scripts working on the objects of another page of their origin."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wci_sim.dom import Node
from wci_sim.dom.frames import may_look_into
from wci_sim.errors import DomError
from wci_sim.scripts.service import Service

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm

_PAGES_WITH_JOBS = 4
"""Each keeps a process until its promise jobs have run. Past this many, a page runs them as soon as it has answered."""


class Foreign(Service):
    def __init__(self, realm: Realm) -> None:
        super().__init__(realm)
        self.partners: dict[int, None] = {}
        """The pages that it has lent nodes to, or borrowed some from."""
        self._answer: str | None = None

    def _reach(self, page: int) -> Realm:
        other = self.realm.runner.realm_numbered(page)
        if other is None or not other.calls.can_run:
            raise DomError("InvalidStateError", "the object belongs to a page that has been closed or left")
        if not may_look_into(self.realm.document, other.document):
            raise DomError("SecurityError", "the object belongs to a page of another origin")
        return other

    # What scripts call

    def own(self) -> int:
        return self.realm.number

    def request(self, page: int, request: str) -> str:
        other, runner = self._reach(page), self.realm.runner
        runner.has_crossed = True
        waiting = sum(each.calls.context.may_have_jobs for each in runner.realms)
        other.calls.enter("serveForeign", request, runs_jobs=waiting >= _PAGES_WITH_JOBS)
        answer, other.foreign._answer = other.foreign._answer, None
        if answer is None:
            raise DomError("InvalidStateError", "the other page's scripts have been stopped")
        return answer

    def answer(self, answer: str) -> None:
        self._answer = answer

    def borrow(self, page: int, handle: int) -> Node | None:
        """A node of another page, which is about to be given to a method of this one's DOM."""
        other = self._reach(page)
        self.partners[page] = other.foreign.partners[self.realm.number] = None
        node = other.calls.remote.objects.get(handle)
        return node if isinstance(node, Node) else None
