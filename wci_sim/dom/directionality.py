"""Whether an element's text runs left to right, or right to left."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from wci_sim.dom.node import Node, Text
from wci_sim.dom.syntax.direction import text_direction
from wci_sim.dom.text import ascii_lower

if TYPE_CHECKING:
    from wci_sim.dom.element import Element

_OWN_DIRECTION = frozenset(("bdi", "script", "style", "textarea"))


def direction(element: Element) -> str:
    """https://html.spec.whatwg.org/multipage/dom.html#the-directionality"""
    for node in element.inclusive_ancestors():
        declared = _declared_direction(node)
        if declared == "auto" or (declared is None and node.local_name == "bdi"):
            return _auto_direction(node) or "ltr"
        if declared is not None:
            return declared
    return "ltr"


def _auto_direction(element: Element) -> str | None:
    if (text := element._auto_direction_text()) is not None:
        return text_direction(text)
    pending = element.child_nodes[::-1]
    while pending:
        node = pending.pop()
        if isinstance(node, Text) and (found := text_direction(node.data)):
            return found
        if node.node_type == Node.ELEMENT_NODE:
            child = cast("Element", node)
            if child.local_name not in _OWN_DIRECTION and _declared_direction(child) is None:
                pending.extend(reversed(child._child_list()))
    return None


def _declared_direction(element: Element) -> str | None:
    declared = ascii_lower(element.attr("dir") or "")
    return declared if declared in ("ltr", "rtl", "auto") else None
