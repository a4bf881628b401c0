"""A cookie jar on an injected clock: https://httpwg.org/http-extensions/draft-ietf-httpbis-rfc6265bis.html"""

import time
from collections.abc import Iterator

from wci_sim.clock import Clock
from wci_sim.dom import urls
from wci_sim.forks import Forkable, Shallow
from wci_sim.net.hosts import Host, host_of, split_url
from wci_sim.net.set_cookie import Cookie, parse_date, parse_set_cookie

_COOKIES_PER_DOMAIN = 180
# Chromium deviates: for this long, a cookie without SameSite also goes with a POST from another site.
_LAX_POST_SECONDS = 120


class CookieJar(Forkable):
    """Iterating gives the cookies that have not expired, oldest first."""

    _cookies: Shallow[dict[tuple[str, str, bool, str], Cookie]]

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._cookies = {}

    def __iter__(self) -> Iterator[Cookie]:
        now = self._clock.now()
        return iter([cookie for cookie in self._cookies.values() if cookie.expires > now])

    def clear(self) -> None:
        self._cookies.clear()

    def clear_site(self, host: Host) -> None:
        """What a Clear-Site-Data header asks, which counts only over https and on localhost."""
        if host.is_trustworthy:
            self._cookies = {
                key: each for key, each in self._cookies.items() if not _is_under(each.domain, host.domain)
            }

    def header(self, host: Host, target: str, method: str, initiator: Host | None, *, is_third_party: bool) -> str:
        """The Cookie header of a request that a page at `initiator` began, or else the user."""
        if not self._cookies:
            return ""
        cookies = self._matching(host, target)
        if is_third_party:
            cookies = [cookie for cookie in cookies if cookie.same_site == "none"]
        elif initiator is not None and not initiator.is_same_site(host):
            cookies = [cookie for cookie in cookies if self._crosses_sites(cookie, method)]
        return _serialize(cookies)

    def receive(self, line: str, host: Host, target: str, date: str | None, *, is_third_party: bool) -> None:
        """Take a Set-Cookie header. An app that sends no `date` reads the real time, which its server would add."""
        senders_now = parse_date(date or "") or int(time.time())
        cookie = parse_set_cookie(line, host, target.partition("?")[0], self._clock.now(), senders_now)
        if cookie and (cookie.same_site == "none" or not is_third_party):
            self._store(cookie, host)

    def script_view(self, url: str, *, is_third_party: bool = False) -> str:
        """What reading `document.cookie` gives."""
        if not urls.is_http(url):
            return ""
        origin, target = split_url(url)
        visible = [each for each in self._matching(host_of(origin), target) if _is_for_scripts(each, is_third_party)]
        return _serialize(visible).encode("latin-1", "replace").decode(errors="replace")

    def set_from_script(self, url: str, text: str, *, is_third_party: bool = False) -> None:
        """What assigning to `document.cookie` does."""
        if not urls.is_http(url):
            return
        origin, target = split_url(url)
        host, now = host_of(origin), self._clock.now()
        line = text.encode(errors="replace").decode("latin-1")
        cookie = parse_set_cookie(line, host, target.partition("?")[0], now, now)
        if cookie and _is_for_scripts(cookie, is_third_party):
            old = self._cookies.get(_key(cookie))
            if not (old and old.http_only and old.expires > now):
                self._store(cookie, host)

    def _matching(self, host: Host, target: str) -> list[Cookie]:
        path, now = target.partition("?")[0], self._clock.now()
        return [
            cookie
            for cookie in self._cookies.values()
            if cookie.expires > now
            and (cookie.domain == host.name or (not cookie.host_only and _is_under(host.name, cookie.domain)))
            and (cookie.path == "/" or _is_on_path(path, cookie.path))
            and (host.is_trustworthy or not cookie.secure)
        ]

    def _crosses_sites(self, cookie: Cookie, method: str) -> bool:
        if cookie.same_site in ("none", "strict"):
            return cookie.same_site == "none"
        is_fresh = cookie.same_site is None and self._clock.now() - cookie.created <= _LAX_POST_SECONDS
        return is_fresh or method in ("GET", "HEAD")

    def _store(self, cookie: Cookie, host: Host) -> None:
        if not host.is_trustworthy and any(old.secure and _shadows(cookie, old) for old in self):
            return
        key = _key(cookie)
        old = self._cookies.get(key)
        # Chromium deviates: a cookie keeps its place in the order only while its value stays the same.
        if old and (old.value != cookie.value or min(old.expires, cookie.expires) <= cookie.created):
            del self._cookies[key]
        if cookie.expires > cookie.created:
            self._cookies[key] = cookie
        if len(self._cookies) > _COOKIES_PER_DOMAIN:
            self._evict(host.domain)

    def _evict(self, domain: str) -> None:
        self._cookies = {_key(cookie): cookie for cookie in self}
        keys = [key for key, cookie in self._cookies.items() if _is_under(cookie.domain, domain)]
        for key in keys[:-_COOKIES_PER_DOMAIN]:
            del self._cookies[key]


def _key(cookie: Cookie) -> tuple[str, str, bool, str]:
    return cookie.name, cookie.domain, cookie.host_only, cookie.path


def _is_for_scripts(cookie: Cookie, is_third_party: bool) -> bool:
    return not cookie.http_only and (cookie.same_site == "none" or not is_third_party)


def _is_under(name: str, domain: str) -> bool:
    return name == domain or name.endswith(f".{domain}")


def _is_on_path(path: str, cookie_path: str) -> bool:
    return path == cookie_path or path.startswith(cookie_path if cookie_path[-1] == "/" else f"{cookie_path}/")


def _shadows(new: Cookie, old: Cookie) -> bool:
    return (
        new.name == old.name
        and (_is_under(new.domain, old.domain) or _is_under(old.domain, new.domain))
        and _is_on_path(new.path, old.path)
    )


def _serialize(cookies: list[Cookie]) -> str:
    if len(cookies) > 1:
        cookies.sort(key=lambda cookie: -len(cookie.path))
    return "; ".join([f"{cookie.name}={cookie.value}" if cookie.name else cookie.value for cookie in cookies])
