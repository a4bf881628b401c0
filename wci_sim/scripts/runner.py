"""All that a tab knows of scripts: it shows pages, runs what is due, and lets time pass."""

import math
import time
from collections.abc import Iterator
from typing import cast

from wci_sim.bridge import WciBridge
from wci_sim.bridge.refusal import Refusal
from wci_sim.clock import RealClock
from wci_sim.dom import Document
from wci_sim.dom.event_types import PageTransitionEvent
from wci_sim.forks import Forkable
from wci_sim.net import Client
from wci_sim.scripts.engine import find_program
from wci_sim.scripts.realm import Realm
from wci_sim.scripts.scripts import Scripts

WAKE_UPS_IN_A_WAIT = 20_000
WAIT_SECONDS = 10.0


class Runner(Forkable):
    def __init__(self, client: Client, bridge: WciBridge) -> None:
        find_program()
        self.client = client
        self.bridge = bridge
        self.scripts = Scripts()
        self.pages_loaded = 0
        self._realm: Realm | None = None

    def load(self, document: Document) -> None:
        """Run the scripts of a new page."""
        self._realm = Realm(self, document)
        self.pages_loaded += 1
        self._realm.loader.load(seed=self.pages_loaded)

    def resume(self, document: Document) -> None:
        """Carry on with the scripts of a page that was kept."""
        self._realm = realm = cast("Realm", document.observer(Realm))
        realm.runner = self
        document.default_view.fire("pageshow", PageTransitionEvent, persisted=True)

    def leave(self, document: Document) -> None:
        """Tell the page that another is about to take its place, and stop its scripts."""
        if (realm := document.observer(Realm)) is not None:
            for type in ("beforeunload", "pagehide"):
                document.default_view.fire(type)
            realm.run_jobs()
            document.pending_navigation = None
        self.close()

    def pause(self) -> None:
        """Run all that is due in the middle of an action."""
        if self._realm is not None:
            self._realm.run_until_idle()

    def run_due_work(self, *, is_action: bool) -> None:
        """Run all that is due. After an action, a script that was stopped or held back makes the action fail."""
        if (realm := self._realm) is None:
            return
        policy_check = realm.policy_check
        policy_check.is_between_actions = not is_action
        try:
            realm.run_until_idle()
        finally:
            refusal = policy_check.finish(is_action=is_action)
            policy_check.is_between_actions = False
        if is_action and (failure := self.take_failure()) is not None:
            hint = "The action may be half done. Look at the page again, or go to another."
            raise Refusal("UNKNOWN_ERROR", f"{failure[0].upper()}{failure[1:]}.", hint)
        if is_action and refusal is not None:
            raise Refusal(refusal.code, refusal.message, refusal.hint)

    def take_failure(self) -> str | None:
        if self._realm is None:
            return None
        failure, self._realm.failure = self._realm.failure, None
        return failure

    def wake_ups(self, end: float) -> Iterator[float]:
        """The times up to `end` at which the page has something to do. Run its due work at each."""
        is_real = isinstance(self.client.clock, RealClock)
        give_up = math.inf if is_real else time.monotonic() + WAIT_SECONDS
        for _ in range(WAKE_UPS_IN_A_WAIT):
            due = None if self._realm is None else self._realm.tasks.next_due
            if due is None or due > end:
                return
            if time.monotonic() > give_up:
                break
            yield due
        if self._realm is not None:
            message = "timers were too busy for so long a wait, and slept through the rest of it"
            self._realm.reporter.record(message, is_unsupported=True)

    def close(self) -> None:
        if self._realm is not None:
            self._realm.calls.leave()
            self._realm = None
