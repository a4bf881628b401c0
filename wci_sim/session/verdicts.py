"""Whether a step went well: the one rule of `assert_ok`, `replay`, `wci-sim run` and the MCP server."""

from collections.abc import Sequence

from wci_sim import limits
from wci_sim.dom import urls
from wci_sim.session.log_reader import Consequences
from wci_sim.spec.results import ActionError, ActionResult, NavigationResult, Problem, WaitResult

StepResult = ActionResult | NavigationResult | WaitResult
Result = StepResult | None

_CAUSES = {"request": "a failed request", "script": "a script error"}


def navigation_of(result: Result) -> NavigationResult | None:
    if isinstance(result, ActionResult):
        return result.navigation
    return result if isinstance(result, NavigationResult) else None


def refusal_of(result: Result) -> ActionError | None:
    return result.error if isinstance(result, ActionResult) else None


def problems_in(consequences: Consequences, result: Result) -> list[Problem]:
    """Those of one step, apart from the status of the page that it led to, which its result has."""
    (requests, errors, *_), navigation = consequences, navigation_of(result)
    page = navigation and (urls.without_fragment(navigation.url), navigation.status)
    problems = [
        Problem("request", f"{sent.method} {sent.url} " + (f"answered {status}" if status else "got no answer"))
        for sent in requests
        if ((status := sent.status) is None or status >= 400) and (sent.url, status) != page
    ]
    problems += [Problem("unsupported" if error.is_unsupported else "script", str(error)) for error in errors]
    return gravest(problems)


def gravest(problems: Sequence[Problem]) -> list[Problem]:
    """As many as a result holds, and first those that fail a step."""
    return sorted(problems, key=lambda problem: problem.kind not in _CAUSES)[: limits.PROBLEMS]


def failed_requests(result: StepResult) -> list[Problem]:
    return [each for each in result.problems if each.kind == "request"]


def failures_of(result: Result, problems: Sequence[Problem]) -> list[str]:
    """Why a step counts as failed, as phrases with the step for their subject. None if it went well."""
    failures = []
    if error := refusal_of(result):
        failures.append(f"failed with {error.code}: {error.message}\nhint: {error.hint}")
    if (navigation := navigation_of(result)) and navigation.status >= 400:
        failures.append(f"led to {navigation.url}, which answered {navigation.status}")
    return failures + [f"caused {_CAUSES[each.kind]}: {each.message}" for each in problems if each.kind in _CAUSES]
