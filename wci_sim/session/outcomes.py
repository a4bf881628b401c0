"""How a step went, as a trace writes it. URLs of the site lose its origin, so that a trace fits it on another port."""

from typing import Any

import msgspec

from wci_sim.dom import urls
from wci_sim.net import SentRequest
from wci_sim.session.log_reader import Consequences
from wci_sim.session.verdicts import Result, navigation_of
from wci_sim.spec.results import ActionResult


def describe_result(result: Result | BaseException, origin: str, *, with_states: bool) -> dict[str, Any]:
    """Where nodes are inferred, the page tells of states, since what is inferred changes between releases."""
    if isinstance(result, BaseException):
        return {"raised": type(result).__name__}
    outcome: dict[str, Any] = {}
    if isinstance(result, ActionResult):
        if result.error:
            outcome["error"] = result.error.code
        if with_states and result.state_change:
            outcome["state"] = with_relative_link(result.state_change.after, origin)
        if with_states and result.side_effects:
            outcome["sideEffects"] = {effect.node_id: effect.change for effect in result.side_effects}
    if navigation := navigation_of(result):
        outcome |= {"method": navigation.method, "url": within(origin, navigation.url), "status": navigation.status}
    return outcome


def describe_consequences(consequences: Consequences, result: Result, origin: str) -> dict[str, Any]:
    sent = [each for each in consequences.requests if not _is_loaded_script(each)]
    if len(sent) == 1 and navigation_of(result):  # The result says it all.
        sent = []
    said = {
        "requests": [f"{each.method} {within(origin, each.url)} {each.status or 'no answer'}" for each in sent],
        "scriptErrors": [
            each.message.replace(origin, "") for each in consequences.script_errors if not each.is_unsupported
        ],
        "dialogs": list(map(str, consequences.dialogs)),
        "downloads": list(consequences.downloads),
    }
    return {key: lines for key, lines in said.items() if lines}


def _is_loaded_script(sent: SentRequest) -> bool:
    """Each build gives its scripts new names. What they do is compared, and so is a failure to load one."""
    return sent.method == "GET" and sent.status == 200 and urls.path(sent.url).endswith((".js", ".mjs"))


def with_relative_link(state: dict[str, Any], origin: str) -> dict[str, Any]:
    href = state.get("navigating")
    return state | {"navigating": within(origin, href)} if isinstance(href, str) else state


def within(origin: str, url: str) -> str:
    path = url.removeprefix(origin)
    return path if path.startswith("/") and not path.startswith("//") else url


def as_json(value: Any) -> str:
    return msgspec.json.format(msgspec.json.encode(value, order="sorted"), indent=0).decode()
