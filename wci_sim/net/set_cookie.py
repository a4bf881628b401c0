"""Reading one Set-Cookie line: https://httpwg.org/http-extensions/draft-ietf-httpbis-rfc6265bis.html"""

import math
import re
from datetime import UTC, datetime

from msgspec import Struct

from wci_sim.net.hosts import Host

_LONGEST_PAIR = 4096
_LONGEST_ATTRIBUTE = 1024
_LONGEST_LIFE = 400 * 24 * 3600

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_MAX_AGE = re.compile(r"[+-]?[0-9]+")
_DATE_TOKEN = re.compile(r"[0-9A-Za-z:]+")
_DATE_PARTS = {
    "time": re.compile(r"(\d\d?):(\d\d?):(\d\d?)(?!\d)"),
    "day": re.compile(r"\d\d?(?!\d)"),
    "month": re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"),
    "year": re.compile(r"\d{2,4}(?!\d)"),
}
_MONTHS = _DATE_PARTS["month"].pattern.split("|")


class Cookie(Struct, frozen=True, gc=False):
    name: str
    value: str
    domain: str
    host_only: bool
    path: str
    created: float
    # Infinite for a cookie that lasts as long as the client.
    expires: float
    secure: bool
    http_only: bool
    # `strict`, `lax`, `none`, or None where the site did not say.
    same_site: str | None


def parse_set_cookie(line: str, host: Host, request_path: str, now: float, senders_now: float) -> Cookie | None:
    """The cookie, or None if a browser would refuse it. `Expires` is a time on the sender's clock."""
    if _CONTROL.search(line):
        return None
    pair, *rest = line.split(";")
    name, equals, value = pair.partition("=")
    name, value = (name.strip(" \t"), value.strip(" \t")) if equals else ("", name.strip(" \t"))
    attributes = {}
    for attribute in rest:
        key, _, argument = attribute.partition("=")
        if len(argument) <= _LONGEST_ATTRIBUTE:
            attributes[key.strip(" \t").lower()] = argument.strip(" \t")

    domain = attributes.get("domain", "").lower().removeprefix(".")
    if not _is_valid_pair(name, value) or (attributes.get("domain") and not _may_set_for(host, domain)):
        return None
    path = attributes.get("path", "")
    same_site = attributes.get("samesite", "").lower()
    cookie = Cookie(
        name,
        value,
        domain or host.name,
        not domain or host.is_address or "." not in domain,
        path if path.startswith("/") else request_path.rpartition("/")[0] or "/",
        now,
        _expiry(attributes, now, senders_now),
        "secure" in attributes,
        "httponly" in attributes,
        same_site if same_site in ("strict", "lax", "none") else None,
    )
    is_safe = host.is_trustworthy if cookie.secure else same_site != "none" and "partitioned" not in attributes
    return cookie if is_safe and _keeps_prefix(cookie, covers_host=not domain and path == "/") else None


def _is_valid_pair(name: str, value: str) -> bool:
    # Chromium deviates: it refuses a tab, and a nameless cookie that would be sent as if it had a name.
    return 0 < len(name + value) <= _LONGEST_PAIR and "\t" not in name + value and bool(name or "=" not in value)


def _may_set_for(host: Host, domain: str) -> bool:
    return domain == host.name or (host.name.endswith(f".{domain}") and len(domain) >= len(host.domain))


def _keeps_prefix(cookie: Cookie, *, covers_host: bool) -> bool:
    """Whether the cookie is what a name such as `__Host-id` promises."""
    name = (cookie.name or cookie.value).lower()
    if not name.startswith(("__secure-", "__host-", "__http-")):
        return True
    if name.startswith("__host-") and not covers_host:
        return False
    if name.startswith(("__http-", "__host-http-")) and not cookie.http_only:
        return False
    return cookie.secure and bool(cookie.name)


def _expiry(attributes: dict[str, str], now: float, senders_now: float) -> float:
    if _MAX_AGE.fullmatch(max_age := attributes.get("max-age", "")):
        return now + min(float(max_age), _LONGEST_LIFE)
    if "expires" not in attributes or (expires := parse_date(attributes["expires"])) is None:
        return math.inf
    # Chromium deviates: it measures Expires against the server's Date, so the two clocks need not agree.
    return now + min(expires - senders_now, _LONGEST_LIFE)


def parse_date(text: str) -> float | None:
    """https://www.rfc-editor.org/rfc/rfc6265#section-5.1.1"""
    found: dict[str, re.Match[str]] = {}
    for token in _DATE_TOKEN.findall(text.lower()):
        for part, pattern in _DATE_PARTS.items():
            if part not in found and (match := pattern.match(token)):
                found[part] = match
                break
    if len(found) < len(_DATE_PARTS):
        return None
    year, month, day = int(found["year"][0]), _MONTHS.index(found["month"][0]) + 1, int(found["day"][0])
    if year < 100:
        year += 2000 if year < 70 else 1900
    hour, minute, second = map(int, found["time"].groups())
    try:
        return datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
    except ValueError:
        return None
