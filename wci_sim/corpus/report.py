"""A benchmark's report.html."""

from collections.abc import Sequence
from html import escape

from wci_sim.corpus import plots, tables
from wci_sim.corpus.columns import REFERENCES
from wci_sim.corpus.plots import Look
from wci_sim.corpus.summary import BaselineComparison, Group, Ranking, Summary
from wci_sim.corpus.tally import Tally
from wci_sim.corpus.totals import GroupTotals
from wci_sim.corpus.worst import BadPage, Figure, WorstPages
from wci_sim.runs import html
from wci_sim.runs.tables import TextTable
from wci_sim.wording import counted, listed

_SHOWN_PATHS = 3

Losses = dict[Figure, list[str]]
"""Some of what the worst page of each figure has lost."""


def render_report(summary: Summary, tally: Tally, losses: dict[str, Losses]) -> bytes:
    parts = []
    if warnings := list(tables.warnings(summary)):
        parts.append(html.section("Warnings", "", [html.card("What the figures leave out", html.alarms(warnings))]))
    if summary.comparison:
        parts.append(_comparison(summary.comparison))
    parts += [_group(name, group, tally.groups[name], tally.worst[name]) for name, group in summary.groups.items()]
    if summary.pages:
        parts.append(_speed(summary, tally))
    if summary.failed:
        parts.append(_failures(summary))
    parts += [_worst_pages(name, group, tally.worst[name], losses[name]) for name, group in summary.groups.items()]
    return html.page("Distillation benchmark", *_heading(summary), parts)


def _heading(summary: Summary) -> tuple[str, list[tuple[str, str]]]:
    figures = [(f"{summary.pages:,}", "pages measured"), (f"{summary.failed:,}", "failed")]
    groups = summary.groups.values()
    figures.append((f"{sum(group.html.tokens for group in groups):,}", "tokens of raw HTML"))
    figures.append((f"{sum(group.words for group in groups):,}", "shown words"))
    figures.append((f"{sum(group.nodes for group in groups):,}", "nodes"))
    cap = "" if summary.max_nodes is None else f" Built-in views hold at most {counted(summary.max_nodes, 'node')}."
    return f"{listed(summary.paths, _SHOWN_PATHS)}. {tables.token_source(summary)}{cap}", figures


def _comparison(comparison: BaselineComparison) -> str:
    cards = []
    if comparison.regressions:
        cards.append(html.card("Regressions", html.alarms(comparison.regressions)))
    changes = tables.change_table(comparison)
    if better := [row[:-1] for row in changes.rows if not row[-1]]:
        cards.append(html.card("Other changes", html.table(changes._replace(header=changes.header[:-1], rows=better))))
    if comparison.grown.pages:
        cards.append(_ranking(comparison.grown))
    return html.section("Against the baseline", tables.comparison_note(comparison), cards)


def _group(name: str, group: Group, totals: GroupTotals, worst: WorstPages) -> str:
    compared = tables.compared(group)
    looks = {label: Look.of_reference(number) for number, label in enumerate(REFERENCES.values())}
    looks |= {format: Look.of_format(number) for number, format in enumerate(group.formats)}
    keys = {label: look.key() for label, look in looks.items()}

    anchors = _anchors(name, worst)
    cuts = [at.budget for at in next(iter(group.formats.values())).retention]

    def tabled(table: TextTable, columns: Sequence[tuple[str, int | None]], plot: str = "") -> str:
        """`columns` has the measure and the budget of each."""
        linked = html.table(table, keys, lambda format, column: anchors.get(Figure(format, *columns[column])))
        return html.card(table.title, plot + linked)

    points = {
        label: [((at.tokens or 0) / group.pages, at.text_kept or 0) for at in each.retention]
        for label, each in compared.items()
    }
    legend = "".join(f"<li>{key}{escape(label)}</li>" for label, key in keys.items())
    trade_off = f'{plots.text_against_tokens(points, looks)}<ul class="legend">{legend}</ul>'
    counts = {REFERENCES.get(each, each): counts for each, counts in totals.token_counts.items()}
    overview = [html.card("Text kept against tokens, at each budget and whole", trade_off)] if group.words else []
    overview.append(html.card("Tokens by format", plots.token_distribution(counts, looks)))
    budgets = tables.budget_labels(group)
    losses = [
        tabled(
            tables.kept_table(group, kept),
            [(kept.field, cut) for cut in cuts],
            plots.kept_by_budget(kept.title, budgets, kept.shares, looks),
        )
        for kept in tables.kept_measures(group)
    ]
    losses.append(html.card("Nodes by role", html.bars([(role, n, f"{n:,}") for role, n in group.roles.items()])))
    size = f"{group.words / group.pages:,.0f} shown words and {group.nodes / group.pages:,.0f} nodes on average"
    note = f"{counted(group.pages, 'page')}, with {size}. {tables.AVERAGES}"
    note += " A figure leads to its worst pages."
    sizes = tabled(tables.token_table(group), [("tokens", None)] * 3 + [("text_kept", None)] * 2)
    savings = [tabled(table, [(reference, None)] * 2) for reference, table in tables.saving_tables(group)]
    return html.section(tables.GROUP_TITLES[name], note, overview, [sizes], savings, losses)


