"""Markers: what an `IntersectionObserver` watches at an end of a list, to learn when to load more.

All else that is shown counts as in view. A marker leaves the view when its list grows, and a scroll brings it back.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

from wci_sim.dom import Element, Event, LiveState, Node, Observer, ParentNode
from wci_sim.dom.scrolling import Scrolling, event_target, is_scroller
from wci_sim.dom.search import EVERY_ELEMENT
from wci_sim.forks import Forkable

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm

_WRAPPERS = 3
_SPINNER_ELEMENTS = 8


class _End(Forkable):
    """One end of a list. A page may put a new marker there with each batch."""

    def __init__(self, holder: Element, turn: int) -> None:
        self.holder, self.turn = holder, turn
        self.markers: dict[Element, Element] = {}
        """Each with the holder's child that it is in."""
        self.is_in_view = True
        self.size = -1
        """How many elements the holder had when it last grew or was scrolled."""
        self._children = self._beside_marker = 0

    def update(self) -> bool:
        """Whether it has left the view, or has come back because the list was emptied."""
        self.markers = {marker: child for marker, child in self.markers.items() if marker.is_connected}
        last, was_in_view = next(reversed(self.markers.values()), None), self.is_in_view
        size, children = len(EVERY_ELEMENT.flat_keys(self.holder)), len(self.holder.children)
        beside_marker = size - (len(EVERY_ELEMENT.flat_keys(last)) if last else 0)
        # Where the marker is an item, those before it may fill themselves in as they are seen.
        has_more = children > self._children if last and _is_item(last) else beside_marker > self._beside_marker
        is_anew = self.size < 0 or 2 * size + _SPINNER_ELEMENTS < self.size
        if is_anew or (has_more and size > self.size):
            self.is_in_view, self.size, self._children, self._beside_marker = is_anew, size, children, beside_marker
        return self.is_in_view != was_in_view

    @property
    def scroller(self) -> Element:
        body = self.holder.owner_document.body
        return next((each for each in self.holder.flat_lineage() if each is body or is_scroller(each)), self.holder)


class Markers(Observer, Forkable):
    def __init__(self, realm: Realm) -> None:
        self.realm = realm
        self._ends: dict[tuple[Element, int], _End] = {}
        self._is_dirty = False

    def is_in_view(self, target: Element) -> bool:
        if (place := _place_of(target)) is None:
            return True
        child, holder, turn = place
        end = self._ends.setdefault((holder, turn), _End(holder, turn))
        end.markers[target] = child
        self._update(end)
        return end.is_in_view

    def children_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node], index: int) -> None:
        if self._ends and not self._is_dirty:
            self._is_dirty = True
            self.realm.tasks.queue(_report_changes)

    def state_changed(self, element: Element, state: LiveState) -> None:
        if state is LiveState.SCROLL and (turn := Scrolling.of(self.realm.document).turn):
            for end in self._ends.values():
                if end.turn == turn and element.flat_contains(end.holder):
                    end.is_in_view, end.size = True, -1
                    end.update()
                    self.realm.tasks.queue(_report, *end.markers)

    def take_changes(self) -> list[Element]:
        self._is_dirty = False
        self._ends = {key: end for key, end in self._ends.items() if end.holder.is_connected}
        return [marker for end in self._ends.values() if self._update(end) for marker in end.markers]

    def _update(self, end: _End) -> bool:
        has_changed = end.update()
        if has_changed and not end.is_in_view:
            event_target(scroller := end.scroller).add_event_listener("scroll", _stand_for_the_observer)
            if end.turn < 0:
                Scrolling.of(self.realm.document).fed_from_above[scroller] = None
        return has_changed


def _stand_for_the_observer(event: Event) -> None:
    """Views go by listeners in telling whether a script reacts to a scroll."""


def _report_changes(realm: Realm) -> None:
    if (markers := realm.document.observer(Markers)) is not None and (changed := markers.take_changes()):
        _report(realm, *changed)


def _report(realm: Realm, *markers: Element) -> None:
    realm.calls.enter("markersMoved", markers, runs_jobs=True)


def _place_of(target: Element) -> tuple[Element, Element, int] | None:
    """For a marker: the child that it is in, the list, and 1 for its bottom or -1 for its top."""
    document = target.owner_document
    for child in islice(target.flat_lineage(), _WRAPPERS):
        if (holder := child.flat_parent) is None or child is document.body:
            break
        before, after = _shown_beside(child, "previous"), _shown_beside(child, "next")
        if before and (after == 0 or (after <= 2 and not _says_much(target))):
            is_in_batch = _is_item(holder) and not _shown_beside(holder, "next") and holder.flat_parent is not None
            return (holder, holder.flat_parent or holder, 1) if is_in_batch else (child, holder, 1)
        if after:
            is_at_top = not before and not _says_much(target) and holder is not document.body and is_scroller(holder)
            return (child, holder, -1) if is_at_top else None
    return None if (holder := target.flat_parent) is None or _says_much(target) else (target, holder, 1)


def _is_item(element: Element) -> bool:
    """Whether it has text, and is like the element before it."""
    before = element.previous_element_sibling
    if before is None or (before.local_name, before.attr("class")) != (element.local_name, element.attr("class")):
        return False
    return bool(before.attr("id")) == bool(element.attr("id")) and bool(element.text_content.strip())


def _says_much(target: Element) -> bool:
    return target.local_name in ("a", "img") or len(target.text_content.strip()) > len("Loading more…")


def _shown_beside(element: Element, side: str) -> int:
    """Up to three."""
    count, style_of = 0, element.owner_document.styles.of
    while count < 3 and (element := getattr(element, f"{side}_element_sibling")) is not None:
        count += style_of(element).is_rendered
    return count
