"""The `load` and `error` events of what an element points to, for which pages wait before they go on.

A style sheet is really fetched, and so is an image that something listens to. A preloaded file counts as loaded.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from wci_sim.dom import Element, Node, Search
from wci_sim.dom.text import ascii_lower, split_tokens
from wci_sim.scripts.service import Service

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm

RESOURCE_TAGS = frozenset(("img", "link", "style"))
_IMAGES = Search.for_tags("img")
OUTCOMES = ("load", "error")


class Resources(Service):
    _hears_every_error = False
    """Whether the window or the document captures `error`."""

    def __init__(self, realm: Realm) -> None:
        super().__init__(realm)
        self.waiting: dict[Element, None] = {}

    def note(self, element: Element) -> None:
        """It has a new address or a new place."""
        if (self._hears_every_error and element.local_name == "img") or any(map(element.callbacks, OUTCOMES)):
            if not self.waiting:
                self.realm.tasks.queue(_announce)
            self.waiting[element] = None

    def note_images(self, root: Node) -> None:
        for image in _IMAGES.inclusive(root) if self._hears_every_error else ():
            self.note(image)

    def note_listener(self, target: object, type: str, capture: bool = False) -> None:
        document = self.realm.document
        if capture and type == "error" and not self._hears_every_error and target in (document, document.default_view):
            self._hears_every_error = True
            self.note_images(document)
        if type in OUTCOMES and isinstance(target, Element) and target.local_name in RESOURCE_TAGS:
            self.note(target)

    def announce(self) -> None:
        waiting, self.waiting = self.waiting, {}
        for element in waiting:
            if outcome := self._outcome(element):
                element.fire(outcome)

    def _outcome(self, element: Element) -> str | None:
        if element.local_name == "img":
            has_address = element.has_attribute("src") or element.attr("srcset")
            return None if not has_address else "load" if self.realm.images.loads(element) else "error"
        is_inline, relations = element.local_name == "style", split_tokens(ascii_lower(element.attr("rel") or ""))
        if not (element.is_connected and (is_inline or element.attr("href"))):
            return None
        if is_inline or "stylesheet" in relations:
            return "error" if self.realm.sheets.of_page.of(element) is None else "load"
        return "load" if "preload" in relations or "prefetch" in relations else None


def _announce(realm: Realm) -> None:
    realm.resources.announce()