def _anchors(group_name: str, worst: WorstPages) -> dict[Figure, str]:
    return {figure: f"{group_name}-{number}" for number, (figure, pages) in enumerate(worst.pages.items()) if pages}


def _worst_pages(name: str, group: Group, worst: WorstPages, losses: Losses) -> str:
    contents = dict.fromkeys(group.formats, "")
    for figure, anchor in _anchors(name, worst).items():
        pages = worst.pages[figure]
        # A browser opens the details when a link leads into them.
        inner = f'<div id="{anchor}">{_bars(pages)}{_lost_on(pages[0], losses.get(figure, []))}</div>'
        contents[figure.format] += f"<details><summary>{escape(figure.title)}</summary>{inner}</details>"
    cards = [html.card(format, content) for format, content in contents.items()]
    return html.section("Worst pages", f"{tables.GROUP_TITLES[name]}.", cards)


def _lost_on(page: BadPage, lost: list[str]) -> str:
    items = "".join(f"<li><bdi>{escape(each)}</bdi></li>" for each in lost)
    heading = f"<h4>Some of what is lost on <bdi>{escape(page.name)}</bdi></h4>"
    return items and f'{heading}<ul class="reasons">{items}</ul>'


def _speed(summary: Summary, tally: Tally) -> str:
    note = (
        f"{summary.pages_per_second:,.0f} pages a second with {counted(summary.workers, 'worker')}, start-up included."
    )
    if summary.resumed:
        note += f" The run was resumed after {counted(summary.resumed, 'page')}."
    points = tally.timed_pages()
    title = "Time against page size" + (f" ({len(points):,} of the pages)" if len(points) < summary.pages else "")
    stages = html.bars([(stage, time, f"{time:.3f}") for stage, time in summary.mean_ms.items()])
    cards = [html.card(title, plots.time_against_size(points)), html.card("Milliseconds a page, by stage", stages)]
    return html.section("Speed", note, [*cards, _ranking(tally.slowest())])


def _failures(summary: Summary) -> str:
    items = "".join(
        f"<li><strong>{each.count:,} ×</strong> <bdi>{escape(each.reason)}</bdi><br>"
        f"<small>{'such as ' if each.count > 1 else ''}<bdi>{escape(each.example)}</bdi></small></li>"
        for each in summary.failures
    )
    note = f"{counted(summary.failed, 'page')} could not be measured. pages.jsonl has the reason for each."
    return html.section("Failures", note, [html.card("Commonest reasons", f'<ul class="reasons">{items}</ul>')])


def _ranking(ranking: Ranking) -> str:
    return html.card(ranking.title, _bars(ranking.pages))


def _bars(pages: Sequence[tuple[str, int | float] | BadPage]) -> str:
    values = (page[:2] for page in pages)
    return html.bars([(name, n, f"{n:,}" if isinstance(n, int) else f"{n:,.2f}") for name, n in values])
