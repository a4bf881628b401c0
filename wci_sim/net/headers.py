"""The headers of every request, and URLs in the headers of a response."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from wci_sim.errors import RequestError
from wci_sim.masking import CREDENTIAL_NAME, PASSWORD_MASK
from wci_sim.net.hosts import host_of

TOKEN = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
# https://fetch.spec.whatwg.org/#forbidden-request-header
FORBIDDEN_HEADER = re.compile(
    "accept-(charset|encoding)|access-control-request-.*|connection|content-length|cookie2?|date|dnt|expect|host"
    "|keep-alive|origin|referer|set-cookie|te|trailer|transfer-encoding|upgrade|user-agent|via|(proxy|sec)-.*",
    re.IGNORECASE,
)
_HOLDS_CREDENTIAL = re.compile(rf"{CREDENTIAL_NAME}|[cx]srf|nonce|signature|(?<!idempotency)-key$")
_SCHEME = re.compile(r"(?:(?:basic|bearer|digest|jwt|token)(?: +|$))?", re.IGNORECASE)
_MISSING_VALUES = ("", "undefined", "null", "NaN", "[object Object]", "[object Promise]")
_VALUE = re.compile(r"[\t\x20-\x7e\x80-\xff]*")
_NOT_ASCII = re.compile(r"[\x80-\xff]")


@lru_cache(maxsize=64)
def navigation_headers(origin: str) -> dict[str, str]:
    """What Chromium sends when the user types an address. Callers copy it."""
    host = host_of(origin)
    headers = {
        "host": host.authority,
        "upgrade-insecure-requests": "1",
        "user-agent": (
            "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36"
            " wci-sim"
        ),
        "accept": (
            "text/html,application/xhtml+xml,application/xml;q=0.9,image/jxl,image/avif,image/webp,image/apng,"
            "*/*;q=0.8,application/signed-exchange;v=b3;q=0.7"
        ),
        "accept-language": "en-US,en;q=0.9",
    }
    if host.is_trustworthy:
        headers |= {"sec-fetch-site": "none", "sec-fetch-mode": "navigate", "sec-fetch-dest": "document"}
    return headers


def make_subresource(headers: dict[str, str], destination: str, mode: str) -> None:
    """Turn the headers of a tab's navigation into those of a request for a part of its page, or by a script."""
    if mode != "navigate":
        del headers["upgrade-insecure-requests"]
        headers["accept"] = "text/css,*/*;q=0.1" if destination == "style" else "*/*"
    if "sec-fetch-dest" in headers:
        headers |= {"sec-fetch-mode": mode, "sec-fetch-dest": destination}


def checked_headers(headers: Mapping[str, str] | Iterable[tuple[str, str]]) -> dict[str, str]:
    """A caller's headers by lower-case name, refused if one could start another line."""
    checked = {}
    for name, value in dict(headers).items():
        if not (TOKEN.fullmatch(name) and _VALUE.fullmatch(value)):
            raise RequestError(f"the header {name!r} holds a character that HTTP cannot carry")
        checked[name.lower()] = value.strip(" \t")
    return checked


def masked_header(name: str, value: str) -> str:
    """Of a credential, only its scheme is left, or what a script sends by mistake when it has none."""
    if not _HOLDS_CREDENTIAL.search(name):
        return value
    credential = _SCHEME.sub("", value, count=1)
    return value if credential in _MISSING_VALUES else value.removesuffix(credential) + PASSWORD_MASK


def header_url(value: str) -> str:
    """A URL from a header, its raw bytes percent-encoded as Chromium does, whatever encoding they were in."""
    return value if value.isascii() else _NOT_ASCII.sub(lambda byte: f"%{ord(byte[0]):02X}", value)
