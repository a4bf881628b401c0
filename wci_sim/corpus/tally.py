"""A run's rows, gone through once: each group's totals, the worst pages, and the failures."""

import heapq
from collections.abc import Iterable
from operator import itemgetter

from wci_sim.corpus.columns import STAGES, Row, time_columns, view_columns
from wci_sim.corpus.entries import REST_LOST
from wci_sim.corpus.settings import Settings
from wci_sim.corpus.summary import Failure, Ranking
from wci_sim.corpus.totals import GroupTotals

Rows = list[Row]

WORST_PAGES = 10
_SAMPLED_PAGES = 1200
_COUNTED_REASONS = 1000


class Tally:
    def __init__(self, settings: Settings, chunks: Iterable[Rows]) -> None:
        self._settings = settings
        self._format = settings.formats[0]
        self._times = time_columns(settings.formats)
        self._groups = {"annotated": GroupTotals(settings), "auto_annotated": GroupTotals(settings)}
        losses = [view_columns(self._format, budget).actionable_lost for budget in settings.budgets]
        self._worst: dict[str, Rows] = {name: [] for name in (f"{self._format}_tokens", "total_ms", *losses)}
        self._goals_lost: Rows = []
        self._failures: dict[str, Failure] = {}
        self._sample: list[tuple[int, tuple[str, int, float]]] = []
        self._stride = 1
        self.pages = self.failed = 0
        self.damaged_files: list[str] = []
        self.matched_targets: set[str | None] = set()
        for rows in chunks:
            self.matched_targets.update(map(itemgetter("target"), rows))
            self._add_failed([row for row in rows if row["error"] is not None])
            self._add_measured([row for row in rows if row["error"] is None])

    @property
    def groups(self) -> dict[str, GroupTotals]:
        return {name: group for name, group in self._groups.items() if group.pages}

    def mean_ms(self) -> dict[str, float]:
        totals = [sum(group.sums[column] for group in self._groups.values()) for column in self._times]
        stages = zip((*STAGES, *self._settings.formats), totals, strict=True)
        return {stage: round(total / (self.pages or 1), 4) for stage, total in stages}

    def timed_pages(self) -> list[tuple[str, int, float]]:
        """The name, bytes and milliseconds of evenly spaced pages, and of the slowest."""
        return list(dict.fromkeys([*(point for _, point in self._sample), *map(_point, self._worst["total_ms"])]))

    def failures(self) -> list[Failure]:
        return sorted(self._failures.values(), key=lambda failure: -failure.count)[:WORST_PAGES]

    def rankings(self) -> list[Ranking]:
        format = self._format
        losses = [
            self._ranking(
                f"Most actionable nodes lost as {format} at {budget:,} tokens",
                view_columns(format, budget).actionable_lost,
            )
            for budget in reversed(self._settings.budgets)
        ]
        goals = [(row["page"], row["goal_lost_up_to"]) for row in self._goals_lost]
        rankings = [
            self._ranking(f"Most tokens as {format}", f"{format}_tokens"),
            self._ranking("Most milliseconds, reading aside", "total_ms"),
            *heapq.nlargest(1, losses, key=lambda ranking: len(ranking.pages)),
            Ranking(f"Largest budget at which {format} loses the goal", goals),
        ]
        return [ranking for ranking in rankings if ranking.pages]

    def _ranking(self, title: str, column: str) -> Ranking:
        return Ranking(title, [(row["page"], round(row[column], 3)) for row in self._worst[column] if row[column]])

    def _add_failed(self, rows: Rows) -> None:
        self.failed += len(rows)
        for row in rows:
            reason = row["error"]
            if reason.endswith(REST_LOST):
                self.damaged_files.append(row["page"])
            if reason not in self._failures and len(self._failures) >= _COUNTED_REASONS:
                reason = "other reasons"
            self._failures.setdefault(reason, Failure(reason, 0, row["page"])).count += 1

    def _add_measured(self, rows: Rows) -> None:
        for name, group in self._groups.items():
            if members := [row for row in rows if row["auto_annotated"] is (name == "auto_annotated")]:
                group.add(members)
        times = itemgetter(*(column for column in self._times if column != "read_ms"))  # which is the disk's doing
        for row in rows:
            row["total_ms"] = sum(times(row))
        for column, worst in self._worst.items():
            worst[:] = heapq.nlargest(WORST_PAGES, worst + rows, key=itemgetter(column))
        self._add_goals([row for row in rows if row["goal_found"] is not None])

        first = -self.pages % self._stride
        self._sample += [(self.pages + at, _point(rows[at])) for at in range(first, len(rows), self._stride)]
        while len(self._sample) > _SAMPLED_PAGES:
            self._stride *= 2
            self._sample = [each for each in self._sample if each[0] % self._stride == 0]
        self.pages += len(rows)

    def _add_goals(self, rows: Rows) -> None:
        columns = {budget: view_columns(self._format, budget).goal_kept for budget in self._settings.budgets}
        for row in rows:
            row["goal_lost_up_to"] = max((budget for budget, column in columns.items() if not row[column]), default=0)
        candidates = self._goals_lost + [row for row in rows if row["goal_lost_up_to"]]
        self._goals_lost = heapq.nlargest(WORST_PAGES, candidates, key=itemgetter("goal_lost_up_to"))


def _point(row: Row) -> tuple[str, int, float]:
    return row["page"], row["html_bytes"], row["total_ms"]
