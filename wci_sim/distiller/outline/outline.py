"""A page's lines, from the elements that a view starts at."""

import re
from functools import lru_cache
from urllib.parse import urlsplit

from wci_sim.distiller.outline import blocks, nodes
from wci_sim.distiller.outline.marks import BREAK, HANDLE, HEADING, NOTICE, to_lines
from wci_sim.distiller.outline.node_reading import OutlineReader
from wci_sim.distiller.outline.reading import Detail, TextReader, starts_of
from wci_sim.distiller.rendered import Outline
from wci_sim.dom import Document, Element, Search
from wci_sim.spec.drafts import DraftSource
from wci_sim.spec.frames import scope_within, shown_frames
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.shortfalls import shortfall_notice
from wci_sim.wording import shortened

_TITLE_LENGTH = 120
_NUMBER = re.compile(rf"({HANDLE}\d+)")
_SCOPED = Search("[data-wci-scope]")


def read_outline(root: Document | Element, scope: str | None, *, with_state: bool, with_links: bool) -> Outline:
    """The outline of a document, or of one element and what is inside it."""
    document = root.owner_document
    document.styles.use_own_sheets()
    starts = [root] if isinstance(root, Element) else starts_of(document)
    roots = starts if scope is None else [each for start in starts for each in _in_scope(start, scope)]
    pages = dict.fromkeys(each.owner_document for each in roots)
    readers = {each: OutlineReader.of(each, Detail(with_state, with_links)) for each in pages}
    marked = blocks.dialogs_first(BREAK.join([readers[each.owner_document].read(each) for each in roots]))
    if notice := shortfall_notice(document):
        marked = f"{NOTICE}{notice}{BREAK}{marked}"
    title = _title(_masked(document, document.title), _masked(document, document.url), scope)
    return Outline(title, to_lines(_masked(document, nodes.without_echoes(marked))))


def shown_text(document: Document, *, fields: bool = True) -> str:
    """All the text that a page shows, with a line for each block or row. With `fields`, that includes their values."""
    return as_shown_text(marked_text(document, fields=fields))


def marked_text(document: Document, *, fields: bool) -> str:
    """The quick half of `shown_text`, for text that may never be read."""
    marked = "" if document.body is None else TextReader.of(document, Detail(fields)).read(document.body)
    return _masked(document, marked)


def as_shown_text(marked: str) -> str:
    """The other half."""
    return "\n".join(to_lines(marked, is_outline=False))


@lru_cache(maxsize=16)
def _title(title: str, url: str, scope: str | None) -> str:
    facts = [title, urlsplit(url)._replace(scheme="", netloc="").geturl(), scope and f"scope {scope}"]
    return to_lines(f"{HEADING} " + " · ".join(shortened(fact, _TITLE_LENGTH) for fact in facts if fact))[0]


def _in_scope(start: Element, scope: str) -> list[Element]:
    """The outermost elements at or below `start` whose chain holds the scope, or else the node of that id."""
    document = start.owner_document
    if (source := DraftSource.on(document)) is not None:
        source.write_out()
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
