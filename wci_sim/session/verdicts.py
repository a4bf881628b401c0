"""Whether a step went well: the one rule of `assert_ok`, `replay` and `wci-sim run`."""

from collections.abc import Sequence

from wci_sim import limits
from wci_sim.dom import urls
from wci_sim.session.log_reader import Consequences
from wci_sim.spec.results import ActionError, ActionResult, NavigationResult, Problem, WaitResult

Result = ActionResult | NavigationResult | WaitResult | None


def navigation_of(result: Result) -> NavigationResult | None:
    if isinstance(result, ActionResult):
        return result.navigation
    return result if isinstance(result, NavigationResult) else None


def refusal_of(result: Result) -> ActionError | None:
    return result.error if isinstance(result, ActionResult) else None


def problems_in(consequences: Consequences, result: Result) -> list[Problem]:
    """Those of one step, apart from the status of the page that it led to, which its result has."""
    (requests, errors, _), navigation = consequences, navigation_of(result)
    page = navigation and (urls.without_fragment(navigation.url), navigation.status)
    problems = [
        Problem("request", f"{sent.method} {sent.url} " + (f"answered {status}" if status else "got no answer"))
        for sent in requests
        if ((status := sent.status) is None or status >= 400) and (sent.url, status) != page
    ]
    problems += [Problem("unsupported" if error.is_unsupported else "script", str(error)) for error in errors]
    return sorted(problems, key=lambda problem: problem.kind == "unsupported")[: limits.PROBLEMS]


def failures_of(result: Result, problems: Sequence[Problem]) -> list[str]:
    """Why a step counts as failed, as phrases with the step for their subject. None if it went well."""
    failures = []
    if error := refusal_of(result):
        failures.append(f"failed with {error.code}: {error.message}\nhint: {error.hint}")
    if (navigation := navigation_of(result)) and navigation.status >= 400:
        failures.append(f"led to {navigation.url}, which answered {navigation.status}")
    causes = {"request": "a failed request", "script": "a script error"}
    return failures + [f"caused {causes[each.kind]}: {each.message}" for each in problems if each.kind in causes]
