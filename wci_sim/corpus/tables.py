"""A summary as words and tables of plain text, which the terminal and the report both show."""

from collections.abc import Iterator
from typing import NamedTuple

from wci_sim.corpus.columns import REFERENCES
from wci_sim.corpus.settings import ESTIMATE
from wci_sim.corpus.summary import BaselineComparison, FormatSummary, Group, Summary
from wci_sim.distiller import FORMAT_NAMES
from wci_sim.runs.tables import TextTable, percent
from wci_sim.wording import counted, listed

GROUP_TITLES = {"annotated": "Pages with their own annotations", "auto_annotated": "Pages annotated automatically"}
AVERAGES = "A pooled figure is of the totals, so large pages weigh more. A mean is over pages, with its 95% interval."

_NAMED_TARGETS = 10


class Kept(NamedTuple):
    """One thing that a budget can lose."""

    title: str
    total: str
    field: str
    """That of `Retention`."""
    shares: dict[str, list[float]]
    """For each format, how much is kept at each budget and then in the whole view."""


def token_source(summary: Summary) -> str:
    if summary.tokenizer == ESTIMATE:
        return "Tokens are an estimate, which errs on the high side."
    return f"Tokens are counted by the tokenizer {summary.tokenizer}."


def warnings(summary: Summary) -> Iterator[str]:
    """What the figures leave out, apart from single pages that failed."""
    if files := summary.damaged_files:
        yield f"{counted(len(files), 'file')} could not be read to the end, such as {files[0]}, so pages are missing"
    if keys := summary.unmatched_targets:
        yield f"{counted(len(keys), 'target')} matched no page: {listed(keys, _NAMED_TARGETS)}"
    groups = summary.groups.values()
    for name in dict.fromkeys(name for group in groups for name in group.formats if group.nodes):
        if name not in FORMAT_NAMES and not any(group.formats[name].retention[-1].nodes_kept for group in groups):
            yield f"{name} names no node that can be recognised, so all count as lost: write or return their ids"
    for group in groups:
        for noun, missing in ("goal", group.goals_not_found), ("answer", group.answers_not_found):
            if missing:
                yield f"the {noun} is not on {counted(missing, 'page')} for which one is given"


def compared(group: Group) -> dict[str, FormatSummary]:
    """The references and the formats, by the names that are shown."""
    return {REFERENCES[name]: each for name, each in group.references.items()} | group.formats


def budget_labels(group: Group) -> list[str]:
    retention = next(iter(group.formats.values())).retention
    return ["whole" if each.budget is None else f"{each.budget:,}" for each in retention]


def token_table(group: Group) -> TextTable:
    rows = []
    for name, each in compared(group).items():
        whole = each.retention[-1]
        text = ["", ""] if whole.text_kept is None else [percent(whole.text_kept), str(whole.mean_text_kept)]
        rows.append([name, *(f"{value:,}" for value in (each.median_tokens, each.p95_tokens, each.tokens)), *text])
    header = ["format", "median", "p95", "total", "text kept, pooled", "mean"]
    return TextTable("Tokens a page, and the shown text that they hold", header, rows)


def saving_tables(group: Group) -> Iterator[tuple[str, TextTable]]:
    """Each with its reference."""
    for reference, label in REFERENCES.items():
        savings = {name: each.savings[reference] for name, each in group.formats.items() if reference in each.savings}
        if rows := [[name, percent(saving.pooled), str(saving.mean)] for name, saving in savings.items()]:
            yield reference, TextTable(f"Tokens saved against {label}", ["format", "pooled", "mean"], rows)


def kept_measures(group: Group) -> list[Kept]:
    everything = compared(group)
    measures = [
        ("Text kept", counted(group.words, "word"), group.words and 1, "text_kept", everything),
        ("Answers readable", f"{group.answers:,}", group.answers, "answers_kept", everything),
        ("Nodes kept", f"{group.nodes:,}", group.nodes, "nodes_kept", group.formats),
        ("Actionable nodes kept", f"{group.actionable:,}", group.actionable, "actionable_kept", group.formats),
        ("Goals kept", f"{group.goals:,}", group.goals, "goals_kept", group.formats),
    ]
    return [
        Kept(
            title,
            total,
            field,
            {name: [getattr(at, field) / whole for at in of.retention] for name, of in formats.items()},
        )
        for title, total, whole, field, formats in measures
        if whole
    ]


def kept_table(group: Group, kept: Kept) -> TextTable:
    rows = [[name, *map(percent, shares)] for name, shares in kept.shares.items()]
    return TextTable(f"{kept.title}, of {kept.total}", ["token budget", *budget_labels(group)], rows)


def comparison_note(comparison: BaselineComparison) -> str:
    verdict = counted(len(comparison.regressions), "regression") if comparison.regressions else "No regression"
    note = f"{verdict} against {comparison.baseline}, on the {counted(comparison.pages, 'page')} that both measured."
    if comparison.pages_added or comparison.pages_removed:
        note += f" Left out: {comparison.pages_added:,} new and {comparison.pages_removed:,} gone."
    if not comparison.is_counted_alike:
        note += " It estimated tokens in another way, so bytes are compared, and budgets are not."
    return note


def change_table(comparison: BaselineComparison) -> TextTable:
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
    return TextTable("Changes", ["measure", "before", "now", ""], rows)
