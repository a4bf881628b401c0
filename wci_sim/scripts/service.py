"""What the parts of a page's Realm have in common."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wci_sim.forks import Forkable

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm


class Service(Forkable):
    def __init__(self, realm: Realm) -> None:
        self.realm = realm
