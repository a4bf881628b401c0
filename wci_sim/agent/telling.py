"""A result as a model reads it, in the language of its view."""

from typing import Any

import msgspec

from wci_sim.bridge.refusal import by_handles, outline_name, quoted
from wci_sim.bridge.requests import read_request
from wci_sim.session import Session
from wci_sim.spec.frames import find_node
from wci_sim.spec.handles import id_for
from wci_sim.spec.results import ActionResult


def dispatch_by_handles(session: Session, request: Any) -> tuple[ActionResult, dict[str, Any]]:
    """For a model that was shown an outline. Also gives its own terms for the action, to lay over the result's."""
    sent, action, value, _ = read_request(request)
    document = session.document
    element = find_node(document, id_for(document, sent))
    terms = {"nodeId": sent} | ({"name": name} if (name := element and outline_name(element)) else {})
    with by_handles():
        result = session.dispatch(request)
    if action == "drag" and isinstance(value, str) and result.success:
        terms["value"] = value
    if result.error and result.error.code == "NODE_NOT_FOUND":
        result.error.message = result.error.message.replace(quoted(result.node_id), quoted(sent))
    return result, session.secrets.mask_json(terms)


def told(result: ActionResult, terms: dict[str, Any] | None) -> dict[str, Any]:
    """`terms` is None unless the view is an outline, which shows states and side effects better than a result can."""
    if terms is not None:
        result = msgspec.structs.replace(result, state_change=None, side_effects=[])
    fields = result.to_dict()
    changes = [*fields.get("stateChange", {}).values(), *(each["change"] for each in fields.get("sideEffects", ()))]
    for state in changes:
        state.pop("clicked", None)
    unsaid = ("timestamp",) if terms is None else ("timestamp", "stateChange", "sideEffects")
    return {key: value for key, value in fields.items() if key not in unsaid} | (terms or {})
