"""Adding up the rows of one group of pages, in memory that does not grow with their number."""

import math
from collections import Counter, defaultdict
from operator import itemgetter, mul
from typing import Any

from wci_sim.corpus.columns import REFERENCES, ROLE_COLUMNS, Row, all_columns, view_columns
from wci_sim.corpus.settings import CorpusSettings
from wci_sim.corpus.summary import FormatSummary, Group, Retention, Saving, Size
from wci_sim.runs import intervals
from wci_sim.spec.wire import ROLES

_NOT_SUMMED = ("version", "page", "file_number", "error", "target")


class _Shares:
    """One share for each page, which weighs in the pooled figure by that page's size."""

    def __init__(self) -> None:
        self._count, self._total, self._squares, self._weighted, self._weight = 0, 0.0, 0.0, 0.0, 0

    def add(self, shares: list[float], weights: list[int]) -> None:
        self._count, self._weight = self._count + len(shares), self._weight + sum(weights)
        self._total += sum(shares)
        self._squares += sum(map(mul, shares, shares))
        self._weighted += sum(map(mul, shares, weights))

    @property
    def pooled(self) -> float | None:
        return round(self._weighted / self._weight, 6) if self._count else None

    def mean(self, least: float = 0.0) -> intervals.Estimate | None:
        return intervals.mean(self._count, self._total, self._squares, least=least) if self._count else None


class GroupTotals:
    def __init__(self, settings: CorpusSettings) -> None:
        self._settings = settings
        self._columns = [name for name in all_columns(settings.formats, settings.budgets) if name not in _NOT_SUMMED]
        self._text_kept: dict[str, _Shares] = defaultdict(_Shares)
        self._savings: dict[tuple[str, str], _Shares] = defaultdict(_Shares)
        self.pages = self._goals = self._answers = 0
        self.sums: dict[str, Any] = dict.fromkeys(self._columns, 0)
        self.token_counts: dict[str, Counter[int]] = {name: Counter() for name in (*REFERENCES, *settings.formats)}
        """How many pages have each number of tokens."""

    def add(self, rows: list[Row]) -> None:
        columns = dict(zip(self._columns, zip(*map(itemgetter(*self._columns), rows), strict=True), strict=True))
        for name, values in columns.items():
            self.sums[name] += sum(filter(None, values))
        words = list(filter(None, columns["words"]))
        for name, counts in self.token_counts.items():
            counts.update(tokens := columns[f"{name}_tokens"])
            for budget in (None, *self._settings.budgets):
                column = view_columns(name, budget).text_kept
                self._text_kept[column].add([share for share in columns[column] if share is not None], words)
            for reference in REFERENCES:
                sizes = columns[f"{reference}_tokens"]
                saved = [1 - own / size for own, size in zip(tokens, sizes, strict=True) if size]
                self._savings[name, reference].add(saved, list(filter(None, sizes)))
        self.pages += len(rows)
        self._goals += len(rows) - columns["goal_found"].count(None)
        self._answers += len(rows) - columns["answer_found"].count(None)

    def group(self) -> Group:
        sums = self.sums
        return Group(
            pages=self.pages,
            html=Size(*self._size("html")),
            nodes=sums["nodes"],
            actionable=sums["actionable"],
            roles={role: sums[column] for role, column in zip(ROLES, ROLE_COLUMNS, strict=True)},
            goals=self._goals,
            goals_not_found=self._goals - sums["goal_found"],
            formats={format: self._format(format) for format in self._settings.formats},
            references={name: self._format(name) for name in REFERENCES},
            words=sums["words"],
            answers=self._answers,
            answers_not_found=self._answers - sums["answer_found"],
        )

    def _format(self, name: str) -> FormatSummary:
        savings = {
            reference: Saving(pooled, mean)
            for reference in REFERENCES
            if (pooled := self._savings[name, reference].pooled) is not None
            and (mean := self._savings[name, reference].mean(-math.inf))
        }
        retention = [self._retention(name, budget) for budget in (*self._settings.budgets, None)]
        return FormatSummary(*self._size(name), savings["html"].pooled, retention, savings)

    def _retention(self, name: str, budget: int | None) -> Retention:
        sums, columns = self.sums, view_columns(name, budget)
        nodes, actionable, text = sums["nodes"], sums["actionable"], self._text_kept[columns.text_kept]
        return Retention(
            budget,
            nodes_kept=nodes - sums.get(columns.lost, nodes),
            actionable_kept=actionable - sums.get(columns.actionable_lost, actionable),
            goals_kept=sums.get(columns.goal_kept, 0),
            answers_kept=sums[columns.answer_kept],
            tokens=sums[columns.tokens],
            text_kept=text.pooled,
            mean_text_kept=text.mean(),
        )

    def _size(self, name: str) -> tuple[int, int, int, int]:
        counts = self.token_counts[name]
        return self.sums[f"{name}_bytes"], self.sums[f"{name}_tokens"], quantile(counts, 0.5), quantile(counts, 0.95)


def quantile(counts: Counter[int], share: float) -> int:
    """By nearest rank, so it is always the value of some page."""
    rank = math.ceil(counts.total() * share)
    for value in sorted(counts):
        rank -= counts[value]
        if rank <= 0:
            return value
    return 0
