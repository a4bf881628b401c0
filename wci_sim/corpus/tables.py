"""A summary as words and tables of plain text, which the terminal and the report both show."""

from typing import NamedTuple

from wci_sim.corpus.settings import ESTIMATE
from wci_sim.corpus.summary import Comparison, Group, Retention, Size, Summary
from wci_sim.runs.tables import Table, percent
from wci_sim.wording import counted

GROUP_TITLES = {"annotated": "Pages with their own annotations", "auto_annotated": "Pages annotated automatically"}
RAW = "raw HTML"


class Kept(NamedTuple):
    """One thing that a budget can lose."""

    title: str
    total: int
    counts: dict[str, list[int]]
    """For each format, how many are kept at each budget and then in the whole view."""


def token_source(summary: Summary) -> str:
    if summary.tokenizer == ESTIMATE:
        return "Tokens are an estimate, which errs on the high side."
    return f"Tokens are counted by the tokenizer {summary.tokenizer}."


def budget_label(retention: Retention) -> str:
    return "no limit" if retention.budget is None else f"{retention.budget:,}"


def budget_labels(group: Group) -> list[str]:
    return list(map(budget_label, next(iter(group.formats.values())).retention))


def token_table(group: Group) -> Table:
    def cells(size: Size) -> list[str]:
        return [f"{value:,}" for value in (size.median_tokens, size.p95_tokens, size.tokens)]

    rows = [[name, *cells(format), percent(format.saving)] for name, format in group.formats.items()]
    return Table("Tokens", ["format", "median", "p95", "total", "saved"], [[RAW, *cells(group.html), ""], *rows])


def kept_measures(group: Group) -> list[Kept]:
    measures = [
        ("Nodes kept", group.nodes, "nodes_kept"),
        ("Actionable nodes kept", group.actionable, "actionable_kept"),
        ("Goals kept", group.goals, "goals_kept"),
    ]
    return [
        Kept(
            title, total, {name: [getattr(each, field) for each in of.retention] for name, of in group.formats.items()}
        )
        for title, total, field in measures
        if total
    ]


def kept_table(group: Group, kept: Kept) -> Table:
    columns = zip(budget_labels(group), *kept.counts.values(), strict=True)
    rows = [[budget, *(percent(count / kept.total) for count in counts)] for budget, *counts in columns]
    return Table(f"{kept.title}, of {kept.total:,}", ["budget", *kept.counts], rows)


def comparison_note(comparison: Comparison) -> str:
    verdict = counted(len(comparison.regressions), "regression") if comparison.regressions else "No regression"
    note = f"{verdict} against {comparison.baseline}, on the {counted(comparison.pages, 'page')} that both measured."
    if comparison.pages_added or comparison.pages_removed:
        note += f" Left out: {comparison.pages_added:,} new and {comparison.pages_removed:,} gone."
    return note


def change_table(comparison: Comparison) -> Table:
    rows = [
        [
            f"{change.format} {change.measure}",
            change.shown(change.before),
            change.shown(change.after),
            "worse" if change.is_regression else "",
        ]
        for change in comparison.changes
        if change.before != change.after
    ]
    return Table("Changes", ["measure", "before", "now", ""], rows)
