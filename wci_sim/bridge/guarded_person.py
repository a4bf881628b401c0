"""The person behind the verbs, held to the site's policy at each step, since listeners can redirect a key."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from wci_sim.bridge.refusal import Interruption
from wci_sim.bridge.subjects import subjects_beside
from wci_sim.context import PolicyEngine, Subject
from wci_sim.dom import Document, Element
from wci_sim.dom.person import Person

if TYPE_CHECKING:
    from wci_sim.bridge.bridge import Browser


class GuardedPerson(Person):
    """Adds to `subjects` whatever the action turns out to work on beside its `target`."""

    def __init__(
        self,
        target: Element,
        subjects: list[Subject],
        policy_for: Callable[[Document], PolicyEngine | None],
        browser: Browser,
    ) -> None:
        self.document = target.owner_document
        self._target, self._subjects, self._policy_for, self._browser = target, subjects, policy_for, browser

    def pause(self) -> None:
        self._browser.pause(self.document)

    def wait(self, seconds: float, condition: Callable[[], bool] | None = None) -> None:
        self._browser.wait_while(condition or (lambda: True), seconds)

    def before_working(self, element: Element, verb: str) -> None:
        policy = self._policy_for(element.owner_document)
        if policy is not None and policy.restricts_scopes:
            subjects = subjects_beside(self._target, element, verb)
            if (denial := policy.check(subjects)) is not None:
                message = f"The page led the action to a restricted part. {denial.message}"
                raise Interruption(denial.code, message, denial.hint)
            self._subjects += subjects
            policy.addresses.confirmed_action += policy.needing_confirmation(subjects)
