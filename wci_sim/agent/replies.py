"""Reading what a model sent: a move as JSON, or whatever the OpenAI and Anthropic SDKs return."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from wci_sim.agent.moves import MOVES, Answer, Move
from wci_sim.agent.responses import Ending, ModelResponse
from wci_sim.agent.tool import TOOL_NAME
from wci_sim.bridge import Shorthands
from wci_sim.dom.text import well_formed
from wci_sim.spec.results import ActionResult

_DISCARDED = {
    Ending.UNFINISHED: "The reply stopped before its end",
    Ending.OFF_SCHEMA: "The reply did not fit its schema",
    Ending.OUT_OF_TOKENS: "The reply reached its limit of tokens",
}
_FENCED = re.compile(r"\s*```(?:json)?(.*)```\s*", re.DOTALL)
# The argument that a step's value stands for, as in {"open": "/cart"}.
_STEP_ARGUMENTS = {"open": "url", "wait": "seconds", "answer": "answer"}


class Act(NamedTuple):
    request: Any
    """As it was sent. The bridge says what is wrong with it."""


class Unreadable(NamedTuple):
    why: str


class Declined(NamedTuple):
    """The model or its provider's filter refused. Asking again would get the same."""

    answer: str | None


def read_reply(reply: object) -> list[Act | Move | Unreadable | Declined]:
    """The moves in a reply, of which there is at least one. A model that only writes has given its answer."""
    reply = _decoded(reply)
    if isinstance(reply, str) or _is_request(reply) or (response := ModelResponse(reply)).is_empty:
        return [_written(reply)]
    ending = response.ending
    if ending is Ending.REFUSED:
        return [Declined(response.refusal and well_formed(response.refusal))]
    if ending is Ending.AT_STOP_SEQUENCE and response.calls:
        ending = Ending.UNFINISHED
    if ending in _DISCARDED:
        return [Unreadable(f"{_DISCARDED[ending]}, so none of it was carried out.")]
    if response.calls:
        return [_called(call.name, _decoded(call.arguments)) for call in response.calls]
    text = "\n".join(response.texts).strip()
    if ending is Ending.FOR_CALLS or (response.has_commentary and not text):
        return [Unreadable("The reply had neither a call of your tools nor a final answer.")]
    move = _written(fields := _decoded(text))
    return [Answer(well_formed(text)) if isinstance(move, Act) and not _is_request(fields) else move]


def handle_tool_call(target: Shorthands, call: object) -> ActionResult:
    """Dispatch a model's call of `wci_dispatch` to a session or bridge. Whatever it is, the model gets a result.

    `call` is the arguments, as JSON text or a dict, or the call as an SDK returns it.
    """
    move = read_reply(call)[0]
    return target.dispatch(move.request if isinstance(move, Act) else {})


def _called(tool: str, arguments: object) -> Act | Move | Unreadable:
    if tool == TOOL_NAME:
        return Act(_without_nulls(arguments))
    if (name := tool.removeprefix("wci_")) not in MOVES:
        return Unreadable(f"There is no tool {tool[:80]!a}.")
    return _converted(name, {} if arguments == "" else arguments)


def _written(fields: object) -> Act | Move | Unreadable:
    """A request, or a step of the step format."""
    if not isinstance(fields, Mapping) or _is_request(fields):
        return Act(fields)
    if fields and fields.keys() <= {"part", "find"}:
        return _converted("read", fields)
    if len(fields) != 1 or (name := next(iter(fields))) not in MOVES:
        return Act(fields)
    value = fields[name]
    return _converted(
        name, {_STEP_ARGUMENTS[name]: value} if name in _STEP_ARGUMENTS else {} if value is True else value
    )


def _converted(name: str, arguments: object) -> Move | Unreadable:
    if isinstance(arguments, Mapping):
        # Models send a number for an answer, and half an emoji.
        arguments = {key: _as_sent(each) for key, each in arguments.items() if each is not None}
    try:
        return msgspec.convert(arguments, MOVES[name], strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        return Unreadable(f"The arguments of {name} are wrong: {str(error)[:200]}.")


def _as_sent(value: object) -> object:
    return well_formed(str(value)) if type(value) in (str, int, float) else value


def _is_request(fields: object) -> bool:
    return isinstance(fields, Mapping) and ("nodeId" in fields or "action" in fields)


def _without_nulls(request: Any) -> Any:
    """Under a strict schema, a model sends null for what it leaves out of a file."""

    def stated(file: object) -> object:
        return {key: each for key, each in file.items() if each is not None} if isinstance(file, dict) else file

    if not isinstance(request, Mapping) or request.get("action") != "upload":
        return request
    value = request.get("value")
    return {**request, "value": list(map(stated, value)) if isinstance(value, list) else stated(value)}


def _decoded(text: object) -> Any:
    if isinstance(text, str | bytes):
        with suppress(ValueError, RecursionError):
            fenced = isinstance(text, str) and _FENCED.fullmatch(text)
            decoded = json.loads(fenced[1] if fenced else text)  # msgspec refuses half an emoji, which models do send
            return decoded if isinstance(decoded, dict) else text
    return text
