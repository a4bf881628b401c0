"""Nodes back to markup: https://html.spec.whatwg.org/multipage/parsing.html#serialising-html-fragments"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from wci_sim.dom.node import Comment, DocumentType, Node, ProcessingInstruction, Text

if TYPE_CHECKING:
    from wci_sim.dom.element import Element

VOID = frozenset(
    ("area", "base", "basefont", "bgsound", "br", "col", "embed", "frame", "hr", "img", "input", "keygen", "link")
) | {"meta", "param", "source", "track", "wbr"}
_RAW_TEXT = frozenset(("iframe", "noembed", "noframes", "noscript", "plaintext", "script", "style", "xmp"))


def serialize_node(node: Node) -> str:
    return _serialize([node])


def serialize_children(node: Node) -> str:
    return _serialize(node._markup_parent()._child_list())


def _serialize(nodes: Sequence[Node]) -> str:
    parts = []
    pending: list[Node | str] = list(reversed(nodes))
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            parts.append(node)
        elif node.node_type == Node.ELEMENT_NODE:
            element = cast("Element", node)
            parts.append(_start_tag(element))
            if not (element.is_html and element.local_name in VOID):
                pending.append(f"</{element.qualified_name}>")
                pending.extend(reversed(element._markup_parent()._child_list()))
        else:
            parts.append(_leaf(node))
    return "".join(parts)


def _start_tag(element: Element) -> str:
    attributes = [f' {name}="{_escape_value(value)}"' for name, value in element.attributes.items()]
    return f"<{element.qualified_name}{''.join(attributes)}>"


def _leaf(node: Node) -> str:
    match node:
        case Text():
            parent = node.parent_element
            is_raw = parent is not None and parent.is_html and parent.local_name in _RAW_TEXT
            return node.data if is_raw else _escape(node.data)
        case Comment():
            return f"<!--{node.data}-->"
        case ProcessingInstruction():
            return f"<?{node.target} {node.data}?>"
    return f"<!DOCTYPE {cast('DocumentType', node).name}>"


def _escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("\xa0", "&nbsp;").replace("<", "&lt;").replace(">", "&gt;")


def _escape_value(text: str) -> str:
    return _escape(text).replace('"', "&quot;")
