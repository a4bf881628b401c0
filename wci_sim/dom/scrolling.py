"""How far each box has been scrolled: https://drafts.csswg.org/cssom-view/#scrolling

Without layout, content is as tall as the heights that it declares in pixels, and a line for all else. Only the vertical
axis scrolls. The page's own scroller is its body.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from wci_sim.dom.css.screen import Screen
from wci_sim.dom.observers import LiveState, Observer
from wci_sim.dom.text import split_tokens
from wci_sim.forks import Cache, Forkable

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.element import Element
    from wci_sim.dom.events import EventTarget

LINE = 20
"""The least width and height of a box, in CSS pixels."""

_LENGTH = re.compile(r"(\d{0,9}\.?\d{1,16}(?:e\+?\d)?)(px|r?em|)")
_RELATIVE = re.compile(r"%|\d[dls]?v|\dcq")
# One set, since the sheets are searched once for each.
_PROPERTIES = frozenset(
    split_tokens("""
        flex-direction flex-flow grid-auto-flow grid-template-columns height max-height min-height overflow overflow-x
        overflow-y padding-bottom padding-top top
    """)
)
_MEASURED_DEPTH = 100
_MOST_TYPES = 30
"""No element listens for so many types of event on its own behalf."""


class Scrolling(Observer, Forkable):
    """It hears of no change, and is an observer only to stay with its document."""

    _heights: Cache[dict[Element, int]]
    _heights_version: Cache[int] = -1
    turn: Cache[int] = 0
    """While a person's scroll is reported: 1 for down, -1 for up."""

    def __init__(self) -> None:
        self.offsets: dict[Element, int] = {}
        self.fed_from_above: dict[Element, None] = {}
        """Those that have put more at their top since they were last scrolled up."""
        self._heights_at_end: dict[Element, int] = {}
        self._heights = {}

    @classmethod
    def of(cls, document: Document) -> Scrolling:
        if (found := document.observer(cls)) is None:
            document.observe(found := cls())
        return found

    def content_height(self, element: Element) -> int:
        if self._heights_version != (version := element.owner_document.version):
            self._heights, self._heights_version = {}, version
        if element not in self._heights:
            self._heights[element] = _content_height(element, _declared(element), 0)
        return self._heights[element]

    def range_of(self, scroller: Element) -> int:
        """The greatest offset."""
        return max(0, self.content_height(scroller) - screenful(scroller))

    def move(self, scroller: Element, offset: int, *, turn: int = 0) -> bool:
        """False if it stays where it is. With a `turn`, it is a person who moves it."""
        old, end = self.offsets.get(scroller, 0), self.range_of(scroller)
        # What seems to fit may well not, so a person always gets a little further down.
        new = old + 1 if turn > 0 and not end else max(0, min(offset, end))
        self.offsets[scroller] = new
        if turn > 0 and new >= end:
            self._heights_at_end[scroller] = self.content_height(scroller)
        elif turn < 0:
            self.fed_from_above.pop(scroller, None)
        self.turn = turn
        scroller.report_state(LiveState.SCROLL)
        self.turn = 0
        return new != old and bool(end)

    def may_have_more_above(self, scroller: Element) -> bool:
        return scroller in self.fed_from_above or bool(self.offsets.get(scroller) and self.range_of(scroller))

    def may_have_more(self, scroller: Element) -> bool:
        """True until it is at an end to which a scroll has added nothing."""
        if (height := self._heights_at_end.get(scroller)) is None:
            return True
        return height != self.content_height(scroller) or self.offsets[scroller] < self.range_of(scroller)


@lru_cache(maxsize=1024)
def pixels(value: str | None) -> int | None:
    """None for a length that depends on another box, or on the screen."""
    if (match := _LENGTH.fullmatch(value or "")) is not None:
        return round(float(match[1]) * (16 if "em" in match[2] else 1))
    if value is None or not value.endswith(")") or _RELATIVE.search(value):
        return None
    from wci_sim.dom.css.quantities import quantity
    from wci_sim.dom.css.tokens import component_values

    found = quantity(component_values(value)[-1], Screen())
    return round(found.value) if found and found.kind == "length" and 0 <= found.value < 1e9 else None


