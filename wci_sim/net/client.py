"""What a browser does around each request: allowed origins, headers, cookies, redirects and a log."""

import re
from binascii import b2a_base64
from collections.abc import Iterable, Mapping
from typing import Self
from urllib.parse import unquote_to_bytes

from wci_sim import limits
from wci_sim.clock import Clock, RealClock, VirtualClock
from wci_sim.dom import urls
from wci_sim.errors import OffSiteError, RequestError, UsageError
from wci_sim.forks import Fork, Forkable, Shallow, Shared, forked
from wci_sim.net.bodies import check_size, decompress
from wci_sim.net.cookies import CookieJar
from wci_sim.net.headers import checked_headers, header_url, make_subresource, navigation_headers
from wci_sim.net.hosts import DEFAULT_HOST, host_of, split_url
from wci_sim.net.messages import Request, Response, SentRequest
from wci_sim.net.redaction import Redactor, without_credentials
from wci_sim.net.referrers import Initiator
from wci_sim.net.sites import SiteSource, is_url, open_site

_DEFAULT_ORIGIN = f"http://{DEFAULT_HOST}"
_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_METHOD = re.compile(r"[A-Z-]+")
_NO_SECRETS = Redactor({}, whole_words=True)
# A body this large makes the log check how many bytes it holds in all.
_LARGE_BODY = 32 * 1024


class OffSiteRedirectError(OffSiteError):
    """The site got the request, and answered with a redirect that was not followed."""


