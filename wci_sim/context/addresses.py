"""Addresses in the form in which the policy compares them."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from wci_sim.dom import urls

Parameters = frozenset[tuple[str, str | None]]
"""Each name is there with its value, and with None, which is all that is known of an empty field."""

# These tell a site where a request came from, and not what to do.
_TRACKING = r"(utm|mc|pk|mtm)_.*|.*(clid|[cx]srf).*|ref|referr?er|_|_g[al]"
_PERHAPS_TRACKING = rf"{_TRACKING}|ref_.*|from|source|src|via|origin|campaign|.*token|.*nonce"


class Address(NamedTuple):
    is_safe: bool
    """Whether it is for a GET or a HEAD."""
    place: tuple[str, ...]
    parameters: Parameters

    @property
    def size(self) -> int:
        """Roughly, in characters."""
        return sum(map(len, self.place)) + sum(16 + len(name) + len(value or "") for name, value in self.parameters)

    def with_field(self, name: str) -> "Address":
        return self._replace(parameters=self.parameters | {(name, None)})

    def without_tracking(self, *, only_certain: bool = False) -> "Address":
        names = re.compile(_TRACKING if only_certain else _PERHAPS_TRACKING, re.IGNORECASE)
        kept = frozenset(each for each in self.parameters if not names.fullmatch(each[0]))
        return self._replace(parameters=kept)

    def contradicts(self, other: "Address") -> bool:
        """Whether it has a value for a parameter to which the other gives another."""
        differing = self.parameters - other.parameters
        return any(value is not None and (name, None) in other.parameters for name, value in differing)


def addresses_in(method: str, url: str) -> list[Address]:
    """What the server is asked for and then, if there is a fragment, the route that the page is asked for."""
    is_safe = method.upper() in ("GET", "HEAD")
    place, parameters = (urls.origin(url), *_segments(urls.path(url))), _parameters(urls.query(url))
    path, _, query = (urls.fragment(url) or "").removeprefix("!").partition("?")
    found = [Address(is_safe, place, parameters)]
    if (route := _segments(path)) or query:
        found.append(Address(True, (*place, "#", *route), parameters | _parameters(query)))
    return found


def _segments(path: str) -> list[str]:
    """Without what some server or other disregards: escapes, letter case, spare slashes, `;parameters`, `.html`."""
    segments = list(filter(None, (segment.partition(";")[0] for segment in unquote(path).casefold().split("/"))))
    if segments and segments[-1].endswith(".html"):
        segments[-1:] = [] if segments[-1] == "index.html" else [segments[-1].removesuffix(".html")]
    return segments


def _parameters(query: str) -> Parameters:
    pairs = parse_qsl(query, keep_blank_values=True, errors="surrogateescape") if query else ()
    return frozenset((name, each) for name, value in pairs for each in (value, None))
