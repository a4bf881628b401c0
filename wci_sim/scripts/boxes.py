"""What scripts can measure, and the hidden elements that an observer of layout waits for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wci_sim.dom import Element, boxes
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

    def size_of(self, element: Element) -> list[int] | None:
        size = boxes.size_of(element)
        return None if size is None else list(size)

    def await_box(self, element: Element) -> None:
        self._awaited[element] = None

    def forget(self, element: Element) -> None:
        self._awaited.pop(element, None)


def _report(realm: Realm, *elements: Element) -> None:
    realm.calls.enter("boxesAppeared", elements, runs_jobs=True)
