"""The pytest plugin. It loads with every pytest run, so it imports the rest of wci_sim only when a test asks."""

from __future__ import annotations

import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, TypeVar

import pytest

if TYPE_CHECKING:
    from wci_sim.net import SiteSource
    from wci_sim.session import Session
    from wci_sim.spec.results import ActionResult, NavigationResult

Checked = TypeVar("Checked", bound="ActionResult | NavigationResult")

_SHOWN_STEPS = 10
_SHOWN_REQUESTS = 10
_SHOWN_NODES = 40
_SHOWN_WIDTH = 200

_MADE = pytest.StashKey["list[Session]"]()


@pytest.fixture
def wci_session(request: pytest.FixtureRequest) -> Iterator[Callable[..., Session]]:
    """Call it with the arguments of `wci_sim.Session`. Its sessions close after the test, and show if it fails."""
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
        step = f'{result.action} "{result.node_id}"' if isinstance(result, ActionResult) else "the navigation"
        raise AssertionError("\n".join(f"{step} {failure}" for failure in failures))
    return result


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and report.when != "teardown" and (module := sys.modules.get("wci_sim.session")):
        # Also those of the user's own fixtures, such as a fork of one that has signed in.
        # By their type, since a mock passes `isinstance`.
        given = [each for each in getattr(item, "funcargs", {}).values() if issubclass(type(each), module.Session)]
        sessions = list(dict.fromkeys([*item.stash.get(_MADE, []), *given]))
        for number, session in enumerate(sessions, 1):
            try:
                lines = list(map(_fit_to_print, _describe(session)))
            except Exception as error:  # From here it would end the whole run, and the test may have patched anything.
                lines = [f"It cannot be shown: describing it raised {type(error).__name__}."]
            report.sections.append((f"wci session {number}" if len(sessions) > 1 else "wci session", "\n".join(lines)))
    return report


def _describe(session: Session) -> Iterator[str]:
    from wci_sim.distiller import WciDistiller
    from wci_sim.session.steps import format_line

    mask = session.trace.passwords.mask
    yield "Last steps:"
    if dropped := session.trace.dropped_count:
        yield f"  (the trace was full, and lacks the {dropped} that came after these)"
    for step in list(session.trace)[-_SHOWN_STEPS:]:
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
    yield f"View of {mask(session.url)}:"
    # Not through the session, whose rate limit may be used up.
    view = WciDistiller(max_nodes=_SHOWN_NODES).render(session.bridge.document, "markdown")
    yield from (f"  {line}" for line in mask(view.text).splitlines() if line)
    if view.cut_count:
        yield f"  and {view.cut_count} more nodes"


def _fit_to_print(line: str) -> str:
    shown = "".join(char if char.isprintable() else repr(char)[1:-1] for char in line[:_SHOWN_WIDTH])
    return shown + ("…" if len(line) > _SHOWN_WIDTH else "")
