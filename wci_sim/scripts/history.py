"""`location` and `history`, as scripts ask them of the document and its browsing context."""

from __future__ import annotations

from typing import TYPE_CHECKING
from urllib.parse import unquote

from wci_sim.dom import Element, Navigation, urls
from wci_sim.dom.event_types import HashChangeEvent, PopStateEvent
from wci_sim.errors import DomError
from wci_sim.net import parse_refresh
from wci_sim.scripts.service import Service

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm


class History(Service):
    def __init__(self, realm: Realm) -> None:
        super().__init__(realm)
        self._wanted: Navigation | None = None
        self._is_hidden = False

    def set_hidden(self, is_hidden: bool) -> None:
        """A page is hidden from when it is left until it is shown again."""
        self._is_hidden = is_hidden
        self.realm.document.fire("visibilitychange", bubbles=True)

    def note_navigation(self) -> None:
        """A link to `javascript:void(0)` must not undo where its own click handler asked to go."""
        self._wanted = self.realm.document.pending_navigation

    def run_javascript_urls(self) -> None:
        """Run each `javascript:` URL that a link or form has asked to go to."""
        document = self.realm.document
        while (navigation := document.pending_navigation) is not None and navigation.url.startswith("javascript:"):
            wanted, self._wanted = self._wanted, None
            document.pending_navigation = None if wanted is navigation else wanted
            if self.realm.loader.may_run_attribute(url := unquote(navigation.url), "script-src-elem"):
                self.realm.loader.evaluate(url.partition(":")[2], document.url)
        if navigation is not None:
            # A script may have copied a password into a field of another kind.
            self.realm.network.conceal(navigation.url, navigation.body)
        self._wanted = None

    def announce_move(self, old_url: str) -> None:
        """Fire the events of a move within the page."""
        realm, document = self.realm, self.realm.document
        new_url = document.url
        document.default_view.fire("popstate", PopStateEvent)
        if urls.without_fragment(old_url) == urls.without_fragment(new_url) and old_url != new_url:
            realm.tasks.queue(_fire_hash_change, old_url, new_url)

    def take_up_refresh(self, meta: Element) -> None:
        """For one that a script has inserted. Those of the markup are the tab's."""
        if (meta.attr("http-equiv") or "").lower() == "refresh" and (
            refresh := parse_refresh(meta.attr("content") or "")
        ):
            self.realm.tasks.queue(_refresh, refresh[1], delay_ms=1000 * refresh[0])

    def navigation_to(self, address: str, replaces: bool) -> Navigation:
        """What a script asks for when it sends a window to an address."""
        realm, url = self.realm, self._resolve(address)
        if urls.is_http(url) and not realm.runner.client.allows(url):
            realm.reporter.held_back(f"a script's move to {url} was not made, as it leaves the site")
        realm.network.conceal(url)
        return Navigation(url, replaces=replaces)

    # What scripts call

    def is_hidden(self) -> bool:
        return self._is_hidden

    def length(self) -> int:
        return self.realm.document.browsing_context.history_length

    def state(self) -> str:
        return self.realm.document.history_state

    def referrer(self) -> str:
        return self.realm.document.referrer

    def navigate(self, address: str, replaces: bool) -> None:
        # A page that leaves before it has loaded is not one to come back to.
        navigation = self.navigation_to(address, replaces or self.realm.loader.is_loading)
        if self.realm.policy_check.permits_link(navigation.url):
            self.realm.document.navigate(navigation)

    def push_state(self, state: str, address: str | None, replaces: bool) -> None:
        document = self.realm.document
        url = self._resolve(address) if address else document.url
        if url != document.url and not url.startswith(f"{urls.origin(document.url)}/"):
            raise DomError("SecurityError", f"a history entry for {url} cannot be made by a page of another origin")
        if url != document.url and not self.realm.policy_check.permits_route(url):
            return
        self.realm.network.conceal(url)
        if not replaces:
            document.browsing_context.add_history_entry()
        document.url, document.history_state = url, state

    def reload(self) -> None:
        _go(self.realm, 0)

    def go(self, delta: int) -> None:
        self.realm.tasks.queue(_go, delta)

    def _resolve(self, address: str) -> str:
        url = self.realm.document.resolve_url(address)
        if url is None:
            raise DomError("SyntaxError", f"{address!r} is not a valid URL")
        return url


def _refresh(realm: Realm, address: str | None) -> None:
    if address is None:
        realm.history.reload()
    elif realm.document.resolve_url(address):
        realm.history.navigate(address, True)


def _go(realm: Realm, delta: int) -> None:
    realm.document.browsing_context.traverse(delta)


def _fire_hash_change(realm: Realm, old: str, new: str) -> None:
    realm.document.default_view.dispatch_event(HashChangeEvent("hashchange", old_url=old, new_url=new).trusted())
