"""A run's rows, gone through once: each group's totals, the worst pages, and the failures."""

import heapq
from collections.abc import Iterable
from operator import itemgetter

from wci_sim.corpus.columns import STAGES, Row, time_columns
from wci_sim.corpus.entries import REST_LOST
from wci_sim.corpus.settings import CorpusSettings
from wci_sim.corpus.summary import Failure, Ranking
from wci_sim.corpus.totals import GroupTotals
from wci_sim.corpus.worst import WORST_PAGES, WorstPages, rankings_of

Rows = list[Row]

_SAMPLED_PAGES = 1200
_COUNTED_REASONS = 1000


class Tally:
    def __init__(self, settings: CorpusSettings, chunks: Iterable[Rows]) -> None:
        self._settings = settings
        self._times = time_columns(settings.formats)
        self._groups = {"annotated": GroupTotals(settings), "auto_annotated": GroupTotals(settings)}
        self.worst = {name: WorstPages(settings) for name in self._groups}
        self._slowest: Rows = []
        self._place = (-1, 0)
        self._failures: dict[str, Failure] = {}
        self._sample: list[tuple[int, tuple[str, int, float]]] = []
        self._stride = 1
        self.pages = self.failed = 0
        self.damaged_files: list[str] = []
        self.matched_targets: set[str | None] = set()
        for rows in chunks:
            self._add_places(rows)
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
        return list(dict.fromkeys([*(point for _, point in self._sample), *map(_point, self._slowest)]))

    def failures(self) -> list[Failure]:
        return sorted(self._failures.values(), key=lambda failure: -failure.count)[:WORST_PAGES]

    def slowest(self) -> Ranking:
        pages = [(row["page"], round(row["total_ms"], 3)) for row in self._slowest]
        return Ranking("Most milliseconds, reading aside", pages)

    def rankings(self) -> list[Ranking]:
        settings, groups = self._settings, list(self.worst.values())
        first, *others = (each for format in settings.formats for each in rankings_of(format, settings, groups))
        return [ranking for ranking in (first, self.slowest(), *others) if ranking.pages]

    def _add_places(self, rows: Rows) -> None:
        for row in rows:
            file, entry = self._place
            row["place"] = self._place = row["file_number"], entry + 1 if row["file_number"] == file else 0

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
                self.worst[name].add(members)
        times = itemgetter(*(column for column in self._times if column != "read_ms"))  # which is the disk's doing
        for row in rows:
            row["total_ms"] = sum(times(row))
        self._slowest = heapq.nlargest(WORST_PAGES, self._slowest + rows, key=itemgetter("total_ms"))

        first = -self.pages % self._stride
        self._sample += [(self.pages + at, _point(rows[at])) for at in range(first, len(rows), self._stride)]
        while len(self._sample) > _SAMPLED_PAGES:
            self._stride *= 2
            self._sample = [each for each in self._sample if each[0] % self._stride == 0]
        self.pages += len(rows)


def _point(row: Row) -> tuple[str, int, float]:
    return row["page"], row["html_bytes"], row["total_ms"]
