"""The tools as a model is told of them, in the shape that each API takes."""

from copy import deepcopy
from typing import Any, Literal, get_args

import msgspec

from wci_sim.agent.moves import MOVES
from wci_sim.errors import UsageError
from wci_sim.spec.wire import PERSON_VERBS

TOOL_NAME = "wci_dispatch"

Shape = Literal[
    "plain", "openai", "responses", "anthropic", "openai-strict", "responses-strict", "anthropic-strict"
]  # fmt: skip
Schema = dict[str, Any]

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
        "action": {"type": "string", "enum": list(PERSON_VERBS)},
        "value": {
            "description": (
                "fill: the text. select: an option's value, or a list for a multiple choice. check: true or false. "
                "navigate: a URL, if the node has none. upload: a file, or a list of files. "
                "press: a key or a chord, such as Enter, Escape, ArrowDown or Shift+Tab. "
                "drag: the id of the node to drop it on. scroll: down, up, top or bottom. Otherwise leave it out."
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


def tool_definition(shape: Shape = "plain") -> Schema:
    """The tool that acts on a node: a name, a description and a JSON Schema, or as an API takes it in `tools`.

    `openai` is for Chat Completions and `responses` for OpenAI's Responses. With `-strict`, the API holds the model to
    the schema.
    """
    return _shaped(shape, TOOL_NAME, _DESCRIPTION, deepcopy(DISPATCH_SCHEMA))


def tool_definitions(shape: Shape = "plain") -> list[Schema]:
    """All the tools of `run_agent`: to act, open, go back, reload, wait, read on and answer."""
    others = (_shaped(shape, f"wci_{name}", move.__doc__ or "", schema_of(move)) for name, move in MOVES.items())
    return [tool_definition(shape), *others]


def schema_of(arguments: type[msgspec.Struct]) -> Schema:
    """Without references, which some clients do not follow."""
    schema: Schema = msgspec.json.schema(arguments)["$defs"][arguments.__name__]
    return {key: value for key, value in schema.items() if key not in ("title", "description")}


def _shaped(shape: Shape, name: str, description: str, schema: Schema) -> Schema:
    if shape not in get_args(Shape):
        raise UsageError(f"unknown shape {shape!r}: choose from {', '.join(get_args(Shape))}")
    api, is_strict = shape.removesuffix("-strict"), shape.endswith("-strict")
    about = {"name": name, "description": description} | ({"strict": True} if is_strict else {})
    schema = _strict(schema) if is_strict else schema
    shapes: dict[str, Schema] = {
        "plain": {**about, "parameters": schema},
        "openai": {"type": "function", "function": {**about, "parameters": schema}},
        "responses": {"type": "function", "strict": False, **about, "parameters": schema},
        "anthropic": {**about, "input_schema": schema},
    }
    return shapes[api]


def _strict(schema: Schema) -> Schema:
    """Every property is required, and null where it is left out. Bounds and defaults are not taken by every API."""
    strict = {key: value for key, value in schema.items() if key not in ("default", "minimum")}
    if "anyOf" in schema:
        strict["anyOf"] = list(map(_strict, schema["anyOf"]))
    if "items" in schema:
        strict["items"] = _strict(schema["items"])
    if "properties" in schema:
        required, fields = schema["required"], schema["properties"]
        properties = {name: _strict(each if name in required else _nullable(each)) for name, each in fields.items()}
        strict |= {"properties": properties, "required": list(properties), "additionalProperties": False}
    return strict


def _nullable(schema: Schema) -> Schema:
    null, choices = {"type": "null"}, schema.get("anyOf")
    return (
        {"anyOf": [schema, null]} if choices is None else {**schema, "anyOf": choices + [null] * (null not in choices)}
    )
