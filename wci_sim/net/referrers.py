"""The headers that tell a site where a request came from: Referer, Origin and Sec-Fetch-Site."""

from wci_sim.net.hosts import host_of, split_url

_DEFAULT_POLICY = "strict-origin-when-cross-origin"
_LONGEST_REFERER = 4096

_NOTHING, _ORIGIN, _URL = range(3)
# https://w3c.github.io/webappsec-referrer-policy/#referrer-policies
# How much is told to: the same origin, another one, an insecure one from a secure page.
_POLICIES = {
    "no-referrer": (_NOTHING, _NOTHING, _NOTHING),
    "no-referrer-when-downgrade": (_URL, _URL, _NOTHING),
    "origin": (_ORIGIN, _ORIGIN, _ORIGIN),
    "origin-when-cross-origin": (_URL, _ORIGIN, _ORIGIN),
    "same-origin": (_URL, _NOTHING, _NOTHING),
    "strict-origin": (_ORIGIN, _ORIGIN, _NOTHING),
    _DEFAULT_POLICY: (_URL, _ORIGIN, _NOTHING),
    "unsafe-url": (_URL, _URL, _URL),
}
_LEGACY_POLICIES = {
    "always": "unsafe-url",
    "never": "no-referrer",
    "origin-when-crossorigin": "origin-when-cross-origin",
}
_FETCH_SITES = ("same-origin", "same-site", "cross-site")


class Initiator:
    """The page that asked for a request, through all its redirects. What one hop withholds, no later hop gets."""

    def __init__(self, url: str, policy: str | None) -> None:
        self._origin, self._target = split_url(url)
        self.host = host_of(self._origin)
        self._policy = _POLICIES[_DEFAULT_POLICY]
        self._told = _URL if len(url) <= _LONGEST_REFERER else _ORIGIN
        self._distance = 0
        self._previous_origin: str | None = None
        self._changed_origin = False
        self.set_policy(policy)

    @property
    def has_left_origin(self) -> bool:
        return self._distance > 0

    def set_policy(self, text: str | None) -> None:
        """Take the last known policy in a Referrer-Policy header, a meta tag or an attribute."""
        for token in text.lower().split(",") if text else ():
            name = token.strip()
            self._policy = _POLICIES.get(_LEGACY_POLICIES.get(name, name), self._policy)

    def add_headers(self, headers: dict[str, str], method: str, origin: str, mode: str) -> None:
        """Describe the next hop, which goes to `origin`."""
        host = host_of(origin)
        if origin == self._origin:
            allowed = self._policy[0]
        else:
            allowed = self._policy[2 if self.host.scheme == "https" and host.scheme != "https" else 1]
            self._distance = max(self._distance, 1 if host.is_same_site(self.host) else 2)
        self._told = min(self._told, allowed)
        # Chromium deviates: a navigation loses its Origin also when its own origin redirects it to another.
        trusted = (None, origin) if mode == "navigate" else (None, origin, self._origin)
        self._changed_origin |= self._previous_origin not in trusted
        self._previous_origin = origin

        if self._told:
            headers["referer"] = self._origin + (self._target if self._told == _URL else "/")
        # https://fetch.spec.whatwg.org/#append-a-request-origin-header
        if method not in ("GET", "HEAD") or mode == "websocket" or (mode == "cors" and self.has_left_origin):
            is_withheld = self._changed_origin or (mode == "navigate" and not allowed)
            headers["origin"] = "null" if is_withheld else self._origin
        if host.is_trustworthy:
            headers["sec-fetch-site"] = _FETCH_SITES[self._distance]
