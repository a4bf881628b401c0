"""What has led to each address, so that a request for one can be held to the policy of its links and forms."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from wci_sim import limits
from wci_sim.context.addresses import Address, addresses_in
from wci_sim.context.rules import Rules, Subject
from wci_sim.dom import Document, urls
from wci_sim.forks import Cache, Forkable, Shallow, Shared

_CHARACTERS_IN_AN_ENTRY = 256

Strictness = Callable[[Sequence[Subject]], tuple[bool, ...]]


class Way(NamedTuple):
    """Something that has led to an address."""

    kind: Literal["offered", "indirect", "frame", "confirmed"]
    """Only what is offered to people can open a guarded address. An indirect way is one that a script could have made
    for a request of its own, such as an empty link. A confirmed way is a request that a confirmed action sent."""
    guards: tuple[Subject, ...] = ()
    """What it works on, as far as the site restricts that."""


OPEN, VISITED = Way("offered"), Way("indirect")


class _OpenLinks(NamedTuple):
    """Those of one page, as written. Most never matter, so they are parsed only when a guard is in question."""

    page_url: str
    base_url: str
    charset: str
    hrefs: Sequence[str]
    size: int


class Script(NamedTuple):
    """A page that asks for an address on the agent's behalf."""

    page_url: str
    """That is open to it."""
    shows_frame: bool = False

    def is_bound_by(self, way: Way) -> bool:
        """Pages fetch the same data for many actions, and to show a guarded frame is not yet to work on it."""
        return way.kind != "confirmed" and not (self.shows_frame and way.kind == "frame")


