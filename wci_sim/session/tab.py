"""One browser tab: its frames, and all that outlives a page."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

from wci_sim import limits
from wci_sim.bridge import Browser, WciBridge
from wci_sim.clock import deadline
from wci_sim.context import PolicyEngine
from wci_sim.dom import DataTransfer, Document, Navigation, urls
from wci_sim.dom.css.screen import Screen
from wci_sim.dom.document import ActsAs
from wci_sim.dom.events import Callback
from wci_sim.dom.navigation import Visit, WindowClosing
from wci_sim.dom.parsing import Parser
from wci_sim.errors import LimitError, RequestError, UsageError
from wci_sim.forks import Forkable, Shared
from wci_sim.net import Client, SentRequest
from wci_sim.net.preload_scanner import preload_page
from wci_sim.session import address_checks
from wci_sim.session.frame import Frame
from wci_sim.session.log_reader import LogCounts, log_counts
from wci_sim.session.no_scripts import NoScripts
from wci_sim.session.origins import Origins
from wci_sim.session.page import Page
from wci_sim.session.top_frame import TopFrame
from wci_sim.spec.handles import Handles
from wci_sim.spec.live_state import write_live_states
from wci_sim.spec.results import Download, NavigationResult

if TYPE_CHECKING:
    from wci_sim.annotator import Annotator
    from wci_sim.dom.css.styles import Styles
    from wci_sim.scripts import Runner, Scripts, Settings

_PROMISE_SECONDS = 30


class Tab(Browser, Forkable):
    annotator_class: "type[Annotator] | None" = None
    styles_class: "type[Styles] | None" = None
    _goes_by_handles = False
    """Whether the program has read an outline. One that has not goes by ids."""
    downloads: Shared[tuple[Download, ...]] = ()
    """Those that are in no result yet."""
    other_user: tuple[Any, ...] = ()
    """The cookies and the storage that a `switch_user` step has set aside."""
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
        scripts: "Settings | None" = None,
    ) -> None:
        self.client = client
        self.origins = origins
        self.parser: Parser = parser
        self.origin = urls.origin(client.base_url)
        self.policy = origins.policy(self.origin)
        self.bridge = WciBridge(
            Document(None, "about:blank", "UTF-8", client.clock), self.policy, acts_as=acts_as, browser=self
        )
        self.runner: Runner | NoScripts = NoScripts()
        if scripts:
            client.background.keep_time()  # An app's timers stop before the import can take any of their time.
            from wci_sim import scripts as scripting

            self.runner = scripting.Runner(client, self.bridge, scripts)
        self.annotates = annotates
        self._screen, self._reads_sheets = screen, reads_sheets
        self._handlers = ()
        self._clipboard = DataTransfer()
        self._last_number = 0
        self.loads_frames = annotates or scripts is not None
        self.frames: list[Frame] = []
        """All that hold a page, each after the one that it is in."""
        self.frame = TopFrame(self)
        """The one that is shown: the first, unless a script has opened a window over it."""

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

    def log_counts(self) -> LogCounts:
        return log_counts(self.client.sent_count, self.runner.scripts)

    def new_number(self) -> int:
        """For a frame or a page, by which the history knows it in every fork."""
        self._last_number += 1
        return self._last_number

    def close(self) -> None:
        self.runner.close()
        self.client.close()

    # What a visitor does

    def open(self, url: str, *, as_agent: bool) -> NavigationResult:
        if as_agent:
            url = urls.resolve(url, self.client.base_url) or url
            address_checks.admit(self, [Visit(url)])
        return self.load(Navigation(url, is_typed=as_agent))

    def load(self, request: Navigation) -> NavigationResult:
        return self._checked(self._arrive(self.frame, self.frame.load(request)))

    def reload(self, *, as_agent: bool) -> NavigationResult:
        if as_agent:
            address_checks.admit_reload(self)
        return self._checked(self._arrive(self.frame, self.frame.reload()))

    def back(self, *, as_agent: bool) -> NavigationResult:
        """From the first page of a window that a script has opened, it goes back to the page beneath."""
        frame = self.frame
        if as_agent:
            address_checks.admit(self, frame.visits_in_history(-1))
        if (result := frame.go_through_history(-1)) is None:
            if frame.opener is None:
                raise UsageError("there is no earlier page to go back to")
            self._close_window(frame)
        return self._checked(self._arrive(self.frame, result or self.frame.result()))

    def wait(self, seconds: float, until: Callable[[], bool] = lambda: False) -> None:
        end = deadline(self.client.clock, seconds)
        for _ in range(limits.REFRESHES_IN_A_WAIT):
            for due in self.runner.wake_ups(lambda: min(end, self._next_to_refresh().refresh_time)):
                self._sleep_until(due)
                self.bring_up_to_date()
                if until():
                    return
            if (frame := self._next_to_refresh()).refresh_time > end:
                break
            self._sleep_until(frame.refresh_time)
            frame.refresh()
            self.bring_up_to_date()
            if until():
                return
        else:
            raise RequestError(f"the page refreshed over {limits.REFRESHES_IN_A_WAIT} times in one wait")
        self._sleep_until(end)
        if self.frame.shown is not None:
            self.bring_up_to_date()

    def evaluate(self, source: str) -> Any:
        """Time passes for as long as a promise needs it."""
        evaluation = cast("Runner", self.runner).evaluate(self.page.document, source)
        self._checked(self._arrive(self.frame, self.frame.result()))
        if evaluation.is_pending:
            self.wait(_PROMISE_SECONDS, until=lambda: not evaluation.is_pending)
        return evaluation.value()

    def _next_to_refresh(self) -> Frame:
        return min(self.frames, key=lambda frame: frame.refresh_time)

    def _sleep_until(self, time: float) -> None:
        self.client.clock.sleep(max(0.0, time - self.client.clock.now()))

    def _checked(self, result: NavigationResult) -> NavigationResult:
        if (failure := self.runner.take_failure()) is not None:
            raise LimitError(failure)
        return result

    # What the bridge asks

    def pause(self, document: Document) -> None:
        self.runner.pause()
        document.fix_up_focus()

    def wait_while(self, condition: Callable[[], bool], seconds: float) -> None:
        self.runner.pause()
        end = self.client.clock.now() + seconds
        wake_ups = self.runner.wake_ups(lambda: end)
        while condition() and (due := next(wake_ups, None)) is not None:
            self._sleep_until(due)
            self.runner.pause()

    def finish_reacting(self, document: Document) -> Document:
        if self._is_at_rest():
            return self.bridge.document
        self.runner.run_due_work(is_action=True)
        window = self.frame
        self._come_to_rest(document, window.document)
        if window.is_closing:
            self.frame.document.pending_navigation = WindowClosing(self.frame.document.url)
        is_leaving = document.pending_navigation is not None and document.browsing_context in self.frames
        return document if is_leaving else self.frame.document

    def follow(self, document: Document, navigation: Navigation) -> NavigationResult:
        if navigation.is_typed:
            address_checks.admit(self, [Visit(navigation.url)], asked_already=self.policy_of(document))
        return self._arrive(*cast("Frame", document.browsing_context).follow(navigation))

    def policy_of(self, document: Document) -> PolicyEngine:
        return self.origins.policy(urls.origin(document.effective_url))

    # Keeping its pages going

    def on(self, selector: str, type: str, handler: Callback) -> None:
        for frame in self.frames:
            (frame.document if frame.shown else self.bridge.document).on(selector, type, handler)
        self._handlers += ((selector, type, handler),)

    def prepare(self, frame: Frame) -> None:
        """Give a frame's page what the session gives every page, before any of its scripts run."""
        document = frame.document
        if self.styles_class is not None:
            document.styles = self.styles_class(document)
        document.clipboard = self._clipboard
        document.secrets, document.acts_as = self.client.secrets, self.bridge.acts_as
        for handler in self._handlers:
            document.on(*handler)
        if frame is self.frame:
            self._present(document)
        document.screen, document.ignores_sheets = self._screen, not self._reads_sheets
        if self.client.is_live and frame.page.response is not None and not self.policy_of(document).restricts_scopes:
            preload_page(self.client, document)
        if self._reads_sheets:
            from wci_sim.session.sheets import SheetLoader

            frame.page.sheets = SheetLoader(self, document).files

    def annotate(self, document: Document) -> "Annotator | None":
        """The page's annotator, if the session infers nodes."""
        if not self.annotates:
            return None
        if self.annotator_class is None:
            from wci_sim.annotator import Annotator

            self.annotator_class = Annotator
        return self.annotator_class.on(document)

    def finish_annotating(self) -> None:
        """Before anything can change the page, since an id is made from what its node first said."""
        for frame in self.frames if self.annotates else ():
            if frame.shown is not None and (annotator := self.annotate(frame.document)) is not None:
                self._goes_by_handles |= frame.document.observer(Handles) is not None
                with suppress(LimitError):  # Whatever needs the nodes will raise it.
                    annotator.refresh() if self._goes_by_handles else annotator.give_ids_at_once()

    def bring_up_to_date(self) -> None:
        """Take in what timers and the host program have done to the page, such as setting a value or a `click()`."""
        if self._is_at_rest():
            return write_live_states(self.bridge.document)
        self.runner.run_due_work(is_action=False)
        self._come_to_rest()
        for frame in self.frames:
            write_live_states(frame.document)
        self.runner.take_failure()  # It is among the errors, and is not the next action's.
        return None

    def _is_at_rest(self) -> bool:
        """Whether it is plain at a glance that there is nothing to do, as around most actions on a lone, still page."""
        frame = self.frame
        if self.annotates or self.runner.scripts or len(self.frames) != 1 or frame.loads_in_a_row or frame.is_closing:
            return False
        return frame.shown is not None and frame.shown.document.is_at_rest

    def _present(self, document: Document) -> None:
        self.bridge.document = document
        self.origin = urls.origin(document.effective_url)
        self.policy = self.origins.policy(self.origin)
        self.bridge.set_policy(self.policy)

    def open_window(self, opener: Frame, name: str) -> Frame:
        """An empty one, which is shown in place of the present one until it closes."""
        self.frame = TopFrame(self, opener, name)
        self.frame.show_blank(opener.document)
        return self.frame

    def _close_window(self, frame: Frame) -> None:
        frame.discard()
        self.frame = next(each for each in reversed(self.frames) if isinstance(each, TopFrame))
        self._present(self.frame.document)

    def _arrive(self, frame: Frame, result: NavigationResult) -> NavigationResult:
        """Let a page that has loaded settle. The result tells of the page that it, or the tab, moved on to."""
        if frame.shown is None:
            return result
        self.runner.run_due_work(is_action=False)
        for moved, later in self._come_to_rest():
            if moved is frame or moved is self.frame:
                result = NavigationResult(result.method, later.url, later.status)
        return result

    def _come_to_rest(self, *spared: Document) -> list[tuple[Frame, NavigationResult]]:
        """Do what pages ask, until none asks any more. The bridge carries out the navigations of those `spared`."""
        moves: list[tuple[Frame, NavigationResult]] = []
        try:
            for _ in range(limits.MOVES_IN_A_STEP):
                for frame in self.frames:
                    if self._attend_to(frame, spared, moves):
                        self.runner.run_due_work(is_action=False)
                        break
                else:
                    break
            else:
                raise RequestError(f"the page's frames moved over {limits.MOVES_IN_A_STEP} times without a break")
        finally:
            for frame in self.frames:
                frame.loads_in_a_row = 0
        for frame in self.frames:
            frame.document.fix_up_focus()
            # A page without scripts stays as it was loaded until someone gets hold of it, so its reading can wait.
            if (annotator := self.annotate(frame.document)) is not None and self.runner.scripts is not None:
                annotator.refresh()
        address_checks.note_pages(self, self.frames)
        return moves

    def _attend_to(
        self, frame: Frame, spared: tuple[Document, ...], moves: list[tuple[Frame, NavigationResult]]
    ) -> bool:
        """Do one thing that a frame needs. False if it needs nothing."""
        document = frame.document
        if document.has_frame_changes:
            frame.load_frames()
        elif document.pending_navigation is not None and document in spared:
            return False
        elif document.pending_navigation is not None or frame.is_redirecting:
            moves += filter(None, [frame.move_on()])
        elif frame.is_closing:
            self._close_window(frame)
        else:
            return False
        return True
