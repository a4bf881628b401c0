"""An element's text as it would be shown: https://html.spec.whatwg.org/multipage/dom.html#the-innertext-idl-attribute"""

import re
from collections.abc import Iterator

from wci_sim.dom.css.computed import Style
from wci_sim.dom.element import Element
from wci_sim.dom.node import Node, Text
from wci_sim.dom.text import normalize_newlines

# Marks in the collected text, as characters that well-formed text cannot hold.
_SOFT_SPACE, _LINE, _PARAGRAPH = "\ud800", "\ud801", "\ud802"
_WHITESPACE = re.compile("[ \t\n\r]+")
_SPACE_AT_EDGE = re.compile(f"(?<![^\n\t{_LINE}{_PARAGRAPH}]){_SOFT_SPACE}|{_SOFT_SPACE}(?![^\n\t{_LINE}{_PARAGRAPH}])")
_BREAKS = re.compile(f"[{_LINE}{_PARAGRAPH}]+")


def inner_text(element: Element) -> str:
    style_of = element.owner_document.styles.of
    if not style_of(element).is_rendered:
        # Chromium: what is merely folded away, as in a closed `details`, has no text.
        around = list(map(style_of, element.flat_lineage()))
        is_skipped = any(each.is_rendered and not each.shows_children for each in around)
        is_gone = not is_skipped and any(each.display == "none" for each in around)
        return element.text_content if is_gone or not element.is_connected else ""
    text = _SPACE_AT_EDGE.sub("", re.sub(f"{_SOFT_SPACE}+", _SOFT_SPACE, "".join(_pieces(element))))
    text = _BREAKS.sub(lambda marks: "\n\n" if _PARAGRAPH in marks[0] else "\n", text.strip(_LINE + _PARAGRAPH))
    return text.replace(_SOFT_SPACE, " ")


def set_inner_text(element: Element, text: str) -> None:
    pieces = filter(None, re.split("(\n)", normalize_newlines(text)))
    element.replace_children(
        *(element.owner_document.create_element("br") if each == "\n" else each for each in pieces)
    )


def _pieces(root: Element) -> Iterator[str]:
    """Shadow trees add nothing, although they decide which of their hosts' children show."""
    style_of = root.owner_document.styles.of
    pending = _content(root)
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            yield node
        elif isinstance(node, Text):
            if not node.is_left_out and (style := style_of(node.flat_parent or root)).shows_text:
                yield _spaced(node.data, style.white_space)
        elif isinstance(node, Element) and (style := style_of(node)).is_rendered:
            start, end = _edges(node, style) if style.is_visible else ("", "")
            yield start
            pending += (end, *_content(node))


def _content(element: Element) -> list[Node | str]:
    """Last first."""
    if element.local_name == "select":
        return [f"{_LINE}{option.text_content}{_LINE}" for option in reversed(element.query_selector_all("option"))]
    return [*reversed(element.child_nodes)]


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
