"""One fetch through all its hops, and the headers of each: https://fetch.spec.whatwg.org/#fetching"""

from typing import Literal

from msgspec import Struct

from wci_sim.errors import RequestError
from wci_sim.net import cors
from wci_sim.net.cookies import CookieJar
from wci_sim.net.headers import make_subresource, navigation_headers
from wci_sim.net.hosts import Host, host_of
from wci_sim.net.messages import Request, Response
from wci_sim.net.referrers import Initiator

_BODY_HEADERS = ("content-encoding", "content-language", "content-location", "content-type")
_NOT_IN_A_HANDSHAKE = ("accept", "referer", "sec-fetch-dest", "sec-fetch-mode", "sec-fetch-site")
_UNCACHED = {"pragma": "no-cache", "cache-control": "no-cache"}
_CACHE_HEADERS = {"no-store": _UNCACHED, "reload": _UNCACHED, "no-cache": {"cache-control": "max-age=0"}}


class FetchOptions(Struct, frozen=True):
    """As `fetch()` takes them."""

    mode: Literal["navigate", "cors", "no-cors", "same-origin", "websocket"] = "navigate"
    credentials: Literal["include", "same-origin", "omit"] = "include"
    redirect: Literal["follow", "error", "manual"] = "follow"
    cache: Literal["default", "no-store", "reload", "no-cache", "force-cache", "only-if-cached"] = "default"


NAVIGATION, SUBRESOURCE = FetchOptions(), FetchOptions("no-cors")


class Fetch(Struct, gc=False):
    method: str
    body: bytes
    own_headers: dict[str, str]
    destination: str
    options: FetchOptions
    initiator: Initiator | None
    top: Host | None
    """That of the tab's own page, if a frame is asking or is being loaded."""

    @property
    def is_cross_origin(self) -> bool:
        """Whether any hop so far has left the origin of the page that asked."""
        return self.initiator is not None and self.initiator.has_left_origin

    @property
    def needs_cors(self) -> bool:
        return self.options.mode == "cors" and self.is_cross_origin

    @property
    def has_credentials(self) -> bool:
        credentials = self.options.credentials
        return credentials == "include" or (credentials == "same-origin" and not self.is_cross_origin)

    def is_third_party(self, host: Host) -> bool:
        """Whether only cookies with `SameSite=None` pass: the host is of another site than a page that stays open."""
        around = (self.top, self.initiator and self.initiator.host) if self.destination != "document" else ()
        return any(each and not each.is_same_site(host) for each in around)

    def request(self, origin: str, target: str, jar: CookieJar, authorization: str | None) -> Request:
        """The next hop."""
        headers, host = navigation_headers(origin).copy(), host_of(origin)
        initiator, mode = self.initiator, self.options.mode
        if self.destination != "document":
            make_subresource(headers, self.destination, mode)
        if self.body or self.method in ("POST", "PUT"):
            headers["content-length"] = str(len(self.body))
        if initiator:
            initiator.add_headers(headers, self.method, origin, mode)
        if self.options.cache == "only-if-cached":
            raise RequestError(f"{origin}{target} is in no cache, and the request's cache mode is only-if-cached")
        if mode == "same-origin" and self.is_cross_origin:
            raise RequestError(f"{origin}{target} is of another origin, and the request's mode is same-origin")
        if self.has_credentials:
            if authorization:
                headers["authorization"] = authorization
            asker = initiator.host if initiator else None
            if cookies := jar.header(host, target, self.method, asker, is_third_party=self.is_third_party(host)):
                headers["cookie"] = cookies
        headers.update(_CACHE_HEADERS.get(self.options.cache, ()))
        headers.update(self.own_headers)
        if mode == "websocket":  # Chromium's handshake has few of the usual headers.
            headers = {name: value for name, value in headers.items() if name not in _NOT_IN_A_HANDSHAKE}
            headers["upgrade"] = "websocket"
        return Request(self.method, origin, target, headers, self.body, tuple(self.own_headers))

    def redirected(self, request: Request, response: Response, new_origin: str) -> None:
        """https://fetch.spec.whatwg.org/#http-redirect-fetch"""
        status, method = response.status, self.method
        if (status == 303 and method not in ("GET", "HEAD")) or (status < 303 and method == "POST"):
            self.method, self.body = "GET", b""
            for name in _BODY_HEADERS:
                self.own_headers.pop(name, None)
        if new_origin != request.origin:
            self.own_headers.pop("authorization", None)
        if self.initiator:
            self.initiator.set_policy(response.header("referrer-policy"))

    def filtered(self, response: Response) -> Response:
        """What is left of it for a script to read: https://fetch.spec.whatwg.org/#concept-filtered-response"""
        if self.options.mode in ("navigate", "websocket") or not self.is_cross_origin:
            return response
        response.type = "cors" if self.needs_cors else "opaque"
        if self.destination != "empty":  # The browser itself reads a script or a sheet.
            return response
        response.headers = cors.readable_headers(response, self.has_credentials)
        return response if self.needs_cors else Response(0, type="opaque")
