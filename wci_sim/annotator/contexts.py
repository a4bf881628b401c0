"""Telling apart controls that share a name, by their row, legend, card or heading."""

from collections.abc import Hashable, Iterator
from itertools import islice

from wci_sim.annotator.kinds import HEADING_TAGS, holds_fields
from wci_sim.annotator.names import Namer, tidy
from wci_sim.annotator.places import Places
from wci_sim.annotator.reading import Reading
from wci_sim.dom import Element, FieldSetElement, LabelElement, Node, Text
from wci_sim.dom.search import Query

ANY_HEADING = ("heading",)
"""Read by whatever would be told apart differently if a heading came or went."""

HEADINGS = Query.for_tags(*HEADING_TAGS)

_CARD_LENGTH = 600
_FIRST_CHILDREN = 40
_TRIED_CONTEXTS = 5
_ROWS = Query.for_tags("tr")
# In these, what comes first is no more the subject than what comes second.
_LISTS = frozenset(("ol", "table", "tbody", "tr", "ul"))
_TITLED = frozenset(("article", "dialog", "form", "li", "section"))


class Contexts:
    """Valid until the page changes."""

    def __init__(self, reading: Reading, namer: Namer, places: Places) -> None:
        self._reading = reading
        self._namer = namer
        self._places = places
        self._texts: dict[Element, str] = {}
        self._group_names: dict[Element, tuple[str, list[Hashable]]] = {}
        self._top_rows: dict[Element, Element | None] = {}
        self._is_card: dict[Element, bool] = {}
        self._first_headings: dict[Element, Element | None] = {}
        self._headings_above: dict[Element, Element | None] = {}

    def around(self, element: Element) -> Iterator[str]:
        """What the element is about, nearest first."""
        seen = {""}
        for text in self._all_around(element):
            if text not in seen:
                seen.add(text)
                yield text
                if len(seen) > _TRIED_CONTEXTS:
                    return

    def question(self, radio: Element) -> str:
        """The name of the group that a radio is an answer in."""
        for parent in radio.ancestors():
            if parent.local_name == "fieldset" or parent.attr("role") in ("radiogroup", "group"):
                return self._group_name(parent)
        return ""

    def beside(self, element: Element, *, follows: bool) -> str:
        """The text just before or after a field, which often is its label in all but markup."""
        node: Node | None = element
        if element.parent_element is not None:
            self._namer.reads.append(element.parent_element.handle)
        for _ in range(4):
            node = node and (node.next_sibling if follows else node.previous_sibling)
            if isinstance(node, Element) and (self._places.standing(node.handle)[0] is not None or holds_fields(node)):
                break
            if isinstance(node, Element | Text) and (text := self._text(node.data if isinstance(node, Text) else node)):
                return text
        return ""

    def _all_around(self, element: Element) -> Iterator[str]:
        child, may_be_card = element, True
        for parent in element.ancestors():
            tag = parent.local_name
            if tag == "html":
                return
            if tag == "tr":
                yield from self._cells(parent, child)
            elif tag == "details" and child.local_name != "summary":
                yield next(
                    (self._text(each) for each in self._first_children(parent) if each.local_name == "summary"), ""
                )
            elif tag == "fieldset" or parent.attr("aria-label") or parent.attr("aria-labelledby"):
                yield self._group_name(parent)
            may_be_card = may_be_card and self._fits_a_card(parent)
            heading = self._heading_for(parent, child, (may_be_card and tag not in _LISTS) or tag in _TITLED)
            if heading is not None:
                yield self._text(heading)
            if may_be_card and tag not in _LISTS:
                yield self._lead(parent, child)
            child = parent

    def _group_name(self, group: Element) -> str:
        namer, reads = self._namer, self._namer.reads
        if group not in self._group_names:
            namer.reads = [group.handle] if group.local_name == "fieldset" else []
            self._group_names[group] = namer.name(group, from_content=False)[0], namer.reads
        name, its_reads = self._group_names[group]
        reads += its_reads
        namer.reads = reads
        return name

    def _cells(self, row: Element, own: Element) -> Iterator[str]:
        self._namer.reads.append(row.handle)
        cells = self._first_children(row)
        others = sorted((cell for cell in cells if cell is not own), key=lambda cell: cell.local_name != "th")
        texts = filter(None, map(self._text, others))
        yield next(texts, "")
        table = next((each for each in islice(row.ancestors(), 2) if each.local_name == "table"), None)
        top = None if table is None else self._top_row(table)
        if top is not None and top is not row and own in cells:
            headers = self._first_children(top)
            header = headers[cells.index(own)] if len(headers) == len(cells) else None
            yield self._text(header) if header is not None and header.local_name == "th" else ""
        yield from islice(texts, 2)

    def _top_row(self, table: Element) -> Element | None:
        self._namer.reads.append(table.handle)
        if table not in self._top_rows:
            self._top_rows[table] = _ROWS.first(table)
        return self._top_rows[table]

    def _heading_for(self, parent: Element, child: Element, may_be_inside: bool) -> Element | None:
        self._namer.reads.append(ANY_HEADING)
        if parent not in self._first_headings:
            self._first_headings[parent] = first = next(filter(self._places.shows, HEADINGS.elements(parent)), None)
            latest = None
            for each in self._reading.children(parent) if first else ():
                latest = each if each.local_name in HEADING_TAGS and self._places.shows(each) else latest
                self._headings_above[each] = latest
        return self._headings_above.get(child) or (self._first_headings[parent] if may_be_inside else None)

    def _fits_a_card(self, element: Element) -> bool:
        if element not in self._is_card:
            self._is_card[element] = len(element.text_content) <= _CARD_LENGTH
        if self._is_card[element]:
            self._namer.reads.append(element.handle)
        return self._is_card[element]

    def _lead(self, card: Element, own: Element) -> str:
        """The first thing that a card says. Of links, only a list item's can be its subject."""
        for child in self._reading.parts(card)[:_FIRST_CHILDREN]:
            kind = self._places.standing(child.handle)[0] if isinstance(child, Element) else None
            is_subject = kind is None or kind.role == "display" or (kind.role == "nav" and card.local_name == "li")
            if (
                child is not own
                and is_subject
                and not isinstance(child, LabelElement | FieldSetElement)
                and any(map(str.isalnum, text := self._text(child)))
            ):
                return text
        return ""

    def _first_children(self, parent: Element) -> list[Element]:
        return [part for part in self._reading.parts(parent)[:_FIRST_CHILDREN] if not isinstance(part, str)]

    def _text(self, node: str | Element) -> str:
        if isinstance(node, str):
            return tidy(node)
        self._namer.reads.append(node.handle)
        if node not in self._texts:
            self._texts[node] = self._namer.text(node) if self._places.shows(node) else ""
        return self._texts[node]
