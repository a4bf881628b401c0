"""What an agent was shown and what it did, turn by turn."""

from typing import Any, Literal

import msgspec

from wci_sim.agent.chats import Message, Reply, chats_of
from wci_sim.spec.results import ActionResult, WaitResult

StopReason = Literal["agent", "refusal", "step_limit"]


class Turn(msgspec.Struct, frozen=True):
    """The messages that an agent got, and what came of its reply."""

    messages: list[Message]
    result: ActionResult | None
    """The move and its outcome, with any secret masked. None in the turn where the agent answered or stopped."""
    input_tokens: int
    output_tokens: int
    reply: Reply | None = None
    """What the agent sent, with any secret masked. None if it stopped by giving None."""


class Transcript(msgspec.Struct, frozen=True):
    """An agent's run."""

    turns: list[Turn]
    stop_reason: StopReason | None
    """None if the run has not come to its end."""
    answer: str | None = None
    """What the agent told the user at the end, if anything."""
    opening: WaitResult = msgspec.field(default_factory=WaitResult)
    """The problems and dialogs that the page had before the first turn."""

    @property
    def results(self) -> list[ActionResult]:
        """The result of each move."""
        return [turn.result for turn in self.turns if turn.result is not None]

    @property
    def tokens(self) -> int:
        """The tokens of every message and every move. The tools' definitions are not counted."""
        return sum(turn.input_tokens + turn.output_tokens for turn in self.turns)

    def to_chats(self) -> list[dict[str, Any]]:
        """A `{"messages": [...]}` for each turn, ending in the agent's reply. Tool calls bring `tools` too."""
        return chats_of((turn.messages, turn.reply) for turn in self.turns)
