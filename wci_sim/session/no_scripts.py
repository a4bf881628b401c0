"""What stands in for `scripts.Runner` in a session that runs none."""

from collections.abc import Callable, Iterator

from wci_sim.dom import Document


class NoScripts:
    scripts = None

    def load(self, document: Document) -> None:
        document.focus_on_load()

    def resume(self, document: Document) -> None:
        pass

    def leave(self, document: Document) -> None:
        pass

    def permits_frame(self, document: Document, url: str) -> bool:
        return True

    def pause(self) -> None:
        pass

    def run_due_work(self, *, is_action: bool) -> None:
        pass

    def take_failure(self) -> None:
        pass

    def wake_ups(self, until: Callable[[], float]) -> Iterator[float]:
        return iter(())

    def close(self) -> None:
        pass
