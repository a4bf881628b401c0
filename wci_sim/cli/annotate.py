"""`wci-sim annotate`"""

import sys

import click
import msgspec

from wci_sim import annotator
from wci_sim.cli.inputs import read_file
from wci_sim.cli.output import emit
from wci_sim.dom import parse_html


@click.command()
@click.argument("file")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["html", "json"]),
    default="html",
    show_default=True,
    help="json lists each inference, with its confidence and evidence.",
)
def annotate(file: str, format_name: str) -> None:
    """Print the page in FILE (- for standard input) with WCI attributes added, and nothing else changed."""
    page = read_file(file)
    if format_name == "json":
        inferences = [inference.to_dict() for inference in annotator.annotate(parse_html(page))]
        emit(msgspec.json.format(msgspec.json.encode(inferences), indent=2).decode())
    elif sys.stdout.isatty():
        emit(annotator.annotate_html(page).replace("\r\n", "\n"))
    else:
        click.echo(annotator.annotate_bytes(page), nl=False)
