"""Other origins, or parts of one, that are each served by a site of their own."""

import threading
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from wci_sim.dom import urls
from wci_sim.errors import UsageError
from wci_sim.masking import quoted_address
from wci_sim.net.connections import Connection
from wci_sim.net.hosts import split_url
from wci_sim.net.messages import Request, Response, Site
from wci_sim.net.sites import SiteSource, is_url, open_site
from wci_sim.net.static import DictSite, FolderSite


class Route(NamedTuple):
    address: str
    """An origin, perhaps with the start of a path. It has no slash at its end."""
    site: Site
    live_address: str | None
    """Where a live site really is, in the same form."""

    def covers(self, url: str) -> bool:
        return url.startswith(self.address) and url[len(self.address) :][:1] in ("", "/", "?")

    def inward(self, request: Request) -> Request:
        """The request as the route's site is to get it."""
        rest = request.url.removeprefix(self.address)
        origin, target = split_url((self.live_address or request.origin) + "/" + rest.removeprefix("/"))
        headers = request.headers | {"host": origin.partition("//")[2]}
        return replace(request, origin=origin, target=target, headers=headers)

    def outward(self, request: Request, response: Response) -> Response:
        """Its answer as the page is to get it."""
        own = self.live_address or request.origin
        headers = [
            (name, self._located(value, own) if name == "location" else value) for name, value in response.headers
        ]
        if isinstance(self.site, DictSite | FolderSite) and "origin" in request.headers:
            # Files cannot set headers, and a CDN lets any page read them.
            headers += [
                ("access-control-allow-origin", request.headers["origin"]),
                ("access-control-allow-credentials", "true"),
            ]
            if request.method == "OPTIONS":
                headers += [
                    ("access-control-allow-methods", request.headers.get("access-control-request-method", "")),
                    ("access-control-allow-headers", request.headers.get("access-control-request-headers", "")),
                ]
                return Response(204, headers)
        response.headers = headers
        return response

    def _located(self, location: str, own: str) -> str:
        is_path = location.startswith("/") and not location.startswith("//")
        url = urls.origin(own) + location if is_path else location
        return self.address + url.removeprefix(own) if url.startswith(f"{own}/") else location


class RoutedSite(Site):
    """Gives each request to the longest route that covers it, or else to the session's own site."""

    def __init__(self, own: Site, own_origins: set[str], sources: Mapping[str, SiteSource]) -> None:
        if not isinstance(sources, Mapping):
            raise UsageError('routes takes a dict such as {"https://cdn.example": "node_modules"}')
        routes = (
            Route(_address(key), open_site(source)[0], _address(source) if is_url(source) else None)
            for key, source in sources.items()
        )
        self.routes = sorted(routes, key=lambda route: -len(route.address))
        self._own, self._own_origins = own, frozenset(own_origins)
        self._sites = list(dict.fromkeys([own, *(route.site for route in self.routes)]))
        for site in self._sites:
            site.users.add(self)

    def route_for(self, request: Request) -> Route | None:
        """None for the session's own site."""
        route = next((each for each in self.routes if each.covers(request.url)), None)
        if route is None and request.origin not in self._own_origins:
            return Route(request.origin, DictSite({}), None)
        return route

    def answer(self, request: Request) -> Response:
        if (route := self.route_for(request)) is None:
            return self._own.answer(request)
        return route.outward(request, route.site.answer(route.inward(request)))

    def connect(self, request: Request, arrived: threading.Event, grace: float) -> Connection:
        if (route := self.route_for(request)) is None:
            return self._own.connect(request, arrived, grace)
        connection = route.site.connect(route.inward(request), arrived, grace)
        connection.adapt_head = partial(route.outward, request)
        return connection

    def pass_time(self, seconds: float) -> None:
        for site in self._sites:
            site.pass_time(seconds)

    def withholds(self, path: str) -> bool:
        return self._own.withholds(path)

    def close(self) -> None:
        for site in self._sites:
            site.release(self)


def _address(text: object) -> str:
    url = urls.resolve(text, None) if isinstance(text, str) and is_url(text) else None
    if url is None or set(url) & set("?#") or not url.startswith(urls.origin(url)):
        shown = quoted_address(str(text))
        raise UsageError(f"a route takes an origin such as https://cdn.example, or one with a path, not {shown}")
    return url.rstrip("/")
