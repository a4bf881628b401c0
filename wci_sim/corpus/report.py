"""report.html: one file, with no script and nothing to fetch. Every text is escaped where it is written."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files

from wci_sim.corpus import plots, tables
from wci_sim.corpus.summary import Comparison, Group, Ranking, Summary
from wci_sim.corpus.tables import Table, percent
from wci_sim.corpus.tally import GroupTally, Tally
from wci_sim.wording import counted

_SHOWN_PATHS = 3
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Distillation benchmark</title>
<style>
{style}</style>
<main>
{body}
</main>
</html>
"""


def render_report(summary: Summary, tally: Tally) -> str:
    parts = [_heading(summary)]
    if summary.comparison:
        parts.append(_comparison(summary.comparison))
    parts += [_group(name, group, tally.groups[name]) for name, group in summary.groups.items()]
    if summary.pages:
        parts += [_speed(summary, tally), _section("Worst pages", "", map(_ranking, summary.worst))]
    if summary.failed:
        parts.append(_failures(summary))
    return _PAGE.format(style=files(__package__).joinpath("report.css").read_text("utf-8"), body="\n".join(parts))


def _heading(summary: Summary) -> str:
    shown, more = summary.paths[:_SHOWN_PATHS], len(summary.paths) - _SHOWN_PATHS
    paths = ", ".join(f"<code>{escape(path)}</code>" for path in shown) + (f" and {more:,} more" if more > 0 else "")
    figures = [(f"{summary.pages:,}", "pages measured"), (f"{summary.failed:,}", "failed")]
    if groups := list(summary.groups.values()):
        totals = {name: sum(group.formats[name].tokens for group in groups) for name in groups[0].formats}
        raw = sum(group.html.tokens for group in groups) or 1
        figures += [(percent(1 - tokens / raw), f"saved by {name}") for name, tokens in totals.items()]
    tiles = "".join(f"<li><strong>{escape(value)}</strong> {_breakable(label)}</li>" for value, label in figures)
    cap = "" if summary.max_nodes is None else f" Built-in views hold at most {counted(summary.max_nodes, 'node')}."
    note = escape(tables.token_source(summary) + cap)
    return f'<header><h1>Distillation benchmark</h1><p>{paths}. {note}</p><ul class="figures">{tiles}</ul></header>'


def _comparison(comparison: Comparison) -> str:
    cards = []
    if comparison.regressions:
        items = "".join(f"<li>{escape(sentence)}</li>" for sentence in comparison.regressions)
        cards.append(_card("Regressions", f'<ul class="alarm">{items}</ul>'))
    changes = tables.change_table(comparison)
    if better := [row[:-1] for row in changes.rows if not row[-1]]:
        cards.append(_card("Other changes", _table(changes._replace(header=changes.header[:-1], rows=better))))
    if comparison.grown.pages:
        cards.append(_ranking(comparison.grown))
    return _section("Against the baseline", tables.comparison_note(comparison), cards)


def _group(name: str, group: Group, tally: GroupTally) -> str:
    shades = {format: plots.colour(number) for number, format in enumerate(group.formats)}
    series = [(format, shade, tally.token_counts[format]) for format, shade in shades.items()]
    distribution = plots.token_distribution([(tables.RAW, "raw", tally.token_counts["html"]), *series])
    roles = _bars([(role, count, f"{count:,}") for role, count in group.roles.items()])
    totals = _table(tables.token_table(group), {tables.RAW: "raw", **shades})
    sizes = [_card("Tokens by format", distribution), _card("Tokens", f"{totals}<h3>Nodes by role</h3>{roles}")]
    losses = []
    for kept in tables.kept_measures(group):
        shares = {format: [count / kept.total for count in counts] for format, counts in kept.counts.items()}
        table = tables.kept_table(group, kept)
        plot = plots.retention(kept.title, tables.budget_labels(group), shares)
        losses.append(_card(table.title, plot + _table(table, shades)))
    note = f"{counted(group.pages, 'page')}, with {group.nodes / group.pages:,.0f} nodes on average."
    if group.goals_not_found:
        note += f" On {group.goals_not_found:,} of them the goal is not on the page, and counts as lost."
    return _section(tables.GROUP_TITLES[name], note, sizes, losses)


def _speed(summary: Summary, tally: Tally) -> str:
    note = (
        f"{summary.pages_per_second:,.0f} pages a second with {counted(summary.workers, 'worker')}, start-up included."
    )
    if summary.resumed:
        note += f" The run was resumed after {counted(summary.resumed, 'page')}."
    points = tally.timed_pages()
    title = "Time against page size" + (f" ({len(points):,} of the pages)" if len(points) < summary.pages else "")
    stages = _bars([(stage, time, f"{time:.3f}") for stage, time in summary.mean_ms.items()])
    cards = [_card(title, plots.time_against_size(points)), _card("Milliseconds a page, by stage", stages)]
    return _section("Speed", note, cards)


def _failures(summary: Summary) -> str:
    items = "".join(
        f"<li><strong>{each.count:,} ×</strong> <bdi>{escape(each.reason)}</bdi><br>"
        f"<small>{'such as ' if each.count > 1 else ''}<bdi>{escape(each.example)}</bdi></small></li>"
        for each in summary.failures
    )
    note = f"{counted(summary.failed, 'page')} could not be measured. pages.jsonl has the reason for each."
    return _section("Failures", note, [_card("Commonest reasons", f'<ul class="reasons">{items}</ul>')])


def _ranking(ranking: Ranking) -> str:
    rows = [(page, value, f"{value:,}" if isinstance(value, int) else f"{value:,.2f}") for page, value in ranking.pages]
    return _card(ranking.title, _bars(rows))


def _section(title: str, note: str, *rows_of_cards: Iterable[str]) -> str:
    grids = "".join(f'<div class="cards">{cards}</div>' for cards in map("".join, rows_of_cards) if cards)
    return f"<section><h2>{escape(title)}</h2>{note and f'<p>{escape(note)}</p>'}{grids}</section>"


def _breakable(name: str) -> str:
    """So that package.module:function can wrap."""
    return escape(name).replace(".", ".<wbr>").replace(":", ":<wbr>")


def _card(title: str, content: str) -> str:
    return f"<article><h3>{escape(title)}</h3>{content}</article>\n"


def _bars(rows: Sequence[tuple[str, float, str]]) -> str:
    longest = max(value for _, value, _ in rows) or 1
    items = "".join(
        f'<li style="--share:{value / longest:.1%}"><bdi>{escape(label)}</bdi> <span>{escape(shown)}</span></li>'
        for label, value, shown in rows
    )
    return f'<ol class="bars">{items}</ol>'


def _table(table: Table, shades: dict[str, str] | None = None) -> str:
    """Each name in `shades` has its colour beside it, which makes the table the legend of its plot."""

    def heading(name: str, scope: str) -> str:
        key = f'<i class="{shades[name]}"></i>' if shades and name in shades else ""
        return f'<th scope="{scope}">{key}{_breakable(name)}</th>'

    head = "".join(heading(name, "col") for name in table.header)
    lines = [
        f"<tr>{heading(name, 'row')}{''.join(f'<td>{escape(cell)}</td>' for cell in cells)}</tr>"
        for name, *cells in table.rows
    ]
    return f'<div class="scroll"><table><thead><tr>{head}</tr></thead><tbody>{"".join(lines)}</tbody></table></div>'
