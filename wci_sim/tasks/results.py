"""What an evaluation stores: a row for each episode, and their totals."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import Any

import msgspec

from wci_sim.errors import UsageError
from wci_sim.runs.folder import RunRecord, Stored, digest
from wci_sim.runs.intervals import Estimate, rate
from wci_sim.runs.tables import TextTable

VERSION = 1
ROWS = "episodes.jsonl"
CHATS = "chats.jsonl"
TRACE = ".trace.jsonl"
TRANSCRIPT = ".transcript.json"


class EpisodeResult(msgspec.Struct, frozen=True):
    """How one task went with one seed."""

    task: str
    seed: int
    score: float = 0.0
    steps: int = 0
    """The agent's moves, not counting its answer."""
    tokens: int = 0
    """The tokens of every message and every move."""
    stop_reason: str | None = None
    answer: str | None = None
    error: str | None = None
    """What the agent, the site or the task raised. The score is then 0."""

    @property
    def is_solved(self) -> bool:
        """Whether it got the full score."""
        return self.score == 1

    @property
    def path(self) -> str:
        """Where its files are in the results, without `.trace.jsonl` or `.transcript.json`."""
        plain = re.sub(r"[^a-z0-9_-]+", "-", self.task.lower())[:60]
        folder = plain if plain == self.task else f"{plain}-{digest([ascii(self.task).encode()])[:8]}"
        return f"episodes/{folder}/{self.seed}"


def stored_turns(result: EpisodeResult, folder: Path) -> list[dict[str, Any]]:
    turns: list[dict[str, Any]] = []
    with suppress(OSError, ValueError):  # A worker that died left none.
        turns = msgspec.json.decode((folder / f"{result.path}{TRANSCRIPT}").read_bytes())["turns"]
    return turns


class Score(msgspec.Struct, frozen=True):
    """The totals of some episodes. Those with an error count as not solved."""

    episodes: int
    solved: int
    errors: int
    success_rate: Estimate
    mean_score: float
    mean_steps: float
    mean_tokens: float

    @classmethod
    def of(cls, results: Sequence[EpisodeResult]) -> "Score":
        """The totals of one or more results."""
        solved, errors = sum(each.is_solved for each in results), sum(each.error is not None for each in results)
        means = (fmean(getattr(each, name) for each in results) for name in ("score", "steps", "tokens"))
        return cls(len(results), solved, errors, rate(solved, len(results)), *means)


class Evaluation(Stored, dict=True):
    """The results of `evaluate`, as summary.json holds them. It is true only if every episode was solved."""

    NEWEST = VERSION
    is_old = False
    """Whether every episode was already in the folder, so that none was played. `bool()` then raises."""

    agent: str
    overall: Score
    tasks: dict[str, Score]
    episodes: list[EpisodeResult]

    def __bool__(self) -> bool:
        self.require_new()
        return self.overall.solved == self.overall.episodes

    def require_new(self) -> None:
        """Raise if it `is_old`: the site's templates or data may have changed since, unnoticed."""
        if self.is_old:
            raise UsageError("no episode was played, so there is no verdict on the site as it is now: use a new folder")

    def __str__(self) -> str:
        return "\n".join(self.table().lines())

    def table(self) -> TextTable:
        """A row for each task, and one for all."""
        rows = [
            [
                name,
                f"{score.solved:,}/{score.episodes:,}",
                str(score.success_rate),
                f"{score.mean_score:.2f}",
                f"{score.mean_steps:.1f}",
                f"{score.mean_tokens:,.0f}",
                f"{score.errors:,}",
            ]
            for name, score in (*self.tasks.items(), ("all tasks", self.overall))
        ]
        header = ["task", "solved", "success (95% interval)", "score", "steps", "tokens", "errors"]
        return TextTable("Score, steps and tokens are means over episodes", header, rows)


class EvaluationRun(RunRecord):
    NEWEST = VERSION

    seeds: list[int]
    digests: dict[str, str]
    settings: tuple[str, ...] = ()
    """Their digest when the run began and, if playing changed them, when it last stopped. Either resumes it."""

    def identity(self) -> dict[str, object]:
        return {"other seeds": self.seeds, **self.digests}
