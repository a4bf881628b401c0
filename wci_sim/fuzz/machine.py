"""A Hypothesis state machine that uses a site, for a test suite."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import cache

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from wci_sim.errors import UsageError
from wci_sim.fuzz.checks import Invariant
from wci_sim.fuzz.example import Examples, FuzzPlan
from wci_sim.fuzz.moves import moves_on
from wci_sim.fuzz.sandbox import Sandbox, Warn, print_warning
from wci_sim.fuzz.strategies import actions, submissions
from wci_sim.session import Session
from wci_sim.session.outcomes import within
from wci_sim.session.replaying import StepSource, as_step_file
from wci_sim.session.steps import Fields, format_line


class SessionMachine(RuleBasedStateMachine):
    """A subclass of what `session_machine` returns can add rules and invariants, which use `self.session`."""

    plan: FuzzPlan
    makes_mistakes: bool
    allows_writes: bool
    _warn: Warn

    def __init__(self) -> None:
        super().__init__()
        with ExitStack() as undo:
            sandbox = Sandbox.entered(allow_writes=self.allows_writes, warn=self._warn)
            self._example = undo.enter_context(Examples(undo.enter_context(sandbox)).begin(self.plan))
            self._undo = undo.pop_all()
        self.session = self._example.session

    def teardown(self) -> None:
        self._undo.close()

    def take(self, step: Fields) -> None:
        """Carry out a step, and then the checks."""
        self._example.take_as_host(step)
        self.check_the_first_page()

    @initialize()
    def check_the_first_page(self) -> None:
        """Fail if a fault has been found, with the steps that led to it."""
        for fault, length in self._example.faults.values():
            steps = map(format_line, self._example.all_steps(length))
            raise AssertionError("\n".join([fault.message, *steps]))

    @rule(data=st.data())
    def act(self, data: st.DataObject) -> None:
        """The rule that takes one action."""
        if not self._can_act():
            self.take({"open": within(self.session.trace.origin, self.session.start_url)})
        if self._can_act():
            self.take(data.draw(actions(self.session, mistakes=self.makes_mistakes)))
        elif not self._example.action_count:
            raise UsageError(f"{self.session.url} offers no action, so nothing can be tested: does it need annotate?")

    def _can_act(self) -> bool:
        links, presses, fields, _ = moves_on(self.session.bridge.document)
        return bool(links or presses) or any(field.is_open for field in fields)

    @precondition(lambda self: bool(moves_on(self.session.bridge.document).presses))
    @rule(data=st.data())
    def send_a_form(self, data: st.DataObject) -> None:
        """The rule that fills a form and sends it."""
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
    allow_writes: bool = False,
) -> type[SessionMachine]:
    """A Hypothesis state machine, whose `TestCase` pytest collects. `make_session` must give a fresh site."""

    class Machine(SessionMachine):
        plan = FuzzPlan(make_session, as_step_file(setup), passwords, invariants, allow_remote)
        makes_mistakes, allows_writes = mistakes, allow_writes
        _warn = staticmethod(cache(print_warning))  # Once for all its examples.

    # An app answers as slowly as it does, and that is no fault of the test.
    slow = [*settings().suppress_health_check, HealthCheck.too_slow]
    Machine.TestCase.settings = settings(deadline=None, suppress_health_check=slow)
    return Machine
