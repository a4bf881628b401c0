"""Carrying out steps, and holding each against the outcome that was recorded for it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from wci_sim.dom import urls
from wci_sim.errors import UsageError, WciError
from wci_sim.net import SiteSource
from wci_sim.net.sites import is_url
from wci_sim.session.log_reader import LogReader
from wci_sim.session.log_reader import latest as latest
from wci_sim.session.outcomes import Result, describe, differences, glance_at
from wci_sim.session.passwords import Passwords
from wci_sim.session.session import Session
from wci_sim.session.steps import VERSION, Fields, Header, Step, StepFile, format_line, load_steps, perform, read_steps
from wci_sim.session.trace import Trace
from wci_sim.session.verdicts import failures_of, problems_in
from wci_sim.spec.results import ActionResult

StepSource = Trace | StepFile | str | os.PathLike[str] | Sequence[Fields]


class DivergenceError(WciError, AssertionError):
    """A step did not go as it had when it was recorded. In `diff`, `-` is what was recorded and `+` what happened."""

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
    """Why it failed, if it has no recorded outcome to be held against."""


def replay(
    steps: StepSource, site: Session | SiteSource, *, passwords: Mapping[str, str] | None = None, **options: Any
) -> None:
    """Raise DivergenceError at the first step that goes differently. A step with no outcome must go well.

    A site gets a new session with the trace's options, which `options` override. A session is used as it is.
    """
    __tracebackhide__ = True  # or pytest would print `passwords`
    file = as_step_file(steps)
    if not isinstance(site, Session):
        with start_session(file, site, **options) as session:
            return replay(file, session, passwords=passwords)
    if options:
        raise UsageError(f"a session already has its options: leave out {', '.join(options)}, or pass the site")
    for step, _, error, diff, failures in Player(file, site, passwords):
        if diff:
            raise DivergenceError(file.name, step, diff) from error
        if step.outcome is None and error is not None:
            raise error
        if failures:
            raise DivergenceError(file.name, step, [f"+ {failure}" for failure in failures])
    return None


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


def start_session(file: StepFile, site: SiteSource, **overrides: Any) -> Session:
    options = {name: getattr(file.header.options, name) for name in file.header.options.__struct_fields__}
    if is_url(site):
        # Only the user, never a file, may send requests to another host.
        del options["base_url"], options["allow_origins"]
    return Session(site, **options | overrides)


class Player:
    """Iterating carries out the steps. Unless a page is open or they open one, they begin on the site's first page."""

    def __init__(self, file: StepFile, session: Session, passwords: Mapping[str, str] | None) -> None:
        self._session = session
        self._passwords = Passwords.needed_by([step.fields for step in file.steps], passwords)
        self.steps = file.steps
        first = next((step for step in file.steps if not {"grant", "revoke", "confirm"} & step.fields.keys()), None)
        if session.url == "about:blank" and (first is None or not ("open" in first.fields or first.outcome)):
            self.steps = [Step(0, {"open": session.start_url}), *file.steps]

    def __iter__(self) -> Iterator[Played]:
        return map(self.play, self.steps)

    def play(self, step: Step) -> Played:
        result, error, log = None, None, LogReader(self._session)
        try:
            result = perform(self._session, self._passwords.fill_in(step.fields))
        except Exception as raised:
            error = raised
        if step.line == 0 and (status := getattr(result, "status", 0)) in range(400, 500):
            error = UsageError(f'{step.fields["open"]} answered {status}: begin the steps with {{"open": "/page"}}')
        if step.outcome is None:
            failures = failures_of(result, problems_in(log.requests(), log.script_errors(), result))
            return Played(step, result, error, [], self.mask(failures))
        outcome = self._outcome(result) if error is None else {"raised": type(error).__name__}
        return Played(step, result, error, list(differences(step.outcome, outcome)), [])

    def mask(self, value: Any) -> Any:
        """Without the passwords that were given or typed."""
        return self._session.trace.passwords.mask(self._passwords.mask(value))

    def _outcome(self, result: Result) -> Any:
        session = self._session
        has_moved = not isinstance(result, ActionResult) or result.navigation is not None
        glance = glance_at(session.bridge.document) if has_moved else None
        return self.mask(describe(result, glance, urls.origin(session.start_url)))
