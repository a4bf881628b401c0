"""Controls that libraries build of plain elements, and elements that only seem to be controls."""

import re
from collections.abc import Iterable
from itertools import islice

from wci_sim.dom import Element, SelectElement
from wci_sim.dom.css.clues import PSEUDO_ELEMENTS
from wci_sim.dom.search import EVERY_ELEMENT
from wci_sim.semantics.clickables import KEY_EVENTS
from wci_sim.semantics.kinds import GUESSED
from wci_sim.spec.inferred import Kind

OPENING_EVENTS = frozenset(("click", "focus", "focusin", "mousedown", "pointerdown"))
_SELECT_LIKE = re.compile("(?i)select|chosen|dropdown")
_CONTROL_LIKE = re.compile("(?i)btn|button|close|delete|handle|icon|menu|next|prev|remove|thumb|toggle")
_CONTAINERS = ("div", "g", "p", "section", "span")
_DRAWING = frozenset(
    ("aspect-ratio", "background", "background-color", "background-image", "border", "height", "min-height", "padding")
)
_WRAPPERS = 3
_INSPECTED_ELEMENTS = 8


def opens_on_click(field: Element) -> bool:
    """Whether a read-only field takes its value from a picker or a list."""
    attr = field.attr
    if attr("role") == "combobox" or attr("aria-haspopup") not in (None, "false") or attr("aria-expanded"):
        return True
    return _hears(field, OPENING_EVENTS) or field.owner_document.styles.of(field).cursor == "pointer"


def takes_keys(element: Element) -> bool:
    """As a slider's handle does. The stops that keep the focus in a dialog hear only of the focus."""
    return element.attr("tabindex") == "0" and _hears(element, KEY_EVENTS) and not element.children


def is_phantom(element: Element, kind: Kind) -> bool:
    """For an element without text: whether only a script listens on it, and nothing draws it."""
    is_guess = kind.confidence == GUESSED and not element.attr(kind.evidence)
    if not is_guess or kind.action != "click" or element.owner_document.ignores_sheets:
        return False
    parts = list(islice(EVERY_ELEMENT.flat_inclusive(element), _INSPECTED_ELEMENTS + 1))
    is_called_one = _CONTROL_LIKE.search(f"{element.id} {element.attr('class')}")
    return not (is_called_one or len(parts) > _INSPECTED_ELEMENTS or any(map(_is_drawn, parts)))


def replaced_select(widget: Element, kind: Kind) -> SelectElement | None:
    """A select that the widget is drawn just after, or around. Only a hidden one is replaced."""
    is_declared = widget.attr("role") == "combobox"
    if not is_declared and kind.confidence != GUESSED:
        return None
    for each in islice(widget.flat_lineage(), _WRAPPERS):
        before = each.previous_element_sibling
        if isinstance(before, SelectElement):
            return before if is_declared or _SELECT_LIKE.search(each.attr("class") or "") else None
        if before is not None:
            break
    inner = widget.query_selector("select") if is_declared else None
    return inner if isinstance(inner, SelectElement) else None


def _hears(element: Element, events: Iterable[str]) -> bool:
    return any(name in element.listened_types or element.attr(f"on{name}") for name in events)


def _is_drawn(element: Element) -> bool:
    styles = element.owner_document.styles
    style = styles.of(element)
    is_placed = style.values["position"] in ("absolute", "fixed")
    if element.local_name not in _CONTAINERS or style.cursor == "pointer" or is_placed:
        return style.is_visible
    wanted = (_DRAWING, *(frozenset((name, "content")) for name in PSEUDO_ELEMENTS))
    values = (winner.value for names in wanted for winner in styles.winners(element, names).values())
    return any(each not in ("0", "auto", "none", "transparent") and not each.startswith("0 ") for each in values)
