"""A browser's private cache, for scripts and style sheets: https://www.rfc-editor.org/rfc/rfc9111"""

import re
import time
from typing import NamedTuple

from msgspec.structs import replace

from wci_sim import limits
from wci_sim.clock import Clock
from wci_sim.forks import Forkable, Shallow
from wci_sim.net.messages import Request, Response
from wci_sim.net.set_cookie import parse_date

_DIRECTIVE = re.compile(r'([\w-]+)\s*(?:=\s*(?:"([^"]*)"|([^,\s]*)))?')
_VALIDATORS = {"etag": "if-none-match", "last-modified": "if-modified-since"}
_NOT_UPDATED = ("content-encoding", "content-length", "content-type")


class _Entry(NamedTuple):
    response: Response
    varied: dict[str, str | None]
    """The headers of the request that its `Vary` names."""
    fresh_until: float


class HttpCache(Forkable):
    _entries: Shallow[dict[str, _Entry]]

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._entries = {}
        self._size = 0

    def fresh(self, request: Request) -> Response | None:
        """An answer that may be used without asking."""
        entry = self._entry_for(request)
        return replace(entry.response) if entry and self._clock.now() < entry.fresh_until else None

    def holds_fresh(self, url: str) -> bool:
        """Whatever its `Vary` says."""
        return url in self._entries and self._clock.now() < self._entries[url].fresh_until

    def conditional(self, request: Request) -> Request:
        """The request with what lets the site answer 304."""
        if (entry := self._entry_for(request)) is None:
            return request
        conditions = {asked: value for name, asked in _VALIDATORS.items() if (value := entry.response.header(name))}
        return replace(request, headers=request.headers | conditions)

    def take_in(self, request: Request, response: Response) -> Response:
        """Keep the answer if that is allowed. In place of a 304, it gives the one that was kept."""
        if response.status == 304 and (entry := self._entry_for(request)):
            news = [pair for pair in response.headers if pair[0] not in _NOT_UPDATED]
            replaced = {"age", "date", *(name for name, _ in news)}
            kept = [pair for pair in entry.response.headers if pair[0] not in replaced]
            response = replace(entry.response, headers=kept + news)
        self._forget(request.url)
        control = (response.header("cache-control") or "").lower()
        directives = {name: quoted or bare for name, quoted, bare in reversed(_DIRECTIVE.findall(control))}
        varied = (response.header("vary") or "").lower().replace(",", " ").split()
        if response.status == 200 and "no-store" not in directives and "*" not in varied:
            seconds = _fresh_seconds(response, directives)
            if seconds > 0 or any(map(response.header, _VALIDATORS)):
                kept = [pair for pair in response.headers if pair[0] not in ("set-cookie", "clear-site-data")]
                asked = {name: request.headers.get(name) for name in varied}
                self._keep(request.url, _Entry(replace(response, headers=kept), asked, self._clock.now() + seconds))
        return response

    def clear(self, origin: str) -> None:
        for url in [url for url in self._entries if url.startswith(f"{origin}/")]:
            self._forget(url)

    def _entry_for(self, request: Request) -> _Entry | None:
        entry = self._entries.get(request.url)
        is_alike = entry and all(request.headers.get(name) == value for name, value in entry.varied.items())
        return entry if is_alike else None

    def _keep(self, url: str, entry: _Entry) -> None:
        self._entries[url] = entry
        self._size += len(entry.response.body)
        while self._size > limits.CACHED_BYTES or len(self._entries) > limits.CACHED_FILES:
            self._forget(next(iter(self._entries)))

    def _forget(self, url: str) -> None:
        if (entry := self._entries.pop(url, None)) is not None:
            self._size -= len(entry.response.body)


def _fresh_seconds(response: Response, directives: dict[str, str]) -> float:
    """How much longer it is fresh. Its dates are held against each other, as the session's clock may be virtual."""
    if "no-cache" in directives or "no-cache" in (response.header("pragma") or ""):
        return 0
    age = _seconds(response.header("age"))
    if "max-age" in directives:
        return _seconds(directives["max-age"]) - age
    date = parse_date(response.header("date") or "") or time.time()
    if (expires := response.header("expires")) is not None:
        return (parse_date(expires) or 0) - date - age
    modified = parse_date(response.header("last-modified") or "")
    return (date - modified) / 10 - age if modified and "must-revalidate" not in directives else 0


def _seconds(text: str | None) -> int:
    return int(text[:12]) if text and text.isdecimal() else 0
