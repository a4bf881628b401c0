"""Origins and hosts of http(s) URLs that are already in normal form, cut out without parsing them again."""

from functools import lru_cache

from msgspec import Struct

DEFAULT_HOST = "site.test"

# Stands in for the Public Suffix List: the labels under which country domains usually register names.
_COUNTRY_SECOND_LEVELS = frozenset({"ac", "co", "com", "edu", "gov", "net", "org"})


class Host(Struct, frozen=True):
    """What requests and cookies need to know about an origin."""

    scheme: str
    authority: str
    name: str
    port: int
    is_address: bool
    # The name that its owner registered, such as `example.com` for `shop.example.com`.
    domain: str
    # https://w3c.github.io/webappsec-secure-contexts/#is-origin-trustworthy
    is_trustworthy: bool

    def is_same_site(self, other: "Host") -> bool:
        return self.domain == other.domain and self.scheme == other.scheme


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
    under_country = len(labels) > 2 and len(labels[-1]) == 2 and labels[-2] in _COUNTRY_SECOND_LEVELS
    domain = name if is_address else ".".join(labels[-3 if under_country else -2 :])
    return Host(scheme, authority, name, int(port), is_address, domain, scheme == "https" or is_loopback)
