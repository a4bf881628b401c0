"""An element's text as it would be shown: https://html.spec.whatwg.org/multipage/dom.html#the-innertext-idl-attribute"""

import re
from collections.abc import Iterator

from wci_sim.dom import rendering
from wci_sim.dom.element import Element
from wci_sim.dom.node import Node, Text
from wci_sim.dom.style import display_of
from wci_sim.dom.text import normalize_newlines

# Marks in the collected text, as characters that well-formed text cannot hold.
_SOFT_SPACE, _LINE, _PARAGRAPH = "\ud800", "\ud801", "\ud802"
_WHITESPACE = re.compile("[ \t\n\r]+")
_SPACE_AT_EDGE = re.compile(f"(?<![^\n\t{_LINE}{_PARAGRAPH}]){_SOFT_SPACE}|{_SOFT_SPACE}(?![^\n\t{_LINE}{_PARAGRAPH}])")
_BREAKS = re.compile(f"[{_LINE}{_PARAGRAPH}]+")
_BLOCKS = frozenset(("block", "flex", "grid", "list-item", "table", "table-caption", "table-row"))


def inner_text(element: Element) -> str:
    if not element.check_visibility():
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
    pending: list[Node | str] = [*reversed(root.child_nodes)]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            yield node
        elif isinstance(node, Text):
            is_verbatim = any(each.local_name == "pre" for each in node.ancestors())
            yield node.data if is_verbatim else _WHITESPACE.sub(_SOFT_SPACE, node.data)
        elif isinstance(node, Element) and rendering.shows_child(node.parent_element or root, node):
            display = display_of(node)
            if display != "none" and node.local_name != "textarea":
                edge = _PARAGRAPH if node.local_name == "p" else _LINE if display in _BLOCKS else ""
                is_inner_cell = display == "table-cell" and node.next_element_sibling is not None
                yield "\n" if node.local_name == "br" else edge
                pending += ("\t" if is_inner_cell else edge, *reversed(node.child_nodes))
