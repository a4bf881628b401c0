"""The outermost frame of a tab, or of a window that a script has opened over it. It has the history."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wci_sim.dom import Navigation
from wci_sim.dom.navigation import Visit
from wci_sim.session.frame import Frame
from wci_sim.session.history import Entry, History
from wci_sim.spec.results import NavigationResult

if TYPE_CHECKING:
    from wci_sim.session.tab import Tab


class TopFrame(Frame):
    history = History()

    def __init__(self, tab: Tab, opener: Frame | None = None, name: str = "") -> None:
        super().__init__(tab)
        self.opener, self.name = opener, name

    def load(self, request: Navigation, entry: Entry | None = None) -> NavigationResult:
        try:
            return super().load(request, entry)
        finally:
            # A window that was opened for a download, or whose page never came, would hide its opener for nothing.
            self.is_closing |= self.shown is not None and self.shown.is_initial

    def go_through_history(self, delta: int) -> NavigationResult | None:
        """Go `delta` entries on, if the history has one that far."""
        before, frames = self.history, self._frames()
        pages = [frame.shown for frame in frames.values()]
        self.history, targets = before.moved(delta, self._present_entries())
        try:
            # Outer frames come first, and may take inner ones with them.
            moves = ((frames[each.frame_number], each) for each in sorted(targets))
            results = [frame.return_to(entry) for frame, entry in moves if frame in self.tab.frames]
        except BaseException:
            if all(frame.shown is page for frame, page in zip(frames.values(), pages, strict=True)):
                self.history = before
            raise
        return results[0] if results else None

    def stays_on_its_pages(self, delta: int) -> bool:
        """Whether going that far through the history would load no other page."""
        present = self._present_entries()
        targets = self.history.moved(delta, present)[1]
        return all(each.page_number == present[each.frame_number].page_number for each in targets)

    def visits_of_move(self, delta: int) -> list[Visit]:
        """What going that far through the history would ask of the site, or of a page's router."""
        frames, visits = self._frames(), []
        for entry in self.history.moved(delta, self._present_entries())[1]:
            shown, url = frames[entry.frame_number].page, entry.request.url
            page = shown if shown.number == entry.page_number else self.history.kept_page(entry)
            if page is None and entry.request.method == "GET":
                visits.append(Visit(url))
            elif page is not None and self.tab.scripts is not None:
                visits.append(Visit(url, within=page.document.url))
        return visits

    def _frames(self) -> dict[int, Frame]:
        return {frame.number: frame for frame in self.tab.frames if frame.top is self and frame.shown is not None}

    def _present_entries(self) -> dict[int, Entry]:
        return {number: frame.entry for number, frame in self._frames().items()}
