"""`localStorage` and `sessionStorage`, which belong to an origin and outlive its pages."""

from wci_sim.dom import urls
from wci_sim.errors import DomError
from wci_sim.scripts.service import Service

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
        area[key] = value

    def remove(self, is_local: bool, key: str) -> None:
        self._area(is_local).pop(key, None)

    def clear(self, is_local: bool) -> None:
        self._area(is_local).clear()

    def _area(self, is_local: bool) -> dict[str, str]:
        scripts = self.realm.runner.scripts
        areas = scripts.local_storage if is_local else scripts.session_storage
        return areas.setdefault(urls.origin(self.realm.document.effective_url), {})


def _size(area: dict[str, str]) -> int:
    return sum(map(len, area)) + sum(map(len, area.values()))
