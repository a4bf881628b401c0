"""A benchmark's report.html."""

from html import escape

from wci_sim.corpus import plots, tables
from wci_sim.corpus.summary import Comparison, Group, Ranking, Summary
from wci_sim.corpus.tally import GroupTally, Tally
from wci_sim.runs import html
from wci_sim.runs.tables import percent
from wci_sim.wording import counted

_SHOWN_PATHS = 3


def render_report(summary: Summary, tally: Tally) -> bytes:
    parts = []
    if summary.comparison:
        parts.append(_comparison(summary.comparison))
    parts += [_group(name, group, tally.groups[name]) for name, group in summary.groups.items()]
    if summary.pages:
        parts += [_speed(summary, tally), html.section("Worst pages", "", map(_ranking, summary.worst))]
    if summary.failed:
        parts.append(_failures(summary))
    return html.page("Distillation benchmark", *_heading(summary), parts)


def _heading(summary: Summary) -> tuple[str, list[tuple[str, str]]]:
    shown, more = summary.paths[:_SHOWN_PATHS], len(summary.paths) - _SHOWN_PATHS
    paths = ", ".join(shown) + (f" and {more:,} more" if more > 0 else "")
    figures = [(f"{summary.pages:,}", "pages measured"), (f"{summary.failed:,}", "failed")]
    if groups := list(summary.groups.values()):
        totals = {name: sum(group.formats[name].tokens for group in groups) for name in groups[0].formats}
        raw = sum(group.html.tokens for group in groups) or 1
        figures += [(percent(1 - tokens / raw), f"saved by {name}") for name, tokens in totals.items()]
    cap = "" if summary.max_nodes is None else f" Built-in views hold at most {counted(summary.max_nodes, 'node')}."
    return f"{paths}. {tables.token_source(summary)}{cap}", figures


def _comparison(comparison: Comparison) -> str:
    cards = []
    if comparison.regressions:
        cards.append(html.card("Regressions", html.alarms(comparison.regressions)))
    changes = tables.change_table(comparison)
    if better := [row[:-1] for row in changes.rows if not row[-1]]:
        cards.append(html.card("Other changes", html.table(changes._replace(header=changes.header[:-1], rows=better))))
    if comparison.grown.pages:
        cards.append(_ranking(comparison.grown))
    return html.section("Against the baseline", tables.comparison_note(comparison), cards)


def _group(name: str, group: Group, tally: GroupTally) -> str:
    shades = {format: plots.colour(number) for number, format in enumerate(group.formats)}
    keys = {name: f'<i class="{shade}"></i>' for name, shade in {tables.RAW: "raw", **shades}.items()}
    series = [(format, shade, tally.token_counts[format]) for format, shade in shades.items()]
    distribution = plots.token_distribution([(tables.RAW, "raw", tally.token_counts["html"]), *series])
    roles = html.bars([(role, count, f"{count:,}") for role, count in group.roles.items()])
    totals = html.table(tables.token_table(group), keys)
    sizes = [html.card("Tokens by format", distribution), html.card("Tokens", f"{totals}<h3>Nodes by role</h3>{roles}")]
    losses = []
    for kept in tables.kept_measures(group):
        shares = {format: [count / kept.total for count in counts] for format, counts in kept.counts.items()}
        table = tables.kept_table(group, kept)
        plot = plots.retention(kept.title, tables.budget_labels(group), shares)
        losses.append(html.card(table.title, plot + html.table(table)))
    note = f"{counted(group.pages, 'page')}, with {group.nodes / group.pages:,.0f} nodes on average."
    if group.goals_not_found:
        note += f" On {group.goals_not_found:,} of them the goal is not on the page, and counts as lost."
    return html.section(tables.GROUP_TITLES[name], note, sizes, losses)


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
    return html.section("Speed", note, cards)


def _failures(summary: Summary) -> str:
    items = "".join(
        f"<li><strong>{each.count:,} ×</strong> <bdi>{escape(each.reason)}</bdi><br>"
        f"<small>{'such as ' if each.count > 1 else ''}<bdi>{escape(each.example)}</bdi></small></li>"
        for each in summary.failures
    )
    note = f"{counted(summary.failed, 'page')} could not be measured. pages.jsonl has the reason for each."
    return html.section("Failures", note, [html.card("Commonest reasons", f'<ul class="reasons">{items}</ul>')])


def _ranking(ranking: Ranking) -> str:
    rows = [(page, value, f"{value:,}" if isinstance(value, int) else f"{value:,.2f}") for page, value in ranking.pages]
    return html.card(ranking.title, html.bars(rows))
