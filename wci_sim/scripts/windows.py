"""The tab's other windows, as a page's scripts see them: https://html.spec.whatwg.org/#the-windowproxy-exotic-object

A window is known by its frame's number, which outlives the frame's pages. A page is known by its realm's.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from wci_sim.dom import FrameElement, Navigation, urls
from wci_sim.dom.frames import BLANK, may_look_into, origin_of
from wci_sim.dom.navigation import BrowsingContext
from wci_sim.errors import DomError
from wci_sim.net.hosts import host_of
from wci_sim.scripts.service import Service

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm


class Windows(Service):
    _channels: frozenset[str] = frozenset()

    @property
    def _own(self) -> BrowsingContext:
        return self.realm.document.browsing_context

    def _numbered(self, window: int) -> BrowsingContext | None:
        return next((each for each in self._own.open_contexts() if each.number == window), None)

    def _realm_in(self, window: int) -> Realm | None:
        context = self._numbered(window)
        return next((each for each in self.realm.runner.realms if each.document.browsing_context is context), None)

    def _send(self, receiver: Realm, port: str | None, message: str) -> None:
        self.realm.runner.has_crossed = True
        self.realm.tasks.queue_for(receiver, _deliver, port, message, self.origin(), self.own(), self.realm.number)

    # What scripts call

    def own(self) -> int:
        return self._own.number

    def origin(self) -> str:
        return origin_of(self.realm.document)

    def is_secure(self) -> bool:
        return host_of(self.origin()).is_trustworthy

    def name(self) -> str:
        return self._own.name

    def rename(self, name: str) -> None:
        self._own.name = name

    def related(self, window: int, relation: str) -> int | None:
        """The window's `parent`, `top` or `opener`."""
        if (context := self._numbered(window)) is None:
            return None
        if relation == "opener":
            return context.opener.number if context.opener else None
        related = context.top if relation == "top" else context.parent
        return related.number if related else window

    def children(self, window: int) -> list[tuple[int, str]]:
        if (realm := self._realm_in(window)) is None:
            return []
        shown = (each for each in realm.document.frame_elements if not realm.loader.parser.hides(each))
        contents = filter(None, map(realm.document.browsing_context.content_of, shown))
        return [(each.browsing_context.number, each.browsing_context.name) for each in contents]

    def content(self, element: FrameElement) -> int | None:
        content = element.owner_document.browsing_context.content_of(element)
        return None if content is None else content.browsing_context.number

    def is_closed(self, window: int) -> bool:
        return self._numbered(window) is None

    def page_in(self, window: int) -> int | None:
        """None unless this page may look inside it."""
        other = self._realm_in(window)
        return other.number if other and may_look_into(self.realm.document, other.document) else None

    def post(self, window: int, message: str, target_origin: str) -> None:
        if target_origin not in ("*", "/") and urls.resolve(target_origin, None) is None:
            raise DomError("SyntaxError", f"{target_origin!r} is not a valid target origin")
        if (other := self._realm_in(window)) is None:
            return
        if target_origin == "/":
            is_meant = may_look_into(self.realm.document, other.document)
        else:
            is_meant = target_origin == "*" or origin_of(other.document) == urls.origin(target_origin) != "null"
        if is_meant:
            self._send(other, None, message)

    def post_to_port(self, page: int, port: str, message: str) -> None:
        if (other := self.realm.runner.realm_numbered(page)) is not None:
            self._send(other, port, message)

    def join(self, channel: str) -> None:
        self._channels |= {channel}

    def broadcast(self, channel: str, message: str) -> None:
        for other in self.realm.runner.realms:
            is_listening = other is not self.realm and channel in other.windows._channels
            if is_listening and may_look_into(self.realm.document, other.document):
                self._send(other, channel, message)

    def navigate(self, window: int, address: str, replaces: bool) -> None:
        context, navigation = self._numbered(window), self.realm.history.navigation_to(address, replaces)
        if context is None or not self.realm.policy_check.permits_request("GET", navigation.url):
            return
        if not self._own.may_move(context):
            raise DomError("SecurityError", "the frame's sandbox does not let it load a page outside itself")
        self._own.send(context, navigation)

    def open(self, address: str, target: str, has_opener: bool) -> int | None:
        """A new window covers the page until it closes. One that has no opener takes the page's place, as a link's."""
        realm, own = self.realm, self._own
        url = realm.history.navigation_to(address or BLANK, False).url
        is_off_site = urls.is_http(url) and not realm.runner.client.allows(url)
        if is_off_site or not realm.policy_check.permits_request("GET", url):
            return None
        if not (urls.is_http(url) or url == BLANK):
            if not own.save(Navigation(url)):
                realm.reporter.unsupported("window.open() opens only addresses of the site", "")
            return None
        context = own.find(target or "_blank")
        if context is None and not realm.policy_check.is_unprompted:  # As a browser blocks pop-ups.
            context = own.open_window(target) if has_opener else own.top
        if context is None:
            realm.reporter.held_back("window.open() was blocked: it needs an action first, and room for one more frame")
            return None
        if url != BLANK:
            self.navigate(context.number, url, False)
        return context.number if has_opener else None

    def close(self, window: int) -> None:
        if (context := self._numbered(window)) is not None and context.opener is not None:
            context.is_closing = True


def _deliver(realm: Realm, *message: object) -> None:
    realm.calls.enter("receiveMessage", *message, runs_jobs=True)
