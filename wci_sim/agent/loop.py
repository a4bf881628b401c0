"""Show the view, let the agent choose, carry that out, and again."""

from collections.abc import Callable
from typing import Literal, TypedDict, Unpack

import msgspec

from wci_sim.agent.prompt import build_prompt
from wci_sim.agent.tool import handle_tool_call
from wci_sim.distiller import DistilOptions, estimate_tokens
from wci_sim.session import Session
from wci_sim.spec.results import ActionRequest, ActionResult


class Message(TypedDict):
    role: Literal["system", "user"]
    content: str


Agent = Callable[[list[Message]], object]
"""Returns a tool call, in any form that `handle_tool_call` takes, or None to stop."""


class Turn(msgspec.Struct, frozen=True):
    messages: list[Message]
    result: ActionResult | None
    """It holds the call, with any password masked. None in the turn where the agent stopped."""
    input_tokens: int
    output_tokens: int


class Transcript(msgspec.Struct, frozen=True):
    turns: list[Turn]
    stop_reason: Literal["agent", "step_limit"]

    @property
    def results(self) -> list[ActionResult]:
        return [turn.result for turn in self.turns if turn.result is not None]

    @property
    def tokens(self) -> int:
        """Those of every message and every call. The tool's definition is not counted."""
        return sum(turn.input_tokens + turn.output_tokens for turn in self.turns)


def run_agent(
    session: Session,
    agent: Agent,
    task: str = "",
    *,
    max_steps: int = 50,
    format: str = "json",
    current_scope: Callable[[Session], str | None] | None = None,
    **options: Unpack[DistilOptions],
) -> Transcript:
    """Let `agent` act until it stops or has made `max_steps` calls. The options are those of its views.

    A turn's messages are the system prompt with the task, the view, and the last result if there is one.
    """
    count = options.get("token_counter", estimate_tokens)
    turns: list[Turn] = []
    last_result: list[Message] = []
    for _ in range(max_steps):
        if current_scope is not None:
            options["scope"] = current_scope(session)
        view = session.render(format, **options).text
        prompt = build_prompt(session.context) + (f"\n\n## The user's task\n{task}" if task else "")
        messages = [Message(role="system", content=prompt), Message(role="user", content=view), *last_result]
        input_tokens = sum(count(message["content"]) for message in messages)
        call = agent([message.copy() for message in messages])
        if call is None:
            return Transcript([*turns, Turn(messages, None, input_tokens, 0)], "agent")
        result = handle_tool_call(session, call)
        turns.append(Turn(messages, result, input_tokens, count(_call_text(call, result))))
        last_result = [Message(role="user", content=msgspec.json.encode(result).decode())]
    return Transcript(turns, "step_limit")


def _call_text(call: object, result: ActionResult) -> str:
    if isinstance(call, str):
        return call
    return msgspec.json.encode(ActionRequest(result.node_id, result.action, result.value)).decode()
