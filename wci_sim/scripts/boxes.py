"""What scripts can measure, and the hidden elements that an observer of layout waits for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wci_sim.dom import Element, boxes
from wci_sim.dom.scrolling import Scrolling, fire_at, is_listened_to, screenful
from wci_sim.scripts.service import Service

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm


class Boxes(Service):
    def __init__(self, realm: Realm) -> None:
        super().__init__(realm)
        self._awaited: dict[Element, None] = {}

    def queue_reports(self) -> bool:
        """Tell the observers of each awaited element that now has a box. False if there is none."""
        shown = [each for each in self._awaited if self.realm.document.styles.of(each).has_box]
        for each in shown:
            self.forget(each)
        if shown:
            self.realm.tasks.queue(_report, *shown)
        return bool(shown)

    # What scripts call

    def size_of(self, element: Element) -> list[float] | None:
        self.realm.animations.flush()
        box = boxes.box_of(element)
        return None if box is None else [box.width, box.height, box.x, box.y]

    def is_in_view(self, element: Element) -> bool:
        from wci_sim.scripts.markers import Markers

        if (markers := self.realm.document.observer(Markers)) is None:
            self.realm.document.observe(markers := Markers(self.realm))
        return not self.realm.runner.bridge.hides_markers or markers.is_in_view(element)

    def scroll_top(self, element: Element) -> int:
        scrolling = self.realm.document.observer(Scrolling)
        return 0 if scrolling is None else scrolling.offsets.get(self._scroller(element), 0)

    def scroll_height(self, element: Element) -> int | None:
        if not self._can_move(scroller := self._scroller(element)):
            return None
        return screenful(scroller) + Scrolling.of(self.realm.document).range_of(scroller)

    def scroll_to(self, element: Element, top: float) -> None:
        scroller, top = self._scroller(element), round(min(max(top, 0), 1e9))
        if top != self.scroll_top(element) and self._can_move(scroller):
            scrolling = Scrolling.of(self.realm.document)
            if scrolling.move(scroller, top):
                self.realm.tasks.queue(_fire_scroll, scroller)

    def capture_pointer(self, element: Element, is_wanted: bool) -> None:
        document = self.realm.document
        if document.arrangement and document.pressed_element and (is_wanted or self.has_pointer(element)):
            document.pointer_capture = element if is_wanted else None

    def has_pointer(self, element: Element) -> bool:
        return self.realm.document.pointer_capture is element

    def await_box(self, element: Element) -> None:
        self._awaited[element] = None

    def forget(self, element: Element) -> None:
        self._awaited.pop(element, None)

    def _scroller(self, element: Element) -> Element:
        document = self.realm.document
        return (element is document.document_element and document.body) or element

    def _can_move(self, scroller: Element) -> bool:
        """Measuring content takes a walk, which is spared where nothing would come of it."""
        scrolling = self.realm.document.observer(Scrolling)
        has_moved = scrolling is not None and scroller in scrolling.offsets
        return has_moved or (scroller is not self.realm.document.body and is_listened_to(scroller))


def _fire_scroll(realm: Realm, scroller: Element) -> None:
    fire_at(scroller, "scroll")


def _report(realm: Realm, *elements: Element) -> None:
    realm.calls.enter("boxesAppeared", elements, runs_jobs=True)
