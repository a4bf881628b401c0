"""All that a tab knows of scripts: it shows pages, runs what is due, and lets time pass."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import cast

from wci_sim.bridge import WciBridge
from wci_sim.bridge.refusal import Refusal
from wci_sim.clock import RealClock
from wci_sim.dom import Document
from wci_sim.dom.event_types import PageTransitionEvent
from wci_sim.dom.frames import BLANK
from wci_sim.forks import Forkable, Shallow
from wci_sim.net import Client
from wci_sim.net.connections import Connection
from wci_sim.scripts.engine import find_program
from wci_sim.scripts.evaluation import Evaluation
from wci_sim.scripts.read_ahead import Call
from wci_sim.scripts.realm import Realm
from wci_sim.scripts.scripts import Scripts
from wci_sim.scripts.settings import Settings

WAKE_UPS_IN_A_WAIT = 20_000
WAIT_SECONDS = 10.0
# Nothing tells when an app's thread comes to rest.
_GLANCE_SECONDS = 0.05


class Runner(Forkable):
    usual_reads: Shallow[dict[str, tuple[Call, ...]]]

    def __init__(self, client: Client, bridge: WciBridge, settings: Settings) -> None:
        find_program()
        self.settings = settings
        self.client = client
        self.bridge = bridge
        self.is_real_time = isinstance(client.clock, RealClock)
        self.scripts = Scripts()
        self.realm_count = 0
        self.usual_reads = {}
        self.realms: list[Realm] = []
        """Those of the pages that are in the tab's frames, and of their workers."""
        self.has_crossed = False
        """Set by a page that may have given another some work."""

    def realm_numbered(self, number: int) -> Realm | None:
        return next((each for each in self.realms if each.number == number), None)

    def load(self, document: Document) -> None:
        """Run the scripts of a new page."""
        self.realm_count += 1
        realm = Realm(self, document, self.realm_count)
        self.realms.append(realm)
        if document.frame_element is not None:
            realm.policy_check.take_over(_realm_of(document.frame_element.owner_document).policy_check)
        elif document.browsing_context.opener is not None and document.url == BLANK:
            realm.policy_check.has_seen_action = True
        realm.loader.load(self.settings.init_scripts)

    def resume(self, document: Document) -> None:
        """Carry on with the scripts of a page that was kept."""
        realm = _realm_of(document)
        for each in (realm, *realm.workers.descendants()):
            each.runner = self
            self.realms.append(each)
        realm.history.set_hidden(False)
        document.default_view.fire("pageshow", PageTransitionEvent, persisted=True)

    def leave(self, document: Document) -> None:
        """Tell the page that another is about to take its place, and stop its scripts."""
        if (realm := document.observer(Realm)) in self.realms:
            for type in ("beforeunload", "pagehide"):
                document.default_view.fire(type)
            realm.history.set_hidden(True)
            document.default_view.fire("unload")
            realm.run_jobs()
            document.pending_navigation = None
            self.drop(realm)

    def drop(self, realm: Realm) -> None:
        """Stop a page or a worker, and the workers that it has started."""
        for each in (realm, *realm.workers.descendants()):
            each.calls.leave()
            each.connections.close_all()
            self.realms.remove(each)
        self.has_crossed = True  # Whoever is going through the realms may have skipped one.

    def evaluate(self, document: Document, source: str) -> Evaluation:
        evaluation = _realm_of(document).evaluation
        evaluation.start(source)
        return evaluation

    def permits_frame(self, document: Document, url: str) -> bool:
        """A script could otherwise reach a guarded address by showing it in a frame."""
        return _realm_of(document).policy_check.permits_frame(url)

    def pause(self) -> None:
        """Run all that is due in the middle of an action."""
        self.client.background.keep_time()
        try:
            self._run_until_idle()
        finally:
            for realm in self.realms:
                realm.connections.end_step()

    def _run_until_idle(self) -> None:
        if len(self.realms) == 1:
            self.has_crossed = False
            self.realms[0].run_until_idle()
            if not self.has_crossed:
                return
        with ExitStack() as turns:
            for realm in self.realms:
                turns.enter_context(realm.calls.turn)
            self.has_crossed = True
            while self.has_crossed:
                self.has_crossed = False
                for realm in self.realms:
                    realm.run_until_idle()

    def run_due_work(self, *, is_action: bool) -> None:
        """Run all that is due. After an action, a script that was stopped or held back makes the action fail."""
        for realm in self.realms:
            realm.policy_check.is_between_actions = not is_action
        try:
            self.pause()
        finally:
            refusals = [realm.policy_check.finish(is_action=is_action) for realm in self.realms]
        if is_action and (failure := self.take_failure()) is not None:
            hint = "The action may be half done. Look at the page again, or go to another."
            raise Refusal("UNKNOWN_ERROR", f"{failure[0].upper()}{failure[1:]}.", hint)
        if is_action and (refusal := next(filter(None, refusals), None)) is not None:
            raise Refusal(refusal.code, refusal.message, refusal.hint)

    def take_failure(self) -> str | None:
        failure = None
        for realm in self.realms:
            failure, realm.failure = failure or realm.failure, None
        return failure

    def wake_ups(self, until: Callable[[], float]) -> Iterator[float]:
        """The times up to `until()` at which a page has something to do. Run the due work at each."""
        if any(realm.connections.numbers for realm in self.realms):
            yield self.client.clock.now()  # They may have had news, or been dropped, since the last step.
        give_up = math.inf if self.is_real_time else time.monotonic() + WAIT_SECONDS
        for _ in range(WAKE_UPS_IN_A_WAIT):
            end = until()
            due = min((due for realm in self.realms if (due := realm.tasks.next_due) is not None), default=math.inf)
            if connections := [each.connection for realm in self.realms for each in realm.connections.transfers]:
                start = time.monotonic()
                due = self._next_arrival(connections, due, end)
                give_up += time.monotonic() - start
            if due > end:
                return
            if time.monotonic() > give_up:
                break
            yield due
        message = "timers were too busy for so long a wait, and slept through the rest of it"
        _realm_of(self.bridge.document).reporter.record(message, is_unsupported=True)

    def _next_arrival(self, connections: list[Connection], due: float, end: float) -> float:
        """When a connection may have news, if that is before `due`. What goes by real time is waited for."""
        now, start = self.client.clock.now(), time.monotonic()
        due = min(due, *(now + max(each.next_timer, 0.001) for each in connections))
        if now >= end or not any(each.is_working for each in connections):
            return due
        seconds = min(due, end) - now
        is_remote = all(each.is_remote for each in connections)
        self.client.background.arrived.clear()
        if not any(each.has_news for each in connections):
            self.client.background.arrived.wait(max(0.0, seconds if is_remote else min(seconds, _GLANCE_SECONDS)))
        return min(now + time.monotonic() - start, due, end)

    def close(self) -> None:
        while self.realms:
            (realm := self.realms.pop()).calls.leave()
            realm.connections.close_all()


def _realm_of(document: Document) -> Realm:
    return cast("Realm", document.observer(Realm))
