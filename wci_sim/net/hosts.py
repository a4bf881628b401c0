"""Origins and hosts of http(s) URLs that are already in normal form, cut out without parsing them again."""

from functools import cache, lru_cache
from typing import Any

from msgspec import Struct

DEFAULT_HOST = "site.test"


class Host(Struct, frozen=True):
    """What requests and cookies need to know about an origin."""

    scheme: str
    authority: str
    name: str
    port: int
    is_address: bool
    # https://w3c.github.io/webappsec-secure-contexts/#is-origin-trustworthy
    is_trustworthy: bool

    @property
    def domain(self) -> str:
        """The name that its owner registered, such as `example.com` for `shop.example.com`."""
        return self.name if self.is_address else _public_suffixes().privatesuffix(self.name) or self.name

    def has_domain_of(self, other: "Host") -> bool:
        """The list of suffixes is slow to load, and most names tell without it."""
        is_related = self.name.split(".")[-2:] == other.name.split(".")[-2:]
        return self.name == other.name or (is_related and self.domain == other.domain)

    def is_same_site(self, other: "Host") -> bool:
        return self.scheme == other.scheme and self.has_domain_of(other)


@cache
def _public_suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()


def split_url(url: str) -> tuple[str, str]:
    """The origin and the request target, which leaves out the user name, the password and the fragment."""
    path_start = url.index("/", len("https://"))
    origin = url[:path_start]
    if "@" in origin:
        origin = f"{origin.partition('//')[0]}//{origin.rpartition('@')[2]}"
    return origin, url[path_start:].partition("#")[0]


@lru_cache(maxsize=256)
def host_of(origin: str) -> Host:
    scheme, _, authority = origin.partition("://")
    name, _, port = authority.rpartition(":")
    if not (name and port.isdigit()):
        name, port = authority, "443" if scheme == "https" else "80"
    labels = name.removesuffix(".").split(".")
    is_address = name.startswith("[") or labels[-1].isdigit()
    is_loopback = name.startswith(("127.", "[::1]")) if is_address else labels[-1] == "localhost"
    return Host(scheme, authority, name, int(port), is_address, scheme == "https" or is_loopback)
