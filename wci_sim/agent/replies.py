"""Reading what a model sent: a move as JSON, or whatever the OpenAI and Anthropic SDKs return."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from wci_sim.agent.chats import Reply, reply_of
from wci_sim.agent.moves import MOVES, Answer, Move
from wci_sim.agent.responses import Ending, ModelResponse, ToolCall
from wci_sim.agent.tool import TOOL_NAME
from wci_sim.agent.written_moves import read_writing
from wci_sim.bridge import Shorthands
from wci_sim.dom.text import well_formed
from wci_sim.spec.results import ActionResult

_DISCARDED = {
    Ending.UNFINISHED: "The reply stopped before its end",
    Ending.OFF_SCHEMA: "The reply did not fit its schema",
    Ending.OUT_OF_TOKENS: "The reply reached its limit of tokens",
}
_NO_ANSWER = "The reply had neither a call of your tools nor a final answer."
_FENCED = re.compile(r"\s*```(?:json)?(.*)```\s*", re.DOTALL)
# The argument that a step's value stands for, as in {"open": "/cart"}.
_STEP_ARGUMENTS = {"open": "url", "wait": "seconds", "answer": "answer"}


class Dispatch(NamedTuple):
    request: Any
    """As it was sent. The bridge says what is wrong with it."""


class Unreadable(NamedTuple):
    why: str


class Declined(NamedTuple):
    """The model or its provider's filter refused. Asking again would get the same."""

    answer: str | None


AnyMove = Dispatch | Move | Unreadable | Declined


class ParsedReply(NamedTuple):
    moves: list[AnyMove]
    """At least one."""
    words: str
    """What the model wrote beside them."""
    sent: Reply


def read_reply(reply: object, *, text_moves: bool = False) -> ParsedReply:
    """A response without calls is the answer, unless it is only a move, or `text_moves` asked for one in its text."""
    if isinstance(reply, bytes):
        reply = reply.decode(errors="replace")
    if not isinstance(fields := _decoded(reply), str):
        if _is_request(fields) or (response := ModelResponse(fields)).is_empty:
            return ParsedReply([_written(fields)], "", reply_of(reply))
        text = "\n".join(response.words)
        moves, words = _in_response(response, text_moves)
        calls = [ToolCall(name, {} if given == "" else _decoded(given)) for name, given in response.calls]
        kept = reply_of(reply) if isinstance(reply, str) else reply_of(text or response.refusal or "", calls)
        return ParsedReply(moves, well_formed(text if words is None else words), kept)
    writing = read_writing(fields)
    moves = _in_objects(writing.objects) or [Unreadable("The reply holds no move.")]
    return ParsedReply(moves, well_formed(f"{writing.thoughts} {writing.prose}"), reply_of(fields))


def _in_response(response: ModelResponse, text_moves: bool) -> tuple[list[AnyMove], str | None]:
    """With the words beside the moves, if those were part of its text."""
    if moves := _by_ending_or_calls(response):
        return moves, None
    writing = read_writing("\n".join(response.texts))
    if (text_moves or not writing.prose) and (moves := _in_objects(writing.objects)):
        return moves, f"{writing.thoughts} {writing.prose}"
    if not writing.said and (response.has_commentary or writing.thoughts):
        return [Unreadable(_NO_ANSWER)], None
    return [Answer(well_formed(writing.said))], None


def _in_objects(objects: list[dict[str, Any]]) -> list[AnyMove]:
    """Those that are moves, or calls as open models write them."""
    moves: list[AnyMove] = []
    for fields in objects:
        if isinstance(name := fields.get("name"), str) and name.startswith("wci_"):
            moves.append(_called(name, _decoded(fields.get("arguments", fields.get("parameters", "")))))
        elif not isinstance(move := _written(fields), Dispatch) or _is_request(fields):
            moves.append(move)
    return moves


def _by_ending_or_calls(response: ModelResponse) -> list[AnyMove]:
    ending = response.ending
    if ending is Ending.REFUSED:
        return [Declined(response.refusal and well_formed(response.refusal))]
    if ending is Ending.WITHOUT_CALLS and response.calls:
        return [Unreadable("The reply did not stop to use a tool, so its call was not carried out.")]
    if ending in _DISCARDED:
        return [Unreadable(f"{_DISCARDED[ending]}, so none of it was carried out.")]
    if response.calls:
        return [_called(call.name, _decoded(call.arguments)) for call in response.calls]
    return [Unreadable(_NO_ANSWER)] if ending is Ending.FOR_CALLS else []


def handle_tool_call(target: Shorthands, call: object) -> ActionResult:
    """Carry out a model's call of `wci_dispatch` on a session or bridge. Even a malformed call gets a result.

    `call` is the arguments, as JSON text or a dict, or the call as an SDK returns it.
    """
    move = read_reply(call).moves[0]
    request: Any = move.request if isinstance(move, Dispatch) else call if isinstance(call, str) else {}
    return target.dispatch(request)


def _called(tool: str, arguments: object) -> Dispatch | Move | Unreadable:
    if tool == TOOL_NAME:
        return Dispatch(_without_nulls(arguments))
    if (name := tool.removeprefix("wci_")) not in MOVES:
        return Unreadable(f"There is no tool {tool[:80]!a}.")
    return _converted(name, {} if arguments == "" else arguments)


def _written(fields: object) -> Dispatch | Move | Unreadable:
    """A request, or a step of the step format."""
    if not isinstance(fields, Mapping) or _is_request(fields):
        return Dispatch(fields)
    if fields and fields.keys() <= {"part", "find"}:
        return _converted("read", fields)
    if len(fields) != 1 or (name := next(iter(fields))) not in MOVES:
        return Dispatch(fields)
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
