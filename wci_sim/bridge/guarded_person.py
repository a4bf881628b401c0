"""The person behind the verbs, held to the site's policy at each step, since listeners can redirect a key."""

from collections.abc import Callable
from typing import Self

from wci_sim.bridge import guards
from wci_sim.bridge.refusal import Interruption
from wci_sim.context import PolicyEngine, Subject
from wci_sim.dom import Document, Element
from wci_sim.dom.person import Person
from wci_sim.spec.index import NodeIndex


class GuardedPerson(Person):
    """Adds to `subjects` whatever the action turns out to work on beside its `target`."""

    def __init__(
        self, target: Element, policy: PolicyEngine | None, subjects: list[Subject], pause: Callable[[Document], None]
    ) -> None:
        self.document = target.owner_document
        self._target, self._subjects, self._pause = target, subjects, pause
        self._policy = policy if policy is not None and policy.restricts_scopes else None

    def __enter__(self) -> Self:
        self._was_acting, self.document.is_person_acting = self.document.is_person_acting, True
        return self

    def __exit__(self, error: object, *_: object) -> None:
        self.document.is_person_acting = self._was_acting
        # A listener of the host program's may have sent a form, as on `blur`.
        if self._policy is not None and (leaving := self.document.pending_navigation) is not None:
            index = NodeIndex.of(self.document)
            self._check(self._policy, guards.subjects_at(self._policy, index, leaving.method, leaving.url))

    def pause(self) -> None:
        self._pause(self.document)

    def before_working(self, element: Element, verb: str) -> None:
        if self._policy is not None:
            self._check(self._policy, guards.subjects_beside(self._target, element, verb))

    def _check(self, policy: PolicyEngine, subjects: list[Subject]) -> None:
        new = [subject for subject in subjects if subject not in self._subjects]
        if (denial := policy.check(new)) is not None:
            raise Interruption(
                denial.code, f"The page led the action to a restricted part. {denial.message}", denial.hint
            )
        self._subjects += new
