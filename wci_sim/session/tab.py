"""One browser tab: the current page, the ones behind it, and moving between them."""

from collections import deque
from contextlib import suppress
from copy import copy
from typing import TYPE_CHECKING, Self, cast

import msgspec

from wci_sim import limits
from wci_sim.bridge import Host, WciBridge
from wci_sim.clock import deadline
from wci_sim.context import declared_locations
from wci_sim.dom import Document, Navigation, urls
from wci_sim.dom.events import Callback
from wci_sim.dom.forking import Fork
from wci_sim.dom.parsing import Parser
from wci_sim.dom.scripting import HistoryMove
from wci_sim.errors import LimitError, OffSiteError, RequestError, UsageError
from wci_sim.net import Client
from wci_sim.session.origins import Origins
from wci_sim.session.page import Page, Refresh, Visit, read_page
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.live_state import catch_up
from wci_sim.spec.results import NavigationResult

if TYPE_CHECKING:
    from wci_sim.scripts import Runner, Scripts


class Tab(Host):
    def __init__(
        self, client: Client, origins: Origins, parser: Parser, *, annotates: bool, scripts: bool = False
    ) -> None:
        self.client = client
        self.origins = origins
        self.origin = urls.origin(client.base_url)
        self.policy = origins.policy(self.origin)
        self.bridge = WciBridge(Document(None, "about:blank", "UTF-8", client.clock), self.policy, host=self)
        self.current: Page | None = None
        self._parser: Parser = parser
        self._annotates = annotates
        self._behind: deque[Page | Visit] = deque(maxlen=limits.BACK_PAGES)
        self._handlers: tuple[tuple[str, str, Callback], ...] = ()
        self._runner: Runner | None = None
        if scripts:
            from wci_sim import scripts as scripting

            self._runner = scripting.Runner(client, self.bridge)

    @property
    def scripts(self) -> "Scripts | None":
        return None if self._runner is None else self._runner.scripts

    @property
    def page(self) -> Page:
        if self.current is None:
            raise UsageError("no page is open: call open() first")
        return self.current

    def on(self, selector: str, type: str, handler: Callback) -> None:
        self.bridge.document.on(selector, type, handler)
        self._handlers += ((selector, type, handler),)

    def open(self, url: str) -> NavigationResult:
        return self._checked(self._visit(Navigation(url), None, replaces=False))

    def reload(self) -> NavigationResult:
        old = self.page.document
        result = self._visit(*self.page.repeat(), replaces=True)
        if (new := self.page.document).url == old.url:
            new.earlier_urls = old.earlier_urls
        return self._checked(result)

    def back(self) -> NavigationResult:
        if self.bridge.document.go_back_within() if self._runner is None else self._runner.go_back():
            self.catch_up()
            return self._as_shown()
        if not self._behind:
            raise UsageError("there is no earlier page to go back to")
        return self._checked(self._go_back())

    def wait(self, seconds: float) -> None:
        clock = self.client.clock
        end = deadline(clock, seconds)
        for _ in range(limits.REFRESHES_IN_A_WAIT):
            if self._runner is not None:
                self._wake_scripts(self._runner, end)
            refresh = self.current and self.current.refresh
            if not refresh or refresh.due > end:
                break
            clock.sleep(max(0.0, refresh.due - clock.now()))
            self._refresh()
        else:
            raise RequestError(f"the page refreshed over {limits.REFRESHES_IN_A_WAIT} times in one wait")
        clock.sleep(max(0.0, end - clock.now()))
        if self.current is not None:
            self.catch_up()

    def catch_up(self) -> None:
        """Take in what the host program has done to the page, such as setting a value or calling `click()`."""
        document = self.page.document
        self.settle(document, is_action=False)
        catch_up(document)
        if document.pending_navigation is not None and (navigation := self._take_navigation()) is not None:
            self.follow(document, navigation)
        if self._runner is not None:
            self._runner.take_failure()  # It is among the errors, and is not the next action's.

    def settle(self, document: Document, *, is_action: bool = True) -> None:
        if self._runner is not None:
            self._runner.settle(len(self._behind), is_action=is_action)
        document.fix_up_focus()
        if self._annotates:
            from wci_sim.annotator import keep_annotated

            keep_annotated(document)

    def follow(self, document: Document, navigation: Navigation) -> NavigationResult:
        if isinstance(navigation, HistoryMove) and navigation.kind == "back":
            return self._go_back()
        is_same_page = navigation.url == document.url and not navigation.is_submission
        return self._visit(
            *self.page.request_for(navigation), replaces=is_same_page or isinstance(navigation, HistoryMove)
        )

    def close(self) -> None:
        if self._runner is not None:
            self._runner.close()
        self.client.close()

    def fork(self) -> Self:
        twin = copy(self)
        twin.client = self.client.fork(self.client.clock.fork())
        twin.origins = self.origins.fork(twin.client)
        twin._behind = self._behind.copy()
        document = Fork(self.bridge.document, twin.client.clock).document
        twin.current = self.current and msgspec.structs.replace(self.current, document=document)
        twin.policy = twin.origins.policy(self.origin)
        twin.bridge = self.bridge.fork(document, twin.policy, twin)
        twin._runner = self._runner and self._runner.fork(twin.client, twin.bridge)
        return twin

    def _visit(self, navigation: Navigation, referrer: str | None, *, replaces: bool) -> NavigationResult:
        """Load a page and those that it at once moves on to."""
        status, url = self._load(navigation, referrer, replaces=replaces)
        for _ in range(limits.REDIRECTS):
            page = self.current
            if page is not None and self._runner is not None and (onward := self._take_navigation()) is not None:
                if isinstance(onward, HistoryMove) and onward.kind == "back":
                    return self._go_back()
                with suppress(OffSiteError):
                    status, url = self._load(*page.request_for(onward), replaces=True)
            elif page is None or page.refresh is None or page.refresh.due > self.client.clock.now():
                return NavigationResult(navigation.method, self.client.redact(url), status)
            else:
                status, url = self._refresh() or (status, url)
        self.page.refresh = self.page.document.pending_navigation = None
        raise RequestError(f"more than {limits.REDIRECTS} refreshes in a row, the last to {self.client.redact(url)}")

    def _go_back(self) -> NavigationResult:
        page = self._behind.pop()
        if isinstance(page, Page):
            # A copy, since forks of this tab hold the same earlier pages.
            self._show(self._copy_of(page))
            return self._as_shown()
        shown = self.current
        try:
            if page.request.method != "GET":
                raise RequestError("the earlier page answered a form and is no longer kept, so it would be sent again")
            return self._visit(page.request, page.referrer, replaces=True)
        except BaseException:
            if self.current is shown:
                self._behind.append(page)
            raise

    def _as_shown(self) -> NavigationResult:
        page = self.page
        return NavigationResult(page.request.method, self.client.redact(page.document.url), page.status)

    def _checked(self, result: NavigationResult) -> NavigationResult:
        if self._runner is not None and (failure := self._runner.take_failure()) is not None:
            raise LimitError(failure)
        return result

    def _take_navigation(self) -> Navigation | None:
        document = self.page.document
        navigation, document.pending_navigation = document.pending_navigation, None
        return navigation if navigation is not None and self.client.allows(navigation.url) else None

    def _wake_scripts(self, runner: "Runner", end: float) -> None:
        clock = self.client.clock
        for due in runner.wake_ups(end):
            if (refresh := self.page.refresh) and refresh.due < due:
                break
            clock.sleep(max(0.0, due - clock.now()))
            self.catch_up()

    def _refresh(self) -> tuple[int, str] | None:
        page = self.page
        (_, target, is_redirect), page.refresh = cast("Refresh", page.refresh), None
        document, here = page.document, urls.without_fragment(page.document.url)
        if (url := here if target is None else document.resolve_url(target)) is None:
            return None
        document.pending_navigation = None
        document.navigate(Navigation(url, referrer_policy=page.referrer_policy))
        if document.pending_navigation is None:  # It was a move within the page.
            return page.status, document.url
        navigation = self._take_navigation()
        with suppress(OffSiteError):
            return navigation and self._load(navigation, document.url, replaces=is_redirect or url == here)
        return None

    def _load(self, navigation: Navigation, referrer: str | None, *, replaces: bool) -> tuple[int, str]:
        client = self.client
        if navigation.secrets:
            client.conceal(navigation.secrets)
        response = client.fetch(
            navigation.url,
            method=navigation.method,
            body=navigation.body,
            content_type=navigation.content_type,
            referrer=referrer,
            referrer_policy=navigation.referrer_policy,
        )
        if response.status not in (204, 205, 304) and not navigation.is_download and not response.is_download:
            page = read_page(response, navigation, referrer, self._parser, client.clock)
            locations = declared_locations(page.document.base_uri, response, page.metas)
            page.site_summary = self.origins.learn(response, locations).summary(response.url)
            if self.current is not None and not replaces:
                self._leave_behind(self.current)
            self._show(page)
            if self._runner is None:
                page.document.focus_on_load()
        return response.status, response.url

    def _leave_behind(self, page: Page) -> None:
        """As Chromium does, keep the last few pages whole, and of older ones only how to ask for them again."""
        NodeIndex.of(page.document).forget_all()
        self._behind.append(page if page.may_be_kept else page.visit())
        if len(self._behind) > limits.KEPT_PAGES and isinstance(old := self._behind[-limits.KEPT_PAGES - 1], Page):
            self._behind[-limits.KEPT_PAGES - 1] = old.visit()

    def _show(self, page: Page) -> None:
        if self._runner is not None:
            self._runner.leave()
        self.current, self.bridge.document = page, page.document
        self.origin = urls.origin(page.document.url)
        self.policy = self.origins.policy(self.origin)
        self.bridge.set_policy(self.policy)
        for handler in self._handlers:
            page.document.on(*handler)
        if self._runner is not None:
            self._runner.show(page.document, page.referrer, page.referrer_policy, len(self._behind))
        self.settle(page.document, is_action=False)

    def _copy_of(self, page: Page) -> Page:
        return msgspec.structs.replace(page, document=Fork(page.document, self.client.clock).document, refresh=None)
