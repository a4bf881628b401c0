"""The `load` and `error` events of what an element points to, for which pages wait before they go on.

A style sheet is really fetched. Nothing is done with an image or a preloaded file, so each counts as loaded unfetched.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from wci_sim.dom import Element
from wci_sim.dom.text import ascii_lower, split_tokens
from wci_sim.scripts.service import Service

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm

RESOURCE_TAGS = frozenset(("img", "link", "style"))
_OUTCOMES = ("load", "error")


class Resources(Service):
    def __init__(self, realm: Realm) -> None:
        super().__init__(realm)
        self.waiting: dict[Element, None] = {}

    def note(self, element: Element) -> None:
        """It has a new address or a new place."""
        if any(map(element.callbacks, _OUTCOMES)):
            if not self.waiting:
                self.realm.tasks.queue(_announce)
            self.waiting[element] = None

    def note_listener(self, target: object, type: str) -> None:
        if type in _OUTCOMES and isinstance(target, Element) and target.local_name in RESOURCE_TAGS:
            self.note(target)

    def announce(self) -> None:
        waiting, self.waiting = self.waiting, {}
        for element in waiting:
            if outcome := self._outcome(element):
                element.fire(outcome)

    def _outcome(self, element: Element) -> str | None:
        if element.local_name == "img":
            return "load" if element.attr("src") or element.attr("srcset") else None
        is_inline, relations = element.local_name == "style", split_tokens(ascii_lower(element.attr("rel") or ""))
        if not (element.is_connected and (is_inline or element.attr("href"))):
            return None
        if is_inline or "stylesheet" in relations:
            return "error" if self.realm.sheets.of_page.of(element) is None else "load"
        return "load" if "preload" in relations or "prefetch" in relations else None


def _announce(realm: Realm) -> None:
    realm.resources.announce()
