"""One example: a new session, its set-up, and steps that are each followed by the checks."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from ipaddress import ip_address
from typing import Any, NamedTuple, Self

from wci_sim.dom import urls
from wci_sim.errors import UsageError, WciError
from wci_sim.forks import forked
from wci_sim.fuzz.checks import Checks, Fault, Invariant
from wci_sim.fuzz.moves import generic
from wci_sim.fuzz.sandbox import Sandbox
from wci_sim.net.hosts import host_of
from wci_sim.session import Session
from wci_sim.session.replaying import Player, StepSource, as_step_file, perform
from wci_sim.session.steps import Fields, Step, StepFile
from wci_sim.session.verdicts import Result, navigation_of, refusal_of
from wci_sim.spec.results import ActionResult, NavigationResult

_HOST_ANSWERS = {"AUTH_REQUIRED": "grant", "HUMAN_CONFIRMATION_REQUIRED": "confirm"}


class SetupError(UsageError):
    """The set-up steps did not get through."""


class FuzzPlan(NamedTuple):
    """What is fuzzed, and how each example begins."""

    make_session: Callable[[], Session]
    setup: StepFile
    passwords: Mapping[str, str] | None = None
    invariants: Sequence[Invariant] = ()
    allow_remote: bool = False


class Example:
    def __init__(self, plan: FuzzPlan, session: Session) -> None:
        self.session, self._invariants = session, plan.invariants
        self.steps: list[Fields] = []
        """Those after the set-up that were not refused."""
        self.urls: list[str] = []
        """Where the session was before each of the steps."""
        self.faults: dict[tuple[str, str], tuple[Fault, int]] = {}
        """Each fault, with how many steps it took."""
        self.action_count = 0
        self._checks = Checks(session, plan.invariants)
        try:
            if not plan.allow_remote:
                _require_loopback(session)
            self._set_up(Player(plan.setup, session, plan.passwords, goes_by_ids=True), plan.setup.name)
        except BaseException:
            session.close()
            raise
        self._setup_trace = forked(session.trace)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.session.close()

    def fork(self) -> Self:
        """One that goes on from here by itself. Its data is its own only if the sandbox `can_fork`."""
        twin = copy(self)
        twin.session = self.session.fork()
        twin.steps, twin.urls, twin.faults = self.steps.copy(), self.urls.copy(), self.faults.copy()
        twin._checks = Checks(twin.session, self._invariants)
        return twin

    def take(self, step: Fields) -> Result:
        session = self.session
        url, result, error = session.url, None, None
        with self._checks:
            try:
                result = perform(session, step)
            except Exception as raised:
                error = raised
        self.action_count += "action" in step
        faults = self._checks.faults(step, result, error)
        if faults or not isinstance(result, ActionResult) or result.success:
            self.steps.append(step)
            self.urls.append(url)
            self._note(faults)
        return result

    def take_as_host(self, step: Fields) -> Result:
        """Grant and confirm what the step needs, unless the site is live."""
        result = self.take(step)
        for code, answer in _HOST_ANSWERS.items():
            refusal = refusal_of(result)
            if refusal and refusal.code == code and not self.session.live_origins:
                self.take({answer: "*"})
                result = self.take(step)
        return result

    def all_steps(self, count: int) -> list[Fields]:
        """The set-up and the first steps after it, without the user's passwords."""
        went_through = (step for step in self._setup_trace if "error" not in step.pop("outcome", ()))
        withhold = self._setup_trace.withhold
        own = [
            {key: withhold(each) if key in ("open", "value") else each for key, each in step.items()}
            for step in self.steps[:count]
        ]
        return [*went_through, *own]

    def _set_up(self, player: Player, name: str) -> None:
        self._mask = player.mask
        # A session that comes with a page open has that page checked too.
        for step in player.steps or [Step(0, {"wait": 0})]:
            with self._checks:
                _, result, error, *_ = player.play(step)
            if problem := _setup_problem(step, result, error):
                raise SetupError(player.mask(f"{name}:{step.line}: {problem}" if step.line else problem))
            self._note(self._checks.faults(step.fields, result, error))
            if error is not None and step.outcome is None:
                break

    def _note(self, faults: list[Fault]) -> None:
        for fault in faults:
            if fault.key not in self.faults:
                self.faults[fault.key] = fault._replace(message=self._mask(fault.message)), len(self.steps)


