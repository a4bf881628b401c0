"""Knowing a node again when a script has thrown its element away and drawn another."""

import re
from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from wci_sim.dom import Document, Element
from wci_sim.reading import Block
from wci_sim.semantics.guesses import has_letter

_ROWS = frozenset(("article", "li", "tr"))
_CELLS = frozenset(("td", "th"))
_CONTROLS = frozenset(("button", "option", "script", "select", "style", "textarea"))
_INSPECTED_ANCESTORS = 6
_INSPECTED_PARTS = 40
_NUMBER = re.compile(r"\d+")


class Redrawn(NamedTuple):
    before: Block
    after: Block
    row_depth: int
    """How many of its ancestors held none of its namesakes. Zero if it has none."""


def redrawn(
    document: Document, removed: list[Block], added: list[Block], namesakes_of: Callable[[Block], Iterable[Block]]
) -> Iterator[Redrawn]:
    """Each removed node with the added one that says the same after the same first words, where there is just one."""
    alike: dict[Hashable, tuple[list[Block], list[Block]]] = {}
    for block in removed:
        alike.setdefault(_looks(block), ([], []))[0].append(block)
    for block in added:
        if (both := alike.get(_looks(block))) is not None:
            both[1].append(block)
    for old, new in alike.values():
        if not new:
            continue
        fresh = set(new)
        other = next((each for each in namesakes_of(new[0]) if each not in fresh), None)
        if len(old) == len(new) == 1 and other is None:
            yield Redrawn(old[0], new[0], 0)
            continue
        old_leads = [_lead(document.element_for(each.key)) for each in old]
        by_lead, leads = dict(zip(old_leads, old, strict=True)), Counter(old_leads)
        new_leads = [_lead(document.element_for(each.key)) for each in filter(None, [*new, other])]
        rivals = Counter(new_leads)
        around = {each.key: _ancestors(document.element_for(each.key)) for each in old}
        holders = Counter(each for ancestors in around.values() for each in ancestors)
        for lead, block in zip(new_leads, new, strict=False):
            if lead and leads[lead] == rivals[lead] == 1:
                yield Redrawn(by_lead[lead], block, sum(holders[each] == 1 for each in around[by_lead[lead].key]))


def is_in_same_row(document: Document, pair: Redrawn, acted_in: Container[Element]) -> bool:
    """Two rows may begin alike, so all that they say counts. Only the one acted in may have other figures."""
    old, new = document.element_for(pair.before.key), document.element_for(pair.after.key)
    old_ancestors, new_ancestors = _ancestors(old), _ancestors(new)
    rows = (depth for depth, each in enumerate(new_ancestors, 1) if _is_row(each) and _says(each, new))
    if not (depth := pair.row_depth or next(rows, 0)):
        return not (lead := _lead(old)) or _NUMBER.sub("", lead) == _NUMBER.sub("", _lead(new))
    if depth > min(len(old_ancestors), len(new_ancestors)):
        return False
    said, says = _says(row := old_ancestors[depth - 1], old), _says(new_ancestors[depth - 1], new)
    return _without_figures(said) == _without_figures(says) if row in acted_in else said == says


def row_words(control: Element) -> str:
    return _lead(control) if any(map(_is_row, _ancestors(control))) else ""


def _ancestors(control: Element) -> list[Element]:
    return list(islice(control.flat_ancestors(), _INSPECTED_ANCESTORS))


def _is_row(element: Element) -> bool:
    return element.local_name in _ROWS or element.attr("role") in ("listitem", "row")


def _says(row: Element, control: Element) -> list[str]:
    return list(islice(filter(None, map(str.strip, _texts(row, control, with_links=True))), _INSPECTED_PARTS))


def _without_figures(texts: list[str]) -> list[str]:
    """A number in or before the first words names the row."""
    kept = sum(1 for _ in takewhile(lambda text: not has_letter(text), texts)) + 1
    return texts[:kept] + [_NUMBER.sub("", text) for text in texts[kept:]]


def _looks(block: Block) -> Hashable:
    return block.tag, block.name, block.attr("href"), block.attr("id")


def _lead(control: Element) -> str:
    """The first words around a control. Unlike its contexts, they can be read from a row that has left the page."""
    for around in _ancestors(control):
        if around.local_name not in _CELLS:
            texts = _texts(around, control, with_links=around.local_name in _ROWS)
            if text := next(filter(has_letter, islice(texts, _INSPECTED_PARTS)), ""):
                return text.strip()
    return ""


def _texts(root: Element, control: Element, *, with_links: bool) -> Iterator[str]:
    pending = root.flat_parts()[::-1]
    while pending:
        if isinstance(part := pending.pop(), str):
            yield part
        elif part.local_name == "input" and part.attr("type") in (None, "text"):
            yield part.attr("value") or ""
        elif part is not control and part.local_name not in _CONTROLS and (with_links or part.local_name != "a"):
            pending += part.flat_parts()[::-1]
