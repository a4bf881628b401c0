"""`wci-sim validate`"""

import json
from collections.abc import Iterator
from typing import Any

import click

from wci_sim import validator
from wci_sim.cli.inputs import read_file
from wci_sim.cli.output import emit, say, terminal_line
from wci_sim.dom import parse_html
from wci_sim.validator import Report
from wci_sim.wording import counted

# https://docs.github.com/actions/reference/workflow-commands-for-github-actions
_GITHUB_LEVELS = {"error": "error", "warning": "warning", "info": "notice"}
_GITHUB_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def _as_text(report: Report) -> Iterator[str]:
    for each in report.findings:
        place = f"{each.file}:{each.line}" if each.line else each.file
        yield terminal_line(f"{place}: {each.level}: {each.message} [{each.rule}]")
        yield terminal_line(f"    hint: {each.hint}")


def _as_json(report: Report) -> Iterator[str]:
    yield json.dumps(report.to_dict(), indent=2, ensure_ascii=False)


def _as_github(report: Report) -> Iterator[str]:
    for each in report.findings:
        file = terminal_line(each.file).translate(_GITHUB_PROPERTY)
        text = terminal_line(f"{each.message}. {each.hint}").replace("%", "%25")
        yield f"::{_GITHUB_LEVELS[each.level]} file={file},line={each.line or 1},title={each.rule}::{text}"


_FORMATS = {"text": _as_text, "json": _as_json, "github": _as_github}


@click.command()
@click.argument("paths", nargs=-1, required=True)
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--ignore", metavar="RULE", multiple=True, help="Leave out this rule's findings.")
@click.option("--allow-attr", "allow_attributes", metavar="NAME", multiple=True, help="A data-wci-* name of your own.")
@click.option("--format", "format_name", type=click.Choice(list(_FORMATS)), default="text", show_default=True)
def validate(paths: tuple[str, ...], format_name: str, **options: Any) -> None:
    """Check the annotations of pages, and wci.txt and wci.json.

    PATHS are files, globs and folders, or just - for a page on standard input. A folder is checked as a site.
    """
    if paths == ("-",):
        report = validator.validate_document(parse_html(read_file("-")), name="<stdin>", **options)
    else:
        report = validator.validate(paths, **options)
    if lines := list(_FORMATS[format_name](report)):
        emit("\n".join(lines))
    counts = report.counts
    errors, warnings = counted(counts["error"], "error"), counted(counts["warning"], "warning")
    say(f"{errors}, {warnings} and {counts['info']} info in {counted(len(report.files), 'file')}")
    if not report.valid:
        raise SystemExit(1)
