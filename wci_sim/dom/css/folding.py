"""Folding parsed subtrees into text, styled on the way down, without making their elements."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from wci_sim.dom.css.computed import Style
from wci_sim.dom.native import NativeElement, Text
from wci_sim.dom.node import STATE_CHANGED
from wci_sim.dom.walks import ElementKey

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.element import Element

Finish = Callable[[Any, str, Style, str], str]
"""From an element's key, which is also its `Reader`, its tag, its style and the text of its content, to its text."""


class Folder(NamedTuple):
    """How elements become text."""

    by_tag: Mapping[str, Finish]
    otherwise: Finish
    """Unless white space is kept, an inline element is only its content, and a block that with an `edge` around."""
    edge: str
    wanted: Container[ElementKey]
    """These, and any but an `a` that has a cursor of its own, are made into elements for `enter` and `leave`."""
    enter: Callable[[Element, Style], bool]
    """Tells whether to read the element's content."""
    leave: Callable[[Element, Style, str], str]


class Folding:
    """Valid until the page changes."""

    def __init__(self, document: Document, kept: Iterable[Element], folder: Folder) -> None:
        """The `kept` elements are never folded."""
        self._document, self._styles, self._folder = document, document.styles, folder
        self._kept = {around.key for each in kept for around in each.flat_lineage()}
        self._declared = self._styles.declared()

    def parts(self, element: Element) -> Iterator[str | Element]:
        """As `Element.flat_parts`, with text only where it shows, and what can be folded as its text."""
        shows_text = self._styles.of(element).shows_text
        if element._source is None or element._drift > STATE_CHANGED or self._document.has_shadow_trees:
            yield from (part for part in element.flat_parts() if shows_text or not isinstance(part, str))
            return
        context, run = self._styles.of(element), list[object]()
        for node in element._source:
            if node in self._kept:
                yield self._fold(run, context)
                yield self._document.element_for(node)
                run = []
            else:
                run.append(node)
        yield self._fold(run, context)

    def _fold(self, nodes: Iterable[Any], around: Style) -> str:
        """It recurses, since the parser nests elements only so deep."""
        text, declared, folder = "", self._declared, self._folder
        for node in nodes:
            if type(node) is Text:
                if around.shows_text:
                    text += node.data
            elif type(node) is NativeElement:
                tag = node.tag
                style = around.children[declared.get(node) or tag]
                if not style.is_rendered:
                    continue
                if node in folder.wanted or (style.cursor != around.cursor and tag != "a"):
                    element = self._document.element_for(node)
                    text += folder.leave(
                        element, style, self._fold(node, style) if folder.enter(element, style) else ""
                    )
                elif tag in folder.by_tag:
                    text += folder.by_tag[tag](node, tag, style, self._fold(node, style))
                elif style.display == "inline":
                    content = self._fold(node, style)
                    is_plain = style.white_space == "collapse" or (content.isprintable() and "  " not in content)
                    text += content if is_plain else folder.otherwise(node, tag, style, content)
                elif style.is_block and style.white_space == "collapse":
                    text += f"{folder.edge}{self._fold(node, style)}{folder.edge}"
                else:
                    text += folder.otherwise(node, tag, style, self._fold(node, style))
        return text
