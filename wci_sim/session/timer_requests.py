"""On a real clock, what a page's timers send may come a step early, in another order, or more often."""

from collections import Counter
from collections.abc import Sequence

from wci_sim.net import SentRequest
from wci_sim.session.outcomes import within
from wci_sim.session.steps import Step


class TimerRequests:
    """Those to the addresses that a trace's idle steps have. Each is held back until such a step asks for it."""

    def __init__(self, steps: Sequence[Step], origin: str) -> None:
        self._origin = origin
        self._addresses = {address for step in steps if "idle" in step.fields for address in _recorded(step)}
        self._early: list[SentRequest] = []
        self._held_back: list[SentRequest] = []

    def begin(self) -> None:
        self._early = self._held_back

    def of_step(self, step: Step, requests: Sequence[SentRequest]) -> list[SentRequest]:
        """Those to compare with the step's, given all that have been sent since it began."""
        recorded, kept, held_back = _recorded(step), list[SentRequest](), self._early.copy()
        is_idle, room = "idle" in step.fields and bool(self._addresses), Counter(recorded)
        for request in requests:
            room[address := self._address(request)] -= 1
            is_timed = address in self._addresses and (is_idle or room[address] < 0)
            (held_back if is_timed else kept).append(request)
        if is_idle:
            sent = {each: [request for request in held_back if self._address(request) == each] for each in room}
            kept[:0] = reversed([sent[address].pop() for address in reversed(recorded) if sent[address]])
            held_back = [request for request in held_back if self._address(request) not in recorded]
        self._held_back = held_back
        return kept

    def _address(self, request: SentRequest) -> str:
        return f"{request.method} {within(self._origin, request.url).partition('?')[0]}"


def _recorded(step: Step) -> list[str]:
    lines = (step.outcome or {}).get("requests")
    return [" ".join(str(line).split()[:2]).partition("?")[0] for line in lines] if isinstance(lines, list) else []
