"""A page's lines, from the elements that a view starts at."""

import re
from functools import lru_cache
from urllib.parse import urlsplit

from wci_sim.distiller.outline import repeats
from wci_sim.distiller.outline.marks import BLANKS, BREAK, HANDLE, NOTICE, OURS, to_lines
from wci_sim.distiller.outline.outline_printer import OutlinePrinter
from wci_sim.distiller.outline.text_printer import TextPrinter
from wci_sim.distiller.rendered import Outline
from wci_sim.dom import Document, Element, Search
from wci_sim.masking import Secrets
from wci_sim.reading import Block, Reading
from wci_sim.spec.frames import scope_within, shown_frames
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.shortfalls import shortfall_notice
from wci_sim.wording import shortened

_TITLE_LENGTH = 120
_NUMBER = re.compile(rf"({HANDLE}\d+)")
_SCOPED = Search("[data-wci-scope]")
_WITH_VALUES, _WITHOUT_VALUES = TextPrinter(with_values=True), TextPrinter(with_values=False)
PAGES_OWN_TEXT = TextPrinter(with_values=False, with_notices=False)


def read_outline(root: Document | Element, scope: str | None, *, with_state: bool, with_links: bool) -> Outline:
    """The outline of a document, or of one element and what is inside it."""
    document = root.owner_document
    document.styles.use_own_sheets()
    if scope is not None:
        starts = [root] if isinstance(root, Element) else document.styles.within_reach or [document.body]
        roots = [each for start in filter(None, starts) for each in _in_scope(start, scope)]
    else:
        roots = [root] if isinstance(root, Element) else []
    pages = dict.fromkeys([document, *(each.owner_document for each in roots)])
    printers = {each: OutlinePrinter.of(each, with_state, with_links) for each in pages}
    if root is document and scope is None:
        blocks = [(printers[document], block) for block in printers[document].reading.starts()]
    else:
        blocks = [(own := printers[each.owner_document], own.reading.block_of(each)) for each in roots]
    marked = BREAK.join([printer.print(block) for printer, block in blocks])
    if dialogs := [text for printer, block in blocks for text in printer.dialogs(block)]:
        end = f"{NOTICE}end of the dialog" if marked.strip(BLANKS + OURS) else ""
        marked = BREAK.join([*dialogs, end, marked])
    if notice := shortfall_notice(document):
        marked = f"{NOTICE}{notice}{BREAK}{marked}"
    title = _title(_masked(document, document.title), _masked(document, document.url), scope)
    marked = _masked(document, repeats.without_echoes(printers[document].without_repeats(marked)))
    return Outline(title, to_lines(marked, cache=printers[document].line_cache))


def shown_text(document: Document, *, fields: bool = True) -> str:
    """All the text that a page shows, with a line for each block or row. With `fields`, that includes their values."""
    body, printer = Reading.of(document).body, _WITH_VALUES if fields else _WITHOUT_VALUES
    return "" if body is None else printed_text(body, printer, document.secrets)


def printed_text(body: Block, printer: TextPrinter, secrets: Secrets) -> str:
    """As `shown_text`, from any reading of a page."""
    return "\n".join(to_lines(secrets.mask(printer.print(body)), is_outline=False))


@lru_cache(maxsize=16)
def _title(title: str, url: str, scope: str | None) -> str:
    facts = [title, urlsplit(url)._replace(scheme="", netloc="").geturl(), scope and f"scope {scope}"]
    return to_lines(f"{OURS}# " + " · ".join(shortened(fact, _TITLE_LENGTH) for fact in facts if fact))[0]


def _in_scope(start: Element, scope: str) -> list[Element]:
    """The outermost elements at or below `start` whose chain holds the scope, or else the node of that id."""
    document = start.owner_document
    index = NodeIndex.of(document)
    members = set(document.elements_for(index.scopes.members(scope)))
    members.update(each for each in _SCOPED.flat(document) if scope in index.scopes.chain(each))
    members.update(filter(None, [index.find(scope)]))
    if not members.isdisjoint(start.flat_lineage()):
        return [start]
    outermost = [each for each in members if members.isdisjoint(each.flat_ancestors()) and start.flat_contains(each)]
    outermost.sort(key=Element.flat_position)
    for frame in filter(start.flat_contains, shown_frames(document)):
        body = frame.content_document.body if frame.content_document else None
        if body is not None and (inner := scope_within(frame, scope)) is not None:
            outermost += _in_scope(body, inner)
    return outermost


def _masked(document: Document, marked: str) -> str:
    if not document.secrets:
        return marked
    pieces = _NUMBER.split(marked)
    pieces[::2] = map(document.secrets.mask, pieces[::2])
    return "".join(pieces)
