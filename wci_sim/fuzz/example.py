"""One example: a new session, its set-up, and steps that are each followed by the checks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import copy
from ipaddress import ip_address
from typing import Any, NamedTuple, Self

from wci_sim.dom import urls
from wci_sim.errors import UsageError, WciError
from wci_sim.forks import forked
from wci_sim.fuzz.checks import Checks, Invariant
from wci_sim.fuzz.moves import generic, moves_on
from wci_sim.fuzz.refusals import Fault
from wci_sim.fuzz.sandbox import Sandbox
from wci_sim.fuzz.sign_in import is_sign_in_form
from wci_sim.net.hosts import host_of
from wci_sim.session import Session
from wci_sim.session.log_reader import latest
from wci_sim.session.passwords import GivenPasswords
from wci_sim.session.replaying import Player, StepSource, as_step_file, perform
from wci_sim.session.steps import Fields, Step, StepFile
from wci_sim.session.verdicts import Result, navigation_of, refusal_of
from wci_sim.spec.results import ActionResult, NavigationResult

_HOST_ANSWERS = {"AUTH_REQUIRED": "grant", "HUMAN_CONFIRMATION_REQUIRED": "confirm"}

Around = Callable[[], AbstractContextManager[object]]


class SetupError(UsageError):
    """The set-up steps did not get through."""


class FuzzPlan(NamedTuple):
    """What is fuzzed, and how each example begins."""

    make_session: Callable[[], Session]
    setup: StepFile
    passwords: Mapping[str, str] | None = None
    invariants: Sequence[Invariant] = ()
    allow_remote: bool = False
    other_user: StepFile = as_step_file([])

    def other_users_steps(self) -> list[Fields]:
        """With their passwords. Both users' traces may name theirs `ID`, so the second's is looked for as `ID.2`."""
        steps = [step.fields for step in self.other_user.steps]
        given = dict(self.passwords or {})
        given |= {name.removesuffix(".2"): each for name, each in given.items() if name.endswith(".2")}
        return list(map(GivenPasswords(steps, given).fill_in, steps))


class Example:
    def __init__(self, plan: FuzzPlan, session: Session) -> None:
        self.session, self._plan = session, plan
        self.on_fault: Callable[[Fault], object] = lambda fault: None
        self.steps: list[Fields] = []
        """Those after the set-up that were not refused."""
        self.urls: list[str] = []
        """Where the session was before each of the steps."""
        self.changes: list[bool] = []
        """Whether each sent a request that may have changed something."""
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
        twin.changes = self.changes.copy()
        twin._checks = Checks(twin.session, self._plan.invariants)
        twin._checks.accepted |= self.accepted
        return twin

    @property
    def accepted(self) -> set[str]:
        return self._checks.accepted

    def take(self, step: Fields, around: Around = nullcontext) -> Result:
        session = self.session
        url, result, error = session.url, None, None
        count = session.request_count
        with self._checks, around():
            try:
                result = perform(session, step)
            except Exception as raised:
                error = raised
        self.action_count += "action" in step
        faults = self._checks.faults(step, result, error)
        if faults or not isinstance(result, ActionResult) or result.success:
            self.steps.append(step)
            self.urls.append(url)
            sent = latest(session.requests, session.request_count - count)
            self.changes.append(any(each.method != "GET" for each in sent))
            self._note(faults)
        return result

    def take_as_host(self, step: Fields, around: Around = nullcontext) -> Result:
        """Grant and confirm what the step needs, unless the site is live."""
        result = self.take(step, around)
        for code, answer in _HOST_ANSWERS.items():
            refusal = refusal_of(result)
            if refusal and refusal.code == code and not self.session.live_origins:
                self.take({answer: "*"})
                result = self.take(step, around)
        return result

    def sign_in_other_user(self) -> list[Fields]:
        """Gives the steps that it took, which are not added to its own."""
        session, file, steps = self.session, self._plan.other_user, self._plan.other_users_steps()
        lines = [step.line for step in file.steps]
        if "open" not in steps[0]:
            steps, lines = [{"open": session.start_url}, *steps], [lines[0], *lines]
        for line, step in zip(lines, steps, strict=True):
            if problem := _setup_problem(Step(line, step), perform(session, step), None):
                raise SetupError(session.secrets.mask(f"the second user's {file.name}:{line}: {problem}"))
        if session.scripts and not session.live_origins:
            perform(session, settling := {"wait": 1})
            steps.append(settling)
        if any(map(is_sign_in_form, moves_on(session.document).presses)):
            raise SetupError(f"the second user's {file.name} ended on a sign-in form: is the password right?")
        return steps

    def all_steps(self, count: int) -> list[Fields]:
        """The set-up and the first steps after it, without the user's passwords."""
        went_through = (step for step in self._setup_trace if "error" not in step.pop("outcome", ()))
        withhold, own = self._setup_trace.withhold, []
        for step in self.steps[:count]:
            if "switch_user" in step:  # Up to here, the fuzzer has made up all the passwords that it typed.
                withhold = self.session.trace.withhold
            own.append({key: withhold(each) if key in ("open", "value") else each for key, each in step.items()})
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
                self.on_fault(self.faults[fault.key][0])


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


@contextmanager
def sandboxed(make_session: Callable[[], Session]) -> Iterator[Session]:
    """A session on copies of the app's databases, as the fuzzer's are."""
    with Sandbox.entered() as sandbox, sandbox.new_session(make_session) as session:
        yield session
        sandbox.check()


def assert_no_faults(
    session: Session,
    steps: StepSource,
    *,
    passwords: Mapping[str, str] | None = None,
    invariants: Sequence[Invariant] = (),
    strict: bool = False,
) -> None:
    """Carry out steps, such as those of a finding, with the fuzzer's checks after each.

    A step may be refused, since that is one way to mend a fault. But a missing node fails any step but the last.
    With `strict`, a 4xx for a button that sends no values is a fault even if earlier steps may have caused it.
    """
    __tracebackhide__ = True
    file = as_step_file(steps)
    player, checks = Player(file, session, passwords, goes_by_ids=True), Checks(session, invariants, strict=strict)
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
