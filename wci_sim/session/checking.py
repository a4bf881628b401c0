"""Holding a session to the outcomes of a trace, step by step."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import pairwise
from typing import Protocol

import msgspec

from wci_sim.clock import RealClock
from wci_sim.dom import Document, Element
from wci_sim.errors import WciError
from wci_sim.session.acted_on import ActedOn
from wci_sim.session.comparing import Comparison, Ignored, present_times_in
from wci_sim.session.log_reader import Consequences
from wci_sim.session.outcomes import describe_consequences, describe_result
from wci_sim.session.sent_fields import Mask, describe_sent, download_lines
from wci_sim.session.session import Session
from wci_sim.session.shown_pages import PageWatch, ShownPage
from wci_sim.session.steps import Step, StepFile
from wci_sim.session.timer_requests import TimerRequests
from wci_sim.session.verdicts import Result
from wci_sim.spec.frames import find_node
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.targets import targets


class LostTargetError(WciError):
    """No node fits a step's description, or several do."""


class ReplayRules(Protocol):
    """What a format decides about replay."""

    comparison: Comparison

    def in_force(self) -> AbstractContextManager[None]:
        """Around all of a step."""

    def begin(self, step: Step) -> None:
        """Just before a step that has an outcome."""

    def node_id(self, step: Step, recorded_id: str) -> str:
        """That of the node to act on."""

    def differences(self, step: Step, ending: Result | Exception, consequences: Consequences) -> Iterator[str]:
        """The lines of a diff."""


class CurrentRules:
    def __init__(self, file: StepFile, session: Session, mask: Mask, ignore: Ignored) -> None:
        self.comparison = Comparison([step.outcome or {} for step in file.steps], file.header.ignore, ignore)
        self._session, self._mask, self._regions = session, mask, file.header.ignore_regions
        self._before: ShownPage | None = None
        self._last_read: tuple[PageWatch, ShownPage] | None = None
        real_time_steps = file.steps if isinstance(session.clock, RealClock) else []
        self._timer_requests = TimerRequests(real_time_steps, session.trace.origin)
        idle = (pair for pair in pairwise(real_time_steps) if "idle" in pair[1].fields)
        self._pages_after = {step.line: (following.outcome or {}).get("page") for step, following in idle}

    def in_force(self) -> AbstractContextManager[None]:
        return nullcontext()

    def begin(self, step: Step) -> None:
        self._before = None if "page" in (step.outcome or ()) else self._page(step)
        self._timer_requests.begin()

    def node_id(self, step: Step, recorded_id: str) -> str:
        return self.find(self._session.document, step, recorded_id) if "target" in (step.outcome or ()) else recorded_id

    def find(self, document: Document, step: Step, recorded_id: str) -> str:
        """The id comes first, unless it was made of the time, which may now be another row's."""
        wanted = msgspec.convert((step.outcome or {})["target"], ActedOn)
        named = find_node(document, recorded_id)
        is_by_id = self._fits(wanted, ActedOn.of(named))
        if is_by_id and not self.comparison.was_present(f"{wanted.name} {wanted.context}"):
            return recorded_id
        found = (element for each in document.documents() for element, _ in targets(each, wanted.role))
        nodes = {element: now for element in found if (now := ActedOn.of(element))}
        fitting = [element for element, now in nodes.items() if self._fits(wanted, now)]
        in_place = [element for element, now in nodes.items() if (now.frame, now.path) == (wanted.frame, wanted.path)]
        if len(fitting) != 1:
            fitting = [each for each in in_place if self._fits(wanted, nodes[each], is_lenient=not fitting)]
        if fitting:
            return nodes[fitting[0]].frame + _id_of(fitting[0])
        if is_by_id:
            return recorded_id
        where = f' in "{wanted.context}"' if wanted.context else ""
        raise LostTargetError(f'the page has not just one {wanted.role} "{wanted.name}"{where}')

    def _fits(self, wanted: ActedOn, now: ActedOn | None, *, is_lenient: bool = False) -> bool:
        if now is None or now.role != wanted.role:
            return False
        pairs = self._mask([[wanted.name, now.name], [wanted.context, now.context], [wanted.frame, now.frame]])
        return all(self.comparison.is_known_as(*pair, is_lenient=is_lenient) for pair in pairs)

    def differences(self, step: Step, ending: Result | Exception, consequences: Consequences) -> Iterator[str]:
        """A step that was recorded without a page must leave the page as it finds it."""
        session, before, recorded = self._session, self._before, dict(step.outcome or {})
        origin, result = session.trace.origin, None if isinstance(ending, Exception) else ending
        outcome = describe_result(ending, origin, with_states=not session.annotates)
        consequences = consequences._replace(
            requests=self._timer_requests.of_step(step, consequences.requests),
            downloads=list(download_lines(result.downloads if result is not None else (), origin, self._mask)),
        )
        outcome |= describe_consequences(consequences, result, origin)
        outcome |= describe_sent(consequences.requests, origin, self._mask)
        if "raised" not in recorded | outcome and (after := self._page(None if before is None else step)) != before:
            outcome["page"] = after.describe(origin)
            if before is not None and not (recorded.keys() & {"url", "status"} or "url" in outcome):
                recorded["page"] = page = before.describe(origin)
                self.comparison.note_present({"now": list(present_times_in(page, self.comparison.start, time.time()))})
                if self._result_tells_states(step):
                    page["states"] = outcome["page"]["states"]
        diff = list(self.comparison.differences(self._mask(recorded), self._mask(outcome)))
        # A real clock does not stand still during a step, so what the timers did after it may have been done in it.
        if diff and (later := self._pages_after.get(step.line)):
            is_early = not any(self.comparison.differences(self._mask(recorded | {"page": later}), self._mask(outcome)))
            return iter(() if is_early and "page" in outcome else diff)
        return iter(diff)

    def _result_tells_states(self, step: Step | None) -> bool:
        return step is not None and "action" in step.fields and not self._session.annotates

    def _page(self, step: Step | None) -> ShownPage:
        """It is read again only if it has changed. Its states may be out of date, if the step's result tells them."""
        document, is_annotated = self._session.bridge.document, self._session.annotates
        if self._last_read is None or self._last_read[0].document is not document:
            watch = PageWatch(document, is_annotated=is_annotated)
        else:
            watch, page = self._last_read
            if (is_annotated or self._result_tells_states(step)) and not watch.shows_something_else:
                return page
        page = ShownPage.of(document, is_annotated=is_annotated, without=self._regions)
        watch.clear()
        self._last_read = watch, page
        return page


def _id_of(element: Element) -> str:
    return NodeIndex.of(element.owner_document).id_of(element) or ""
