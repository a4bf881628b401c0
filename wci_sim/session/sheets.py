"""Getting a page's style sheets from the site."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from wci_sim import limits
from wci_sim.bridge.guards import subjects_at
from wci_sim.dom import Document
from wci_sim.dom.css.loading import SheetFile
from wci_sim.errors import RequestError
from wci_sim.forks import Forkable, Shallow, Shared
from wci_sim.net import Response
from wci_sim.spec.index import NodeIndex

if TYPE_CHECKING:
    from wci_sim.session.tab import Tab

_ASKS_AGAIN = re.compile(r"no-store|no-cache|max-age=0(?![0-9])", re.IGNORECASE).search


class SheetLoader(Forkable):
    """Gets the sheets of one page. The tab keeps them from page to page, where the site allows that."""

    files: Shallow[dict[str, SheetFile]]
    """Those that the page got."""
    _tab: Shared[Tab]

    def __init__(self, tab: Tab, document: Document) -> None:
        self._tab, self._document = tab, document
        self.files = {}
        document.styles.use_sheets(self.fetch)

    def fetch(self, url: str) -> SheetFile:
        file = self.files[url] = self._tab.kept_sheets.get(url) or self._request(url)
        return file

    def _request(self, url: str) -> SheetFile:
        document, kept = self._document, self._tab.kept_sheets
        if self._is_restricted(url):
            raise RequestError("the site restricts that address")
        response = self._tab.client.fetch_for(document, url, "style", log=False)
        if not 200 <= response.status < 300:
            raise RequestError(f"it answered {response.status}")
        is_lenient = document.compat_mode == "BackCompat" or not response.header("content-type")
        if response.media_type != "text/css" and not is_lenient:
            raise RequestError(f"it is {response.media_type}, not text/css")
        file = SheetFile(response.body, response.url, response.charset)
        if _may_be_kept(response):
            kept[url] = file
            while sum(len(each.body) for each in kept.values()) > limits.PAGE_BYTES:
                del kept[next(iter(kept))]
        return file

    def _is_restricted(self, url: str) -> bool:
        """A script could otherwise reach a guarded address by calling it a sheet."""
        policy = self._tab.policy_of(self._document)
        if self._tab.runner.scripts is None or not policy.restricts_scopes:
            return False
        return policy.check(subjects_at(policy, NodeIndex.of(self._document), "GET", url)) is not None


def _may_be_kept(response: Response) -> bool:
    control = response.header("cache-control") or ""
    return not _ASKS_AGAIN(control) and bool("max-age" in control or response.header("last-modified"))
