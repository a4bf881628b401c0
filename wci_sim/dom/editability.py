"""Which elements `contenteditable` lets a person edit."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from wci_sim.dom.node import Node
from wci_sim.dom.text import ascii_lower

if TYPE_CHECKING:
    from wci_sim.dom.element import Element

_EDITABLE = {"": True, "true": True, "plaintext-only": True, "false": False}


def is_editable(element: Element) -> bool:
    states = map(_editable_state, element.inclusive_ancestors())
    return next((state for state in states if state is not None), False)


def editing_host(node: Node) -> Element | None:
    """The outermost of the editable elements around a node, itself included."""
    host = None
    for element in cast("Element", node).inclusive_ancestors() if node.node_type == 1 else node.ancestors():
        if element.attr("contenteditable") is not None:
            if (state := _editable_state(element)) is False:
                break
            host = element if state else host
    return host


def is_editing_host(element: Element) -> bool:
    parent = element.parent_element
    return bool(_editable_state(element)) and not (parent is not None and is_editable(parent))


def _editable_state(element: Element) -> bool | None:
    declared = element.attr("contenteditable")
    return None if declared is None or not element.is_html else _EDITABLE.get(ascii_lower(declared))
