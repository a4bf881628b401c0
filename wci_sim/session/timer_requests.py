"""On a real clock, what a page's timers send may come a step early, in another order, or more often."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from wci_sim.net import SentRequest
from wci_sim.session.loose import with_stars
from wci_sim.session.outcomes import within
from wci_sim.session.sent_fields import describe_sent
from wci_sim.session.steps import Step


class TimerRequests:
    """Those to the addresses that a trace's idle steps have. Each is held back until such a step asks for it."""

    def __init__(self, steps: Sequence[Step], origin: str) -> None:
        self._origin = origin
        idle = [step for step in steps if "idle" in step.fields]
        self._addresses = {address for step in idle for address in _recorded(step)}
        self._bodies = _shapes(line for step in idle for line in (step.outcome or {}).get("sent") or ())
        self._early: list[SentRequest] = []
        self._held_back: list[SentRequest] = []

    def begin(self) -> None:
        self._early = self._held_back

    def of_step(self, step: Step, requests: Sequence[SentRequest]) -> list[SentRequest]:
        """Those to compare with the step's, given all that have been sent since it began."""
        recorded, kept, held_back = _recorded(step), list[SentRequest](), self._early.copy()
        is_idle, room = "idle" in step.fields and bool(self._addresses), Counter(recorded)
        may_be_timed = [
            self._address(each) in self._addresses and (is_idle or self._has_timers_body(each)) for each in requests
        ]
        room.subtract(self._address(each) for each, may_be in zip(requests, may_be_timed, strict=True) if not may_be)
        for request, may_be in zip(requests, may_be_timed, strict=True):
            room[address := self._address(request)] -= may_be
            (held_back if may_be and (is_idle or room[address] < 0) else kept).append(request)
        if is_idle:
            sent = {each: [request for request in held_back if self._address(request) == each] for each in room}
            kept[:0] = reversed([sent[address].pop() for address in reversed(recorded) if sent[address]])
            held_back = [request for request in held_back if self._address(request) not in recorded]
        self._held_back = held_back
        return kept

    def _has_timers_body(self, request: SentRequest) -> bool:
        """One address may take both polls and orders, as with GraphQL."""
        return _shapes(describe_sent([request], self._origin, lambda text: text).get("sent", ())) <= self._bodies

    def _address(self, request: SentRequest) -> str:
        return f"{request.method} {within(self._origin, request.url).partition('?')[0]}"


def _shapes(lines: Iterable[object]) -> set[str]:
    """Without the numbers, times and tokens that a poll may count up or make anew."""
    return {re.sub(r"\d+", "", with_stars(str(line))) for line in lines}


def _recorded(step: Step) -> list[str]:
    lines = (step.outcome or {}).get("requests")
    return [" ".join(str(line).split()[:2]).partition("?")[0] for line in lines] if isinstance(lines, list) else []
