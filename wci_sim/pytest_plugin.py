"""The pytest plugin. It loads with every pytest run, so it imports the rest of wci_sim only when a test asks."""

from __future__ import annotations

import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from wci_sim.net import SiteSource
    from wci_sim.session import Session
    from wci_sim.spec.results import ActionResult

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


def assert_ok(result: ActionResult) -> ActionResult:
    """Fail with the error and its hint unless the action succeeded and any page that it led to is no error page."""
    __tracebackhide__ = True
    action = f'{result.action} "{result.node_id}"'
    if error := result.error:
        raise AssertionError(f"{action} failed with {error.code}: {error.message}\nhint: {error.hint}")
    if (navigation := result.navigation) and navigation.status >= 400:
        raise AssertionError(f"{action} led to {navigation.url}, which answered {navigation.status}")
    return result


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and report.when != "teardown" and (module := sys.modules.get("wci_sim.session")):
        # Also those of the user's own fixtures, such as a fork of one that has signed in.
        given = [each for each in getattr(item, "funcargs", {}).values() if isinstance(each, module.Session)]
        sessions = list(dict.fromkeys([*item.stash.get(_MADE, []), *given]))
        for number, session in enumerate(sessions, 1):
            lines = map(_fit_to_print, _describe(session))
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
