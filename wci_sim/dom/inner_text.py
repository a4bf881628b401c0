"""An element's text as it would be shown: https://html.spec.whatwg.org/multipage/dom.html#the-innertext-idl-attribute"""

import re
from collections.abc import Iterator

from wci_sim.dom.css.computed import Style
from wci_sim.dom.element import Element
from wci_sim.dom.text import normalize_newlines

# Marks in the collected text, as characters that well-formed text cannot hold.
_SOFT_SPACE, _LINE, _PARAGRAPH = "\ud800", "\ud801", "\ud802"
_WHITESPACE = re.compile("[ \t\n\r]+")
_SPACE_AT_EDGE = re.compile(f"(?<![^\n\t{_LINE}{_PARAGRAPH}]){_SOFT_SPACE}|{_SOFT_SPACE}(?![^\n\t{_LINE}{_PARAGRAPH}])")
_BREAKS = re.compile(f"[{_LINE}{_PARAGRAPH}]+")


def inner_text(element: Element) -> str:
    if not element.owner_document.styles.of(element).is_rendered:
        return element.text_content
    text = _SPACE_AT_EDGE.sub("", re.sub(f"{_SOFT_SPACE}+", _SOFT_SPACE, "".join(_pieces(element))))
    text = _BREAKS.sub(lambda marks: "\n\n" if _PARAGRAPH in marks[0] else "\n", text.strip(_LINE + _PARAGRAPH))
    return text.replace(_SOFT_SPACE, " ")


def set_inner_text(element: Element, text: str) -> None:
    pieces = filter(None, re.split("(\n)", normalize_newlines(text)))
    element.replace_children(
        *(element.owner_document.create_element("br") if each == "\n" else each for each in pieces)
    )


def _pieces(root: Element) -> Iterator[str]:
    style_of = root.owner_document.styles.of
    pending = _content(root, style_of(root))
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            yield node
        elif (style := style_of(node)).is_rendered:
            start, end = _edges(node, style) if style.is_visible else ("", "")
            yield start
            pending += (end, *_content(node, style))


def _content(element: Element, style: Style) -> list[str | Element]:
    """Last first."""
    if element.local_name == "select":
        return [f"{_LINE}{option.text_content}{_LINE}" for option in reversed(element.query_selector_all("option"))]
    parts = [part for part in reversed(element.flat_parts()) if style.shows_text or not isinstance(part, str)]
    return [_spaced(part, style.white_space) if isinstance(part, str) else part for part in parts]


def _spaced(text: str, white_space: str) -> str:
    if white_space == "preserve":
        return text
    lines = text.split("\n") if white_space == "preserve-breaks" else [text]
    return "\n".join(_WHITESPACE.sub(_SOFT_SPACE, line) for line in lines)


def _edges(element: Element, style: Style) -> tuple[str, str]:
    if element.local_name == "br":
        return "\n", ""
    if style.display == "table-cell":
        return "", "" if element.next_element_sibling is None else "\t"
    edge = _PARAGRAPH if element.local_name == "p" else _LINE if style.is_block else ""
    return edge, edge