class AddressBook(Forkable):
    """That of one origin's policy. It lasts from page to page."""

    confirmed_action: Shared[tuple[Subject, ...]] = ()
    """What the latest action needed a confirmation for, until it has posted something."""
    _ways: Shallow[dict[Address, tuple[Way, ...]]]
    """Oldest first."""
    _guarded_places: Shallow[set[tuple[str, ...]]]
    _by_place: Cache[dict[tuple[str, ...], list[Address]] | None] = None
    _unparsed: Shared[tuple[_OpenLinks, ...]] = ()
    _forgotten_guards: Shared[tuple[Subject, ...]] = ()

    def __init__(self) -> None:
        self.rules = Rules()
        self._ways, self._guarded_places, self._size = {}, set(), 0

    def tighten(self, rules: Rules) -> None:
        """What was open under the old rules may not be under these."""
        self.rules, self._unparsed = rules, ()
        if self._ways:
            self._keep((address, tuple(way for way in ways if way.guards)) for address, ways in self._ways.items())

    def add(self, address: Address, way: Way) -> None:
        ways = self._ways.get(address, ())
        if OPEN in ways or way in ways:
            return
        if not ways and self._by_place is not None:
            self._by_place.setdefault(address.place, []).append(address)
        self._ways[address] = (*ways, way)
        if way.guards:
            self._guarded_places.add(address.place)
        self._size += _size_of(address, (way,))
        if self._size > limits.ADDRESSES:
            self._make_room()

    def add_from_page(self, own: Sequence[Address], addresses: Iterable[Address], way: Way) -> None:
        """A link to the page's `own` address, such as `#top`, says nothing of what it takes to get there."""
        for address in addresses:
            if address not in own:
                self.add(address, way)
                # A guess at what is tracking may widen a guard, but must not lift one.
                plain = address.without_tracking(only_certain=not way.guards)
                if plain != address and all(plain.without_tracking() != each.without_tracking() for each in own):
                    self.add(plain, way)

    def add_open_links(self, page: Document, hrefs: Sequence[str]) -> None:
        size = len(hrefs) + sum(map(len, hrefs)) // _CHARACTERS_IN_AN_ENTRY
        self._unparsed += (_OpenLinks(page.url, page.base_uri, page.character_set, hrefs, size),)
        while len(self._unparsed) > 1 and sum(each.size for each in self._unparsed) > limits.ADDRESSES:
            self._unparsed = self._unparsed[1:]

    def _parse_links(self) -> None:
        unparsed, self._unparsed = self._unparsed, ()
        for links in unparsed:
            own = addresses_in("GET", links.page_url)
            for href in links.hrefs:
                if (url := urls.resolve(href, links.base_url, links.charset)) and urls.is_http(url):
                    self.add_from_page(own, addresses_in("GET", url), OPEN)

    def add_visit(self, method: str, url: str) -> None:
        """A request was made. That opens no address that is guarded."""
        for address in addresses_in(method, url):
            if self._is_open(address):
                self.add(address, VISITED)

    def add_sent(self, method: str, url: str) -> None:
        """If the action that sent this took a confirmation, so will repeating it, though no link leads there."""
        if self.confirmed_action:
            address = addresses_in(method, url)[0]
            self.add(address, Way("confirmed", self.confirmed_action))
            # What is fetched after a POST only shows its outcome.
            self.confirmed_action = self.confirmed_action if address.is_safe else ()

    def is_offered(self, url: str, method: str = "GET") -> bool:
        """Whether a link or form has led to this very address."""
        return self._is_offered(addresses_in(method, url)[0])

    def guards_at(self, addresses: Iterable[Address], strictness: Strictness, script: Script | None) -> list[Subject]:
        guards: list[Subject] = []
        own = addresses_in("GET", script.page_url) if script else ()
        for address in addresses:
            for ways in self._groups(address, address.is_safe, own) or self._groups(address, not address.is_safe, own):
                if offered := [way.guards for way in ways if way.kind == "offered"]:
                    guards += min(offered, key=strictness)
                else:
                    guards += (each for way in ways if not script or script.is_bound_by(way) for each in way.guards)
            if self._forgotten_guards and not (address in own or self._is_offered(address)):
                guards += self._forgotten_guards
        return guards

    def _is_offered(self, address: Address) -> bool:
        self._parse_links()
        return any(way.kind == "offered" for way in self._ways.get(address, ()))

    def _is_open(self, address: Address) -> bool:
        groups = self._groups(address, address.is_safe)
        return all(OPEN in ways or not any(way.guards for way in ways) for ways in groups)

    def _groups(self, asked: Address, is_safe: bool, own: Sequence[Address] = ()) -> list[tuple[Way, ...]]:
        """The ways of one kind of method, as a link to /pay is no leave to post to it. One of each group must pass.

        Servers overlook parameters that they do not know, so a request is for every address whose parameters it holds,
        apart from one that a more exact address covers: `/do?op=wipe&x=1` is for `/do?op=wipe` rather than for `/do`.
        If it holds none, it is for any address from which it only leaves some out.
        """
        if asked.place not in self._guarded_places:
            return []
        self._parse_links()
        if self._by_place is None:
            self._by_place = {}
            for each in self._ways:
                self._by_place.setdefault(each.place, []).append(each)
        known = [each for each in self._by_place.get(asked.place, ()) if each.is_safe == is_safe]
        held = {each.parameters: self._ways[each] for each in known if each.parameters <= asked.parameters}
        for each in own:
            if is_safe and each.place == asked.place and each.parameters <= asked.parameters:
                held[each.parameters] = (OPEN,)
        if not held:
            ways = tuple(way for each in known if not each.contradicts(asked) for way in self._ways[each])
            return [ways] if ways else []
        offered = [parameters for parameters, ways in held.items() if any(way.kind == "offered" for way in ways)]
        return [ways for parameters, ways in held.items() if not any(parameters < other for other in offered)]

    def _make_room(self) -> None:
        """Forget half, the old open addresses first. The guards of any others then hold for every unknown address."""
        ways, size, guards = dict(self._ways), self._size, dict.fromkeys(self._forgotten_guards)
        for address in sorted(ways, key=lambda each: OPEN not in ways[each] and any(way.guards for way in ways[each])):
            if size <= limits.ADDRESSES // 2:
                break
            dropped = ways.pop(address)
            size -= _size_of(address, dropped)
            if OPEN not in dropped:
                guards |= dict.fromkeys(self.rules.named_part(each) for way in dropped for each in way.guards)
        self._forgotten_guards = tuple(guards)
        self._keep(ways.items())

    def _keep(self, entries: Iterable[tuple[Address, tuple[Way, ...]]]) -> None:
        self._ways, self._by_place = {address: ways for address, ways in entries if ways}, None
        self._guarded_places &= {address.place for address in self._ways}
        self._size = sum(_size_of(*entry) for entry in self._ways.items())


def _size_of(address: Address, ways: Sequence[Way]) -> int:
    return len(ways) * (1 + address.size // _CHARACTERS_IN_AN_ENTRY)
