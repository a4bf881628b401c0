"""Comparing a run with an earlier one, on the pages, formats and budgets that they share."""

import heapq
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, product
from pathlib import Path

import msgspec

from wci_sim.corpus.columns import ROWS, Row, view_columns
from wci_sim.corpus.results import CorpusRun, row_chunks
from wci_sim.corpus.settings import CorpusSettings
from wci_sim.corpus.summary import BaselineComparison, Change, Ranking, read_summary
from wci_sim.corpus.worst import WORST_PAGES
from wci_sim.errors import UsageError
from wci_sim.reasons import printable
from wci_sim.runs.folder import RUN


class Baseline:
    def __init__(self, folder: Path, settings: CorpusSettings) -> None:
        """Refuses one that cannot be compared, so that no time is spent on the run."""
        read_summary(folder)
        run = CorpusRun.read(folder / RUN)
        earlier, self._has_text = run.settings, run.version > 1
        self._is_counted_alike = earlier.digests.tokenizer == settings.digests.tokenizer
        if not self._is_counted_alike and (earlier.tokenizer or settings.tokenizer):
            raise UsageError(f"{folder} counted tokens with {earlier.token_source}: use the same to compare")
        self._unit = "tokens" if self._is_counted_alike else "bytes"
        self._folder = folder
        self._formats = [format for format in settings.formats if format in earlier.formats]
        if not self._formats:
            raise UsageError(f"{folder} shares no format with this run: it has {', '.join(earlier.formats)}")
        budgets = [budget for budget in settings.budgets if budget in earlier.budgets and self._is_counted_alike]
        if earlier.budgets and self._is_counted_alike and not budgets:
            raise UsageError(f"{folder} shares no budget with this run: it has {', '.join(map(str, earlier.budgets))}")
        self._budgets = [*budgets, None]
        self._views = [view_columns(*pair) for pair in product(self._formats, self._budgets)]
        self._summed = ["nodes", "actionable", *(f"{format}_{self._unit}" for format in self._formats)]
        self._summed += [column for view in self._views for column in (view.lost, view.actionable_lost)]
        self._summed += ["words"] if self._has_text else []
        self._shares = [view.text_kept for view in self._views if self._has_text]
        self._needed = {"goal": [view.goal_kept for view in self._views]}
        self._needed |= {"answer": [view.answer_kept for view in self._views]} if self._has_text else {}

    def compare(self, folder: Path) -> BaselineComparison:
        before: Counter[str] = Counter()
        after: Counter[str] = Counter()
        counts: Counter[str] = Counter()
        examples: dict[str, str] = {}
        grown: list[tuple[int, str]] = []
        size = f"{self._formats[0]}_{self._unit}"
        for old, new in self._pairs(folder):
            if old is None or new is None or old["error"] is not None:
                counts["removed" if new is None else "added"] += (new or old or {})["error"] is None
                continue
            if trouble := self._trouble(old, new):
                counts[trouble] += 1
                examples.setdefault(trouble, new["page"])
            if new["error"] is None:
                counts["shared"] += 1
                self._add(old, before)
                self._add(new, after)
                if new[size] > old[size]:
                    grown = heapq.nlargest(WORST_PAGES, [*grown, (new[size] - old[size], new["page"])])
        if not (counts["shared"] or examples):
            raise UsageError(f"no page was measured both in {self._folder} and in {folder}, so nothing can be compared")
        changes = list(self._changes(before, after))
        return BaselineComparison(
            baseline=str(self._folder),
            pages=counts["shared"],
            pages_added=counts["added"],
            pages_removed=counts["removed"],
            changes=changes,
            grown=Ranking(f"Most {self._unit} gained as {self._formats[0]}", [(page, gain) for gain, page in grown]),
            regressions=[
                *(f"{trouble}: {counts[trouble]:,}, such as {page}" for trouble, page in examples.items()),
                *(_sentence(change) for change in changes if change.is_regression),
            ],
            is_counted_alike=self._is_counted_alike,
        )

    def _add(self, row: Row, sums: Counter[str]) -> None:
        """A share of the text is added as the words that it stands for."""
        for column in self._summed:
            sums[column] += row[column]
        for column in self._shares:
            sums[column] += round((row[column] or 0) * row["words"])

    def _trouble(self, old: Row, new: Row) -> str | None:
        """What is a regression on one page, whatever the others gain."""
        if new["error"] is not None:
            return "pages that now fail"
        for noun, columns in self._needed.items():
            if any(old[column] and new[column] is False for column in columns):
                return f"pages that now lose their {noun}"
        return "pages that now have no nodes" if old["nodes"] and not new["nodes"] else None

    def _changes(self, before: Counter[str], after: Counter[str]) -> Iterator[Change]:
        for format in self._formats:
            old, new = before[f"{format}_{self._unit}"], after[f"{format}_{self._unit}"]
            yield Change(format, self._unit, old, new, new > old)
            for budget in self._budgets:
                view = view_columns(format, budget)
                where = "in the whole view" if budget is None else f"at {budget:,} tokens"
                for noun, total, lost in (
                    ("nodes", "nodes", view.lost),
                    ("actionable nodes", "actionable", view.actionable_lost),
                ):
                    was, now = (1 - sums[lost] / (sums[total] or 1) for sums in (before, after))
                    # Removing nodes that were kept lowers the share too, but then the budget loses no more.
                    yield Change(format, f"{noun} kept {where}", was, now, now < was and after[lost] > before[lost])
                if self._has_text:
                    kept = view.text_kept
                    was, now = (sums[kept] / (sums["words"] or 1) for sums in (before, after))
                    # Neither text that was added to the pages nor text that was removed is a loss.
                    is_worse = after[kept] - before[kept] < min(0, after["words"] - before["words"])
                    yield Change(format, f"text kept {where}", was, now, is_worse)

    def _pairs(self, folder: Path) -> Iterator[tuple[Row | None, Row | None]]:
        """Rows with the same page name, those that share one being paired in order. The join is done on disk."""
        columns = ["page", "error", *self._summed, *self._shares, *chain(*self._needed.values())]

        def unpacked(stored: bytes) -> Row:
            return dict(zip(columns, msgspec.json.decode(stored), strict=True))

        with closing(sqlite3.connect("")) as database:
            database.execute("CREATE TABLE earlier (page TEXT, row BLOB)")
            try:
                for rows in row_chunks(self._folder):
                    packed = [
                        (printable(row["page"]), msgspec.json.encode([row[name] for name in columns])) for row in rows
                    ]
                    database.executemany("INSERT INTO earlier VALUES (?, ?)", packed)
            except KeyError as error:
                raise UsageError(f"{self._folder / ROWS} has a row without {error}") from None
            database.execute("CREATE INDEX by_page ON earlier (page)")
            find = "SELECT rowid, row FROM earlier WHERE page = ? ORDER BY rowid LIMIT 1"
            for rows in row_chunks(folder):
                for row in rows:
                    if match := database.execute(find, (row["page"],)).fetchone():
                        database.execute("DELETE FROM earlier WHERE rowid = ?", match[:1])
                    yield match and unpacked(match[1]), row
            for (stored,) in database.execute("SELECT row FROM earlier"):
                yield unpacked(stored), None


def _sentence(change: Change) -> str:
    return f"{change.format} {change.measure}: {change.shown(change.before)} before, {change.shown(change.after)} now"
