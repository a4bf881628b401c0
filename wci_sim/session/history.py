"""A tab's one history, of moves between pages and within them: https://html.spec.whatwg.org/#session-history"""

from collections.abc import Mapping
from typing import NamedTuple, Self

from wci_sim import limits
from wci_sim.dom import Navigation
from wci_sim.session.page import Page


class Entry(NamedTuple):
    """Where one frame was."""

    frame_number: int
    page_number: int
    """The same for all the entries of one page."""
    request: Navigation
    """How to ask for it again, once its page is no longer kept."""
    state: str


class History(NamedTuple):
    """Never changed, so that forks share it and a move that fails is easy to undo."""

    behind: tuple[Entry, ...] = ()
    ahead: tuple[Entry, ...] = ()
    """In both, the nearest is the last."""
    kept: tuple[Page, ...] = ()
    """As in Chromium, the last few pages that were left are kept whole."""

    @property
    def length(self) -> int:
        return len(self.behind) + 1 + len(self.ahead)

    def after(self, left: Entry) -> Self:
        """Once a frame has gone on from `left` to somewhere new."""
        return self._replace(behind=(*self.behind[1 - limits.BACK_PAGES :], left), ahead=())

    def keeping(self, left: Page) -> Self:
        wanted = {entry.page_number for entry in self.behind + self.ahead}
        kept = [page for page in self.kept if page.number in wanted and page.number != left.number]
        if left.may_be_kept and left.number in wanted:
            kept.append(left)
        return self._replace(kept=tuple(kept[-limits.KEPT_PAGES :]))

    def kept_page(self, entry: Entry) -> Page | None:
        return next((page for page in self.kept if page.number == entry.page_number), None)

    def moved(self, delta: int, present: Mapping[int, Entry]) -> tuple[Self, list[Entry]]:
        """The history `delta` entries on, and where frames must go for that: nowhere, if it has no entry that far.

        `present` gives where each frame is, by its number. Entries of frames that are gone are passed over.
        """
        behind, ahead = list(self.behind), list(self.ahead)
        source, sink = (behind, ahead) if delta < 0 else (ahead, behind)
        targets: dict[int, Entry] = {}
        for _ in range(abs(delta)):
            while source and source[-1].frame_number not in present:
                sink.append(source.pop())
            if not source:
                return self, []
            frame = source[-1].frame_number
            sink.append(targets.get(frame, present[frame]))
            targets[frame] = source.pop()
        return self._replace(behind=tuple(behind), ahead=tuple(ahead)), list(targets.values())
