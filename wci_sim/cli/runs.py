"""What the long commands share: the choice of workers, progress and tables."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from time import monotonic
from typing import TYPE_CHECKING

import click

from wci_sim.cli.output import emit, say, terminal_line

if TYPE_CHECKING:
    from wci_sim.cli.inputs import Command
    from wci_sim.runs.dispatch import Progress
    from wci_sim.runs.tables import TextTable

_SECONDS_BETWEEN_LOG_LINES = 5


def worker_options(command: Command) -> Command:
    workers = click.option("--workers", type=click.IntRange(1), help="Local worker processes.  [default: one a core]")
    return workers(
        click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")(command)
    )


def emit_table(table: TextTable) -> None:
    emit("".join(f"{terminal_line(line)}\n" for line in table.lines()))


@contextmanager
def progress_display(*, logs: bool = True) -> Iterator[Callable[[str, float], None]]:
    """A function that shows a line and the share done: as a bar on a terminal, or with `logs` now and then."""
    if sys.stderr.isatty():
        from rich import console, progress

        columns = progress.BarColumn(bar_width=20), progress.TextColumn("{task.description}")
        with progress.Progress(
            *columns, console=console.Console(stderr=True), transient=True, refresh_per_second=4
        ) as bar:
            task = bar.add_task("starting", total=None)
            yield lambda line, share: bar.update(task, total=1, completed=share, description=line)
        return
    due = monotonic() + _SECONDS_BETWEEN_LOG_LINES

    def log(line: str, share: float) -> None:
        nonlocal due
        if logs and monotonic() >= due:
            due = monotonic() + _SECONDS_BETWEEN_LOG_LINES
            say(line)

    yield log


@contextmanager
def resumable_run(nouns: str) -> Iterator[Callable[[Progress], None]]:
    """Shows a run's progress. Rates count from the first rows, which leaves out start-up and earlier calls."""
    from wci_sim.runs.dispatch import RESUME

    beginning: tuple[float, Progress] | None = None

    def report(now: Progress) -> None:
        nonlocal beginning
        started, first = beginning = beginning or (monotonic(), now)
        line = f"{now.share:.0%}, {now.rows:,} {nouns}, {now.failed:,} failed"
        if (seconds := monotonic() - started) > 0 and now.rows > first.rows:
            rate = (now.rows - first.rows) / seconds
            line += f", {rate:,.0f} a second" if rate >= 1 else f", {rate * 60:.2g} a minute"
        if now.share > first.share:
            line += f", {timedelta(seconds=round(seconds * (1 - now.share) / (now.share - first.share)))} left"
        show(line, now.share)

    try:
        with progress_display() as show:
            yield report
    except KeyboardInterrupt:
        say(f"interrupted: {RESUME}")
        sys.exit(130)
