"""One browser tab: its frame, its history, and all that outlives a page."""

from typing import TYPE_CHECKING

from wci_sim import limits
from wci_sim.bridge import Browser, WciBridge
from wci_sim.clock import deadline
from wci_sim.dom import Document, Navigation, urls
from wci_sim.dom.css.screen import Screen
from wci_sim.dom.document import ActsAs
from wci_sim.dom.events import Callback
from wci_sim.dom.parsing import Parser
from wci_sim.errors import LimitError, RequestError, UsageError
from wci_sim.forks import Cache, Forkable, Shallow, Shared
from wci_sim.net import Client, SentRequest
from wci_sim.session.frame import Frame
from wci_sim.session.history import Entry, History
from wci_sim.session.no_scripts import NoScripts
from wci_sim.session.origins import Origins
from wci_sim.session.page import Page, PageSource
from wci_sim.spec.drafts import DraftSource
from wci_sim.spec.live_state import catch_up
from wci_sim.spec.results import NavigationResult

if TYPE_CHECKING:
    from wci_sim.dom.css.loading import SheetFile
    from wci_sim.scripts import Runner, Scripts
    from wci_sim.session.sheets import SheetLoader


class Tab(Browser, Forkable):
    history: Shared[History]
    kept_sheets: Shallow[dict[str, "SheetFile"]]
    _sheet_loader: Cache["SheetLoader | None"] = None
    _handlers: Shared[tuple[tuple[str, str, Callback], ...]]

    def __init__(
        self,
        client: Client,
        origins: Origins,
        parser: Parser,
        *,
        acts_as: ActsAs,
        annotates: bool,
        screen: Screen,
        reads_sheets: bool,
        scripts: bool = False,
    ) -> None:
        self.client = client
        self.origins = origins
        self.parser: Parser = parser
        self.origin = urls.origin(client.base_url)
        self.policy = origins.policy(self.origin)
        self.bridge = WciBridge(
            Document(None, "about:blank", "UTF-8", client.clock), self.policy, acts_as=acts_as, browser=self
        )
        self.history = History()
        self.runner: Runner | NoScripts = NoScripts()
        if scripts:
            from wci_sim import scripts as scripting

            self.runner = scripting.Runner(client, self.bridge)
        self._annotates = annotates
        self._screen, self._reads_sheets, self.kept_sheets = screen, reads_sheets, {}
        self._handlers = ()
        self._last_number = 0
        self.frame = Frame(self)

    @property
    def page(self) -> Page:
        return self.frame.page

    @property
    def requests(self) -> list[SentRequest]:
        return self.client.requests

    @property
    def request_count(self) -> int:
        return self.client.sent_count

    @property
    def scripts(self) -> "Scripts | None":
        return self.runner.scripts

    def page_source(self) -> PageSource | None:
        """That of a page that has just been loaded, unless its response alone does not say what it shows."""
        response = self.page.response
        if response is None or self.runner.scripts:
            return None
        sheets = self._sheet_loader and self._sheet_loader.files
        return PageSource(response, self.parser, self._annotates, self._screen, sheets)

    def new_number(self) -> int:
        """For a frame or a page, by which the history knows it in every fork."""
        self._last_number += 1
        return self._last_number

    def close(self) -> None:
        self.runner.close()
        self.client.close()

    # What a visitor does

    def open(self, url: str) -> NavigationResult:
        return self._checked(self.frame.go(Navigation(url)))

    def reload(self) -> NavigationResult:
        return self._checked(self.frame.reload())

    def back(self) -> NavigationResult:
        stays = self.stays_on_its_pages(-1)
        if (result := self.traverse(-1)) is None:
            raise UsageError("there is no earlier page to go back to")
        if stays:
            self.bring_up_to_date()
        return self.frame.result() if stays else self._checked(result)

    def wait(self, seconds: float) -> None:
        clock, frame = self.client.clock, self.frame
        end = deadline(clock, seconds)
        for _ in range(limits.REFRESHES_IN_A_WAIT):
            for due in self.runner.wake_ups(end):
                if frame.refresh_time < due:
                    break
                self._sleep_until(due)
                self.bring_up_to_date()
            if frame.refresh_time > end:
                break
            self._sleep_until(frame.refresh_time)
            frame.refresh()
        else:
            raise RequestError(f"the page refreshed over {limits.REFRESHES_IN_A_WAIT} times in one wait")
        self._sleep_until(end)
        if frame.shown is not None:
            self.bring_up_to_date()

    def _sleep_until(self, time: float) -> None:
        self.client.clock.sleep(max(0.0, time - self.client.clock.now()))

    def _checked(self, result: NavigationResult) -> NavigationResult:
        if (failure := self.runner.take_failure()) is not None:
            raise LimitError(failure)
        return result

    # The history

    def traverse(self, delta: int) -> NavigationResult | None:
        """Go `delta` entries through the history, if it has one that far."""
        before, shown = self.history, self.frame.shown
        self.history, targets = before.moved(delta, self._present_entries())
        try:
            return self.frame.return_to(targets[0]) if targets else None
        except BaseException:
            if self.frame.shown is shown:
                self.history = before
            raise

    def stays_on_its_pages(self, delta: int) -> bool:
        """Whether going that far through the history would load no other page."""
        present = self._present_entries()
        targets = self.history.moved(delta, present)[1]
        return all(each.page_number == present[each.frame_number].page_number for each in targets)

    def _present_entries(self) -> dict[int, Entry]:
        return {} if self.frame.shown is None else {self.frame.number: self.frame.entry}

    # Keeping a page going

    def on(self, selector: str, type: str, handler: Callback) -> None:
        self.bridge.document.on(selector, type, handler)
        self._handlers += ((selector, type, handler),)

    def prepare(self, document: Document) -> None:
        """Give a page what the session gives every page, before any of its scripts run."""
        self.bridge.document, document.secrets = document, self.client.secrets
        document.acts_as = self.bridge.acts_as
        self.origin = urls.origin(document.url)
        self.policy = self.origins.policy(self.origin)
        self.bridge.set_policy(self.policy)
        for handler in self._handlers:
            document.on(*handler)
        document.screen, document.ignores_sheets = self._screen, not self._reads_sheets
        if self._reads_sheets:
            from wci_sim.session.sheets import SheetLoader

            self._sheet_loader = SheetLoader(self, document)

    def settle(self, document: Document, *, is_action: bool = True) -> None:
        self.runner.settle(is_action=is_action)
        document.fix_up_focus()
        if self._annotates:
            from wci_sim.annotator import Annotator

            # A page without scripts stays as it was loaded until someone gets hold of it, so its ids can wait.
            annotator = Annotator.of(document)
            if annotator.is_written or self.runner.scripts is not None:
                annotator.write_out()

    def finish_annotating(self) -> None:
        """Before anything reads the page's ids or can change it."""
        if self._annotates and (source := DraftSource.on(self.bridge.document)) is not None and not source.is_written:
            source.write_out()

    def follow(self, document: Document, navigation: Navigation) -> NavigationResult:
        return self.frame.follow(navigation)

    def bring_up_to_date(self) -> None:
        """Take in what timers and the host program have done to the page, such as setting a value or a `click()`."""
        document = self.page.document
        self.settle(document, is_action=False)
        catch_up(document)
        if document.pending_navigation is not None and (navigation := self.frame.take_navigation()) is not None:
            self.frame.follow(navigation)
        self.runner.take_failure()  # It is among the errors, and is not the next action's.
