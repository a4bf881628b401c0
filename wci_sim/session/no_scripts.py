"""What stands in for `scripts.Runner` in a session that runs none."""

from collections.abc import Iterator
from typing import Self

from wci_sim.bridge import WciBridge
from wci_sim.dom import Document
from wci_sim.net import Client


class NoScripts:
    scripts = None

    def load(self, document: Document) -> None:
        document.focus_on_load()

    def resume(self, document: Document) -> None:
        pass

    def leave(self, document: Document) -> None:
        pass

    def settle(self, *, is_action: bool) -> None:
        pass

    def take_failure(self) -> None:
        pass

    def wake_ups(self, end: float) -> Iterator[float]:
        return iter(())

    def fork(self, client: Client, bridge: WciBridge) -> Self:
        return self

    def close(self) -> None:
        pass
