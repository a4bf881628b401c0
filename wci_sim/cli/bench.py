"""`wci-sim bench`"""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any

import click

from wci_sim.cli.output import emit, one_line, say
from wci_sim.distiller import FORMATS
from wci_sim.errors import UsageError
from wci_sim.wording import counted

if TYPE_CHECKING:
    from wci_sim.corpus import Progress, Summary
    from wci_sim.corpus.tables import Table

_SECONDS_BETWEEN_LOG_LINES = 5
_SHOWN_FAILURES = 3


def _split_budgets(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[int]:
    parts = [part.strip() for text in given for part in text.split(",")]
    if not all(re.fullmatch(r"[1-9][0-9]{0,9}", part) for part in parts):
        raise click.BadParameter("write whole numbers from 1 up, with no thousands separator: 1000,2000")
    return list(map(int, parts))


@click.command()
@click.argument("paths", nargs=-1, required=True)
@click.option("--out", required=True, metavar="DIR", help="A new folder for the results, or an unfinished run's.")
@click.option("--format", "formats", type=click.Choice(list(FORMATS)), multiple=True, help="Only this built-in format.")
@click.option("--distiller", "distillers", metavar="MODULE:FUNCTION", multiple=True, help="Also measure your own.")
@click.option(
    "--budgets",
    "--budget",
    "budgets",
    metavar="N,N,...",
    multiple=True,
    callback=_split_budgets,
    help="Token budgets to try.  [default: 1000,2000,4000,8000]",
)
@click.option("--max-nodes", type=click.IntRange(1), help="Cut built-in views to this many nodes.  [default: all]")
@click.option("--targets", metavar="FILE", help="JSON that names each page's goal element.")
@click.option(
    "--tokenizer", metavar="NAME_OR_FILE", help="A Hugging Face model or tokenizer.json.  [default: estimate]"
)
@click.option("--html-field", metavar="NAME", default="html", show_default=True, help="Of JSON Lines input.")
@click.option("--baseline", metavar="DIR", help="Compare with this earlier run, and exit 1 on a regression.")
@click.option("--workers", type=click.IntRange(1), help="Local worker processes.  [default: one a core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
def bench(paths: tuple[str, ...], out: str, **options: Any) -> None:
    """Measure tokens, retention and speed on PATHS: files, folders, globs, archives, JSON Lines, WARC or URLs."""
    from wci_sim import corpus
    from wci_sim.corpus.results import REPORT

    for name in ("formats", "budgets"):
        if not options[name]:
            del options[name]
    try:
        with _progress_display() as show:
            summary = corpus.bench(paths, out, progress=show, **options)
    except KeyboardInterrupt:
        say("interrupted: run the same command again to resume")
        sys.exit(130)
    _print_summary(summary)
    for failure in summary.failures[:_SHOWN_FAILURES]:
        say(f"{failure.count:,} failed, such as {failure.example}: {failure.reason}")
    if options["targets"] and not any(group.goals for group in summary.groups.values()):
        say(f"no key of {options['targets']} names a page, so no goal was looked for")
    if summary.resumed == summary.pages + summary.failed:
        say(f"{out} already held every row of this run, so nothing was measured again")
    say(f"the report is {Path(out, REPORT)}")
    for regression in summary.regressions:
        say(f"regression: {regression}")
    if summary.regressions:
        sys.exit(1)
    if not summary.pages:
        raise UsageError(f"no page could be measured: {summary.failures[0].reason}")


@contextmanager
def _progress_display() -> Iterator[Callable[[Progress], None]]:
    """A bar on a terminal, and otherwise a line now and then."""
    describe = _ProgressLine()
    if sys.stderr.isatty():
        from rich import console, progress

        columns = progress.BarColumn(bar_width=20), progress.TextColumn("{task.description}")
        with progress.Progress(
            *columns, console=console.Console(stderr=True), transient=True, refresh_per_second=4
        ) as bar:
            task = bar.add_task("starting", total=None)
            yield lambda now: bar.update(task, total=1, completed=now.share, description=describe(now))
        return
    due = monotonic() + _SECONDS_BETWEEN_LOG_LINES

    def log(now: Progress) -> None:
        nonlocal due
        line = describe(now)
        if monotonic() >= due:
            due = monotonic() + _SECONDS_BETWEEN_LOG_LINES
            say(line)

    yield log


class _ProgressLine:
    """Rates count from the first rows to arrive, which leaves out start-up and what an earlier call did."""

    _first: tuple[float, Progress] | None = None

    def __call__(self, now: Progress) -> str:
        started, first = self._first = self._first or (monotonic(), now)
        line = f"{now.share:.0%}, {now.rows:,} pages, {now.failed:,} failed"
        if (seconds := monotonic() - started) > 0 and now.rows > first.rows:
            line += f", {(now.rows - first.rows) / seconds:,.0f} a second"
        if now.share > first.share:
            line += f", {timedelta(seconds=round(seconds * (1 - now.share) / (now.share - first.share)))} left"
        return line


def _print_summary(summary: Summary) -> None:
    from wci_sim.corpus import tables

    for name, group in summary.groups.items():
        emit(f"{tables.GROUP_TITLES[name]}: {group.pages:,}\n")
        _print_table(tables.token_table(group))
        for kept in tables.kept_measures(group):
            _print_table(tables.kept_table(group, kept))
    if summary.comparison:
        if (changes := tables.change_table(summary.comparison)).rows:
            _print_table(changes)
        emit(one_line(tables.comparison_note(summary.comparison)))
    stages = ", ".join(f"{stage} {time:.3g}" for stage, time in summary.mean_ms.items() if time)
    rate = f"{summary.pages_per_second:,.0f} a second with {counted(summary.workers, 'worker')}"
    emit(f"{counted(summary.pages, 'page')} measured and {summary.failed:,} failed, at {rate}.")
    if stages:
        emit(one_line(f"Milliseconds a page: {stages}."))
    emit(one_line(tables.token_source(summary)))


def _print_table(table: Table) -> None:
    rows = [[one_line(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["   ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip() for name, *cells in rows]
    emit("".join(f"  {line}\n" for line in (table.title, *lines)))
