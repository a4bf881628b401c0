"""How a walk treats an element, which for most is decided by its tag and its style."""

from __future__ import annotations

from functools import lru_cache

from wci_sim import limits
from wci_sim.dom import Document, Element, ElementKey, Search
from wci_sim.dom.css.computed import Style
from wci_sim.reading.blocks import BREAK, FRAME_TAGS
from wci_sim.semantics import clickables
from wci_sim.semantics.gestures import sorts_children
from wci_sim.semantics.kinds import GAUGE_TAGS, HEADING_TAGS
from wci_sim.semantics.names import NOT_AS_SHOWN
from wci_sim.semantics.places import TELLING, is_telling

HIDDEN, BLOCK, ELEMENT = "hidden", "block", "element"
"""It is passed over; it gets a block; or it gets a block and is also made into an element, to be looked at closely."""
INLINE = ""
"""Any other route is the text that sets an element's content apart from its neighbours'."""

ANNOTATIONS = frozenset(
    f"data-wci-{name}"
    for name in ("id", "role", "desc", "action", "state", "options", "required", "scope", "priority", "hidden")
) | {"data-wci-precondition", "data-wci-emit"}

_SHAPED = "li ol td th tr thead tbody tfoot del s strike sup"
_MEDIA = "audio embed image object source video"
_BLOCK_TAGS = NOT_AS_SHOWN.union(("a", *HEADING_TAGS), _SHAPED.split(), _MEDIA.split())
_BLOCK_ATTRIBUTES = frozenset(
    ("inert", "title", *(f"aria-{name}" for name in ("invalid", "readonly", "required", "valuenow", "valuetext")))
)
_ELEMENT_TAGS = frozenset(("fieldset", "label", *GAUGE_TAGS, *FRAME_TAGS))

_NEED_BLOCKS = Search(",".join(f"[{name}]" for name in sorted(_BLOCK_ATTRIBUTES)))
_NEED_ELEMENTS = Search(",".join([TELLING.css, *sorted(_ELEMENT_TAGS), *(f"[{name}]" for name in sorted(ANNOTATIONS))]))


class Routes(dict[str, tuple[str, str, "Routes"]]):
    """For the children of elements with one style, by style key: each one's route, its tag, and its own `Routes`."""

    def __init__(self, style: Style) -> None:
        self.style = style

    def __missing__(self, key: str) -> tuple[str, str, Routes]:
        if len(self) > limits.KEPT_STYLE_KEYS:
            self.clear()
        tag, style = key.partition("\n")[0], self.style.children[key]
        step = self[key] = _route(tag, style, self.style), tag, routes_under(style)
        return step


routes_under = lru_cache(maxsize=limits.KEPT_STYLE_KEYS)(Routes)


def special_route(element: Element) -> str | None:
    """The route of an element for which more than its tag and style decides that."""
    tag, names = element.local_name, element.attributes
    if tag in _ELEMENT_TAGS or is_telling(element, names) or tag in element.owner_document.custom_control_tags:
        return ELEMENT
    if not ANNOTATIONS.isdisjoint(names):
        return ELEMENT
    return None if _BLOCK_ATTRIBUTES.isdisjoint(names) else BLOCK


def special_routes(document: Document) -> dict[ElementKey, str]:
    """`special_route` for all the elements that are as they were parsed, without making them."""
    blocks, elements = _NEED_BLOCKS.as_parsed(document), _NEED_ELEMENTS.as_parsed(document)
    for each in document.listening(clickables.EVENTS):
        elements += [each.key, *(item.key for item in each.children)] if sorts_children(each) else [each.key]
    return dict.fromkeys(blocks, BLOCK) | dict.fromkeys(elements, ELEMENT)


def _looks(style: Style) -> object:
    """What is the same for all the text in a block."""
    return style.white_space, style.is_visible, style.is_struck, not style.out_of_view


def _route(tag: str, style: Style, around: Style) -> str:
    if not style.is_rendered:
        return HIDDEN
    if style.has_generated_text or (style.cursor != around.cursor and tag != "a"):
        return ELEMENT
    if tag in _BLOCK_TAGS or _looks(style) != _looks(around):
        return BLOCK
    return BREAK if style.is_block else INLINE if style.display in ("inline", "contents") else " "
