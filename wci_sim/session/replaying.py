"""Carrying out steps, and holding each against the outcome that was recorded for it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple, cast

from wci_sim.clock import RealClock, deadline
from wci_sim.context import PolicyEngine
from wci_sim.errors import UsageError, WciError
from wci_sim.net import SiteSource
from wci_sim.net.sites import is_url
from wci_sim.session.checking import CurrentRules, LostTargetError, ReplayRules
from wci_sim.session.comparing import Ignored
from wci_sim.session.forging import forge, switch_user
from wci_sim.session.locator_text import is_locator, read_locator
from wci_sim.session.log_reader import LogCounts, LogReader
from wci_sim.session.passwords import GivenPasswords
from wci_sim.session.session import Session
from wci_sim.session.steps import VERSION, Fields, Header, Step, StepFile, format_line, load_steps, read_steps
from wci_sim.session.trace import Trace
from wci_sim.session.verdicts import Result, failures_of, problems_in
from wci_sim.spec.results import EvaluationResult

StepSource = Trace | StepFile | str | os.PathLike[str] | Sequence[Fields]

_POLL_SECONDS, _LATE_SECONDS = 0.01, 1.0


class DivergenceError(WciError, AssertionError):
    """A step went differently than when it was recorded. In `diff`, `-` is what was recorded and `+` what happened."""

    def __init__(self, name: str, step: Step, diff: list[str]) -> None:
        super().__init__(name, step, diff)
        self.step, self.diff = step, diff

    def __str__(self) -> str:
        heading = f"{self.args[0]}:{self.step.line}: this step went differently (- recorded, + now)"
        return "\n".join([heading, f"  {format_line(self.step.fields)}", *self.diff])


class Played(NamedTuple):
    step: Step
    result: Result
    error: Exception | None
    """What the step raised."""
    diff: list[str]
    """Empty when the step has no recorded outcome, or the same one."""
    failures: list[str]
    """Why it failed, unless it went as it was recorded."""


class BrowserOptions(NamedTuple):
    """Any of them asks for a browser."""

    is_wanted: bool
    is_headed: bool
    trace: str | os.PathLike[str] | None


def replay(
    steps: StepSource,
    site: Session | SiteSource,
    *,
    passwords: Mapping[str, str] | None = None,
    ignore: Ignored = (),
    browser: bool = False,
    headed: bool = False,
    playwright_trace: str | os.PathLike[str] | None = None,
    **options: Any,
) -> None:
    """Raise DivergenceError at the first step that goes differently. A step with no outcome must go well.

    A site gets a new session with the trace's options, which `options` override. A session is used as it is.
    `ignore` holds regular expressions for text that may differ. With `browser`, Chromium carries the steps out:
    `headed` shows it, and `playwright_trace` names a file to save for Playwright's viewer.
    """
    __tracebackhide__ = True  # or pytest would print `passwords`
    if not (file := as_step_file(steps)).steps:
        raise UsageError("there are no steps to replay")
    if isinstance(site, Session) and options:
        raise UsageError(f"a session already has its options: leave out {', '.join(options)}, or pass the site")
    with (
        nullcontext(site) if isinstance(site, Session) else start_session(file, site, passwords, **options) as session,
        player_for(file, session, passwords, ignore, BrowserOptions(browser, headed, playwright_trace)) as player,
    ):
        for step, _, error, diff, failures in player:
            if diff:
                raise DivergenceError(file.name, step, diff) from error
            if step.outcome is None and error is not None:
                raise error
            if failures:
                raise DivergenceError(file.name, step, [f"+ {failure}" for failure in failures])


def player_for(
    file: StepFile,
    session: Session,
    passwords: Mapping[str, str] | None,
    ignore: Ignored,
    browser: BrowserOptions,
    *,
    updates: bool = False,
) -> "AbstractContextManager[Player]":
    __tracebackhide__ = True
    if not any(browser):
        return nullcontext(Player(file, session, passwords, ignore, goes_by_ids=updates, updates=updates))
    from wci_sim.browser import BrowserPlayer

    return BrowserPlayer(file, session, passwords, ignore, browser)


def as_step_file(steps: StepSource) -> StepFile:
    if isinstance(steps, StepFile):
        return steps
    if isinstance(steps, str | os.PathLike):
        return load_steps(steps)
    if isinstance(steps, Trace):
        return read_steps(steps.to_jsonl().encode(), "trace")
    if not steps:
        return StepFile("steps", Header(VERSION), [])
    return read_steps("\n".join(map(format_line, steps)).encode(), "steps")


def start_session(
    file: StepFile, site: SiteSource, passwords: Mapping[str, str] | None = None, **overrides: Any
) -> Session:
    __tracebackhide__ = True
    options = {name: getattr(file.header.options, name) for name in file.header.options.__struct_fields__}
    if _is_old(file):
        from wci_sim import old_traces

        options |= old_traces.session_options(file)
    if (routed := options.pop("routes")) and "routes" not in overrides:
        raise UsageError(f"the trace was recorded with routes for {', '.join(routed)}: give routes, or --route, again")
    if is_url(site):
        # Only the user, never a file, may send requests to another host.
        del options["base_url"], options["allow_origins"]
    code = {"init_scripts": [] if "init_scripts" in overrides else list(options["init_scripts"])}
    given = GivenPasswords([code], passwords)
    session = Session(site, **options | given.fill_in(code) | overrides)
    session.trace.add_passwords(given.used_by(code))
    session.trace.ignore_regions(*file.header.ignore_regions)
    return session


def _is_old(file: StepFile) -> bool:
    """A page says its format, so that steps can be taken out of their trace."""
    outcomes = [step.outcome for step in file.steps if step.outcome]
    if file.header.version == VERSION or any(each["page"]["format"] == VERSION for each in outcomes if "page" in each):
        return False
    return file.header.version > 0 or any(each.keys() & {"page", "title"} for each in outcomes)


def perform(session: Session, fields: Fields, refusal: str | None = None) -> Result:  # noqa: C901 (a case for each kind)
    """`refusal` is the code that the step was recorded with. To an agent that sent it, a locator was an unknown id."""
    match fields:
        case {"nodeId": str(text), "action": action} if is_locator(text) and refusal != "NODE_NOT_FOUND":
            value, locator = fields.get("value"), read_locator(text, session)
            value = read_locator(str(value), session) if action == "drag" and is_locator(str(value)) else value
            return cast("Result", locator.act(action, value, **{"timeout": 0} if refusal else {}))
        case {"wait_for": text, "state": state}:
            return cast("Result", read_locator(text, session).wait_for(state=state, timeout=fields.get("timeout", 5)))
        case {"action": _}:
            return session.dispatch(fields)
        case {"open": url}:
            return session.open(url, as_agent="as_agent" in fields)
        case {"back": _}:
            return session.back(as_agent="as_agent" in fields)
        case {"reload": _}:
            return session.reload(as_agent="as_agent" in fields)
        case {"wait": seconds, "idle": _}:
            session.clock.sleep(seconds)
            session._catch_up()
        case {"wait": seconds}:
            return session.wait(seconds)
        case {"wait_for": text, "timeout": seconds}:
            return session.wait_for(text, timeout=seconds)
        case {"wait_for": text}:
            return session.wait_for(text)
        case {"evaluate": source}:
            value, caused = session.evaluate(source), session.backlog.take()
            return EvaluationResult(caused.problems, caused.dialogs, caused.downloads, value)
        case {"forge": forgery}:
            return forge(session, forgery)
        case {"switch_user": _}:
            switch_user(session)
        case {"grant": scope}:
            _policy_for(session, fields).grant_auth(scope)
        case {"revoke": scope}:
            _policy_for(session, fields).revoke_auth(scope)
        case {"confirm": scope}:
            _policy_for(session, fields).confirm(scope)
    return None


def _policy_for(session: Session, fields: Fields) -> PolicyEngine:
    return session.policy_of(fields["origin"]) if "origin" in fields else session.policy


class Player:
    """Iterating carries out the steps. Unless a page is open or they open one, they begin on the site's first page."""

    def __init__(
        self,
        file: StepFile,
        session: Session,
        passwords: Mapping[str, str] | None,
        ignore: Ignored = (),
        *,
        goes_by_ids: bool = False,
        updates: bool = False,
    ) -> None:
        """With `goes_by_ids`, for whoever does not hold pages to the recording, a lost target is left to its id.

        With `updates`, the session's own trace is to take the place of the file.
        """
        self._session, self._goes_by_ids = session, goes_by_ids
        self._idle_seconds = 0.0
        self._rules: ReplayRules
        if is_old := _is_old(file):
            from wci_sim import old_traces

            file = file._replace(steps=old_traces.steps_of(file))
        self._passwords = GivenPasswords([step.fields for step in file.steps], passwords)
        if is_old:
            self._rules = old_traces.rules_for(file)(file, session, self.mask, ignore, self._passwords, updates)
        else:
            self._rules = CurrentRules(file, session, self.mask, ignore)
        self.steps = file.steps
        first = next((step for step in file.steps if not {"grant", "revoke", "confirm"} & step.fields.keys()), None)
        if session.url == "about:blank" and (first is None or not ("open" in first.fields or first.outcome)):
            self.steps = [Step(0, {"open": session.start_url}), *file.steps]

    def __iter__(self) -> Iterator[Played]:
        return map(self.play, self.steps)

    def play(self, step: Step) -> Played:
        with self._rules.in_force():
            return self._play(step)

    def _play(self, step: Step) -> Played:
        session, rules = self._session, self._rules
        if step.outcome is not None:
            rules.comparison.note_present(step.outcome)
            rules.begin(step)
        result, error, counts = None, None, session._tab.log_counts()
        try:
            if "idle" in step.fields and step.outcome is not None and isinstance(session.clock, RealClock):
                self._await_outcome(step, counts)
            else:
                result = perform(session, self._passwords.fill_in(self._aimed(step)), (step.outcome or {}).get("error"))
        except LostTargetError as lost:
            return Played(step, None, lost, [f"+ {self.mask(str(lost))}"], [])
        except Exception as raised:
            error = raised
        session.trace.add_passwords(self._passwords.used_by(step.fields))
        if step.line == 0 and (status := getattr(result, "status", 0)) in range(400, 500):
            error = UsageError(f'{step.fields["open"]} answered {status}: begin the steps with {{"open": "/page"}}')
        consequences = LogReader(session, counts).consequences()
        ending = result if error is None else error
        diff = [] if step.outcome is None else list(rules.differences(step, ending, consequences))
        failures = failures_of(result, problems_in(consequences, result)) if diff or step.outcome is None else []
        return Played(step, result, error, diff, self.mask(failures))

    def _await_outcome(self, step: Step, counts: LogCounts) -> None:
        """Timers get all the time that they had in the recording, but no more than they need."""
        session = self._session
        self._idle_seconds += step.fields["wait"]
        end = deadline(session.clock, self._idle_seconds)
        while any(self._rules.differences(step, None, LogReader(session, counts).consequences())):
            if session.clock.now() > end + _LATE_SECONDS:
                break
            session.clock.sleep(_POLL_SECONDS)
            session._catch_up()
        self._idle_seconds = max(0.0, end - session.clock.now())

    def _aimed(self, step: Step) -> Fields:
        """With this run's ids."""
        fields = self._rules.comparison.follow(step.fields)
        if "nodeId" in fields and not is_locator(fields["nodeId"]):
            try:
                fields["nodeId"] = self._rules.node_id(step, fields["nodeId"])
            except LostTargetError:
                if not self._goes_by_ids:
                    raise
        return fields

    def mask(self, value: Any) -> Any:
        """Without the passwords that were given or typed."""
        return self._session.secrets.mask_json(self._passwords.secrets.mask_json(value))
