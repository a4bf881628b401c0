"""Comparing a run with an earlier one, on the pages, formats and budgets that they share."""

import heapq
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import product
from pathlib import Path

import msgspec

from wci_sim.corpus.columns import Row, loss_columns
from wci_sim.corpus.results import ROWS, CorpusRun, row_chunks
from wci_sim.corpus.settings import Settings
from wci_sim.corpus.summary import Change, Comparison, Ranking, read_summary
from wci_sim.corpus.tally import WORST_PAGES
from wci_sim.errors import UsageError
from wci_sim.runs.folder import RUN


class Baseline:
    def __init__(self, folder: Path, settings: Settings) -> None:
        """Refuses one that cannot be compared, so that no time is spent on the run."""
        read_summary(folder)
        earlier = CorpusRun.read(folder / RUN).settings
        if earlier.digests.tokenizer != settings.digests.tokenizer:
            raise UsageError(f"{folder} counted tokens with {earlier.token_source}: use the same to compare")
        self._folder = folder
        self._formats = [format for format in settings.formats if format in earlier.formats]
        if not self._formats:
            raise UsageError(f"{folder} shares no format with this run: it has {', '.join(earlier.formats)}")
        self._budgets = [*(budget for budget in settings.budgets if budget in earlier.budgets), None]
        if earlier.budgets and len(self._budgets) == 1:
            raise UsageError(f"{folder} shares no budget with this run: it has {', '.join(map(str, earlier.budgets))}")
        self._losses = [loss_columns(*pair) for pair in product(self._formats, self._budgets)]
        self._summed = ["nodes", "actionable", *(f"{format}_tokens" for format in self._formats)]
        self._summed += [column for loss in self._losses for column in (loss.nodes, loss.actionable)]

    def compare(self, folder: Path) -> Comparison:
        before, after = dict.fromkeys(self._summed, 0), dict.fromkeys(self._summed, 0)
        counts: Counter[str] = Counter()
        examples: dict[str, str] = {}
        grown: list[tuple[int, str]] = []
        tokens = f"{self._formats[0]}_tokens"
        for old, new in self._pairs(folder):
            if old is None or new is None or old["error"] is not None:
                counts["removed" if new is None else "added"] += (new or old or {})["error"] is None
                continue
            if trouble := self._trouble(old, new):
                counts[trouble] += 1
                examples.setdefault(trouble, new["page"])
            if new["error"] is None:
                counts["shared"] += 1
                for column in self._summed:
                    before[column] += old[column]
                    after[column] += new[column]
                if new[tokens] > old[tokens]:
                    grown = heapq.nlargest(WORST_PAGES, [*grown, (new[tokens] - old[tokens], new["page"])])
        if not (counts["shared"] or examples):
            raise UsageError(f"no page was measured both in {self._folder} and in {folder}, so nothing can be compared")
        changes = list(self._changes(before, after))
        return Comparison(
            baseline=str(self._folder),
            pages=counts["shared"],
            pages_added=counts["added"],
            pages_removed=counts["removed"],
            changes=changes,
            grown=Ranking(f"Most tokens gained as {self._formats[0]}", [(page, gain) for gain, page in grown]),
            regressions=[
                *(f"{trouble}: {counts[trouble]:,}, such as {page}" for trouble, page in examples.items()),
                *(_sentence(change) for change in changes if change.is_regression),
            ],
        )

    def _trouble(self, old: Row, new: Row) -> str | None:
        """What is a regression on one page, whatever the others gain."""
        if new["error"] is not None:
            return "pages that now fail"
        if old["goal_found"] and any(old[loss.goal_kept] and new[loss.goal_kept] is False for loss in self._losses):
            return "pages that now lose their goal"
        return "pages that now have no nodes" if old["nodes"] and not new["nodes"] else None

    def _changes(self, before: dict[str, int], after: dict[str, int]) -> Iterator[Change]:
        for format in self._formats:
            old, new = before[f"{format}_tokens"], after[f"{format}_tokens"]
            yield Change(format, "tokens", old, new, new > old)
            for budget in self._budgets:
                loss = loss_columns(format, budget)
                where = "in the whole view" if budget is None else f"at {budget:,} tokens"
                for noun, total, lost in (
                    ("nodes", "nodes", loss.nodes),
                    ("actionable nodes", "actionable", loss.actionable),
                ):
                    was, now = (1 - sums[lost] / (sums[total] or 1) for sums in (before, after))
                    # Removing nodes that were kept lowers the share too, but then the budget loses no more.
                    yield Change(format, f"{noun} kept {where}", was, now, now < was and after[lost] > before[lost])

    def _pairs(self, folder: Path) -> Iterator[tuple[Row | None, Row | None]]:
        """Rows with the same page name, those that share one being paired in order. The join is done on disk."""
        columns = ["page", "error", "goal_found", *self._summed, *(loss.goal_kept for loss in self._losses)]

        def unpacked(stored: bytes) -> Row:
            return dict(zip(columns, msgspec.json.decode(stored), strict=True))

        with closing(sqlite3.connect("")) as database:
            database.execute("CREATE TABLE earlier (page TEXT, row BLOB)")
            try:
                for rows in row_chunks(self._folder):
                    packed = [(row["page"], msgspec.json.encode([row[name] for name in columns])) for row in rows]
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
