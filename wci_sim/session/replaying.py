"""Carrying out steps, and holding each against the outcome that was recorded for it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

from wci_sim.dom import urls
from wci_sim.errors import UsageError, WciError
from wci_sim.masking import map_text
from wci_sim.net import SiteSource
from wci_sim.net.sites import is_url
from wci_sim.session import format_1, loose
from wci_sim.session.comparing import Comparison, Ignored
from wci_sim.session.log_reader import LogReader
from wci_sim.session.outcomes import describe_consequences, describe_result
from wci_sim.session.passwords import GivenPasswords
from wci_sim.session.session import Session
from wci_sim.session.shown_pages import PageWatch, ShownPage
from wci_sim.session.steps import VERSION, Fields, Header, Step, StepFile, format_line, load_steps, read_steps
from wci_sim.session.trace import Trace
from wci_sim.session.verdicts import Result, failures_of, navigation_of, problems_in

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
    steps: StepSource,
    site: Session | SiteSource,
    *,
    passwords: Mapping[str, str] | None = None,
    ignore: Ignored = (),
    **options: Any,
) -> None:
    """Raise DivergenceError at the first step that goes differently. A step with no outcome must go well.

    A site gets a new session with the trace's options, which `options` override. A session is used as it is.
    `ignore` holds regular expressions for text that may differ.
    """
    __tracebackhide__ = True  # or pytest would print `passwords`
    file = as_step_file(steps)
    if not isinstance(site, Session):
        with start_session(file, site, **options) as session:
            return replay(file, session, passwords=passwords, ignore=ignore)
    if options:
        raise UsageError(f"a session already has its options: leave out {', '.join(options)}, or pass the site")
    for step, _, error, diff, failures in Player(file, site, passwords, ignore):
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
    if file.header.version == 1:
        options |= {"acts_as": "bridge", "styles": False}
    if is_url(site):
        # Only the user, never a file, may send requests to another host.
        del options["base_url"], options["allow_origins"]
    return Session(site, **options | overrides)


def perform(session: Session, fields: Fields) -> Result:
    match fields:
        case {"action": _}:
            return session.dispatch(fields)
        case {"open": url}:
            return session.open(url)
        case {"back": _}:
            return session.back()
        case {"reload": _}:
            return session.reload()
        case {"wait": seconds}:
            session.wait(seconds)
        case {"grant": scope}:
            session.policy.grant_auth(scope)
        case {"revoke": scope}:
            session.policy.revoke_auth(scope)
        case {"confirm": scope}:
            session.policy.confirm(scope)
    return None


class Player:
    """Iterating carries out the steps. Unless a page is open or they open one, they begin on the site's first page."""

    def __init__(
        self, file: StepFile, session: Session, passwords: Mapping[str, str] | None, ignore: Ignored = ()
    ) -> None:
        self._session = session
        self._origin = urls.origin(session.start_url)
        self._passwords = GivenPasswords([step.fields for step in file.steps], passwords)
        self._is_of_format_1 = file.is_of_format_1
        self._comparison = Comparison([step.outcome or {} for step in file.steps], file.header.ignore, ignore)
        self._last_read: tuple[PageWatch, ShownPage] | None = None
        self.steps = file.steps
        first = next((step for step in file.steps if not {"grant", "revoke", "confirm"} & step.fields.keys()), None)
        if session.url == "about:blank" and (first is None or not ("open" in first.fields or first.outcome)):
            self.steps = [Step(0, {"open": session.start_url}), *file.steps]

    def __iter__(self) -> Iterator[Played]:
        return map(self.play, self.steps)

    def play(self, step: Step) -> Played:
        with format_1.its_ids() if self._is_of_format_1 and self._session.annotates else nullcontext():
            return self._play(step)

    def _play(self, step: Step) -> Played:
        session, recorded = self._session, step.outcome
        keeps_page = recorded is not None and "page" not in recorded and not self._is_of_format_1
        before = self._page(with_states="action" not in step.fields) if keeps_page else None
        result, error, log = None, None, LogReader(session)
        try:
            result = perform(session, self._passwords.fill_in(self._comparison.follow(step.fields)))
        except Exception as raised:
            error = raised
        for password in self._passwords.used_by(step.fields):  # It may have gone to a field that does not keep it.
            session.secrets.add(password)
        if step.line == 0 and (status := getattr(result, "status", 0)) in range(400, 500):
            error = UsageError(f'{step.fields["open"]} answered {status}: begin the steps with {{"open": "/page"}}')
        consequences = log.consequences()
        if recorded is None:
            failures = failures_of(result, problems_in(consequences, result))
            return Played(step, result, error, [], self.mask(failures))
        outcome = describe_result(result, self._origin) if error is None else {"raised": type(error).__name__}
        if self._is_of_format_1:
            diff = self._old_differences(recorded, outcome, result)
        else:
            diff = self._differences(step, outcome | describe_consequences(consequences, result, self._origin), before)
        return Played(step, result, error, list(diff), [])

    def mask(self, value: Any) -> Any:
        """Without the passwords that were given or typed."""
        return self._session.secrets.mask_json(self._passwords.secrets.mask_json(value))

    def _page(self, *, with_states: bool) -> ShownPage:
        """It is read again only if it has changed. Without `with_states`, its states may be out of date."""
        document = self._session.bridge.document
        if self._last_read is None or self._last_read[0].document is not document:
            watch = PageWatch(document)
        else:
            watch, page = self._last_read
            if not (with_states or watch.shows_something_else):
                return page
        page = ShownPage.of(document, is_annotated=self._session.trace.options["annotate"])
        watch.clear()
        self._last_read = watch, page
        return page

    def _differences(self, step: Step, outcome: Fields, before: ShownPage | None) -> Iterator[str]:
        """A step that was recorded without a page must leave the page as it finds it."""
        recorded, is_action = dict(step.outcome or {}), "action" in step.fields
        after = self._page(with_states=before is None or not is_action)
        if after != before and "raised" not in recorded | outcome:
            outcome["page"] = after.describe(self._origin)
            if before is not None and not (recorded.keys() & {"url", "status"} or "url" in outcome):
                recorded["page"] = before.describe(self._origin)
                if is_action:  # Its result tells of these.
                    recorded["page"]["states"] = outcome["page"]["states"]
        return self._comparison.differences(self.mask(recorded), self.mask(outcome))

    def _mask_as_format_1(self, outcome: Fields) -> Any:
        """It masked a password wherever it stood, even one that is also the user's name."""
        return self.mask(map_text(outcome, self._passwords.mask_everywhere))

    def _old_differences(self, recorded: Fields, outcome: Fields, result: Result) -> Iterator[str]:
        if "raised" not in outcome and (result is None or navigation_of(result)):
            outcome |= format_1.page_summary(self._session.bridge.document)
        diff = list(loose.differences(*map(self._mask_as_format_1, (recorded, outcome))))
        if diff and not (self._session.acts_as == "bridge" and self._session.bridge.document.ignores_sheets):
            diff.append('  This trace has format 1: give its session acts_as="bridge" and styles=False.')
        return iter(diff)
