"""How a walk treats an element, going by its tag and its style. One lookup gives that, and the element's style."""

from __future__ import annotations

from functools import lru_cache

from wci_sim import limits
from wci_sim.dom.css.computed import Style
from wci_sim.reading.blocks import BREAK
from wci_sim.semantics.kinds import HEADING_TAGS
from wci_sim.semantics.names import NOT_AS_SHOWN

HIDDEN, BLOCK, ELEMENT = "hidden", "block", "element"
"""It is passed over; it gets a block; or it gets a block and is also made into an element, to be looked at closely."""
INLINE = ""
"""Any other route is the text that sets an element's content apart from its neighbours'."""

_SHAPED = "li ol td th tr thead tbody tfoot del s strike sup"
_MEDIA = "audio embed image object source video"
_BLOCK_TAGS = NOT_AS_SHOWN.union(("a", *HEADING_TAGS), _SHAPED.split(), _MEDIA.split())


class Routes(dict[str, tuple[str, "Routes"]]):
    """For the children of elements with one style, by their keys in `Style.children`: each one's route, and its own."""

    def __init__(self, style: Style) -> None:
        self.style = style

    def __missing__(self, key: str) -> tuple[str, Routes]:
        if len(self) > limits.KEPT_STYLE_KEYS:
            self.clear()
        style = self.style.children[key]
        step = self[key] = _route(key.partition("\n")[0], style, self.style), routes_under(style)
        return step


routes_under = lru_cache(maxsize=limits.KEPT_STYLE_KEYS)(Routes)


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
