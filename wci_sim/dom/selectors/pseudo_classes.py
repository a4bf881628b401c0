"""Pseudo-classes: https://html.spec.whatwg.org/#pseudo-classes"""

from __future__ import annotations

import re
from collections import Counter
from typing import TYPE_CHECKING

from wci_sim.dom.selectors.combinators import Step, next_sibling, previous_sibling
from wci_sim.dom.selectors.query import Query, Test, all_of, always, never, remembered
from wci_sim.dom.text import ascii_lower

if TYPE_CHECKING:
    from wci_sim.dom import Element

_ELEMENT_NODE, _TEXT_NODE = 1, 3
_CUSTOM_ELEMENT_NAME = re.compile(r"[a-z][^-]*-")
_RESERVED_NAMES = frozenset(
    """annotation-xml color-profile font-face font-face-format font-face-name font-face-src font-face-uri
    missing-glyph""".split()  # noqa: SIM905
)
_ELEMENT_STATES = """any-link checked default disabled enabled in-range indeterminate invalid modal open optional
    out-of-range placeholder-shown popover-open read-only read-write required valid""".split()  # noqa: SIM905
# There is no pointer, browsing history, autofill or full screen.
_ABSENT_STATES = ("active", "hover", "visited", "autofill", "-webkit-autofill", "fullscreen", "host")


def nth(stride: int, offset: int, *, from_end: bool = False, of_type: bool = False, among: Test = always) -> Test:
    """https://drafts.csswg.org/selectors-4/#child-index"""
    step = next_sibling if from_end else previous_sibling

    def matches(element: Element, query: Query) -> bool:
        positions: dict[Element, int] = query.memos[matches]
        if element not in positions:
            seen: Counter[object] = Counter()
            for sibling in _siblings(element, from_end):
                positions[sibling] = 0
                if among(sibling, query):
                    kind = (sibling.local_name, sibling.is_html) if of_type else None
                    positions[sibling] = seen[kind] = seen[kind] + 1
        position = positions[element]
        if position == 0 or stride == 0:
            return position == offset != 0
        repeats, remainder = divmod(position - offset, stride)
        return remainder == 0 and repeats >= 0

    return _is_outermost(step) if (stride, offset, of_type, among) == (0, 1, False, always) else matches


def _siblings(element: Element, from_end: bool) -> list[Element]:
    parent = element.parent_node
    siblings = [element] if parent is None else list(parent.children)
    return siblings[::-1] if from_end else siblings


def _is_outermost(step: Step) -> Test:
    return lambda element, query: step(element) is None


def in_direction(wanted: str) -> Test:
    direction = ascii_lower(wanted)
    return remembered(lambda element, query: element.direction == direction)


def _in_state(name: str) -> Test:
    return remembered(lambda element, query: element.has_state(name))


def _is_root(element: Element, query: Query) -> bool:
    return element.parent_element is None and element is element.owner_document.document_element


def _is_scope(element: Element, query: Query) -> bool:
    return _is_root(element, query) if query.scope is None else element is query.scope


def _is_empty(element: Element, query: Query) -> bool:
    return not any(
        child.node_type == _ELEMENT_NODE or (child.node_type == _TEXT_NODE and child.text_content)
        for child in element.child_nodes
    )


def _is_target(element: Element, query: Query) -> bool:
    return element is element.owner_document.target_element


def _is_focused(element: Element, query: Query) -> bool:
    return element is element.owner_document.focused_element


def _holds_focus(element: Element, query: Query) -> bool:
    holders = query.memos[_holds_focus]
    if not holders:
        holder = element.owner_document.focused_element
        while holder is not None:
            holders[holder] = True
            holder = holder.parent_element
    return element in holders


def _is_defined(element: Element, query: Query) -> bool:
    """No custom element is ever registered, so whatever asks to be one stays undefined."""
    name = element.local_name
    is_custom = _CUSTOM_ELEMENT_NAME.match(name) and name not in _RESERVED_NAMES
    return not element.is_html or not (is_custom or element.attr("is") is not None)


PSEUDO_CLASSES: dict[str, Test] = {
    **{name: _in_state(name) for name in _ELEMENT_STATES},
    **dict.fromkeys(_ABSENT_STATES, never),
    "defined": _is_defined,
    "empty": remembered(_is_empty),
    "first-child": nth(0, 1),
    "first-of-type": nth(0, 1, of_type=True),
    "focus": _is_focused,
    "focus-visible": _is_focused,
    "focus-within": _holds_focus,
    "last-child": nth(0, 1, from_end=True),
    "last-of-type": nth(0, 1, from_end=True, of_type=True),
    "link": _in_state("any-link"),
    "only-child": all_of([nth(0, 1), nth(0, 1, from_end=True)]),
    "only-of-type": all_of([nth(0, 1, of_type=True), nth(0, 1, from_end=True, of_type=True)]),
    "root": _is_root,
    "scope": _is_scope,
    "target": _is_target,
}
