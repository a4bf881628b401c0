"""The part of a document that knows where it is, and where it has asked to go."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING
from urllib.parse import unquote

from wci_sim.dom import urls
from wci_sim.dom.element import Element
from wci_sim.dom.ids import TreeScope
from wci_sim.dom.navigation import BrowsingContext, Navigation
from wci_sim.dom.observers import LiveState
from wci_sim.dom.search import Search
from wci_sim.forks import Shared

if TYPE_CHECKING:
    from wci_sim.dom.document import Document

_BASES = Search.for_tags("base")
_UNUSABLE_BASE = re.compile("data:|javascript:")


class Location(TreeScope):
    url: str
    character_set: str
    pending_navigation: Navigation | None = None
    """Where a link or form last asked to go."""
    target_element: Element | None = None
    """What the URL's fragment points to."""
    announce_move: Callable[[str], object] | None = None
    """Set by whatever runs scripts, to fire the events of a move within the page in place of the document."""
    browsing_context: Shared[BrowsingContext] = BrowsingContext()
    history_state = "null"
    """What a script has stored with the present history entry, as JSON."""
    referrer = ""
    """The `Referer` that the page was requested with."""
    referrer_policy: str | None = None
    content_policy = ""
    """Its Content-Security-Policy header."""
    _inherited_urls: tuple[str, str] | None = None
    _base_href: tuple[str | None] | None = None

    def has_origin_of(self, other: Document) -> bool:
        return urls.origin(self.effective_url) == urls.origin(other.effective_url)

    def inherit_from(self, creator: Document) -> None:
        """For a page that came from no site, such as `about:blank`: it belongs to the one that made it."""
        self._inherited_urls = creator.effective_url, creator.base_uri
        self.referrer, self.referrer_policy = creator.effective_url, self.referrer_policy or creator.referrer_policy

    @property
    def effective_url(self) -> str:
        """The URL that gives its origin, its cookies and its `Referer`."""
        return self.url if self._inherited_urls is None else self._inherited_urls[0]

    @property
    def base_uri(self) -> str:
        if self._base_href is None:
            hrefs = (base.attr("href") for base in _BASES.each(self))
            self._base_href = (next((href for href in hrefs if href is not None), None),)
        (href,) = self._base_href
        own = self.url if self._inherited_urls is None else self._inherited_urls[1]
        base = None if href is None else urls.resolve(href, own, self.character_set)
        return own if base is None or _UNUSABLE_BASE.match(base) else base

    def resolve_url(self, url: str) -> str | None:
        """`url` made absolute as a link on this page would be, or None if it cannot be parsed."""
        return urls.resolve(url, self.base_uri, self.character_set)

    def navigate(self, navigation: Navigation) -> None:
        """Ask to go somewhere. A move within the page happens at once; anything else waits for a session."""
        url = navigation.url
        is_plain = navigation.method == "GET" and not navigation.is_download and not self._targets_a_frame(navigation)
        if is_plain and "#" in url and urls.without_fragment(url) == urls.without_fragment(self.url):
            if url == self.url:
                return self._go_to_fragment()
            if not navigation.replaces:
                self.browsing_context.add_history_entry()
            return self.move_within(url)
        if not (url.startswith(("blob:", "data:")) and self.browsing_context.save(navigation)):
            self.pending_navigation = navigation
        return None

    def _targets_a_frame(self, navigation: Navigation) -> bool:
        return self.browsing_context.find(navigation.target) not in (None, self.browsing_context)

    def default_target(self) -> str:
        """Where its links and forms load, unless they say."""
        return next(filter(None, (base.attr("target") for base in _BASES.all(self))), "")

    def move_within(self, url: str, state: str = "null") -> None:
        """Go to another of this page's history entries."""
        old_url, self.url, self.history_state = self.url, url, state
        self._go_to_fragment()
        if self.announce_move is not None:
            self.announce_move(old_url)
        elif url != old_url:
            self._document.default_view.fire("hashchange")

    def _go_to_fragment(self) -> None:
        fragment = urls.fragment(self.url) or ""
        names = (fragment, unquote(fragment)) if fragment else ()
        old = self.target_element
        self.target_element = target = next(filter(None, map(self._find_anchor, names)), None)
        for each in filter(None, (old, target)):
            each.report_state(LiveState.TARGET)
        if target is not None:
            target.reveal()
            self._document.focus_state.move_to(target if target.is_focusable else None)

    def _find_anchor(self, name: str) -> Element | None:
        return self.get_element_by_id(name) or next(
            (each for each in self._with("name", name) if each.tag_name == "A"), None
        )
