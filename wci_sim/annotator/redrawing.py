"""Knowing a node again when a script has thrown its element away and drawn another."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import islice

from wci_sim.dom import Document, Element
from wci_sim.reading import Block
from wci_sim.semantics.guesses import has_letter

_ROWS = frozenset(("article", "li", "tr"))
_CELLS = frozenset(("td", "th"))
_CONTROLS = frozenset(("button", "option", "script", "select", "style", "textarea"))
_INSPECTED_ANCESTORS = 6
_INSPECTED_PARTS = 40


def redrawn(
    document: Document, removed: list[Block], added: list[Block], namesakes_of: Callable[[Block], Iterable[Block]]
) -> Iterator[tuple[Block, Block]]:
    """Each removed node with the added one that says the same in the same row or card, where there is just one."""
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
            yield old[0], new[0]
            continue
        old_leads = [_lead(document.element_for(each.key)) for each in old]
        by_lead, leads = dict(zip(old_leads, old, strict=True)), Counter(old_leads)
        new_leads = [_lead(document.element_for(each.key)) for each in filter(None, [*new, other])]
        rivals = Counter(new_leads)
        for lead, block in zip(new_leads, new, strict=False):
            if lead and leads[lead] == rivals[lead] == 1:
                yield by_lead[lead], block


def _looks(block: Block) -> Hashable:
    return block.tag, block.name, block.attr("href"), block.attr("id")


def _lead(control: Element) -> str:
    """The first words around a control. Unlike its contexts, they can be read from a row that has left the page."""
    for around in islice(control.flat_ancestors(), _INSPECTED_ANCESTORS):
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
        elif part is not control and part.local_name not in _CONTROLS and (with_links or part.local_name != "a"):
            pending += part.flat_parts()[::-1]