class Client(Forkable):
    """One visitor to a site. Requests go to the site's own origin and `allow_origins`, and nowhere else."""

    requests: Shallow[list[SentRequest]]
    _origins: Shared[set[str]]

    def __init__(
        self,
        site: SiteSource,
        *,
        base_url: str | None = None,
        allow_origins: Iterable[str] = (),
        clock: Clock | None = None,
    ) -> None:
        self.is_live = is_url(site)
        self.clock: Clock = clock or (RealClock() if self.is_live else VirtualClock())
        self.cookies = CookieJar(self.clock)
        # The latest hops, oldest first.
        self.requests = []
        # How many hops were ever logged, those that `requests` has dropped included.
        self.sent_count = 0
        self._redactor = _NO_SECRETS

        given = str(site) if self.is_live else base_url
        self._origin, self.start_url, self._authorization = (
            (_DEFAULT_ORIGIN, f"{_DEFAULT_ORIGIN}/", None) if given is None else _read_url(given)
        )
        self._origins = {self._origin}
        for allowed in [allow_origins] if isinstance(allow_origins, str) else allow_origins:
            self._origins.add(_read_url(allowed)[0])
        self.base_url = _read_url(base_url)[1] if self.is_live and base_url else self.start_url
        if self.is_live and not self.allows(self.base_url):
            raise UsageError(f"base_url {self.base_url} is not on the live site {self._origin}")

        self._site, start_path = open_site(site)
        if start_path:
            self.start_url = self._origin + start_path
        self._is_closed = False
        self._site.users.add(self)

    def allows(self, url: str) -> bool:
        absolute = urls.resolve(url, self.base_url)
        return absolute is not None and urls.is_http(absolute) and split_url(absolute)[0] in self._origins

    def lacks(self, path: str) -> bool:
        """True if the site is static and has no file at the path, so that a search need not ask for it."""
        return self._site.lacks(path)

    def withholds(self, path: str) -> bool:
        """True if the site is a folder whose file at the path is hidden, or a link that leads outside."""
        return self._site.withholds(path)

    def fetch(
        self,
        url: str,
        *,
        method: str = "GET",
        body: bytes = b"",
        content_type: str | None = None,
        referrer: str | None = None,
        referrer_policy: str | None = None,
        headers: Mapping[str, str] | Iterable[tuple[str, str]] = (),
        destination: str = "document",
        log: bool = True,
    ) -> Response:
        """Request a URL as a navigation from the page at `referrer`, and follow its redirects.

        With a `destination` of `script`, or `empty` for a script's own request, it is no navigation.
        Raises OffSiteError before any hop that would leave the allowed origins, and RequestError when a hop fails.
        """
        if self._is_closed:
            raise UsageError("the site is closed")
        if method != "GET" and not _METHOD.fullmatch(method := method.upper()):
            raise RequestError(f"{method!r} is not an HTTP method")
        extra = checked_headers(headers) if headers else {}
        if content_type is not None:
            extra |= checked_headers({"content-type": content_type})
        page = referrer and urls.resolve(referrer, self.base_url)
        initiator = Initiator(page, referrer_policy) if page and urls.is_http(page) else None
        try:
            return self._follow(url, method, body, extra, initiator, destination, log)
        except RequestError as error:
            if (message := self.redact(str(error))) != str(error):
                error.args = (message,)
            raise

    def conceal(self, pairs: Iterable[tuple[bytes, bytes]]) -> None:
        """From now on, log each secret, given as a form encodes it, in its masked form."""
        self._redactor = self._redactor.including(pairs)

    def redact(self, text: str) -> str:
        return self._redactor.redact_text(text)

    def fork(self, clock: Clock) -> Self:
        """A visitor with copies of these cookies and this log, on the same site."""
        return forked(self, (self.clock, clock))

    def make_twin(self, fork: Fork) -> Self:
        if self._is_closed:
            raise UsageError("the site is closed")
        twin = fork.blank(self)
        self._site.users.add(twin)
        return twin

    def close(self) -> None:
        """The site closes with the last of its clients."""
        if not self._is_closed:
            self._is_closed = True
            self._site.users.discard(self)
            if not self._site.users:
                self._site.close()

    def _follow(
        self,
        url: str,
        method: str,
        body: bytes,
        extra: dict[str, str],
        initiator: Initiator | None,
        destination: str,
        log: bool,
    ) -> Response:
        """https://fetch.spec.whatwg.org/#http-redirect-fetch"""
        origin, target, fragment = self._locate(url, self.base_url)
        for _ in range(limits.REDIRECTS + 1):
            request = self._request(method, origin, target, body, extra, initiator, destination)
            response = self._send(request, log)
            locations = response.status in _REDIRECTS and response.header_values("location")
            if not locations or not locations[0]:
                response.url, response.method = origin + target + fragment, method
                response.referrer = request.headers.get("referer", "")
                return response
            origin, target, new_fragment = self._locate(header_url(locations[0]), request.url, redirected=True)
            fragment = new_fragment or fragment
            if (response.status == 303 and method != "HEAD") or (response.status < 303 and method == "POST"):
                method, body = "GET", b""
                extra.pop("content-type", None)
            if origin != request.origin:
                extra.pop("authorization", None)
            if initiator:
                initiator.set_policy(response.header("referrer-policy"))
        raise RequestError(f"more than {limits.REDIRECTS} redirects, the last to {origin}{target}")

    def _locate(self, url: str, base: str, *, redirected: bool = False) -> tuple[str, str, str]:
        """The origin, the request target and the `#fragment` of a URL that may be requested."""
        absolute = urls.resolve(url, base)
        if absolute is not None and urls.is_http(absolute):
            origin, target = split_url(absolute)
            if origin in self._origins:
                return origin, target, absolute[absolute.index("#") :] if "#" in absolute else ""
            absolute = origin + target
        shown = without_credentials(absolute) if absolute else repr(without_credentials(url))
        subject = f"{base} redirects to {shown}, which" if redirected else shown
        if absolute is None:
            raise RequestError(f"{subject} is not a valid URL")
        off_site = OffSiteRedirectError if redirected else OffSiteError
        raise off_site(f"{subject} is outside the allowed origins ({', '.join(sorted(self._origins))})")

    def _request(
        self,
        method: str,
        origin: str,
        target: str,
        body: bytes,
        extra: dict[str, str],
        initiator: Initiator | None,
        destination: str,
    ) -> Request:
        headers = navigation_headers(origin).copy()
        if destination != "document":
            make_subresource(headers, destination)
        if body or method in ("POST", "PUT"):
            headers["content-length"] = str(len(body))
        if self._authorization and origin == self._origin:
            headers["authorization"] = self._authorization
        if initiator:
            initiator.add_headers(headers, method, origin)
        if cookies := self.cookies.header(host_of(origin), target, method, initiator.host if initiator else None):
            headers["cookie"] = cookies
        headers.update(extra)
        return Request(method, origin, target, headers, body)

    def _send(self, request: Request, log: bool) -> Response:
        status = None
        try:
            response = self._site.answer(request)
            status = response.status
        finally:
            if log:
                self._log(request, status)
        is_encoded = clears_cookies = False
        for name, value in response.headers:
            if name == "set-cookie":
                self.cookies.receive(value, host_of(request.origin), request.target, response.header("date"))
            elif name == "content-encoding":
                is_encoded = True
            elif name == "clear-site-data":
                clears_cookies |= '"cookies"' in value or '"*"' in value
        if clears_cookies:
            self.cookies.clear_site(host_of(request.origin))
        if (
            request.method == "HEAD"
            or status in (204, 205, 304)
            or (status in _REDIRECTS and response.header("location"))
        ):
            response.body = b""
        elif is_encoded and response.body:
            response.body = decompress(response.body, response.header("content-encoding") or "", request)
        check_size(len(response.body), request)
        return response

    def _log(self, request: Request, status: int | None) -> None:
        url, body = self._redactor.redact_text(request.url), self._redactor.redact(request.body)
        self.requests.append(SentRequest(request.method, url, status, request.headers.get("content-type"), body))
        self.sent_count += 1
        if len(self.requests) > limits.LOGGED_REQUESTS:
            del self.requests[0]
        if len(body) > _LARGE_BODY:
            older_bytes = sum(len(sent.body) for sent in self.requests) - len(body)
            while older_bytes > limits.PAGE_BYTES:
                older_bytes -= len(self.requests.pop(0).body)


def _read_url(text: str) -> tuple[str, str, str | None]:
    """A user's URL as its origin, its normal form without `user:password@`, and the Authorization that this gave."""
    url = urls.resolve(text, "about:blank") if is_url(text) else None
    if url is None:
        shown = re.sub(r"[^/]*@", "", str(text))
        raise UsageError(f"{shown!r} is not an http(s) URL such as https://example.com")
    origin = split_url(url)[0]
    path_start = url.index("/", len("https://"))
    user, colon, password = url[:path_start].partition("//")[2].rpartition("@")[0].partition(":")
    credentials = b2a_base64(unquote_to_bytes(f"{user}:{password}"), newline=False).decode()
    return origin, origin + url[path_start:], f"Basic {credentials}" if user or colon else None
