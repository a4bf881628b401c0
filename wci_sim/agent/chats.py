"""Replies and turns as chat templates take them: https://huggingface.co/docs/transformers/chat_extras"""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, Literal, NotRequired, TypedDict

from wci_sim.agent.responses import ToolCall
from wci_sim.agent.tool import tool_definitions
from wci_sim.dom.text import well_formed
from wci_sim.masking import PASSWORD_MASK, Secrets, map_text

_VALUE = re.compile(r'("value"\s*:\s*)(?:"(?:[^"\\]|\\.)*+"|[-\d.]+)')


class Message(TypedDict):
    """One message of a turn, as chat APIs take it."""

    role: Literal["system", "user"]
    content: str


class Reply(TypedDict):
    """What a model sent, as the assistant's message of a chat."""

    role: Literal["assistant"]
    content: str
    tool_calls: NotRequired[list[dict[str, Any]]]


def reply_of(sent: object, calls: Sequence[ToolCall] = ()) -> Reply:
    """A move that came as an object is written as its JSON."""
    reply = Reply(role="assistant", content=well_formed(sent) if isinstance(sent, str) else _json(sent))
    if calls:
        functions = ({"name": well_formed(name), "arguments": json.loads(_json(given))} for name, given in calls)
        reply["tool_calls"] = [{"type": "function", "function": each} for each in functions]
    return reply


def text_of(reply: Reply) -> str:
    return reply["content"] + "".join(_json(call["function"]["arguments"]) for call in reply.get("tool_calls", ()))


def without_value(sent: Any, value: str) -> Any:
    """For a value that its result masks. A session does not know it if it missed its field, nor find it if short."""
    secrets = Secrets()
    secrets.add(value, "value")
    masked = map_text(sent, lambda text: secrets.mask(_VALUE.sub(rf'\1"{PASSWORD_MASK}"', text)))
    for call in masked.get("tool_calls", ()) if isinstance(masked, dict) else ():
        if isinstance(arguments := call["function"]["arguments"], dict) and arguments.get("value") is not None:
            arguments["value"] = PASSWORD_MASK
    return masked


def chats_of(turns: Iterable[tuple[Sequence[Message], Reply | None]]) -> list[dict[str, Any]]:
    """The user's messages are joined, since many templates demand that the roles alternate."""
    chats: list[dict[str, Any]] = []
    for (system, *others), reply in turns:
        if reply is not None:
            user = Message(role="user", content="\n\n".join(message["content"] for message in others))
            tools = {"tools": tool_definitions("openai")} if "tool_calls" in reply else {}
            chats.append({"messages": [system.copy(), user, reply.copy()], **tools})
    return chats


def _json(value: object) -> str:
    with suppress(TypeError, ValueError, RecursionError):
        return well_formed(json.dumps(value, ensure_ascii=False, allow_nan=False, default=_as_builtin))
    return "null"


def _as_builtin(value: Any) -> object:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return value.to_dict() if hasattr(value, "to_dict") else dict(value) if hasattr(value, "keys") else None
