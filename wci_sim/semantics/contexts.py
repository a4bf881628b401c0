"""Telling apart controls that share a name, by what labels or contains each: its row, legend, card or heading."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import islice

from wci_sim.dom import Element, FieldSetElement, LabelElement, Node, Search, Text
from wci_sim.semantics.kinds import HEADINGS, holds_fields
from wci_sim.semantics.names import Namer, tidy
from wci_sim.semantics.places import Places
from wci_sim.semantics.states import link_state

ANY_HEADING = ("heading",)
"""Read by whatever would be told apart differently if a heading came or went."""

_CARD_LENGTH = 600
_FIRST_CHILDREN = 40
_TRIED_CONTEXTS = 5
_NEAR = 3
_LABEL_LENGTH = 60
_WRAPPERS = ("div", "label", "span")
_AROUND_A_HEADING = 20
"""How much more text an element may hold and still be only its heading's wrapper."""
_ROWS = Search.for_tags("tr")
_CONTROLS = Search("a,button,input,select,textarea,summary,[role],[onclick]")
# In these, what comes first is no more the subject than what comes second.
_LISTS = frozenset(("body", "ol", "table", "tbody", "tr", "ul"))
_SELF_CONTAINED = frozenset(("article", "aside", "dialog", "footer", "form", "li", "nav", "section", "tr"))
# What lies before these in the page says nothing of what is in them.
_APART_FROM_THE_FLOW = frozenset(("dialog", "footer", "header", "nav", "sidebar"))
_COMMANDS = re.compile("(?i)edit|view|show|open|details|delete|remove|cancel|close|back|copy|download|reply|more")
_A_WORD = re.compile(r"(?<![\w-])[^\W\d_]{2,}(?![\w-]*\d)")