def screenful(scroller: Element) -> int:
    document = scroller.owner_document
    declared = {} if scroller is document.body else _declared(scroller)
    heights = filter(None, (pixels(declared.get(name)) for name in ("height", "max-height")))
    return max(LINE, min(heights, default=document.screen.height))


def event_target(scroller: Element) -> EventTarget:
    document = scroller.owner_document
    return document if scroller is document.body else scroller


def fire_at(scroller: Element, type: str) -> None:
    event_target(scroller).fire(type, bubbles=scroller is scroller.owner_document.body)


def is_scroller(element: Element) -> bool:
    """One that hides its overflow scrolls only if its script takes over the wheel."""
    declared = _declared(element)
    words = (declared.get("overflow-y") or declared.get("overflow") or declared.get("overflow-x") or "visible").split()
    return words[-1] in ("auto", "overlay", "scroll") or (words[-1] == "hidden" and "wheel" in element.listened_types)


def is_listened_to(scroller: Element) -> bool:
    """Whether a script reacts to its scrolling. A framework's root listens for everything, even for forms."""
    document, heard = scroller.owner_document, scroller.listened_types
    if scroller is document.body:
        return "scroll" in document.default_view.listened_types or _is_own("scroll", document)
    return ("wheel" in heard or "scroll" in heard) and not is_catch_all(scroller) and is_scroller(scroller)


def is_catch_all(target: EventTarget) -> bool:
    """Whether it is a framework's root, which listens for every type of event, needed or not."""
    if not target.callbacks("lostpointercapture"):
        return False
    return bool(target.callbacks("compositionupdate")) or len(target.listened_types) >= _MOST_TYPES


def scroller_around(element: Element) -> Element:
    """The nearest that a scroll would move, which may be the element itself."""
    document = element.owner_document
    for each in element.flat_lineage():
        if each is document.body or is_listened_to(each):
            return each
        if is_scroller(each) and Scrolling.of(document).range_of(each):
            return each
    return document.body or element


def is_row(element: Element) -> bool:
    """Whether its children stand side by side."""
    display = element.owner_document.styles.of(element).display
    if not display.endswith(("flex", "grid")):
        return display == "table-row"
    flow = _declared(element)
    if display.endswith("flex"):
        return "column" not in (flow.get("flex-direction") or flow.get("flex-flow", ""))
    return "column" in flow.get("grid-auto-flow", "") or " " in flow.get("grid-template-columns", "")


def _is_own(type: str, target: EventTarget) -> bool:
    return type in target.listened_types and not is_catch_all(target)


def _declared(element: Element) -> dict[str, str]:
    winners = element.owner_document.styles.winners(element, _PROPERTIES)
    return {name: winner.value for name, winner in winners.items()}


def _content_height(element: Element, declared: dict[str, str], depth: int) -> int:
    style_of, blocks, line, lowest = element.owner_document.styles.of, [0], 0, 0
    for part in element.flat_parts() if depth < _MEASURED_DEPTH else ():
        if isinstance(part, str):
            line = max(line, LINE * bool(part.strip()))
        elif (style := style_of(part)).is_rendered and style.values["position"] != "fixed":
            own = _declared(part)
            if (height := pixels(own.get("height"))) is None:
                height = _content_height(part, own, depth + 1) or LINE * (not style.is_block)
            height = max(min(height, pixels(own.get("max-height")) or height), pixels(own.get("min-height")) or 0)
            if style.values["position"] == "absolute":
                lowest = max(lowest, (pixels(own.get("top")) or 0) + height)
            elif style.is_block:
                blocks.append(height)
            else:
                line = max(line, height)
    padding = sum(pixels(declared.get(side)) or 0 for side in ("padding-top", "padding-bottom"))
    return max(lowest, padding + line + (max if len(blocks) > 2 and is_row(element) else sum)(blocks))