class Examples:
    """Begins examples. Where forks have their own data, a set-up is run once, and each example is a fork of that."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._set_up: dict[str, Example] = {}

    def begin(self, plan: FuzzPlan) -> Example:
        sandbox, key = self._sandbox, repr(plan.setup.steps)
        sandbox.check()
        if key not in self._set_up:
            try:
                example = Example(plan, sandbox.new_session(plan.make_session))
            finally:
                sandbox.check()
            if not sandbox.can_fork():
                return example
            self._set_up[key] = sandbox.undo.enter_context(example)
        elif not sandbox.has_state:  # The factory may reset what is in no database.
            sandbox.new_session(plan.make_session).close()
        return self._set_up[key].fork()


def assert_no_faults(
    session: Session,
    steps: StepSource,
    *,
    passwords: Mapping[str, str] | None = None,
    invariants: Sequence[Invariant] = (),
) -> None:
    """Carry out steps, such as those of a finding, with the fuzzer's checks after each.

    A step may be refused, since that is one way to mend a fault. But only the last may find its node gone.
    """
    __tracebackhide__ = True
    file = as_step_file(steps)
    player, checks = Player(file, session, passwords, goes_by_ids=True), Checks(session, invariants)
    for step in player.steps:
        with checks:
            _, result, error, *_ = player.play(step)
        if faults := checks.faults(step.fields, result, error):
            raise AssertionError(player.mask("\n".join(fault.message for fault in faults))) from error
        refusal = refusal_of(result)
        if refusal and refusal.code == "NODE_NOT_FOUND" and step is not player.steps[-1]:
            raise AssertionError(f"{file.name}:{step.line} no longer fits the site: {refusal.message} {refusal.hint}")


def _setup_problem(step: Step, result: Result, error: Exception | None) -> str | None:
    if step.outcome is not None and {"error", "raised"} & step.outcome.keys():
        return None
    if refusal := refusal_of(result):
        return f"this set-up step was refused: {refusal.message} {refusal.hint}"
    navigation = navigation_of(result)
    if navigation is not None and navigation.status < 500:  # A server error is a finding.
        recorded = step.outcome or {}
        if "url" in recorded and not _is_same_place(recorded, navigation):
            was = f"{recorded['url']} ({recorded.get('status')})"
            return f"this set-up step led to {navigation.url} ({navigation.status}), and was recorded leading to {was}"
        if navigation.method == "POST" and navigation.status in (401, 403) and not recorded:
            return f"this set-up step was answered {navigation.status}"
    return str(error) if isinstance(error, WciError) else None


def _is_same_place(recorded: Mapping[str, Any], navigation: NavigationResult) -> bool:
    """Whatever its numbers, since an app that sessions share gives each a new order or user."""
    paths = (urls.path(urls.resolve(str(url), navigation.url) or "") for url in (recorded["url"], navigation.url))
    before, now = map(generic, paths)
    return before == now and recorded.get("status", navigation.status) == navigation.status


def is_loopback(origin: str) -> bool:
    name = host_of(origin).name
    try:
        return ip_address(name.strip("[]")).is_loopback
    except ValueError:
        return name == "localhost"


def _require_loopback(session: Session) -> None:
    if remote := next((origin for origin in session.live_origins if not is_loopback(origin)), None):
        raise UsageError(
            f"{remote} is not on this machine, and fuzzing submits its forms thousands of times: "
            "if the site is yours to test, add --allow-remote (in Python, allow_remote=True)"
        )
