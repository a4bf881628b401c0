"""The parts of a report: one file, with no script and nothing to fetch. Every text is escaped where it is written."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from importlib.resources import files

from wci_sim.runs.tables import TextTable

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
<main>
<header><h1>{title}</h1><p>{note}</p><ul class="figures">{figures}</ul></header>
{sections}
</main>
</html>
"""


def page(title: str, note: str, figures: Iterable[tuple[str, str]], sections: Iterable[str]) -> bytes:
    """`figures` are the headline values, each with its label."""
    return _PAGE.format(
        title=escape(title),
        style=files(__package__).joinpath("report.css").read_text("utf-8"),
        note=escape(note),
        figures="".join(f"<li><strong>{escape(value)}</strong> {_breakable(label)}</li>" for value, label in figures),
        sections="\n".join(sections),
    ).encode(errors="backslashreplace")


def section(title: str, note: str, *rows_of_cards: Iterable[str]) -> str:
    grids = "".join(f'<div class="cards">{cards}</div>' for cards in map("".join, rows_of_cards) if cards)
    return f"<section><h2>{escape(title)}</h2>{note and f'<p>{escape(note)}</p>'}{grids}</section>"


def card(title: str, content: str) -> str:
    return f"<article><h3>{escape(title)}</h3>{content}</article>\n"


def bars(rows: Sequence[tuple[str, float, str]]) -> str:
    """Each row is a label, a value and the value as it is shown."""
    longest = max(value for _, value, _ in rows) or 1
    items = "".join(
        f'<li style="--share:{value / longest:.1%}"><bdi>{escape(label)}</bdi> <span>{escape(shown)}</span></li>'
        for label, value, shown in rows
    )
    return f'<ol class="bars">{items}</ol>'


def alarms(sentences: Iterable[str]) -> str:
    return f'<ul class="alarm">{"".join(f"<li><bdi>{escape(each)}</bdi></li>" for each in sentences)}</ul>'


def table(
    content: TextTable,
    keys: Mapping[str, str] | None = None,
    link: Callable[[str, int], str | None] = lambda *cell: None,
) -> str:
    """`keys` has markup to put before a row's name, which makes the table the legend of a plot.

    `link` gives the id that a cell leads to, for its row's name and its number after that.
    """

    def cell(name: str, number: int, text: str) -> str:
        target = link(name, number)
        return f'<td><a href="#{escape(target)}">{escape(text)}</a></td>' if target else f"<td>{escape(text)}</td>"

    head = "".join(f'<th scope="col">{escape(name)}</th>' for name in content.header)
    lines = "".join(
        f'<tr><th scope="row">{(keys or {}).get(name, "")}{_breakable(name)}</th>'
        f"{''.join(cell(name, *each) for each in enumerate(cells))}</tr>"
        for name, *cells in content.rows
    )
    return f'<div class="scroll"><table><thead><tr>{head}</tr></thead><tbody>{lines}</tbody></table></div>'


def _breakable(name: str) -> str:
    """So that package.module:function can wrap."""
    return re.sub(r"[.:](?=[^\W\d])", r"\g<0><wbr>", escape(name))
