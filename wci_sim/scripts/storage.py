"""`localStorage` and `sessionStorage`, which belong to an origin and outlive its pages."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wci_sim.dom import Document, urls
from wci_sim.dom.event_types import StorageEvent
from wci_sim.dom.frames import may_look_into, origin_of
from wci_sim.errors import DomError
from wci_sim.scripts.service import Service

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm

QUOTA_CHARACTERS = 5 * 1024 * 1024  # As in Chromium.


class Storage(Service):
    _room = 0
    """At least this much is free in both areas, so that most writes need not add them up."""

    def keys(self, is_local: bool) -> list[str]:
        return list(self._area(is_local))

    def get(self, is_local: bool, key: str) -> str | None:
        return self._area(is_local).get(key)

    def set(self, is_local: bool, key: str, value: str) -> None:
        area = self._area(is_local)
        self._room -= len(key) + len(value)
        if self._room < 0:
            size = _size({**area, key: value})
            if size > QUOTA_CHARACTERS:
                raise DomError("QuotaExceededError", "the storage is full")
            self._room = QUOTA_CHARACTERS - max(size, _size(self._area(not is_local)))
        old, area[key] = area.get(key), value
        if old != value:
            self._tell_others(is_local, key, old, value)

    def remove(self, is_local: bool, key: str) -> None:
        if (old := self._area(is_local).pop(key, None)) is not None:
            self._tell_others(is_local, key, old)

    def clear(self, is_local: bool) -> None:
        if area := self._area(is_local):
            area.clear()
            self._tell_others(is_local)

    def _tell_others(
        self, is_local: bool, key: str | None = None, old: str | None = None, new: str | None = None
    ) -> None:
        realm, runner = self.realm, self.realm.runner
        for other in runner.realms:
            if other is not realm and other.document.hears("storage") and may_look_into(realm.document, other.document):
                runner.has_crossed = True
                realm.tasks.queue_for(other, _announce, is_local, key, old, new, realm.document.url)

    def _area(self, is_local: bool) -> dict[str, str]:
        scripts = self.realm.runner.scripts
        areas = scripts.local_storage if is_local else scripts.session_storage
        return areas.setdefault(urls.origin(storage_url(self.realm.document)), {})


def storage_url(document: Document) -> str:
    """That by which a page has its storage and its cookies."""
    if origin_of(document) == "null":
        raise DomError("SecurityError", "a page of no origin has neither cookies nor storage")
    return document.effective_url


def _size(area: dict[str, str]) -> int:
    return sum(map(len, area)) + sum(map(len, area.values()))


def _announce(realm: Realm, is_local: bool, key: str | None, old: str | None, new: str | None, url: str) -> None:
    change = {"key": key, "old_value": old, "new_value": new, "url": url}
    area = "localStorage" if is_local else "sessionStorage"
    realm.document.default_view.fire("storage", StorageEvent, storage_area=area, **change)
