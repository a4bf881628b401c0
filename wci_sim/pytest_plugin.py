"""The pytest plugin. It loads with every pytest run, so it imports the rest of wci_sim only when a test asks."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pytest

if TYPE_CHECKING:
    from wci_sim.net import SiteSource
    from wci_sim.session import Session
    from wci_sim.spec.results import ActionResult, NavigationResult, WaitResult

__all__ = ["assert_ok", "wci_session"]

Checked = TypeVar("Checked", bound="ActionResult | NavigationResult | WaitResult")

_SHOWN_STEPS = 10
_SHOWN_REQUESTS = 10
_SHOWN_NODES = 40
_SHOWN_TOKENS = 1000
_SHOWN_WIDTH = 200
_CUT_STRING = re.compile(r"(?<=')([^']{4,120}?)\.\.\.([^']{4,120})(?=')")
"""Pytest leaves out the middle of a long one."""

_MADE = pytest.StashKey["list[Session]"]()


@pytest.fixture
def wci_session(request: pytest.FixtureRequest) -> Iterator[Callable[..., Session]]:
    """Call it with the arguments of `Session`. Its sessions close after the test, and are shown if it fails."""
    from wci_sim.session import Session

    made = request.node.stash[_MADE] = []
    with ExitStack() as stack:

        def make(site: SiteSource, **options: Any) -> Session:
            made.append(stack.enter_context(Session(site, **options)))
            return made[-1]

        yield make
    del request.node.stash[_MADE]


def assert_ok(result: Checked) -> Checked:
    """Fail, and say why, if a step was refused, led to an error page, or caused a failed request or a script error."""
    __tracebackhide__ = True
    from wci_sim.session.verdicts import failures_of
    from wci_sim.spec.results import ActionResult

    if failures := failures_of(result, result.problems):
        step = f'{result.action} "{result.node_id}"' if isinstance(result, ActionResult) else "the step"
        raise AssertionError("\n".join(f"{step} {failure}" for failure in failures))
    return result


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if not (report.failed and (module := sys.modules.get("wci_sim.session"))):
        return report

    def sessions_among(values: Iterable[object]) -> list[Session]:
        # By their type, since a mock passes `isinstance`.
        return list(dict.fromkeys(each for each in values if issubclass(type(each), module.Session)))  # type: ignore[misc]

    # Also those of the user's own fixtures, such as a fork of one that has signed in.
    sessions = sessions_among([*item.stash.get(_MADE, []), *(getattr(item, "funcargs", None) or {}).values()])
    local_values = (
        each for entry in (call.excinfo.traceback if call.excinfo else ()) for each in entry.locals.values()
    )
    # An exception from here would end the whole run, and the test may have patched anything.
    with suppress(Exception):
        _keep_secrets(report, sessions_among([*sessions, *local_values]))
    for number, session in enumerate(sessions if report.when != "teardown" else (), 1):
        try:
            lines = list(map(_fit_to_print, _describe(session)))
            if session.url != "about:blank":
                lines.append(f"The page as it stood: {_save_page(session, item, number)}")
        except Exception as error:
            lines = [f"It cannot be shown: describing it raised {type(error).__name__}."]
        report.sections.append((f"wci session {number}" if len(sessions) > 1 else "wci session", "\n".join(lines)))
    return report


def _keep_secrets(report: pytest.TestReport, sessions: list[Session]) -> None:
    """Our own frames lose their arguments and locals, which may hold a secret that no field has got yet."""

    from wci_sim.masking import PASSWORD_MASK

    def unless_secret(cut: re.Match[str]) -> str:
        return PASSWORD_MASK if any(each.secrets.has_ends(cut[1], cut[2]) for each in sessions) else cut[0]

    def mask(text: str) -> str:
        return reduce(lambda masked, each: each.secrets.mask(masked), sessions, _CUT_STRING.sub(unless_secret, text))

    failure: Any = report.longrepr
    report.sections = [(title, mask(captured)) for title, captured in report.sections]
    # With --tb=native there is no chain.
    for traceback, crash, _ in getattr(failure, "chain", None) or [(failure.reprtraceback, failure.reprcrash, None)]:
        if crash is not None:
            crash.message = mask(crash.message)
        for entry in traceback.reprentries:
            entry.lines = list(map(mask, entry.lines))
            if place := getattr(entry, "reprfileloc", None):
                place.message = mask(place.message)
                if Path(place.path).resolve().is_relative_to(Path(__file__).resolve().parent):
                    entry.reprfuncargs = entry.reprlocals = None
                if entry.reprfuncargs:
                    entry.reprfuncargs.args = [(name, mask(str(value))) for name, value in entry.reprfuncargs.args]
                if entry.reprlocals:
                    entry.reprlocals.lines = list(map(mask, entry.reprlocals.lines))


def _describe(session: Session) -> Iterator[str]:
    from wci_sim.distiller import WciDistiller
    from wci_sim.session.steps import format_line

    mask = session.secrets.mask
    yield "Last steps:"
    if dropped := session.trace.dropped_count:
        yield f"  (the trace was full, and lacks the {dropped} that came after these)"
    for step in session.trace.last_steps(_SHOWN_STEPS):
        outcome = step.pop("outcome", {})
        ending = outcome.get("error") or outcome.get("raised") or outcome.get("status")
        yield f"  {format_line(step)}" + (f" -> {ending}" if ending else "")
    yield "Last requests:"
    for request in session.requests[-_SHOWN_REQUESTS:]:
        yield f"  {request.method} {mask(request.url)} -> {request.status or 'no answer'}"
        if request.body:
            yield f"    {mask(request.body.decode(errors='backslashreplace'))}"
    if session.scripts and session.scripts.errors:
        yield "Last script errors:"
        yield from (f"  {mask(str(error))}" for error in session.scripts.errors[-_SHOWN_STEPS:])
    yield f"View of {session.url}:"
    # Not through the session, whose rate limit may be used up.
    if session.annotates:
        view = WciDistiller(max_tokens=_SHOWN_TOKENS).render(session.bridge.document, "outline")
    else:
        view = WciDistiller(max_nodes=_SHOWN_NODES).render(session.bridge.document, "markdown")
    yield from (f"  {line}" for line in view.text.splitlines() if line)
    if view.cut_count:
        yield f"  and {view.cut_count} more nodes"


def _save_page(session: Session, item: pytest.Item, number: int) -> Path | str:
    """In pytest's cache, which version control ignores."""
    from hashlib import sha256
    from tempfile import mkdtemp

    from wci_sim.files import write_whole
    from wci_sim.session.saved_page import saved_page

    words = re.sub(r"\W+", "-", session.secrets.mask(item.name), flags=re.ASCII)[:80]
    name = f"{words}-{sha256(ascii(item.nodeid).encode()).hexdigest()[:8]}-{number}.html"
    try:
        cache = getattr(item.config, "cache", None)
        path = (cache.mkdir("wci_sim") if cache else Path(mkdtemp(prefix="wci_sim-"))) / name
        write_whole(path, saved_page(session.bridge.document, session._tab.client).encode(errors="replace"))
    except Exception as error:
        return f"not saved, as that raised {type(error).__name__}"
    return path


def _fit_to_print(line: str) -> str:
    shown = "".join(char if char.isprintable() else repr(char)[1:-1] for char in line[:_SHOWN_WIDTH])
    return shown + ("…" if len(line) > _SHOWN_WIDTH else "")
