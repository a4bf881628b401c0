"""What a browser does around each request: allowed origins, headers, cookies, redirects and a log."""

from binascii import b2a_base64
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Self, cast
from urllib.parse import unquote_to_bytes

from wci_sim import limits
from wci_sim.clock import Clock, RealClock, VirtualClock
from wci_sim.dom import Document, urls
from wci_sim.errors import OffSiteError, RequestError, UsageError
from wci_sim.forks import Cache, Fork, Forkable, Shallow, Shared, forked
from wci_sim.masking import Secrets, quoted_address, without_credentials
from wci_sim.net import cors
from wci_sim.net.background import Background
from wci_sim.net.bodies import Decoder, check_size, has_body
from wci_sim.net.cache import HttpCache
from wci_sim.net.cookies import CookieJar
from wci_sim.net.fetching import NAVIGATION, SUBRESOURCE, Fetch, FetchOptions
from wci_sim.net.headers import TOKEN, checked_headers, header_url, masked_header
from wci_sim.net.hosts import DEFAULT_HOST, host_of, split_url
from wci_sim.net.messages import Request, Response, SentRequest, Site
from wci_sim.net.preloads import Preloads
from wci_sim.net.referrers import Initiator
from wci_sim.net.routes import Route, RoutedSite
from wci_sim.net.sites import SiteSource, is_url, open_site
from wci_sim.net.transfers import Hops, Transfer

RedirectCheck = Callable[[str, str], None]

_DEFAULT_ORIGIN = f"http://{DEFAULT_HOST}"
_NORMALISED_METHODS = ("DELETE", "GET", "HEAD", "OPTIONS", "POST", "PUT")
# A body this large makes the log check how many bytes it holds in all.
_LARGE_BODY = 32 * 1024


class OffSiteRedirectError(OffSiteError):
    """The site got the request, and answered with a redirect that was not followed."""


