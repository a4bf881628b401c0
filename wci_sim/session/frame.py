"""A frame holds one page at a time, and loads the next."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, cast

from msgspec.structs import replace

from wci_sim import limits
from wci_sim.context import declared_locations
from wci_sim.dom import Navigation, urls
from wci_sim.dom.navigation import BrowsingContext, Traversal
from wci_sim.errors import OffSiteError, RequestError, UsageError
from wci_sim.forks import Forkable, forked
from wci_sim.session.history import Entry
from wci_sim.session.page import Page, Refresh, read_page
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.results import NavigationResult

if TYPE_CHECKING:
    from wci_sim.session.tab import Tab


class Frame(BrowsingContext, Forkable):
    def __init__(self, tab: Tab) -> None:
        self.tab = tab
        self.number = tab.new_number()
        self.shown: Page | None = None

    @property
    def page(self) -> Page:
        if self.shown is None:
            raise UsageError("no page is open: call open() first")
        return self.shown

    # The history

    @property
    def entry(self) -> Entry:
        """Where it is. What a form sent is left out, as it is never sent again by going back."""
        page = self.page
        request = replace(page.request, url=page.document.url, body=b"")
        return Entry(self.number, page.number, request, page.document.history_state)

    @property
    def history_length(self) -> int:
        return self.tab.history.length

    def add_history_entry(self) -> None:
        self.tab.history = self.tab.history.after(self.entry)

    def traverse(self, delta: int) -> None:
        if delta and self.tab.stays_on_its_pages(delta):
            self.tab.traverse(delta)
        else:
            self.page.document.pending_navigation = Traversal(self.page.document.url, delta=delta)

    def return_to(self, entry: Entry) -> NavigationResult:
        if entry.page_number != self.page.number:
            kept = self.tab.history.kept_page(entry)
            if kept is None and entry.request.method != "GET":
                raise RequestError("the earlier page answered a form and is no longer kept, so it would be sent again")
            if kept is None:
                return self.go(entry.request, entry)
            # A copy, since forks of this tab keep the same page.
            page = forked(kept, (kept.document.clock, self.tab.client.clock))
            page.refresh = None
            self._show(page, is_new=False)
        document = self.page.document
        if (document.url, document.history_state) != (entry.request.url, entry.state):
            document.move_within(entry.request.url, entry.state)
        return self.result()

    def reload(self) -> NavigationResult:
        return self.go(replace(self.page.request, url=self.page.document.url), self.entry)

    def result(self) -> NavigationResult:
        """How the page that is shown was loaded."""
        page = self.page
        return NavigationResult(page.request.method, self.tab.client.secrets.mask(page.document.url), page.status)

    # Loading

    def follow(self, navigation: Navigation) -> NavigationResult:
        """Carry out what the page has asked for."""
        if not isinstance(navigation, Traversal):
            return self.go(self._request_for(navigation))
        if not navigation.delta:
            return self.reload()
        return self.tab.traverse(navigation.delta) or self.result()

    def go(self, request: Navigation, entry: Entry | None = None) -> NavigationResult:
        """Load a page and those that it at once moves on to. With `entry`, it is the page of that entry once more."""
        client = self.tab.client
        status, url = self._load(request, entry)
        for _ in range(limits.REDIRECTS):
            onward = self.take_navigation()
            if isinstance(onward, Traversal) and onward.delta:
                return self.follow(onward)
            if isinstance(onward, Traversal):
                status, url = self._load(replace(self.page.request, url=onward.url), self.entry)
            elif onward is not None:
                with suppress(OffSiteError):
                    status, url = self._load(replace(self._request_for(onward), replaces=True))
            elif self.refresh_time > client.clock.now():
                return NavigationResult(request.method, client.secrets.mask(url), status)
            else:
                status, url = self.refresh() or (status, url)
        self.page.refresh = self.page.document.pending_navigation = None
        raise RequestError(f"more than {limits.REDIRECTS} refreshes in a row, the last to {client.secrets.mask(url)}")

    def take_navigation(self) -> Navigation | None:
        """What the page has asked for, unless it leads off the site."""
        if self.shown is None or (navigation := self.shown.document.pending_navigation) is None:
            return None
        self.shown.document.pending_navigation = None
        return navigation if self.tab.client.allows(navigation.url) else None

    @property
    def refresh_time(self) -> float:
        refresh = self.shown and self.shown.refresh
        return refresh.due if refresh else float("inf")

    def refresh(self) -> tuple[int, str] | None:
        """Go where the page's refresh leads. Gives the status and URL, if it did lead somewhere."""
        page = self.page
        (_, target, is_redirect), page.refresh = cast("Refresh", page.refresh), None
        document, here = page.document, urls.without_fragment(page.document.url)
        if (url := here if target is None else document.resolve_url(target)) is None:
            return None
        document.pending_navigation = None
        document.navigate(Navigation(url))
        if document.pending_navigation is None:  # It was a move within the page.
            return page.status, document.url
        if navigation := self.take_navigation():
            with suppress(OffSiteError):
                return self._load(replace(self._request_for(navigation), replaces=is_redirect or url == here))
        return None

    def _request_for(self, navigation: Navigation) -> Navigation:
        document = self.page.document
        return replace(
            navigation,
            replaces=navigation.replaces or (navigation.url == document.url and not navigation.is_submission),
            referrer=document.url,
            referrer_policy=navigation.referrer_policy or document.referrer_policy,
        )

    def _load(self, request: Navigation, entry: Entry | None = None) -> tuple[int, str]:
        tab, client = self.tab, self.tab.client
        response = client.fetch(
            request.url,
            method=request.method,
            body=request.body,
            content_type=request.content_type,
            referrer=request.referrer,
            referrer_policy=request.referrer_policy,
        )
        if response.status not in (204, 205, 304) and not request.is_download and not response.is_download:
            page = read_page(tab.new_number(), response, request, tab.parser, client.clock)
            locations = declared_locations(page.document.base_uri, response, page.metas)
            page.site_summary = tab.origins.learn(response, locations).summary(response.url)
            if entry is not None and response.url == entry.request.url:
                page.number, page.document.history_state = entry.page_number, entry.state
            if entry is None and not request.replaces and self.shown is not None:
                self.add_history_entry()
            self._show(page, is_new=True)
        return response.status, response.url

    def _show(self, page: Page, *, is_new: bool) -> None:
        tab, document = self.tab, page.document
        if (left := self.shown) is not None:
            tab.runner.leave(left.document)
            left.document.browsing_context = BrowsingContext()
            NodeIndex.of(left.document).forget_all()
            tab.history = tab.history.keeping(left)
        self.shown, document.browsing_context = page, self
        tab.prepare(document)
        (tab.runner.load if is_new else tab.runner.resume)(document)
        tab.settle(document, is_action=False)
