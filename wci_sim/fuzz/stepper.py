"""One example as the explorer sees it: taking a step, and the page that it ends on."""

import re

from wci_sim.clock import VirtualClock
from wci_sim.fuzz.example import Example
from wci_sim.fuzz.moves import Moves, moves_on, route_of
from wci_sim.fuzz.site_map import SiteMap
from wci_sim.session.log_reader import latest
from wci_sim.session.outcomes import within
from wci_sim.session.steps import Fields
from wci_sim.session.verdicts import Result

_ASSET = re.compile(r"\.(?:m?js|css|map|svg|png|ico|woff2?)(?:\?|$)")
# Longer than pages put off a request while someone types.
_SETTLING_SECONDS = 1.5


class Stepper:
    def __init__(self, site: SiteMap, example: Example) -> None:
        self.site, self.example, self.session = site, example, example.session
        self.has_lost_a_cookie = False
        """By its last request."""
        self.led_to: dict[str, int] = {}
        """The addresses of the pages and the data that it was given, each with the steps that it first took."""
        self._seen: object = None
        self._offered = Moves([], [], [], [])
        self._note_address(0)

    def take(self, step: Fields) -> Result:
        site, session = self.site, self.session
        count, cookies = session.request_count, self.cookies()
        result = self.example.take_as_host(step, site.code.watching)
        site.counter.add_step(step, result)
        site.filler.add_codes(" ".join(site.code.take_codes()))
        if session.request_count > count:
            self.has_lost_a_cookie = not cookies.keys() <= self.cookies().keys()
            if "forge" not in step:
                self._note_address(session.request_count - count)
        return result

    def settle(self) -> None:
        """Let what the page has put off happen. In real time, only while it is new to the fuzzer."""
        is_worth_it = self.can_wait or self.site.is_due(("settle", route_of(self.session.url)), 4)
        if self.session.scripts and is_worth_it:
            self.take({"wait": _SETTLING_SECONDS})

    def moves_now(self) -> Moves:
        document = self.session.bridge.document
        is_person = document.acts_as == "person"  # Hovering changes what is shown, and nothing in the tree.
        seen = [(each, each.version, is_person and each.styles.version) for each in document.documents()]
        if seen != self._seen:
            self._seen, self._offered = seen, moves_on(document)
        return self._offered

    def address(self) -> str:
        return within(self.session.trace.origin, self.session.url)

    def cookies(self) -> dict[str, str]:
        return {cookie.name: cookie.value for cookie in self.session.cookies if cookie.value}

    @property
    def answered(self) -> str | None:
        """The method of the page's request. There is no page if the app raised on the first."""
        return None if self.session.url == "about:blank" else self.session.method

    @property
    def status(self) -> int:
        return self.session.status if self.answered else 0

    @property
    def can_wait(self) -> bool:
        return isinstance(self.session.clock, VirtualClock)

    @property
    def has_listeners(self) -> bool:
        return bool(self.session.scripts) or self.session.bridge.document.hears("change")

    def _note_address(self, request_count: int) -> None:
        session = self.session
        asked = [
            each.url for each in latest(session.requests, request_count) if each.method == "GET" and each.status == 200
        ]
        for url in (*asked, *([session.url] if self.answered == "GET" and session.status == 200 else ())):
            if (address := within(session.trace.origin, url)).startswith("/") and not _ASSET.search(address):
                self.led_to.setdefault(address, len(self.example.steps))
