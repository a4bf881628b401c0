"""Elements that only a script or a style makes into controls."""

from collections.abc import Callable, Iterator
from itertools import islice

from wci_sim.dom import Element, LabelElement
from wci_sim.dom.scrolling import is_catch_all
from wci_sim.dom.syntax.numbers import parse_integer
from wci_sim.semantics import gestures
from wci_sim.semantics.kinds import GUESSED
from wci_sim.spec.inferred import Kind

_PRESSES = ("click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup")
KEY_EVENTS = ("keydown", "keypress", "keyup")
_HOVERS = ("mouseenter", "mouseover", "pointerenter", "pointerover")
ATTRIBUTES = frozenset(("tabindex", *(f"on{each}" for each in (*_PRESSES, *KEY_EVENTS, *_HOVERS))))

_POINTER = Kind("action", "button", "click", 3, "cursor: pointer", GUESSED)
_TAB_STOP = Kind("action", "button", "click", 3, "tabindex", GUESSED)
ROVING_ITEM = Kind("action", "button", "click", 3, "tabindex=-1", GUESSED)
_HANDLERS = {name: Kind("action", "button", "click", 3, f"on{name}", GUESSED) for name in (*_PRESSES, *KEY_EVENTS)} | {
    name: Kind("action", "item", "hover", 4, f"on{name}", GUESSED) for name in _HOVERS
}
_HANDLERS |= {f"delegated:{name}": _HANDLERS[name] for name in ("mousedown", "mouseenter")}  # See `js/react-props.js`.
CLICKED = _HANDLERS["click"]
EVENTS = gestures.EVENTS.union(_HANDLERS)
_ICON_TAGS = ("i", "img", "span", "svg")
# A framework's root listens for everything, even for what only a form can give rise to.
_ONLY_BUBBLING = frozenset(("change", "submit"))
_COLLECTIONS = frozenset(("dl", "menu", "ol", "table", "tbody", "thead", "ul"))
# These are tab stops so that a keyboard can scroll them.
_SCROLLERS = frozenset(("pre", "code", "table", "tabpanel", "region", "log", "document"))
_ITEM_DEPTH = 3
_INSPECTED_ELEMENTS = 150


def begins_pointer(element: Element) -> bool:
    style_of = element.owner_document.styles.of
    if style_of(element).cursor != "pointer":
        return False
    parent = element.flat_parent
    return parent is None or style_of(parent).cursor != "pointer"


def sign_of_control(element: Element) -> Kind | None:
    """What the element is if it acts for itself, and not for what it holds."""
    attr, heard = element.attr, element.listened_types
    if heard or any(map(attr, ATTRIBUTES)):
        handler = next((kind for name, kind in _HANDLERS.items() if name in heard or attr(kind.evidence)), None)
        if handler is not None and handler.action == "click":
            return None if _ONLY_BUBBLING.issubset(heard) else handler
        stop = parse_integer(element.attr("tabindex") or "")
        if stop is not None and stop >= 0 and _SCROLLERS.isdisjoint((element.local_name, element.attr("role"))):
            return _TAB_STOP
        if stop is not None and stop < 0 and _is_reached_by_arrows(element):
            return ROVING_ITEM
        if handler is not None and not begins_pointer(element) and not _is_tooltip_of_control(element):
            return handler if element.owner_document.acts_as == "person" else None
    return _POINTER if begins_pointer(element) else None


def is_clicked_icon(element: Element) -> bool:
    """Such as a chip's cross or a tree's arrow. It is a control even inside another, or hidden from screen readers."""
    is_heard = "click" in element.listened_types or bool(element.attr("onclick"))
    return is_heard and element.local_name in _ICON_TAGS and len(element.text_content.strip()) <= 1


def _is_tooltip_of_control(element: Element) -> bool:
    """In React, the text of a header or a row that takes clicks often listens for the pointer too."""
    around = islice(element.flat_ancestors(), _ITEM_DEPTH) if "delegated:mouseenter" in element.listened_types else ()
    return any("click" in each.listened_types and not is_catch_all(each) for each in around)


def _is_reached_by_arrows(element: Element) -> bool:
    """In a list that listens for keys, one item at a time is the tab stop, and the others are controls as well."""
    item = next((each for each in islice(element.flat_lineage(), _ITEM_DEPTH) if each.local_name == "li"), None)
    holders = islice(item.flat_ancestors(), 2) if item else ()
    return any("keydown" in each.listened_types and not is_catch_all(each) for each in holders)


def acts_for_itself(element: Element, kind: Kind, is_control: Callable[[Element], bool]) -> bool:
    """False for a container that only listens for its children, and for what stands for another control."""
    if element.local_name in _COLLECTIONS or (isinstance(element, LabelElement) and element.control is not None):
        return False
    # An author who gives the whole a pointer or a handler of its own means the whole to be clicked.
    is_meant = begins_pointer(element) or "target" not in (element.attr(kind.evidence) or "target")
    length, holds_controls, seen = 0, False, 0
    for part in islice(_parts_outside(element, is_control), 2 * _INSPECTED_ELEMENTS):
        seen += 1
        if isinstance(part, str):
            length += len(part.strip())
        else:
            holds_controls = True
        if is_meant and length:
            return True
        if not is_meant and (holds_controls or length > gestures.LONGEST_TEXT):
            return False
    return not holds_controls and (is_meant or seen < 2 * _INSPECTED_ELEMENTS)


def _parts_outside(root: Element, is_control: Callable[[Element], bool]) -> Iterator[str | Element]:
    """The shown controls below `root`, and the text that is in none of them."""
    style_of, pending = root.owner_document.styles.of, [iter(root.flat_parts())]
    while pending:
        for part in pending[-1]:
            if isinstance(part, str):
                yield part
            elif style_of(part).is_rendered:
                if not is_control(part):
                    pending.append(iter(part.flat_parts()))
                    break
                yield part
        else:
            pending.pop()
