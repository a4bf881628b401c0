"""A response of Anthropic's Messages, or OpenAI's Chat Completions or Responses: its calls, its text, how it ended."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any, NamedTuple

from wci_sim.errors import RequestError


class Ending(IntEnum):
    """Of those that a response and its items state, the greatest counts."""

    UNSTATED = 0
    FINISHED = 1
    FOR_CALLS = 2
    """The model expects results, so its text is no answer."""
    WITHOUT_CALLS = 3
    """Its text is an answer, but Anthropic's SDK says that its calls must not be carried out."""
    UNFINISHED = 4
    OFF_SCHEMA = 5
    OUT_OF_TOKENS = 6
    REFUSED = 7


# Any other reason is UNFINISHED: pause_turn, compaction, server_timeout, steered, and those yet to be invented.
_ENDINGS = {
    # The last two are from servers that copy OpenAI's API.
    **dict.fromkeys(("stop", "completed", "eos", "eos_token"), Ending.FINISHED),
    **dict.fromkeys(("tool_use", "tool_calls", "function_call"), Ending.FOR_CALLS),
    **dict.fromkeys(("end_turn", "stop_sequence"), Ending.WITHOUT_CALLS),
    "schema_enforcement_failed": Ending.OFF_SCHEMA,
    **dict.fromkeys(
        ("max_tokens", "model_context_window_exceeded", "length", "max_output_tokens"), Ending.OUT_OF_TOKENS
    ),
    **dict.fromkeys(("refusal", "content_filter"), Ending.REFUSED),
}
# From a whole response down to its calls and text.
_INNER = ("message", "output", "content", "tool_calls", "function", "function_call")
_DEEPEST = 10
_THOUGHTS = ("reasoning", "thinking", "redacted_thinking")
# An item of any other type is the provider's own work, such as a search or a summary of the context.
_TEXTS = (None, "message", "text", "output_text", "refusal")
_CALLS = ("tool_use", "function", "function_call", "custom_tool_call")


class ToolCall(NamedTuple):
    name: str
    arguments: object


class ModelResponse:
    """Reads an SDK's object, its dict, or any part of either."""

    def __init__(self, response: object) -> None:
        self.calls: list[ToolCall] = []
        self.texts: list[str] = []
        self.words: list[str] = []
        """All its text, commentary included."""
        self.refusal: str | None = None
        self.has_commentary = False
        self.ending = Ending.UNSTATED
        is_message = _field(response, "content") is not None and isinstance(_field(response, "tool_calls"), list)
        (self._read if is_message else self._read_item)(response, _DEEPEST)  # A framework's may have a type of its own.

    @property
    def is_empty(self) -> bool:
        return not (self.calls or self.texts or self.has_commentary or self.ending)

    def _read(self, part: object, depth: int) -> None:
        if not depth or part is None:
            return
        if isinstance(part, str):
            self.texts += [part] if part.strip() else []
            self.words += [part] if part.strip() else []
        elif isinstance(part, list | tuple):
            for item in part:
                self._read_item(item, depth - 1)
        else:
            self._read_fields(part, depth - 1)

    def _read_item(self, item: object, depth: int) -> None:
        kind = _field(item, "type")
        if kind in _TEXTS or kind in _CALLS:
            self._read(item, depth)
        elif kind == "fallback":  # The model that made those calls went on to decline.
            self.calls.clear()
        elif kind not in _THOUGHTS and self.texts:  # They only announced the provider's work.
            self.texts, self.has_commentary = [], True

    def _read_fields(self, part: object, depth: int) -> None:
        self.ending = max(self.ending, _ending_of(part))
        name, arguments, given = (_field(part, key) for key in ("name", "arguments", "input"))
        if isinstance(name, str) and (arguments, given) != (None, None):
            self.calls.append(ToolCall(name, given if arguments is None else arguments))
        elif _field(part, "phase") == "commentary":
            self.has_commentary, count = True, len(self.texts)
            self._read(_field(part, "content"), depth)
            del self.texts[count:]
        elif isinstance(refusal := _field(part, "refusal"), str) and refusal:
            self.refusal, self.ending = refusal, Ending.REFUSED
        elif isinstance(choices := _field(part, "choices"), list):
            self._read(choices[:1], depth)  # The others are alternatives to it.
        else:
            for key in (*_INNER, *["text"] * isinstance(_field(part, "text"), str)):
                self._read(_field(part, key), depth)


def _ending_of(part: object) -> Ending:
    status = _field(part, "status")
    if _field(part, "object") == "response" and status in ("failed", "cancelled", "queued", "in_progress"):
        error = _field(part, "error")
        raise RequestError(f"the model's response has the status {status}" + (f": {error}" if error else ""))
    # Some servers put a token in a choice's `stop_reason`. Anthropic's is null while a message is being streamed.
    is_streaming = _field(part, "type") == "message" and _field(part, "stop_reason", "absent") is None
    details = _field(part, "incomplete_details")
    reason = _field(part, "finish_reason") or _field(part, "stop_reason") or _field(details, "reason") or status
    if isinstance(reason, str):
        return _ENDINGS.get(reason.lower(), Ending.UNFINISHED)
    return Ending.UNFINISHED if is_streaming else Ending.UNSTATED


def _field(part: object, name: str, default: object = None) -> Any:
    return part.get(name, default) if isinstance(part, Mapping) else getattr(part, name, default)
