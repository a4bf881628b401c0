"""Reading a request from an agent, which may hold anything at all."""

from collections.abc import Mapping
from typing import Any

from wci_sim import limits
from wci_sim.bridge.refusal import Refusal
from wci_sim.dom.syntax.numbers import js_number
from wci_sim.dom.text import well_formed
from wci_sim.spec.results import ActionRequest

_SHAPE = 'Send an object such as {"nodeId": "email", "action": "fill", "value": "a@example.test"}.'
_LARGEST_NUMBER = 10**308


def read_request(request: object) -> tuple[str, str, Any, Refusal | None]:
    """The node id, verb and value, made fit to write as JSON, and a refusal if the shape is wrong."""
    if type(request) is dict or isinstance(request, Mapping):
        node_id, action, value = request.get("nodeId"), request.get("action"), request.get("value")
    elif isinstance(request, ActionRequest):
        node_id, action, value = request.node_id, request.action, request.value
    elif isinstance(request, str | bytes):
        return "", "", None, _malformed("A request is an object, not text. As JSON, it must be whole and valid.")
    else:
        return "", "", None, _malformed(f"A request is an object, not {type(request).__name__}.")
    if not (type(node_id) is type(action) is str and node_id.isascii() and action.isascii()):
        node_id, action = (well_formed(each) if isinstance(each, str) else "" for each in (node_id, action))
    if not node_id or not action:
        return node_id, action, None, _malformed(f'"{"action" if node_id else "nodeId"}" must be a non-empty string.')
    try:
        return node_id, action, value if value is None or value is True else _plain(value, 0), None
    except Refusal as refusal:
        return node_id, action, None, refusal


def as_text(value: Any) -> str | None:
    """What a string or a number is once typed into a control."""
    if type(value) is str:
        return value
    if type(value) is int:
        return str(value)  # Every digit counts in an account number, so it is not rounded as JavaScript would.
    return js_number(value) if type(value) is float else None


def _plain(value: Any, depth: int) -> Any:
    """A copy, so that a result does not change when the caller's object does."""
    if isinstance(value, (str, bytes)):
        if len(value) > limits.PAGE_BYTES:
            raise _malformed(f"The value is larger than the limit of {limits.PAGE_BYTES >> 20} MB.")
        return well_formed(str.__str__(value)) if isinstance(value, str) else value
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int | float):
        if not abs(value) < _LARGEST_NUMBER:
            raise _malformed("The value is not a finite number.")
        return int(value) if isinstance(value, int) else float(value)
    if depth >= limits.JSON_DEPTH:
        raise _malformed(f"The value is nested over {limits.JSON_DEPTH} deep.")
    if isinstance(value, list | tuple):
        return [_plain(member, depth + 1) for member in value]
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return {well_formed(key): _plain(member, depth + 1) for key, member in value.items()}
    raise _malformed(f"The value must be JSON, which {type(value).__name__} is not.")


def _malformed(message: str) -> Refusal:
    return Refusal("VALIDATION_FAILED", message, _SHAPE)
