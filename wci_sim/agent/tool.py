"""The `wci_dispatch` tool: how it is described to a model, and how the model's call is carried out."""

import json
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Any, Literal

from wci_sim.bridge import Shorthands
from wci_sim.errors import UsageError
from wci_sim.spec.results import ActionResult
from wci_sim.spec.wire import VERBS

TOOL_NAME = "wci_dispatch"

_DESCRIPTION = "Carry out one action on a node of the current view, and get its result."
_FILE = {
    "type": "object",
    "properties": {"name": {"type": "string"}, "content": {"type": "string"}, "type": {"type": "string"}},
    "required": ["name"],
}

DISPATCH_SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {
        "nodeId": {"type": "string", "description": "The id of a node in the current view."},
        "action": {"type": "string", "enum": list(VERBS)},
        "value": {
            "description": (
                "fill: the text. select: an option's value, or a list for a multiple choice. check: true or false. "
                "navigate: a URL, if the node has none. upload: a file, or a list of files. Otherwise leave it out."
            ),
            "anyOf": [
                {"type": "string"},
                {"type": "number"},
                {"type": "boolean"},
                _FILE,
                {"type": "array", "items": {"anyOf": [{"type": "string"}, _FILE]}},
            ],
        },
    },
    "required": ["nodeId", "action"],
    "additionalProperties": False,
}


def tool_definition(shape: Literal["plain", "openai", "anthropic"] = "plain") -> dict[str, Any]:
    """The tool as a name, a description and a JSON Schema, or as one of these APIs takes it in `tools`."""
    about, schema = {"name": TOOL_NAME, "description": _DESCRIPTION}, deepcopy(DISPATCH_SCHEMA)
    shapes: dict[str, dict[str, Any]] = {
        "plain": {**about, "parameters": schema},
        "openai": {"type": "function", "function": {**about, "parameters": schema}},
        "anthropic": {**about, "input_schema": schema},
    }
    if shape not in shapes:
        raise UsageError(f"unknown shape {shape!r}: choose from {', '.join(shapes)}")
    return shapes[shape]


def handle_tool_call(target: Shorthands, call: object) -> ActionResult:
    """Dispatch what a model sent to a session or bridge. Whatever that is, the answer is a result for the model.

    `call` is the arguments, as JSON text or a dict, or a whole call to the tool as a dict in either API's shape.
    """
    arguments = _decoded(call)
    if isinstance(arguments, Mapping):
        envelope = arguments.get("function", arguments)
        if isinstance(envelope, Mapping) and envelope.get("name") == TOOL_NAME:
            arguments = _decoded(envelope.get("arguments", envelope.get("input")))
    return target.dispatch(arguments)


def _decoded(arguments: object) -> Any:
    if isinstance(arguments, str | bytes):
        with suppress(ValueError, RecursionError):
            return json.loads(arguments)  # msgspec refuses half an emoji, which models do send
    return arguments