class Client(Forkable):
    """One visitor to a site. Requests go to the site's own origin, `allow_origins` and `routes`, and nowhere else."""

    requests: Shallow[list[SentRequest]]
    routes: Shared[Sequence[Route]]
    _site: Shared[Site]
    _origins: Shared[set[str]]
    _preloads: Cache[Preloads]
    _background: Background | None = None

    def __init__(
        self,
        site: SiteSource,
        *,
        base_url: str | None = None,
        allow_origins: Iterable[str] = (),
        routes: Mapping[str, SiteSource] | None = None,
        clock: Clock | None = None,
    ) -> None:
        self.is_live = is_url(site)
        self.clock: Clock = clock or (RealClock() if self.is_live else VirtualClock())
        self.cookies = CookieJar(self.clock)
        # The latest hops, oldest first.
        self.requests = []
        # How many hops were ever logged, those that `requests` has dropped included.
        self.sent_count = 0
        self.secrets = Secrets()
        self._cache, self._preloads = HttpCache(self.clock), Preloads()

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
        self.routes = ()
        if routes:
            self._site = RoutedSite(self._site, self._origins, routes)
            self.routes = self._site.routes
            self._origins |= {urls.origin(route.address) for route in self.routes}
        if start_path:
            self.start_url = self._origin + start_path
        self._is_closed = False
        self._site.users.add(self)

    def allows(self, url: str) -> bool:
        absolute = urls.resolve(url, self.base_url)
        return absolute is not None and urls.is_http(absolute) and split_url(absolute)[0] in self._origins

    def check_allowed(self, url: str) -> None:
        """Raise what a request for it would, if it is outside the allowed origins."""
        self._locate(url, self.base_url)

    def lacks(self, path: str) -> bool:
        """True if the site is static and has no file at the path, so that a search need not ask for it."""
        return self._site.lacks(path)

    def withholds(self, path: str) -> bool:
        """True if the site is a folder whose file at the path is hidden, or a link that leads outside."""
        return self._site.withholds(path)

    @property
    def background(self) -> Background:
        """From its first use on, an app's timers follow the clock."""
        if self._background is None:
            self._background = Background(self._site, self.clock)
        return self._background

    def fetch(self, url: str, *, log: bool = True, **request: Any) -> Response:
        """Request a URL, follow its redirects, and wait for the whole answer. `request` is as `hops` takes it.

        Raises OffSiteError before any hop that would leave the allowed origins, and RequestError when a hop fails.
        """
        destination = request.get("destination", "document")
        if destination == "document":
            self._preloads.drop()
        # A script in process costs next to nothing, and its app may count on the request.
        is_cached = destination == "style" or (destination == "script" and self.is_live)
        try:
            hop = next(hops := self.hops(url, **request))
            while True:
                response = self._send(hop, log, is_cached=is_cached)
                try:
                    hop = hops.send(response)
                except StopIteration as last:
                    return cast(Response, last.value)
        except RequestError as error:
            if (message := self.secrets.mask(str(error))) != str(error):
                error.args = (message,)
            raise

    def hops(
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
        options: FetchOptions | None = None,
        top_url: str | None = None,
        before_redirect: RedirectCheck | None = None,
    ) -> Hops:
        """Those of a navigation from the page at `referrer`.

        With a `destination` such as `script`, or `empty` for a script's own request, it is no navigation.
        `top_url` is that of the tab's own page, where a frame is asking or is being loaded.
        `before_redirect` is given the method and URL of each later hop, and raises if that must not be followed.
        """
        if self._is_closed:
            raise UsageError("the site is closed")
        if method != "GET" and not TOKEN.fullmatch(method):
            raise RequestError(f"{method!r} is not an HTTP method")
        extra = checked_headers(headers) if headers else {}
        if content_type is not None:
            extra |= checked_headers({"content-type": content_type})
        page = referrer and urls.resolve(referrer, self.base_url)
        initiator = Initiator(page, referrer_policy) if page and urls.is_http(page) else None
        options = options or (NAVIGATION if destination in ("document", "iframe") else SUBRESOURCE)
        top = host_of(split_url(top_url)[0]) if top_url else None
        method = method.upper() if method.upper() in _NORMALISED_METHODS else method
        if self._background is not None:
            self._background.keep_time()
        return self._follow(url, Fetch(method, body, extra, destination, options, initiator, top), before_redirect)

    def relay(self, request: Request) -> Response:
        """The answer to one hop of a real browser, which follows redirects and keeps cookies for itself."""
        if self._authorization and request.origin == self._origin:
            request.headers["authorization"] = self._authorization
        return self._send(request, log=False, is_cached=False)

    @property
    def has_credentials(self) -> bool:
        return self._authorization is not None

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
            self._preloads.drop()
            try:
                if self._background is not None:
                    self._background.close()
            finally:
                self._site.release(self)

    def fetch_for(self, document: Document, url: str, destination: str, **request: Any) -> Response:
        """Request a part of a page, or what its script asks for. `request` has the other arguments of `fetch`."""
        with self._suggesting_route(url):
            return self.fetch(url, destination=destination, **(_asked_by(document) | request))

    def start_for(self, document: Document, url: str, destination: str, grace: float, **request: Any) -> Transfer:
        """As `fetch_for`, in the background. An app in process has `grace` seconds to answer before this returns."""
        with self._suggesting_route(url):
            hops = self.hops(url, destination=destination, **(_asked_by(document) | request))
            return Transfer(hops, partial(self.background.connect, grace=grace), self.add_to_log)

    def would_preload(self, url: str) -> bool:
        is_remote = self.is_live and not any(route.covers(url) for route in self.routes)
        return is_remote and not self._cache.holds_fresh(url) and self.allows(url)

    def preload_for(self, document: Document, url: str, destination: str, options: FetchOptions) -> None:
        """Begin to fetch a script or a sheet of a live site, for which `fetch_for` will soon be asked."""
        if self.would_preload(url):
            with suppress(RequestError):
                request = next(self.hops(url, destination=destination, options=options, **_asked_by(document)))
                self._preloads.start(self._site, self._cache.conditional(request))

    @contextmanager
    def _suggesting_route(self, url: str) -> Iterator[None]:
        try:
            yield
        except OffSiteError as error:
            if urls.is_http(url) and not self.allows(url):
                error.args = (f"{error}; to serve it, give routes={{{urls.origin(url)!r}: folder}} or --route",)
            raise

    def _follow(self, url: str, fetch: Fetch, before_redirect: RedirectCheck | None) -> Hops:
        origin, target, fragment = self._locate(url, self.base_url)
        for hop in range(limits.REDIRECTS + 1):
            request = fetch.request(
                origin, target, self.cookies, self._authorization if origin == self._origin else None
            )
            response = yield from self._exchange(request, fetch)
            if not (location := response.location):
                response.url, response.method, response.redirected = origin + target + fragment, fetch.method, hop > 0
                response.referrer = request.headers.get("referer", "")
                return fetch.filtered(response)
            if fetch.options.redirect == "manual":
                return Response(0, url=request.url, type="opaqueredirect")
            if fetch.options.redirect == "error":
                raise RequestError(f"{request.url} redirects, and the request does not allow that")
            origin, target, new_fragment = self._locate(header_url(location), request.url, redirected=True)
            fragment = new_fragment or fragment
            fetch.redirected(request, response, origin)
            if before_redirect:
                before_redirect(fetch.method, origin + target)
        raise RequestError(f"more than {limits.REDIRECTS} redirects, the last to {origin}{target}")

    def _locate(self, url: str, base: str, *, redirected: bool = False) -> tuple[str, str, str]:
        """The origin, the request target and the `#fragment` of a URL that may be requested."""
        absolute = urls.resolve(url, base)
        if absolute is not None and urls.is_http(absolute):
            origin, target = split_url(absolute)
            if origin in self._origins:
                return origin, target, absolute[absolute.index("#") :] if "#" in absolute else ""
            absolute = origin + target
        shown = without_credentials(absolute) if absolute else quoted_address(url)
        subject = f"{base} redirects to {shown}, which" if redirected else shown
        if absolute is None:
            raise RequestError(f"{subject} is not a valid URL")
        off_site = OffSiteRedirectError if redirected else OffSiteError
        raise off_site(f"{subject} is outside the allowed origins ({', '.join(sorted(self._origins))})")

    def _exchange(self, request: Request, fetch: Fetch) -> Hops:
        """One hop, with its cookies and its checks."""
        if needs_cors := fetch.needs_cors:
            yield from cors.ask_first(request, fetch.own_headers, fetch.has_credentials)
        response = yield request
        if fetch.has_credentials:
            host = host_of(request.origin)
            for line in response.header_values("set-cookie"):
                date, is_third_party = response.header("date"), fetch.is_third_party(host)
                self.cookies.receive(line, host, request.target, date, is_third_party=is_third_party)
            if cleared := response.header("clear-site-data"):
                if '"cookies"' in cleared or '"*"' in cleared:
                    self.cookies.clear_site(host)
                if '"cache"' in cleared or '"*"' in cleared:
                    self._cache.clear(request.origin)
        if needs_cors:
            cors.check(request, response, fetch.has_credentials)
        elif fetch.options.mode == "no-cors" and fetch.initiator:
            cors.check_resource_policy(request, response, fetch.initiator.host)
        return response

    def _send(self, request: Request, log: bool, *, is_cached: bool) -> Response:
        status = None
        try:
            response = self._through_cache(request) if is_cached else self._site.answer(request)
            status = response.status
        finally:
            if log:
                self.add_to_log(request, status)
        return response if is_cached else self._decoded(request, response)

    def _through_cache(self, request: Request) -> Response:
        if (response := self._cache.fresh(request)) is not None:
            return response
        asked = self._cache.conditional(request)
        response = self._preloads.take(asked) or self._site.answer(asked)
        return self._cache.take_in(request, self._decoded(request, response))

    def _decoded(self, request: Request, response: Response) -> Response:
        if not has_body(request, response):
            response.body = b""
        elif response.body and (coding := response.header("content-encoding")):
            response.body = Decoder(coding, request).decode(response.body)
        check_size(len(response.body), request)
        return response

    def log_entry(self, request: Request, status: int | None) -> SentRequest:
        mask, headers = self.secrets.mask, request.headers
        url, body = request.origin + mask(request.target), self.secrets.mask_bytes(request.body)
        names = sorted(name for name in request.own_headers if name != "content-type" and name in headers)
        own = tuple((name, mask(masked_header(name, headers[name]))) for name in names)
        return SentRequest(request.method, url, status, headers.get("content-type"), body, own)

    def add_to_log(self, request: Request, status: int | None) -> None:
        self.requests.append(entry := self.log_entry(request, status))
        self.sent_count += 1
        if len(self.requests) > limits.LOGGED_REQUESTS:
            del self.requests[0]
        if len(entry.body) > _LARGE_BODY:
            older_bytes = sum(len(sent.body) for sent in self.requests) - len(entry.body)
            while older_bytes > limits.PAGE_BYTES:
                older_bytes -= len(self.requests.pop(0).body)


def _asked_by(document: Document) -> dict[str, Any]:
    top_url = document.top_document.effective_url
    return {"referrer": document.effective_url, "referrer_policy": document.referrer_policy, "top_url": top_url}


def _read_url(text: str) -> tuple[str, str, str | None]:
    """A user's URL as its origin, its normal form without `user:password@`, and the Authorization that this gave."""
    url = urls.resolve(text, "about:blank") if is_url(text) else None
    if url is None:
        raise UsageError(f"{quoted_address(str(text))} is not an http(s) URL such as https://example.com")
    origin = split_url(url)[0]
    path_start = url.index("/", len("https://"))
    user, colon, password = url[:path_start].partition("//")[2].rpartition("@")[0].partition(":")
    credentials = b2a_base64(unquote_to_bytes(f"{user}:{password}"), newline=False).decode()
    return origin, origin + url[path_start:], f"Basic {credentials}" if user or colon else None
