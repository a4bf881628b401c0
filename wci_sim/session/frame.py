"""A frame holds one page at a time, loads the next, and has a frame for each `iframe` of its page."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from msgspec.structs import replace

from wci_sim import limits
from wci_sim.context import declared_locations
from wci_sim.dom import Document, FrameElement, Navigation, urls
from wci_sim.dom.frames import BLANK, SRCDOC, sandbox_allows
from wci_sim.dom.navigation import BrowsingContext, Traversal, Visit, WindowClosing
from wci_sim.errors import ContextError, LimitError, OffSiteError, PolicyError, RequestError, UsageError
from wci_sim.forks import Forkable, Shared, forked
from wci_sim.net import OffSiteRedirectError, Response
from wci_sim.net.content_policy import ContentPolicy, Requester, header_against_framing, lets_form_go
from wci_sim.net.data_urls import data_response
from wci_sim.session import address_checks
from wci_sim.session.history import Entry
from wci_sim.session.page import Page, PageSource, Refresh, read_page
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.results import NavigationResult

if TYPE_CHECKING:
    from wci_sim.session.tab import Tab
    from wci_sim.session.top_frame import TopFrame

_LOAD_ERRORS = (RequestError, LimitError, ContextError)


class Frame(BrowsingContext, Forkable):
    tab: Shared[Tab]
    parent: Shared[Frame | None]

    shown: Page | None = None
    loads_in_a_row = 0
    """How many pages it has asked for since the tab was last at rest."""

    def __init__(self, tab: Tab, parent: Frame | None = None, element: FrameElement | None = None) -> None:
        self.tab, self.parent, self.element = tab, parent, element
        self.number = tab.new_number()
        self.name = "" if element is None else element.name
        tab.frames.append(self)

    @property
    def page(self) -> Page:
        if self.shown is None:
            raise UsageError("no page is open: call open() first")
        return self.shown

    @property
    def document(self) -> Document:
        return self.page.document

    @property
    def top(self) -> TopFrame:
        return cast("TopFrame", self) if self.parent is None else self.parent.top

    def ancestors(self) -> Iterator[Frame]:
        frame = self
        while frame.parent is not None:
            yield (frame := frame.parent)

    def page_source(self) -> PageSource | None:
        """That of a page that has just been loaded, unless responses alone do not say what it shows."""
        tab, page, document = self.tab, self.page, self.document
        if page.response is None or tab.runner.scripts:
            return None
        inner = {child.element: child.page_source() for child in page.frames}
        if None in inner.values():
            return None
        elements = document.frame_elements if document.has_frames else ()
        frames = tuple([(inner.get(each), each.failure) for each in elements])
        return PageSource(
            page.response, tab.parser, tab.annotates, document.acts_as, document.screen, page.sheets, frames
        )

    # What the document asks of it

    @property
    def history_length(self) -> int:
        return self.top.history.length

    def add_history_entry(self) -> None:
        self.top.history = self.top.history.after(self.entry)

    def traverse(self, delta: int) -> None:
        if delta and self.top.stays_on_its_pages(delta):
            self.top.go_through_history(delta)
        else:
            self.document.pending_navigation = Traversal(self.document.url, delta=delta)

    def visits_in_history(self, delta: int) -> list[Visit]:
        return self.top.visits_of_move(delta) if delta else [Visit(self.document.url, self.page.request.method)]

    def load_frames(self) -> None:
        page, document = self.page, self.document
        document.has_frame_changes = False
        if not self.tab.loads_frames:
            return
        for child in page.frames:
            if not child.is_in_its_place:
                page.frames = [each for each in page.frames if each is not child]
                child.discard()
        for element in document.frame_elements:
            if element.needs_load and element.is_connected:
                element.begin_load()
                self._load_frame(element)

    def content_of(self, element: FrameElement) -> Document | None:
        if element.content_document is None and element.is_connected and self._room_for_a_frame():
            child = Frame(self.tab, self, element)
            self.page.frames = [*self.page.frames, child]
            child.show_blank(self.document)
        return element.content_document

    def open_contexts(self) -> list[Frame]:
        return [each for each in self.tab.frames if not each.top.is_closing and each.is_in_its_place]

    @property
    def is_in_its_place(self) -> bool:
        """False from the moment that its element is removed, which is before the tab discards it."""
        return self.element is None or self.element.content_document is self.document

    def open_window(self, name: str) -> Frame | None:
        if not (sandbox_allows(self.document, "popups") and self._room_for_a_frame()):
            return None
        return self.tab.open_window(self, "" if name.lower() == "_blank" else name)

    def may_move(self, other: BrowsingContext) -> bool:
        is_within = other is self or self in cast("Frame", other).ancestors()
        return is_within or sandbox_allows(self.document, "top-navigation") or sandbox_allows(self.document, "popups")

    def send(self, other: BrowsingContext, navigation: Navigation) -> None:
        frame = cast("Frame", other)
        if frame.element is not None and frame.element.needs_load:
            frame.element.begin_load()
        frame.document.navigate(self.request_for(navigation, frame))

    def _load_frame(self, element: FrameElement) -> None:
        url, tab = element.source_url, self.tab
        if tab.scripts is None and element.content_document is None and urls.is_http(url):
            try:
                tab.client.check_allowed(url)
            except RequestError as error:  # Only a script could use the empty page that it would hold.
                return element.fail(str(error))
        if (content := self.content_of(element)) is None:
            return element.fail(f"a tab holds at most {limits.FRAMES} frames, {limits.FRAME_DEPTH} deep")
        child = cast("Frame", content.browsing_context)
        if url == BLANK and child.page.is_initial:
            element.fire("load")
            return None
        # As in Chromium, a page may hold itself once.
        if urls.is_http(url) and sum(each.document.url == url for each in child.ancestors()) > 1:
            return element.fail("it would hold itself without end")
        if urls.is_http(url) and not tab.runner.permits_frame(self.document, url):
            return element.fail("the site restricts its address")
        try:
            child.load(self.request_for(Navigation(url, referrer_policy=element.attr("referrerpolicy")), child))
        except (*_LOAD_ERRORS, PolicyError) as error:
            child._fail(error)
        return None

    def _room_for_a_frame(self) -> bool:
        return len(self.tab.frames) <= limits.FRAMES and len(list(self.ancestors())) < limits.FRAME_DEPTH

    # The history

    @property
    def entry(self) -> Entry:
        """Where it is. What a form sent is left out, as it is never sent again by going back."""
        page = self.page
        request = replace(page.request, url=page.document.url, body=b"")
        return Entry(self.number, page.number, request, page.document.history_state)

    def return_to(self, entry: Entry) -> NavigationResult:
        if entry.page_number != self.page.number:
            kept = self.top.history.kept_page(entry)
            if kept is None and entry.request.method != "GET":
                raise RequestError("the earlier page answered a form and is no longer kept, so it would be sent again")
            if kept is None:
                return self.load(entry.request, entry)
            # A copy, since forks of this tab keep the same page.
            page = forked(kept, (kept.document.clock, self.tab.client.clock))
            page.refresh = None
            self._show(page, is_new=False)
        document = self.document
        if (document.url, document.history_state) != (entry.request.url, entry.state):
            document.move_within(entry.request.url, entry.state)
        return self.result()

    def reload(self) -> NavigationResult:
        return self.load(replace(self.page.request, url=self.document.url), self.entry)

    def result(self) -> NavigationResult:
        """How the page that is shown was loaded."""
        page = self.page
        return NavigationResult(page.request.method, self.tab.client.secrets.mask(page.document.url), page.status)

    # Moving on

    def follow(self, navigation: Navigation) -> tuple[Frame, NavigationResult]:
        """Carry out what the page has asked for. Gives the frame that moved, which a `target` may make another."""
        if isinstance(navigation, WindowClosing):
            return self, self.result()
        if isinstance(navigation, Traversal):
            result = self.top.go_through_history(navigation.delta) if navigation.delta else self.reload()
            return self, result or self.result()
        frame = self.find(navigation.target) or self.top
        if navigation.is_submission and not sandbox_allows(self.document, "forms"):
            raise OffSiteError("the frame's sandbox does not let it send forms")
        if (
            navigation.is_submission
            and urls.is_http(navigation.url)
            and not lets_form_go(self.document, navigation.url)
        ):
            raise OffSiteError("the page's Content-Security-Policy does not let it send a form there")
        if not self.may_move(frame):
            raise OffSiteError("the frame's sandbox does not let it load a page outside itself")
        return frame, frame.load(self.request_for(navigation, frame))

    def find(self, target: str) -> Frame | None:
        """The frame that a link or form with this `target` loads in, or None for a new one."""
        keywords = {"": self, "_self": self, "_parent": self.parent or self, "_top": self.top, "_blank": None}
        if target.lower() in keywords:
            return keywords[target.lower()]
        for element in self.document.frame_elements:
            if element.name == target and element.content_document is None and self.tab.loads_frames:
                self.content_of(element)  # A script has only just made it.
        return next((each for each in (self, *self.page.frames, *self.tab.frames) if each.name == target), None)

    def request_for(self, navigation: Navigation, frame: Frame) -> Navigation:
        """What this frame's page sends when it asks `frame` to go somewhere."""
        document, is_same_page = self.document, navigation.url == frame.document.url and not navigation.is_submission
        return replace(
            navigation,
            # A page that moves on as it loads is not one to come back to.
            replaces=navigation.replaces or is_same_page or frame.loads_in_a_row > 0 or frame.page.is_initial,
            referrer=navigation.referrer or document.effective_url,
            referrer_policy=navigation.referrer_policy or document.referrer_policy,
        )

    def move_on(self) -> tuple[Frame, NavigationResult] | None:
        """Go where the page has asked to go, or where it refreshes to as it loads, unless that is off the site."""
        document = self.document
        if document.pending_navigation is None:
            self.refresh()
        navigation, document.pending_navigation = document.pending_navigation, None
        if navigation is None:  # It was a move within the page.
            return self, self.result()
        is_blanking = navigation.url == BLANK and self.element is not None
        if not (isinstance(navigation, Traversal) or is_blanking or self.tab.client.allows(navigation.url)):
            return None
        try:
            return self.follow(navigation)
        except (OffSiteError, PolicyError):
            pass
        except _LOAD_ERRORS as error:
            if self.parent is None:
                raise
            self._fail(error)  # It is no reason to give up the page around it.
        return None

    def _fail(self, error: Exception) -> None:
        element = cast("FrameElement", self.element)
        self.show_blank(element.owner_document)
        element.fail(str(error))

    @property
    def is_redirecting(self) -> bool:
        """Whether a page that has just loaded has a refresh that is due."""
        return self.loads_in_a_row > 0 and self.refresh_time <= self.tab.client.clock.now()

    @property
    def refresh_time(self) -> float:
        refresh = self.shown and self.shown.refresh
        return refresh.due if refresh else math.inf

    def refresh(self) -> None:
        """Ask to go where the page's refresh leads."""
        page, document = self.page, self.document
        (_, target, is_redirect), page.refresh = cast("Refresh", page.refresh), None
        here = urls.without_fragment(document.url)
        if (url := here if target is None else document.resolve_url(target)) is not None:
            document.navigate(Navigation(url, replaces=is_redirect or url == here))

    # Loading

    def load(self, request: Navigation, entry: Entry | None = None) -> NavigationResult:
        """Ask for a page and show it. With `entry`, it is the page of that entry once more."""
        tab, client = self.tab, self.tab.client
        if self.loads_in_a_row > limits.REDIRECTS:
            self.page.refresh = None
            last = client.secrets.mask(self.document.url)
            raise RequestError(f"more than {limits.REDIRECTS} refreshes in a row, the last to {last}")
        if self.shown is not None and not self.shown.is_initial:
            address_checks.note_pages(tab, [self])
        response = self._fetch(request)
        if response.status not in (204, 205, 304) and not request.is_download and not response.is_download:
            page = read_page(tab.new_number(), response, request, tab.parser, client.clock)
            if urls.is_http(response.url):
                locations = declared_locations(page.document.base_uri, response, page.metas)
                page.site_summary = tab.origins.learn(response, locations).summary(response.url)
                if entry is None and self.parent is None:
                    address_checks.note_arrival(tab, request, response)
            else:
                page.document.inherit_from(cast("Frame", self.parent).document)
            if entry is not None and response.url == entry.request.url:
                page.number, page.document.history_state = entry.page_number, entry.state
            if entry is None and not request.replaces and self.shown is not None:
                self.add_history_entry()
            self.loads_in_a_row += 1
            self._show(page, is_new=True)
            if self.element is not None:
                self.element.fire("load")
        elif response.status in (200, 201, 203):
            self._keep_download(request, response)
        return NavigationResult(request.method, client.secrets.mask(response.url), response.status)

    def save(self, navigation: Navigation) -> bool:
        url, response = navigation.url, None
        if url.startswith("data:"):
            response = data_response(url) if urls.read_data(url) else None
        elif self.tab.scripts is not None:
            from wci_sim.scripts.blobs import blob_response

            response = blob_response(self.document, url)
        if response is None or not (navigation.is_download or response.is_download):
            return False
        self._keep_download(navigation, response)
        return True

    def _keep_download(self, request: Navigation, response: Response) -> None:
        from wci_sim.session.downloads import download_of

        if self.shown is None or sandbox_allows(self.document, "downloads"):
            download = download_of(request, response, self.tab.client.secrets)
            self.tab.downloads = (*self.tab.downloads, download)[-limits.DOWNLOADS :]

    def show_blank(self, creator: Document) -> None:
        """The empty page that a frame begins with."""
        tab = self.tab
        page = read_page(tab.new_number(), _own_page(BLANK, ""), Navigation(BLANK), tab.parser, tab.client.clock)
        page.is_initial = True
        page.document.inherit_from(creator)
        self._show(page, is_new=True)

    def _fetch(self, request: Navigation) -> Response:
        element = self.element
        if element is not None and request.url.startswith((BLANK, SRCDOC)):
            return _own_page(request.url, element.attr("srcdoc") or "" if request.url.startswith(SRCDOC) else "")
        holder = None if element is None else Requester(ContentPolicy.of(element.owner_document))
        if holder is not None:
            holder.check_url("frame-src", request.url)
            if request.url.startswith("data:"):
                return data_response(request.url)

        def check_redirect(method: str, url: str) -> None:
            address_checks.check_redirect(self, request, Visit(url, method))
            is_own_form = request.is_submission and request.referrer == self.document.effective_url
            if is_own_form and not lets_form_go(self.document, url, is_redirected=True):
                raise OffSiteRedirectError("the page's Content-Security-Policy does not let a form be redirected there")
            if holder is not None:
                holder.check_url("frame-src", url, is_redirected=True)

        response = self.tab.client.fetch(
            request.url,
            method=request.method,
            body=request.body,
            content_type=request.content_type,
            referrer=request.referrer,
            referrer_policy=request.referrer_policy,
            destination="document" if element is None else element.local_name,
            top_url=None if element is None else self.top.document.effective_url,
            before_redirect=check_redirect,
        )
        if element is not None and not response.is_download:
            around = [urls.origin(each.document.effective_url) for each in self.ancestors()]
            if header := header_against_framing(response, around):
                raise RequestError(f"the {header} header of {urls.path(response.url)} keeps it out of frames")
        return response

    def _show(self, page: Page, *, is_new: bool) -> None:
        if (left := self.shown) is not None:
            self._hide()
            left.may_be_kept &= not left.document.default_view.callbacks("unload")  # It has taken itself apart.
            self.top.history = self.top.history.keeping(left)
        self.shown = page
        self._attach(is_new=is_new)

    def _attach(self, *, is_new: bool) -> None:
        tab, document, element = self.tab, self.document, self.element
        document.browsing_context = self
        if element is not None:
            failure = element.failure
            element.show(document)
            element.failure = failure if self.page.is_initial and not is_new else None
        tab.prepare(self)
        for child in self.page.frames:
            child.tab = tab
            child.parent = self
            tab.frames.append(child)
            child._attach(is_new=False)
        (tab.runner.load if is_new else tab.runner.resume)(document)

    def _hide(self) -> None:
        document = self.document
        self.tab.runner.leave(document)
        for child in self.page.frames:
            child.discard()
        document.browsing_context, document.frame_element = BrowsingContext(), None
        NodeIndex.of(document).forget_all()

    def discard(self) -> None:
        """Take it out of the tab, with the frames inside it."""
        self._hide()
        self.tab.frames.remove(self)
        self.loads_in_a_row = 0


def _own_page(url: str, markup: str) -> Response:
    return Response(200, [("content-type", "text/html; charset=utf-8")], markup.encode(errors="replace"), url)
