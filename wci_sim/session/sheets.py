"""Getting a page's style sheets from the site."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wci_sim.context.address_book import Script
from wci_sim.dom import Document, Search
from wci_sim.dom.css.loading import SheetFile
from wci_sim.dom.navigation import Visit
from wci_sim.errors import RequestError
from wci_sim.forks import Forkable, Shallow, Shared
from wci_sim.net.content_policy import ContentPolicy, Requester
from wci_sim.net.integrity import check_integrity
from wci_sim.net.subresources import forbids_sniffing, options_for

if TYPE_CHECKING:
    from wci_sim.session.tab import Tab

_LINKS = Search("link[rel~=stylesheet]")
_CHECKED_LINKS = Search("link[rel~=stylesheet][integrity],link[rel~=stylesheet][crossorigin]")


class SheetLoader(Forkable):
    """Gets the sheets of one page."""

    files: Shallow[dict[str, SheetFile]]
    """Those that the page got."""
    _tab: Shared[Tab]

    def __init__(self, tab: Tab, document: Document) -> None:
        self._tab, self._document = tab, document
        self.files = {}
        document.styles.use_sheets(self.fetch)

    def fetch(self, url: str) -> SheetFile:
        requester = self._requester(url)
        requester.check_url("style-src-elem", url)
        file = self.files[url] = self._request(url, requester)
        return file

    def _requester(self, url: str) -> Requester:
        """The link to the sheet, unless it is an `@import`."""
        document = self._document
        policy = ContentPolicy.of(document)
        for link in (_LINKS if policy.text else _CHECKED_LINKS).flat(document):
            if document.resolve_url(link.attr("href") or "") == url:
                return Requester.in_markup(link)
        return Requester(policy)

    def _request(self, url: str, requester: Requester) -> SheetFile:
        document = self._document
        self._check_policy(url)

        def check(method: str, next_url: str) -> None:
            requester.check_url("style-src-elem", next_url, is_redirected=True)
            self._check_policy(next_url)

        options = options_for(requester.cross_origin)
        response = self._tab.client.fetch_for(document, url, "style", options=options, before_redirect=check, log=False)
        if not 200 <= response.status < 300:
            raise RequestError(f"it answered {response.status}")
        is_quirky = document.compat_mode == "BackCompat" and response.type == "basic"
        is_lenient = (is_quirky or not response.header("content-type")) and not forbids_sniffing(response)
        if response.media_type != "text/css" and not is_lenient:
            raise RequestError(f"it is {response.media_type}, not text/css")
        check_integrity(response, requester.integrity)
        return SheetFile(response.body, response.url, response.charset)

    def _check_policy(self, url: str) -> None:
        """A script could otherwise reach a guarded address by calling it a sheet."""
        policy = self._tab.policy_of(self._document)
        is_guarded = self._tab.runner.scripts is not None and policy.restricts_scopes
        if is_guarded and policy.check(policy.subjects_at(Visit(url), Script(self._document.url))):
            raise RequestError("the site restricts that address")
