"""Markup to a document."""

from typing import Literal, get_args

from wci_sim import limits
from wci_sim.clock import Clock, VirtualClock
from wci_sim.dom import charsets, native, urls
from wci_sim.dom.document import Document
from wci_sim.dom.interactive import close_surplus_details
from wci_sim.dom.shadow import attach_declared
from wci_sim.dom.text import well_formed
from wci_sim.errors import LimitError, UsageError

Parser = Literal["native", "html5lib"]
PARSERS: tuple[Parser, ...] = get_args(Parser)
DEFAULT_URL = "http://site.test/"


def parse_html(
    html: str | bytes,
    *,
    url: str = DEFAULT_URL,
    encoding: str | None = None,
    parser: Parser = "native",
    clock: Clock | None = None,
) -> Document:
    """Parse a page as a browser with scripting on does.

    Bytes are decoded by their BOM, else by `encoding` (a Content-Type's charset), else by their `<meta>`, else as
    UTF-8 if they are that, else as windows-1252. For text, `encoding` is only the charset that forms submit in.
    """
    check_parser(parser)
    if not isinstance(html, str | bytes):
        raise UsageError(f"a page is str or bytes, not {type(html).__name__}")
    if len(html) > limits.PAGE_BYTES:
        raise LimitError(f"the page is larger than the limit of {limits.PAGE_BYTES >> 20} MB")
    charset = encoding and charsets.canonical_name(encoding)
    if encoding and not charset:
        raise UsageError(f"unknown encoding {encoding!r}")
    address = url if url == DEFAULT_URL else urls.resolve(url)
    if address is None:
        raise UsageError(f"{url!r} is not an absolute URL")

    page = native.Source(well_formed(html).removeprefix("\ufeff") if isinstance(html, str) else html, charset or None)
    character_set = charset if charset and isinstance(html, str) else page.charset
    document = Document(page if parser == "native" else None, address, character_set, clock or VirtualClock())
    if parser == "html5lib":
        from wci_sim.dom import second_parser

        second_parser.build(document, page.decoded())
    close_surplus_details(document)
    if page.has_templates:
        attach_declared(document)
    return document


def check_parser(parser: str) -> None:
    if parser not in PARSERS:
        raise UsageError(f"unknown parser {parser!r}: choose {' or '.join(PARSERS)}")
