"""`wci-sim annotate`"""

import sys
from contextlib import closing
from pathlib import Path

import click
import msgspec

from wci_sim import annotator
from wci_sim.annotator.publishing import published_inferences
from wci_sim.cli.inputs import names_a_file, read_file, site_maker
from wci_sim.cli.output import emit, emit_bytes, out_option, prints_set_aside
from wci_sim.dom import charsets, parse_html
from wci_sim.errors import RequestError
from wci_sim.importing import users_code


@click.command()
@click.argument("page")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["html", "json"]),
    default="html",
    show_default=True,
    help="json lists each inference, with its confidence and evidence.",
)
@click.option("--min-confidence", type=click.FloatRange(0, 1), default=0, help="Leave out weaker inferences.")
@out_option
def annotate(page: str, format_name: str, min_confidence: float, out: Path | None) -> None:
    """Print PAGE with WCI attributes added, and nothing else changed.

    PAGE is a file, - for standard input, or the first page of any other SITE.
    """
    markup, encoding = (read_file(page), None) if names_a_file(page) else _first_page(page)
    if format_name == "json":
        inferences = published_inferences(parse_html(markup, encoding=encoding))
        kept = [each.to_dict() for each in inferences if each.confidence >= min_confidence]
        emit(msgspec.json.format(msgspec.json.encode(kept), indent=2).decode(), out)
        return
    annotated = annotator.annotate_bytes(markup, encoding=encoding, min_confidence=min_confidence)
    if out is None and sys.stdout.isatty():
        charset = parse_html(annotated, encoding=encoding).character_set
        emit(charsets.decode_without_mark(annotated, charset).replace("\r\n", "\n"))
    else:
        emit_bytes(annotated, out)


def _first_page(site: str) -> tuple[bytes, str | None]:
    """As the site sent it, and the charset that it was sent in."""
    from wci_sim.net import Client

    with prints_set_aside(), users_code("the site failed"), closing(Client(site_maker(site)())) as client:
        answer = client.fetch(client.start_url)
    if answer.status >= 300 or not answer.is_html:
        raise RequestError(f"{answer.url} answered {answer.status}, with no page to annotate")
    return answer.body, answer.encoding
