"""What can be told without layout or style sheets: whether an element shows, is editable, and its text direction."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from wci_sim.dom import popovers
from wci_sim.dom.node import Node, Text
from wci_sim.dom.syntax.direction import text_direction
from wci_sim.dom.syntax.styles import inline_style
from wci_sim.dom.text import ascii_lower

if TYPE_CHECKING:
    from wci_sim.dom.element import Element

APPEARANCE_ATTRIBUTES = frozenset(
    ("contenteditable", "disabled", "hidden", "href", "inert", "open", "popover", "style", "tabindex", "type")
)
"""A change to one of these can take away an element's focus."""

# https://html.spec.whatwg.org/multipage/rendering.html#hidden-elements
_NEVER_SHOWN = frozenset(
    ("base", "datalist", "head", "link", "meta", "noembed", "noframes", "noscript", "param", "rp", "script", "style")
) | {"template", "title"}
_INLINE = frozenset(
    ("a", "abbr", "b", "bdi", "code", "em", "i", "label", "object", "output", "small", "span", "strong", "u")
)
_EDITABLE = {"": True, "true": True, "plaintext-only": True, "false": False}
_OWN_DIRECTION = frozenset(("bdi", "script", "style", "textarea"))


def is_displayed(element: Element) -> bool:
    """Whether the element would have a box, if its parent had one."""
    if not element.has_box_of_its_own or element.local_name == "noscript":
        return False
    if (style := element.attr("style")) and (display := inline_style(style).get("display")):
        return ascii_lower(display) != "none"
    if element._document._open_popovers and popovers.is_open(element):
        return True
    if element.local_name == "dialog":
        return element.attr("open") is not None and element.attr("hidden") is None
    is_hidden = element.is_html and (element.attr("popover") is not None or _hidden_mode(element) == "hidden")
    return not is_hidden and element.local_name not in _NEVER_SHOWN


def shows_child(parent: Element, child: Element) -> bool:
    if parent.local_name == "details" and parent.attr("open") is None and child is not summary_of(parent):
        return False
    style = inline_style(text) if (text := parent.attr("style")) else {}
    if style.get("content-visibility") == "hidden" or _hidden_mode(parent) == "until-found":
        # Neither has an effect on an inline element.
        display = style.get("display") or ("inline" if parent.local_name in _INLINE else "block")
        return ascii_lower(display) in ("inline", "contents")
    return parent._shows(child)


def summary_of(details: Element) -> Element | None:
    children = (cast("Element", node) for node in details._child_list() if node.node_type == Node.ELEMENT_NODE)
    return next((child for child in children if child.local_name == "summary"), None)


def is_visible(element: Element, *, heeds_visibility: bool = True) -> bool:
    visibility = None
    node: Element | None = element
    while node is not None:
        parent = node.parent_element
        if not is_displayed(node) or (parent is not None and not shows_child(parent, node)):
            return False
        if heeds_visibility and visibility is None and (style := node.attr("style")):
            declared = ascii_lower(inline_style(style).get("visibility", ""))
            visibility = declared if declared in ("visible", "initial", "hidden", "collapse") else None
        if visibility is None and node in element._document._modal_dialogs:
            visibility = "visible"  # The browser's style sheet says so.
        node = parent
    return visibility not in ("hidden", "collapse") and element.is_connected


def is_reachable(element: Element) -> bool:
    """Visible in a box of its own, and not inert by attribute or behind a modal dialog."""
    if ascii_lower(inline_style(element.attr("style") or "").get("display", "")) == "contents":
        return False
    modal = next(reversed(element._document._modal_dialogs), None)
    for node in element.inclusive_ancestors():
        if node.attr("inert") is not None:
            return False
        if node is modal:
            return is_visible(element)
    return modal is None and is_visible(element)


def is_editable(element: Element) -> bool:
    states = map(_editable_state, element.inclusive_ancestors())
    return next((state for state in states if state is not None), False)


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


def _hidden_mode(element: Element) -> str | None:
    hidden = element.attr("hidden")
    if hidden is None:
        return None
    return "until-found" if ascii_lower(hidden) == "until-found" else "hidden"
