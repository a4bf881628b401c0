"""Pseudo-classes: https://html.spec.whatwg.org/#pseudo-classes"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING

from wci_sim.dom.selectors.matching import MatchRun, Test, always, remembered
from wci_sim.dom.selectors.parts import (
    CLASS,
    CUSTOM,
    NOTHING,
    READS_ANYTHING,
    READS_TREE,
    TREE,
    Crossing,
    Part,
    Reach,
    Reads,
    compound,
)
from wci_sim.dom.text import ascii_lower, split_tokens

if TYPE_CHECKING:
    from wci_sim.dom import Document, Element

_ELEMENT_NODE, _TEXT_NODE = 1, 3
_CONTROLS = f"button fieldset input optgroup option select textarea {CUSTOM}"
_FIELDS = "input select textarea"
# States that follow from much else, with the elements that can be in them.
_DERIVED_STATES = {
    **dict.fromkeys(("in-range", "out-of-range"), "input"),
    **dict.fromkeys(("optional", "required"), f"{_FIELDS} button"),
    **dict.fromkeys(("invalid", "valid"), f"{_CONTROLS} form"),
    **dict.fromkeys(("read-only", "read-write"), ""),
    **dict.fromkeys(("user-invalid", "user-valid"), _FIELDS),
    "checked": "input option",
    "default": "button input option",
    "indeterminate": "input progress",
    "modal": "dialog",
    "placeholder-shown": "input textarea",
    "popover-open": "[popover",
}
# There is no browsing history, autofill, full screen, scroll bar or playback.
_ABSENT_STATES = split_tokens("""
    -webkit-autofill -webkit-drag -webkit-full-page-media -webkit-full-screen -webkit-full-screen-ancestor
    active-view-transition autofill corner-present current decrement double-button end fullscreen future horizontal
    increment no-button past picture-in-picture single-button start target-current vertical visited
    window-inactive xr-overlay
""")


def nth(stride: int, offset: int, *, from_end: bool = False, of_type: bool = False, among: Test = always) -> Part:
    """https://drafts.csswg.org/selectors-4/#child-index"""
    if (stride, offset, of_type, among) == (0, 1, False, always):
        return _part(_is_last if from_end else _is_first, READS_TREE)._replace(is_last=from_end)

    def matches(element: Element, run: MatchRun) -> bool:
        positions: dict[Element, int] = run.memos[matches]
        if not positions and among is always and not of_type:  # One element alone is not worth numbering them all.
            positions[element] = _position(element, from_end)
        elif element not in positions:
            seen: Counter[object] = Counter()
            for sibling in _siblings(element, from_end):
                positions[sibling] = 0
                if among(sibling, run):
                    kind = (sibling.local_name, sibling.is_html) if of_type else None
                    positions[sibling] = seen[kind] = seen[kind] + 1
        position = positions[element]
        if position == 0 or stride == 0:
            return position == offset != 0
        repeats, remainder = divmod(position - offset, stride)
        return remainder == 0 and repeats >= 0

    return _part(matches, READS_TREE)


def _only(*, of_type: bool) -> Part:
    ends = [nth(0, 1, from_end=from_end, of_type=of_type) for from_end in (False, True)]
    return compound(ends)._replace(specificity=CLASS)


def _position(element: Element, from_end: bool) -> int:
    if (parent := element.parent_node) is None:
        return 1
    nodes, index = parent.child_nodes, element.child_index()
    return [each.node_type for each in (nodes[index:] if from_end else nodes[: index + 1])].count(_ELEMENT_NODE)


def _siblings(element: Element, from_end: bool) -> list[Element]:
    parent = element.parent_node
    siblings = [element] if parent is None else list(parent.children)
    return siblings[::-1] if from_end else siblings


def _is_first(element: Element, run: MatchRun) -> bool:
    return element.previous_element_sibling is None


def _is_last(element: Element, run: MatchRun) -> bool:
    return element.next_element_sibling is None


def in_direction(wanted: str) -> Test:
    direction = ascii_lower(wanted)
    return remembered(lambda element, run: element.direction == direction)


def _in_state(name: str) -> Test:
    return remembered(lambda element, run: element.has_state(name))


def _is_root(element: Element, run: MatchRun) -> bool:
    return element.parent_element is None and element is element.owner_document.document_element


def _is_scope(element: Element, run: MatchRun) -> bool:
    return _is_root(element, run) if run.scope is None else element is run.scope


