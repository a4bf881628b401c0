"""A Hypothesis state machine that uses a site, for a test suite."""

from collections.abc import Callable, Mapping, Sequence

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from wci_sim.fuzz.checks import Invariant
from wci_sim.fuzz.moves import moves_on
from wci_sim.fuzz.strategies import actions, submissions
from wci_sim.fuzz.visit import Target, Visit
from wci_sim.session import Session
from wci_sim.session.outcomes import within
from wci_sim.session.replaying import StepSource, as_step_file
from wci_sim.session.steps import Fields, format_line


class SessionMachine(RuleBasedStateMachine):
    """A subclass of what `session_machine` returns can add rules and invariants, which use `self.session`."""

    target: Target
    makes_mistakes: bool

    def __init__(self) -> None:
        super().__init__()
        self._visit = Visit(self.target)
        self.session = self._visit.session

    def teardown(self) -> None:
        self.session.close()

    def take(self, step: Fields) -> None:
        """Carry out a step, and then the checks."""
        self._visit.take_as_host(step)
        self.check_the_first_page()

    @initialize()
    def check_the_first_page(self) -> None:
        for fault, length in self._visit.faults.values():
            steps = map(format_line, self._visit.all_steps(length))
            raise AssertionError("\n".join([fault.message, *steps]))

    @rule(data=st.data())
    def act(self, data: st.DataObject) -> None:
        links, presses, fields = moves_on(self.session.bridge.document)
        if links or presses or any(field.is_open for field in fields):
            self.take(data.draw(actions(self.session, mistakes=self.makes_mistakes)))
        else:
            self.take({"open": within(self.session.trace.origin, self.session.start_url)})

    @precondition(lambda self: bool(moves_on(self.session.bridge.document).presses))
    @rule(data=st.data())
    def send_a_form(self, data: st.DataObject) -> None:
        for step in data.draw(submissions(self.session)):
            self.take(step)


def session_machine(
    make_session: Callable[[], Session],
    *,
    setup: StepSource = (),
    passwords: Mapping[str, str] | None = None,
    invariants: Sequence[Invariant] = (),
    mistakes: bool = False,
    allow_remote: bool = False,
) -> type[SessionMachine]:
    """A machine class, whose `TestCase` pytest collects. Hypothesis needs `make_session` to give a fresh site."""

    class Machine(SessionMachine):
        target = Target(make_session, as_step_file(setup), passwords, invariants, allow_remote)
        makes_mistakes = mistakes

    # An app answers as slowly as it does, and that is no fault of the test.
    slow = [*settings().suppress_health_check, HealthCheck.too_slow]
    Machine.TestCase.settings = settings(deadline=None, suppress_health_check=slow)
    return Machine
