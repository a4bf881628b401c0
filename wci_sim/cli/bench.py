"""`wci-sim bench`"""

from __future__ import annotations

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wci_sim.cli.inputs import tokenizer_option
from wci_sim.cli.output import emit, say, terminal_line
from wci_sim.cli.runs import emit_table, resumable_run, worker_options
from wci_sim.distiller import FORMAT_NAMES
from wci_sim.errors import UsageError
from wci_sim.wording import counted

if TYPE_CHECKING:
    from wci_sim.corpus import Summary

_SHOWN_FAILURES = 3


def _split_budgets(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[int]:
    parts = [part.strip() for text in given for part in text.split(",")]
    if not all(re.fullmatch(r"[1-9][0-9]{0,9}", part) for part in parts):
        raise click.BadParameter("write whole numbers from 1 up, with no thousands separator: 1000,2000")
    return list(map(int, parts))


@click.command()
@click.argument("paths", nargs=-1, required=True)
@click.option("--out", required=True, metavar="DIR", help="A new folder for the results, or an unfinished run's.")
@click.option(
    "--format", "formats", type=click.Choice(list(FORMAT_NAMES)), multiple=True, help="Only this built-in format."
)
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
@click.option("--targets", metavar="FILE", help="JSON that names each page's goal element or answer.")
@tokenizer_option
@click.option("--html-field", metavar="NAME", default="html", show_default=True, help="Of JSON Lines input.")
@click.option("--baseline", metavar="DIR", help="Compare with this earlier run, and exit 1 on a regression.")
@worker_options
def bench(paths: tuple[str, ...], out: str, **options: Any) -> None:
    """Measure tokens, retention and speed on PATHS: files, folders, globs, archives, JSON Lines, WARC or URLs."""
    from wci_sim import corpus
    from wci_sim.corpus import tables
    from wci_sim.runs.folder import REPORT

    for name in ("formats", "budgets"):
        if not options[name]:
            del options[name]
    with resumable_run("pages") as show:
        summary = corpus.bench(paths, out, progress=show, **options)
    _print_summary(summary)
    for failure in summary.failures[:_SHOWN_FAILURES]:
        say(f"{failure.count:,} failed, such as {failure.example}: {failure.reason}")
    for warning in tables.warnings(summary):
        say(warning)
    if summary.resumed == summary.pages + summary.failed:
        say(f"{out} already held every row of this run, so nothing was measured again")
    say(f"the report is {Path(out, REPORT)}")
    for regression in summary.regressions:
        say(f"regression: {regression}")
    if not (summary.pages or summary.regressions):
        raise UsageError(f"no page could be measured: {summary.failures[0].reason}")
    if summary.regressions or summary.damaged_files:
        sys.exit(1)


def _print_summary(summary: Summary) -> None:
    from wci_sim.corpus import tables

    for name, group in summary.groups.items():
        emit(f"{tables.GROUP_TITLES[name]}: {group.pages:,}\n")
        emit_table(tables.token_table(group))
        for _, table in tables.saving_tables(group):
            emit_table(table)
        for kept in tables.kept_measures(group):
            emit_table(tables.kept_table(group, kept))
    if summary.comparison:
        if (changes := tables.change_table(summary.comparison)).rows:
            emit_table(changes)
        emit(terminal_line(tables.comparison_note(summary.comparison)))
    stages = ", ".join(f"{stage} {time:.3g}" for stage, time in summary.mean_ms.items() if time)
    rate = f"{summary.pages_per_second:,.0f} a second with {counted(summary.workers, 'worker')}"
    emit(f"{counted(summary.pages, 'page')} measured and {summary.failed:,} failed, at {rate}.")
    if stages:
        emit(terminal_line(f"Milliseconds a page: {stages}."))
    emit(terminal_line(f"{tables.token_source(summary)} {tables.AVERAGES}"))