class Contexts:
    """Valid until the page changes."""

    def __init__(self, namer: Namer, places: Places, mask: Callable[[str], str]) -> None:
        self._mask = mask
        self._namer = namer
        self._places = places
        self._texts: dict[Element, str] = {}
        self._group_names: dict[Element, tuple[str, list[Hashable]]] = {}
        self._top_rows: dict[Element, Element | None] = {}
        self._control_names: dict[Element, dict[Element, str] | None] = {}
        self._headings: dict[Element, dict[Element, list[Element]]] = {}
        self._headed_above: dict[Element, Element | None] = {}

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
        for parent in radio.flat_ancestors():
            if parent.local_name == "fieldset" or parent.attr("role") in ("radiogroup", "group"):
                return self._group_name(parent)
        return ""

    def beside(self, element: Element, *, follows: bool) -> str:
        """The text just before or after a field or its wrappers, which often is its label in all but markup."""
        for wrapper in islice(element.flat_ancestors(), _NEAR):
            self._namer.reads.append(wrapper.key)
            if wrapper.local_name not in _WRAPPERS or self._text(wrapper) or len(self._controls(wrapper)) > 1:
                break
            if 0 < len(text := self._next_to(wrapper, follows)) <= _LABEL_LENGTH:
                return text
        return self._next_to(element, follows)

    def _next_to(self, element: Element, follows: bool) -> str:
        node: Node | None = element
        if element.parent_element is not None:
            self._namer.reads.append(element.parent_element.key)
        for _ in range(4):
            node = node and (node.next_sibling if follows else node.previous_sibling)
            if isinstance(node, Element) and (self._places.of(node)[0] is not None or holds_fields(node)):
                break
            if isinstance(node, Element | Text) and (text := self._text(node.data if isinstance(node, Text) else node)):
                return text
        return ""

    def column_of(self, field: Element) -> str:
        """The header of the column that a field is in."""
        for cell in islice(field.flat_ancestors(), _NEAR + 1):
            if cell.local_name == "td" and (row := cell.parent_element) is not None:
                self._namer.reads.append(row.key)
                return self._column_header(row, _first_children(row), cell)
        return ""

    def title(self, container: Element) -> str:
        """The first heading in an element, unless it heads something that stands on its own in there."""
        firsts = (headings[0] for headings in self._headings_in(container).values())
        return next((self._text(each) for each in firsts if not self._is_enclosed(each, container)), "")

    def _all_around(self, element: Element) -> Iterator[str]:
        child, may_be_card = element, True
        for distance, parent in enumerate(element.flat_ancestors()):
            # Either tells when its headings have changed. This picks the one that does so less often in vain.
            self._namer.reads.append(parent.key if distance < _NEAR else ANY_HEADING)
            tag, kind = parent.local_name, self._places.of(parent)[0]
            if tag == "html":
                return
            if tag == "tr":
                yield from self._cells(parent, child)
            elif tag == "details" and child.local_name != "summary":
                summaries = (each for each in _first_children(parent) if each.local_name == "summary")
                yield next(map(self._text, summaries), "")
            elif tag == "fieldset" or parent.attr("aria-label") or parent.attr("aria-labelledby"):
                yield self._group_name(parent)
            yield (heading := self._heading_above(parent, child))
            may_be_card = may_be_card and self._is_card_of(parent, element)
            is_card, is_apart = (
                may_be_card and tag not in _LISTS,
                kind is not None and kind.noun in _APART_FROM_THE_FLOW,
            )
            if not heading and (is_card or is_apart or tag in _SELF_CONTAINED):
                yield self._card_title(parent, child, is_card)
            if kind is not None and is_apart:
                yield kind.noun
                return
            if is_card:
                yield self._lead(parent, child)
            child = parent

    def _group_name(self, group: Element) -> str:
        namer, reads = self._namer, self._namer.reads
        if group not in self._group_names:
            namer.reads = [group.key] if group.local_name == "fieldset" else []
            self._group_names[group] = namer.name(group, from_content=False)[0], namer.reads
        name, its_reads = self._group_names[group]
        reads += its_reads
        namer.reads = reads
        return name

    def _cells(self, row: Element, own: Element) -> Iterator[str]:
        """A cell with words in it tells more than a number, a date or a code."""
        self._namer.reads.append(row.key)
        if self._heads_columns(row, cells := _first_children(row)):
            return
        said = [(cell, text) for cell in cells if cell is not own and (text := self._subject(cell, cells, own))]
        said.sort(key=lambda each: (not _A_WORD.search(each[1]), each[0].local_name != "th"))
        texts = [text for _, text in said[:3]]
        yield from texts[:1]
        yield self._column_header(row, cells, own)  # Only now, or each row would depend on its whole table.
        yield from texts[1:]

    def _heads_columns(self, row: Element, cells: list[Element]) -> bool:
        """One column's header says nothing of the next."""
        return getattr(row.flat_parent, "local_name", "") == "thead" or all(cell.local_name == "th" for cell in cells)

    def _column_header(self, row: Element, cells: list[Element], own: Element) -> str:
        table = next((each for each in islice(row.ancestors(), 2) if each.local_name == "table"), None)
        top = None if table is None else self._top_row(table)
        headers = _first_children(top) if top is not None and top is not row and own in cells else []
        header = headers[cells.index(own)] if len(headers) == len(cells) else None
        return self._text(header) if header is not None and header.local_name == "th" else ""

    def _top_row(self, table: Element) -> Element | None:
        if table not in self._top_rows:
            self._top_rows[table] = _ROWS.first(table)
        head = (top := self._top_rows[table]) and top.parent_element
        # A change in the body of a table that has a head leaves its other rows alone.
        self._namer.reads.append(head.key if head and head.local_name == "thead" else table.key)
        return top

    def _headings_in(self, parent: Element) -> dict[Element, list[Element]]:
        """The children that are or hold shown headings, each with those."""
        if parent not in self._headings:
            found = self._headings[parent] = {}
            for heading in filter(self._places.shows, HEADINGS.flat(parent)):
                child = heading
                while (above := child.flat_parent) is not parent and above is not None:
                    child = above
                found.setdefault(child, []).append(heading)
            latest = None
            for part in parent.flat_parts() if found else ():
                if not isinstance(part, str):
                    self._headed_above[part], latest = latest, part if part in found else latest
        return self._headings[parent]

    def _heading_above(self, parent: Element, child: Element) -> str:
        """The heading that the child stands under. One inside an earlier sibling heads only that sibling."""
        headings = self._headings_in(parent)
        if not headings or (sibling := self._headed_above.get(child)) is None:
            return ""
        heading = headings[sibling][0]
        text = self._text(heading)
        if heading is sibling:
            return text
        is_wrapper = (
            not self._is_enclosed(heading, parent) and len(headings[sibling]) == 1 and not self._controls(sibling)
        )
        return text if is_wrapper and len(self._text(sibling)) <= len(text) + _AROUND_A_HEADING else ""

    def _card_title(self, card: Element, own: Element, is_small: bool) -> str:
        """In a large container, a heading is its title only if it is the one that comes before the control."""
        headings = self._headings_in(card)
        first = next(iter(headings), None)
        if (
            first is None
            or first is own
            or (len(headings) > 1 if is_small else self._headed_above.get(own) is not first)
        ):
            return ""
        heading, *others = headings[first]
        return "" if (others and not is_small) or self._is_enclosed(heading, card) else self._text(heading)

    def _is_enclosed(self, heading: Element, container: Element) -> bool:
        for each in heading.flat_ancestors():
            if each is container:
                break
            kind = self._places.of(each)[0]
            if each.local_name in _SELF_CONTAINED or (kind is not None and kind.role == "landmark"):
                return True
        return False

    def _is_card_of(self, element: Element, control: Element) -> bool:
        """Whether the element is small, and holds no namesake of the control for its text to be about."""
        if element not in self._control_names:
            is_small = element.local_name != "body" and len(element.text_content) <= _CARD_LENGTH
            controls = self._controls(element) if is_small else []
            is_small = is_small and len(controls) <= _FIRST_CHILDREN
            rivals = controls if len(controls) > 1 else ()
            self._control_names[element] = {each: self._name(each) for each in rivals} if is_small else None
        if (names := self._control_names[element]) is None:
            return False
        self._namer.reads.append(element.key)
        own, href = names.get(control), control.attr("href")
        return not any(
            name == own and each is not control and (not href or each.attr("href") != href)
            for each, name in names.items()
        )

    def _lead(self, card: Element, own: Element) -> str:
        """The first thing that a card says."""
        parts = card.flat_parts()[:_FIRST_CHILDREN]
        for part in parts:
            if part is own or isinstance(part, LabelElement | FieldSetElement):
                continue
            if isinstance(part, str):
                text = self._text(part)
            elif part.local_name in _SELF_CONTAINED or part.local_name in _LISTS:
                continue
            elif card.local_name in ("li", "article"):
                text = self._subject(part, parts, own)
            else:
                text = "" if self._controls(part) else self._text(part)
            if any(map(str.isalnum, text)):
                return text
        return ""

    def _subject(self, element: Element, siblings: Sequence[object], own: Element) -> str:
        """What a cell or a part of an item says. Of controls, only a first link that leads somewhere can be that."""
        controls = self._controls(element)
        if not controls:
            return self._text(element)
        kind, href = self._places.of(controls[0])[0], controls[0].attr("href")
        comes_first = own not in siblings or siblings.index(element) < siblings.index(own)
        if kind is not None and kind.role == "nav" and link_state(href) and comes_first:
            text = self._text(controls[0])
            return "" if _COMMANDS.fullmatch(text) else text
        return "" if any(self._text(each) for each in controls if each.local_name == "a") else self._text(element)

    def _controls(self, element: Element) -> list[Element]:
        self._namer.reads.append(element.key)
        return list(filter(self._is_control, _CONTROLS.flat_inclusive(element)))

    def _is_control(self, element: Element) -> bool:
        kind = self._places.of(element)[0]
        return kind is not None and kind.action is not None and kind.role != "landmark"

    def _name(self, control: Element) -> str:
        reads, self._namer.reads = self._namer.reads, []
        read = self._places.read.get(control.key)
        name = self._namer.name(control, from_content=True, content=(read and read.content) or None)[0].lower()
        self._namer.reads = reads
        return name

    def _text(self, node: str | Element) -> str:
        if isinstance(node, str):
            return self._mask(tidy(node))
        self._namer.reads.append(node.key)
        if node not in self._texts:
            self._texts[node] = self._namer.text(node) if self._places.shows(node) else ""
        return self._texts[node]


def _first_children(parent: Element) -> list[Element]:
    return parent.flat_child_elements()[:_FIRST_CHILDREN]
