"""`location` and `history`: the entries that one page has made, and its requests to leave."""

from __future__ import annotations

from typing import TYPE_CHECKING
from urllib.parse import unquote

import msgspec

from wci_sim.dom import Navigation, urls
from wci_sim.dom.scripting import HistoryMove
from wci_sim.errors import DomError
from wci_sim.scripts.service import Service

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm

_ENTRIES = 50  # As in Chromium.


class History(Service):
    def __init__(self, realm: Realm, referrer: str | None) -> None:
        super().__init__(realm)
        self.pages_behind = 0
        self._referrer = referrer or ""
        self._entries = [(realm.document.url, "null")]
        """Each with its state as JSON."""
        self._index = 0
        self._wanted: Navigation | None = None

    def note_navigation(self) -> None:
        """A link to `javascript:void(0)` must not undo where its own click handler asked to go."""
        self._wanted = self.realm.document.pending_navigation

    def catch_up(self) -> None:
        """Take in what links have done: a move within the page, or a `javascript:` URL."""
        document = self.realm.document
        while (navigation := document.pending_navigation) is not None and navigation.url.startswith("javascript:"):
            wanted, self._wanted = self._wanted, None
            document.pending_navigation = None if wanted is navigation else wanted
            self.realm.loader.evaluate(unquote(navigation.url.partition(":")[2]), document.url)
        if navigation is not None:
            # A script may have copied a password into a field of another kind.
            self.realm.network.conceal(navigation.url, navigation.body)
        self._wanted = None
        self._note_fragment(replaces=False)

    def traverse(self, delta: int) -> bool:
        """Go to another entry of this page, if there is one that far."""
        if not 0 <= self._index + delta < len(self._entries):
            return False
        document, old = self.realm.document, self.realm.document.url
        self._index += delta
        document.url, state = self._entries[self._index]
        self.realm.listeners.fire(document.default_view, "popstate", PopStateEvent={"state": msgspec.Raw(state)})
        if urls.without_fragment(old) == urls.without_fragment(document.url) and old != document.url:
            self.realm.tasks.queue(_fire_hash_change, old, document.url)
        return True

    # What scripts call

    def length(self) -> int:
        return self.pages_behind + len(self._entries)

    def state(self) -> str:
        self._note_fragment(replaces=False)
        return self._entries[self._index][1]

    def referrer(self) -> str:
        origin = urls.origin(self._referrer)
        if origin == urls.origin(self.realm.document.url):
            return urls.without_fragment(self._referrer)
        return self._referrer and f"{origin}/"

    def navigate(self, address: str, replaces: bool) -> None:
        realm, url = self.realm, self._resolve(address)
        if urls.is_http(url) and not realm.runner.client.allows(url):
            realm.reporter.unsupported(f"a script's move to {url} was not made, as it leaves the site", "")
        realm.network.conceal(url)
        # A page that leaves before it has loaded is not one to come back to.
        replaces = replaces or realm.loader.is_loading
        self._note_fragment(replaces=False)
        realm.document.navigate((HistoryMove if replaces else Navigation)(url))
        self._note_fragment(replaces=replaces)

    def push_state(self, state: str, address: str | None, replaces: bool) -> None:
        document = self.realm.document
        url = self._resolve(address) if address else document.url
        if not url.startswith(f"{urls.origin(document.url)}/"):
            raise DomError("SecurityError", f"a history entry for {url} cannot be made by a page of another origin")
        self.realm.network.conceal(url)
        self._note_fragment(replaces=False)
        document.url = url
        self._add(state, replaces=replaces)

    def reload(self) -> None:
        document = self.realm.document
        document.pending_navigation = HistoryMove(document.url, kind="reload")

    def go(self, delta: int) -> None:
        self.realm.tasks.queue(_go, delta)

    def _resolve(self, address: str) -> str:
        url = self.realm.document.resolve_url(address)
        if url is None:
            raise DomError("SyntaxError", f"{address!r} is not a valid URL")
        return url

    def _note_fragment(self, *, replaces: bool) -> None:
        realm, old = self.realm, self._entries[self._index][0]
        if (new := realm.document.url) != old:
            self._add("null", replaces=replaces)
            realm.listeners.fire(realm.document.default_view, "popstate", PopStateEvent={})
            realm.tasks.queue(_fire_hash_change, old, new)

    def _add(self, state: str, *, replaces: bool) -> None:
        entry = self.realm.document.url, state
        if replaces:
            self._entries[self._index] = entry
        else:
            self._entries = [*self._entries[: self._index + 1], entry][-_ENTRIES:]
            self._index = len(self._entries) - 1


def _go(realm: Realm, delta: int) -> None:
    history = realm.history
    if not delta:
        history.reload()
    elif not history.traverse(delta) and delta < 0 and history.pages_behind:
        if history._index + delta == -1:
            realm.document.pending_navigation = HistoryMove(realm.document.url, kind="back")
        else:
            realm.reporter.unsupported("history.go() cannot go back more than one page at a time", "")


def _fire_hash_change(realm: Realm, old: str, new: str) -> None:
    realm.listeners.fire(realm.document.default_view, "hashchange", HashChangeEvent={"oldURL": old, "newURL": new})
