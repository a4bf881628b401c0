"""Whether a second user can read or change, by its address, what only the first was led to.

An address is public if the second user is led there too, by links or by taking the first user's steps.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from wci_sim.fuzz.checks import lines_of
from wci_sim.fuzz.example import Example
from wci_sim.fuzz.forgeries import has_id, submission_of
from wci_sim.fuzz.moves import moves_on, route_of
from wci_sim.fuzz.sign_in import is_named_sign_out
from wci_sim.net import CookieJar
from wci_sim.session import Session
from wci_sim.session.forgery import Forgery
from wci_sim.session.forging import tokens_in
from wci_sim.session.log_reader import LogReader
from wci_sim.session.outcomes import within
from wci_sim.session.replaying import perform
from wci_sim.session.steps import Fields

SWITCH: Fields = {"switch_user": True}

_CRAWLED_PAGES = 40
_CRAWLED_OF_A_KIND = 3
_TRIES_OF_A_KIND = 3
_PAGES_IN_A_CHECK = 6
# Of what the first user saw there and the second nowhere else.
_LEAKED_SHARE = 0.6
_PAGING = re.compile(r"[?&/](?:p|page|offset|start|step)[=/]\d+/?$")
_UNGUESSABLE = re.compile(r"(?=[\w-]*\d[\w-]*[a-zA-Z])\w{16,}|[\da-f]{8}-[\da-f]{4}-")


class _VisitedPage(NamedTuple):
    address: str
    lines: list[str]
    requests: list[Forgery]
    """What its forms or its scripts can send."""


class _Crawl:
    """All that the second user was led to."""

    def __init__(self) -> None:
        self.addresses: set[str] = set()
        self.lines: set[str] = set()
        self.requests: set[str] = set()
        self.page_with_token: str | None = None


class OtherUser:
    def __init__(self) -> None:
        self.checked: Counter[str] = Counter()
        """How often each kind of address was tried."""
        self._seen: Counter[str] = Counter()
        self._missed: Counter[str] = Counter()
        self._offered_to_both: set[str] = set()

    def still_unread(self, led_to: Iterable[str]) -> str | None:
        """One whose kind has had no check, as when examples delete what they make before they end."""
        for address in filter(_names_a_thing, led_to):
            if not self.checked[kind := route_of(address)] and self._missed[kind] < _TRIES_OF_A_KIND:
                self._missed[kind] += 1
                return address
        return None

    def suspicions(
        self, example: Example, led_to: Sequence[str], sent: Sequence[tuple[str, Forgery]]
    ) -> list[list[Fields]]:
        """For each, the steps that would show it after those of the example, which is used up.

        `sent` has what scripts have sent in the run, each with the address of its page.
        """
        session = example.session
        if not (pages := self._pages_to_check(session, led_to, sent)):
            return []
        perform(session, SWITCH)
        sign_in = example.sign_in_other_user()
        crawl = _crawl(session, led_to)
        self._offered_to_both.update(route_of(each) for each in led_to if has_id(each) and each in crawl.addresses)
        found = [suspicion for page in pages if (suspicion := self._read(session, page, pages, crawl))]
        if not session.policy.rules.denied:
            found += [suspicion for page in pages for suspicion in self._changes(session, page, crawl)]
        if found:
            asked = _led_to_by(session, example.steps, {forgery.url for _, forgery, _ in found})
            found = [each for each in found if each[1].url not in asked]
        return [[{"open": address}, SWITCH, *sign_in, *steps] for address, _, steps in found]

    def _pages_to_check(
        self, session: Session, led_to: Sequence[str], sent: Sequence[tuple[str, Forgery]]
    ) -> list[_VisitedPage]:
        pages: list[_VisitedPage] = []
        kinds: set[str] = set()
        for address in reversed(led_to):
            kind = route_of(address)
            scripted = [forgery for page, forgery in sent if page == address and has_id(forgery.url)]
            if kind in kinds or len(pages) >= _PAGES_IN_A_CHECK:
                continue
            kinds.add(kind)
            self._seen[kind] += 1
            is_unread = _names_a_thing(address) and self.checked[kind] < _TRIES_OF_A_KIND
            # A page may get a form later, so it is looked at again, ever more seldom.
            is_due = is_unread or any(map(self._is_due, scripted)) or self._seen[kind].bit_count() == 1
            if not (is_due and _open(session, address)):
                continue
            lines, requests = lines_of(session), list(filter(self._is_due, [*_forms_of(session), *scripted]))
            if (requests or is_unread) and _open(session, address):
                self.checked[kind] += 1
                again = set(lines_of(session))  # A message is shown once, and a counter moves.
                pages.append(_VisitedPage(address, [line for line in lines if line in again], requests))
        return pages

    def _is_due(self, request: Forgery) -> bool:
        return self.checked[f"{request.method} {route_of(request.url)}"] < _TRIES_OF_A_KIND

    def _read(
        self, session: Session, page: _VisitedPage, pages: list[_VisitedPage], crawl: _Crawl
    ) -> tuple[str, Forgery, list[Fields]] | None:
        address = page.address
        own = [line for line in page.lines if line not in crawl.lines]
        if not (own and _names_a_thing(address)) or route_of(address) in self._offered_to_both:
            return None
        shown = set(lines_of(session)) if _open(session, address) else set()
        if len(leaked := [line for line in own if line in shown]) < _LEAKED_SHARE * len(own):
            return None
        above = [each.address for each in pages if address.startswith(f"{each.address.rstrip('/')}/")]
        is_in_a_private_place = any(has_id(each) and not _open(session, each) for each in above)
        if not is_in_a_private_place and _is_open_to_all(session, address):
            return None
        forgery = Forgery(address, hides=_plainest(leaked))
        return address, forgery, [forgery.step]

    def _changes(
        self, session: Session, page: _VisitedPage, crawl: _Crawl
    ) -> Iterator[tuple[str, Forgery, list[Fields]]]:
        """The second user sends each request, and the first looks at the page before and after."""
        start = [{"open": crawl.page_with_token or within(session.trace.origin, session.start_url)}]
        for request in page.requests:
            if not self._is_due(request):
                continue
            self.checked[f"{request.method} {route_of(request.url)}"] += 1
            if _identity(request) in crawl.requests:
                continue
            before = _as_first_user(session, page.address)
            for step in (*start, request.step):
                _attempt(session, step)
            after = _as_first_user(session, page.address)
            lost = [line for line in page.lines if line in before and line not in after]
            # What a script offers is not known before it is sent, so the thing itself must be private.
            if lost := [line for line in lost if request.fields is not None or line not in crawl.lines]:
                look = Forgery(page.address, keeps=_plainest(lost))
                yield page.address, request, [*start, request.step, SWITCH, look.step]


def _names_a_thing(address: str) -> bool:
    """Whoever has an address that cannot be guessed is meant to get in."""
    return has_id(address) and not _PAGING.search(address) and not _UNGUESSABLE.search(address)


def _attempt(session: Session, step: Fields) -> bool:
    """What goes wrong here is for the other checks to find."""
    with suppress(Exception):
        perform(session, step)
        return session.status < 400
    return False


def _open(session: Session, address: str) -> bool:
    """Whether the page itself came, and no other in its place."""
    is_open = _attempt(session, {"open": address, "as_agent": True})
    return is_open and within(session.trace.origin, session.url) == address


def _as_first_user(session: Session, address: str) -> set[str]:
    perform(session, SWITCH)
    _open(session, address)
    lines = set(lines_of(session))
    perform(session, SWITCH)
    return lines


def _is_open_to_all(session: Session, address: str) -> bool:
    client = session._tab.client
    cookies, client.cookies = client.cookies, CookieJar(client.clock)
    try:
        return _open(session, address)
    finally:
        client.cookies = cookies


def _forms_of(session: Session) -> Iterator[Forgery]:
    """Those that name a thing, in their address or in a hidden field, with other text in their fields."""
    for press in moves_on(session.document).presses:
        if is_named_sign_out(press) or not (found := submission_of(press, session.document, session.trace.origin)):
            continue
        request, fields = found[0], dict(found[0].fields or {})
        named = {field.name for field in press.fields}
        has_hidden_id = any(str(value).isdecimal() for name, value in fields.items() if name not in named)
        if request.method == "POST" and (_names_a_thing(request.url) or has_hidden_id):
            for field in press.fields:
                if field.verb == "fill" and (
                    others := [v for v in field.values().usual if v != fields.get(field.name)]
                ):
                    fields[field.name] = others[0]
            yield replace(request, fields=fields)


def _identity(request: Forgery) -> str:
    fields = {} if has_id(request.url) else request.fields or {}
    return repr((request.url, [pair for pair in fields.items() if str(pair[1]).isdecimal()]))


def _crawl(session: Session, led_to: Sequence[str]) -> _Crawl:
    """Of many links of one kind, only a few are followed, and those that the first user had too."""
    crawl, origin, kinds = _Crawl(), session.trace.origin, Counter[str]()
    pending = list(dict.fromkeys(within(origin, url) for url in (session.url, session.start_url)))
    pending += [address for address in led_to if not has_id(address) and address not in pending]
    crawl.addresses.update(pending)
    for address in pending:
        kind = route_of(address)
        if (kinds[kind] >= _CRAWLED_OF_A_KIND and address not in led_to) or kinds.total() >= _CRAWLED_PAGES:
            continue
        kinds[kind] += 1
        log = LogReader(session)
        if not _attempt(session, {"open": address, "as_agent": True}):
            continue
        crawl.addresses.update(within(origin, each.url) for each in log.requests())
        crawl.lines.update(lines_of(session))
        crawl.requests.update(map(_identity, _forms_of(session)))
        if crawl.page_with_token is None and any(tokens_in(session.document)):
            crawl.page_with_token = address
        for link in moves_on(session.document).links:
            target = within(origin, link.url)
            if target.startswith("/") and target not in crawl.addresses and not is_named_sign_out(link):
                crawl.addresses.add(target)
                pending.append(target)
    return crawl


def _led_to_by(session: Session, steps: Sequence[Fields], suspects: set[str]) -> set[str]:
    """The addresses that these steps ask for or are offered, such as the next page of a wizard."""
    asked, origin = set[str](), session.trace.origin
    _attempt(session, {"open": session.start_url})
    for step in steps:
        address = step.get("open", "")
        if "forge" in step or step.keys() & {"back", "reload"} or (has_id(address) and address not in asked):
            _attempt(session, {"open": session.start_url})
            continue
        log = LogReader(session)
        _attempt(session, step)
        asked.update(within(origin, each.url) for each in log.requests())
        asked.update(within(origin, link.url) for link in moves_on(session.document).links)
    return asked & suspects


def _plainest(lines: list[str]) -> str:
    """A line with numbers may hold a time, and differ when the steps are taken again."""
    return min(lines, key=lambda line: (len(re.findall(r"\d", line)), len(line) > 80))