def _is_empty(element: Element, run: MatchRun) -> bool:
    return not any(
        child.node_type == _ELEMENT_NODE or (child.node_type == _TEXT_NODE and child.text_content)
        for child in element.child_nodes
    )


def _is_target(element: Element, run: MatchRun) -> bool:
    return element is element.owner_document.target_element


def _focused(document: Document) -> set[Element]:
    element = document.focused_element
    if element is None or not document.has_shadow_trees:
        return {element} if element else set()
    return {each for each in element.flat_lineage() if each.has_state("focus")}


def _up_to_top_layer(element: Element | None) -> set[Element]:
    """What happens in a modal dialog or a popover does not reach the elements around it."""
    found = set()
    while element is not None:
        found.add(element)
        document = element.owner_document
        element = (
            None if element in document.modal_dialogs or element in document.open_popovers else element.flat_parent
        )
    return found


def _hovered(document: Document) -> set[Element]:
    under = _up_to_top_layer(document.hovered_element)
    return under | {control for each in under if (control := getattr(each, "control", None)) is not None}


HOLDERS: dict[str, Callable[[Document], set[Element]]] = {
    ":active": lambda document: _up_to_top_layer(document.pressed_element),
    ":focus": _focused,
    ":focus-within": lambda document: _up_to_top_layer(document.focused_element),
    ":hover": _hovered,
}
"""The states that few elements are in at a time, and how to find those elements."""


def _held(state: str) -> Part:
    def matches(element: Element, run: MatchRun) -> bool:
        holders = run.memos.get(state)
        if holders is None:
            holders = run.memos[state] = dict.fromkeys(HOLDERS[state](element.owner_document))
        return element in holders

    return _part(matches, _reading(state))


def _is_defined(element: Element, run: MatchRun) -> bool:
    asks_for_class = element.is_html and element.attr("is") is not None
    return element.is_upgraded if asks_for_class else element.has_state("defined")


def in_custom_state(name: str) -> Part:
    return _part(lambda element, run: name in element.custom_states, _reading(":defined"), CUSTOM)


def _reading(feature: str, reach: Reach = Reach.ITSELF) -> Reads:
    return frozenset({(feature, reach)})


def _part(test: Test, reads: Reads, needs_one_of: str = "") -> Part:
    return Part(test, "", CLASS, (frozenset(needs_one_of.split()),) if needs_one_of else (), reads=reads)


SCOPE_ROOT = Part(_is_scope, crossing=Crossing("host", lambda host, run: host is run.scope))
"""The root of an `@scope` in a shadow tree may be that tree's host."""
_LINK = _part(_in_state("any-link"), _reading("[href") | _reading("[xlink:href"), "a area")

PSEUDO_CLASSES: dict[str, Part] = {
    **{name: _part(_in_state(name), READS_ANYTHING, tags) for name, tags in _DERIVED_STATES.items()},
    **dict.fromkeys(_ABSENT_STATES, NOTHING._replace(specificity=CLASS)),
    **dict.fromkeys(("-webkit-any-link", "any-link", "link"), _LINK),
    **dict.fromkeys(("focus", "focus-visible"), _held(":focus")),
    "active": _held(":active"),
    "defined": _part(_is_defined, _reading(":defined")),
    "disabled": _part(_in_state("disabled"), _reading("[disabled", Reach.BELOW), _CONTROLS),
    "empty": _part(remembered(_is_empty), _reading(TREE)),
    "enabled": _part(_in_state("enabled"), _reading("[disabled", Reach.BELOW), _CONTROLS),
    "first-child": nth(0, 1),
    "first-of-type": nth(0, 1, of_type=True),
    "focus-within": _held(":focus-within"),
    "host": NOTHING._replace(specificity=CLASS, crossing=Crossing("host", always)),
    "hover": _held(":hover"),
    "last-child": nth(0, 1, from_end=True),
    "last-of-type": nth(0, 1, from_end=True, of_type=True),
    "only-child": _only(of_type=False),
    "only-of-type": _only(of_type=True),
    "open": _part(_in_state("open"), _reading("[open"), "details dialog"),
    "root": _part(_is_root, frozenset(), "html"),
    "scope": SCOPE_ROOT._replace(specificity=CLASS),
    "target": _part(_is_target, READS_ANYTHING, "[id [name"),
}
