"""What an agent was shown and what it did, turn by turn."""

from typing import Literal, TypedDict

import msgspec

from wci_sim.spec.results import ActionResult, WaitResult

StopReason = Literal["agent", "refusal", "step_limit"]


class Message(TypedDict):
    """One message of a turn, as chat APIs take it."""

    role: Literal["system", "user"]
    content: str


class Turn(msgspec.Struct, frozen=True):
    """The messages that an agent got, and what came of its reply."""

    messages: list[Message]
    result: ActionResult | None
    """It holds the move, with any secret masked. None in the turn where the agent answered or stopped."""
    input_tokens: int
    output_tokens: int


class Transcript(msgspec.Struct, frozen=True):
    """An agent's run."""

    turns: list[Turn]
    stop_reason: StopReason | None
    """None if the run has not come to its end."""
    answer: str | None = None
    """What the agent told the user at the end, if anything."""
    opening: WaitResult = msgspec.field(default_factory=WaitResult)
    """The page's problems and dialogs before the first turn."""

    @property
    def results(self) -> list[ActionResult]:
        """The result of each move."""
        return [turn.result for turn in self.turns if turn.result is not None]

    @property
    def tokens(self) -> int:
        """Those of every message and every move. The tools' definitions are not counted."""
        return sum(turn.input_tokens + turn.output_tokens for turn in self.turns)
