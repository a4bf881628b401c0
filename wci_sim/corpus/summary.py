"""The shape of summary.json."""

from pathlib import Path

import msgspec

from wci_sim.corpus.columns import VERSION
from wci_sim.errors import UsageError
from wci_sim.files import PathName
from wci_sim.runs.folder import RUN, SUMMARY, Stored
from wci_sim.runs.intervals import Estimate


class Size(msgspec.Struct):
    bytes: int
    tokens: int
    median_tokens: int
    p95_tokens: int


class Retention(msgspec.Struct):
    budget: int | None
    """None is the whole view."""
    nodes_kept: int
    actionable_kept: int
    goals_kept: int
    answers_kept: int = 0
    tokens: int | None = None
    """How many the views really take, in all."""
    text_kept: float | None = None
    """The share of all shown words. None if there are none, and in results of version 1."""
    mean_text_kept: Estimate | None = None


class Saving(msgspec.Struct):
    """The share of a reference's tokens that a format saves: of their total, and as a mean over pages."""

    pooled: float
    mean: Estimate


class FormatSummary(Size):
    saving: float
    """The share of the raw HTML's tokens that the whole view saves."""
    retention: list[Retention]
    savings: dict[str, Saving] = {}
    """Against `html`, `stripped` and `plain`."""

    @property
    def text_kept(self) -> float | None:
        """The share of all shown words that the whole view holds."""
        return self.retention[-1].text_kept


class Group(msgspec.Struct):
    """Totals over the pages that came annotated, or over those that did not."""

    pages: int
    html: Size
    nodes: int
    actionable: int
    roles: dict[str, int]
    goals: int
    goals_not_found: int
    formats: dict[str, FormatSummary]
    references: dict[str, FormatSummary] = {}
    words: int = 0
    answers: int = 0
    answers_not_found: int = 0


class Ranking(msgspec.Struct):
    """The pages that are worst by one column."""

    title: str
    pages: list[tuple[str, int | float]]


class Failure(msgspec.Struct):
    reason: str
    count: int
    example: str


class Change(msgspec.Struct):
    format: str
    measure: str
    before: float
    after: float
    """A count of tokens or bytes, or a share from 0 to 1."""
    is_regression: bool

    def shown(self, value: float) -> str:
        return f"{value:,.0f}" if self.measure in ("tokens", "bytes") else f"{value:.2%}"


class BaselineComparison(msgspec.Struct):
    baseline: str
    pages: int
    """Those that both runs measured, which are all that `changes` covers."""
    pages_added: int
    pages_removed: int
    changes: list[Change]
    grown: Ranking
    regressions: list[str]
    is_counted_alike: bool = True
    """If not, the runs estimated tokens differently, so bytes are compared and budgets are not."""


class Summary(Stored, kw_only=True):
    """The totals of a benchmark, as summary.json holds them."""

    NEWEST = VERSION

    pages: int
    failed: int
    auto_annotated: int
    paths: list[str]
    tokenizer: str
    """`estimate`, or the name or file of a real one."""
    max_nodes: int | None
    resumed: int
    """Rows that an earlier call had written. `seconds` and `pages_per_second` leave them out."""
    seconds: float
    pages_per_second: float
    workers: int
    mean_ms: dict[str, float]
    groups: dict[str, Group]
    worst: list[Ranking]
    failures: list[Failure]
    damaged_files: list[str] = msgspec.field(default_factory=list)
    """The files that could not be read to the end."""
    unmatched_targets: list[str] = msgspec.field(default_factory=list)
    comparison: BaselineComparison | None = None

    @property
    def regressions(self) -> list[str]:
        """A sentence for each way in which the run is worse than its baseline."""
        return [] if self.comparison is None else self.comparison.regressions


def read_summary(folder: PathName) -> Summary:
    """The summary of a finished run."""
    path = Path(folder).expanduser()
    if not (path / SUMMARY).exists():
        state = "an unfinished run" if (path / RUN).exists() else "no results of wci-sim bench"
        raise UsageError(f"{path} holds {state}")
    return Summary.read(path / SUMMARY)
