"""Whether an element is editable, and its text direction."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from wci_sim.dom.node import Node, Text
from wci_sim.dom.syntax.direction import text_direction
from wci_sim.dom.text import ascii_lower

if TYPE_CHECKING:
    from wci_sim.dom.element import Element

_EDITABLE = {"": True, "true": True, "plaintext-only": True, "false": False}
_OWN_DIRECTION = frozenset(("bdi", "script", "style", "textarea"))


def is_editable(element: Element) -> bool:
    states = map(_editable_state, element.inclusive_ancestors())
    return next((state for state in states if state is not None), False)


def editing_host(node: Node) -> Element | None:
    """The outermost of the editable elements around a node, itself included."""
    host = None
    for element in cast("Element", node).inclusive_ancestors() if node.node_type == 1 else node.ancestors():
        if (state := _editable_state(element)) is False:
            break
        host = element if state else host
    return host


def is_editing_host(element: Element) -> bool:
    parent = element.parent_element
    return bool(_editable_state(element)) and not (parent is not None and is_editable(parent))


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


def _editable_state(element: Element) -> bool | None:
    declared = element.attr("contenteditable")
    return None if declared is None or not element.is_html else _EDITABLE.get(ascii_lower(declared))
