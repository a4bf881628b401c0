"""URLs as strings: https://url.spec.whatwg.org/

`resolve` and `is_valid` take any text. The other functions take what `resolve` returned.
"""

import re
from functools import lru_cache

from ada_url import URL, join_url

from wci_sim.dom import charsets
from wci_sim.dom.text import well_formed

_LONGEST_REMEMBERED = 1000
_C0_AND_SPACE = "".join(map(chr, range(0x21)))
_TABS_AND_NEWLINES = dict.fromkeys(b"\t\n\r")
_QUERY_ESCAPES = [chr(b) if 0x20 < b < 0x7F and b not in b"\"#<>'" else f"%{b:02X}" for b in range(256)]
_SCHEMES_WITH_PAGE_CHARSET = ("http:", "https:", "ftp:", "file:")
_ORIGIN = re.compile(r"(?:blob:(?=http))?((?:https?|wss?|ftp)://)(?:[^/@]*@)?([^/?#]*)")
_INNER_SPACE = re.compile(" |%20")
_PATH = re.compile(r"[^:]*:(?://[^/?#]*)?([^?#]*)")


def resolve(url: str, base: str | None = None, charset: str = "UTF-8") -> str | None:
    """Parse `url` as a page in `charset` does and serialise it; None if it is no URL."""
    is_short = len(url) + len(base or "") < _LONGEST_REMEMBERED
    return (_resolve if is_short else _resolve.__wrapped__)(url, base, charset)


@lru_cache(maxsize=1024)
def _resolve(url: str, base: str | None, charset: str) -> str | None:
    url = well_formed(url)
    try:
        resolved = URL(url).href if base is None else join_url(base, url)
    except ValueError:
        return None
    if "|" in resolved:
        resolved = _escape_bars(resolved)
    if charset != "UTF-8" and resolved.startswith(_SCHEMES_WITH_PAGE_CHARSET):
        written = query(url.strip(_C0_AND_SPACE)).translate(_TABS_AND_NEWLINES)
        if written:
            encoded = charsets.encode(written, charset, unmappable=b"%%26%%23%d%%3B")
            return with_query(resolved, encoded.decode("latin-1").translate(_QUERY_ESCAPES))
    return resolved


def is_valid(url: str) -> bool:
    """Whether `<input type=url>` accepts `url`. Chromium, unlike the standard, lets a host hold spaces."""
    if resolve(url) is not None:
        return True
    spaceless = resolve(_INNER_SPACE.sub("_", url.strip(_C0_AND_SPACE)))
    return spaceless is not None and origin(spaceless) != "null"


def origin(url: str) -> str:
    """The serialised origin; "null" when it is opaque."""
    match = _ORIGIN.match(url)
    return match[1] + match[2] if match else "null"


def is_http(url: str) -> bool:
    return url.startswith(("http:", "https:"))


def without_fragment(url: str) -> str:
    return url.partition("#")[0]


def fragment(url: str) -> str | None:
    """What follows the "#"; None when there is no "#"."""
    _, mark, text = url.partition("#")
    return text if mark else None


def with_query(url: str, query: str) -> str:
    """`url` with an already encoded `query` in place of its own. An empty one leaves the "?"."""
    head, mark, tail = url.partition("#")
    return f"{head.partition('?')[0]}?{query}{mark}{tail}"


def path(url: str) -> str:
    match = _PATH.match(url)
    return match[1] if match else ""


def query(url: str) -> str:
    """The query without its "?"."""
    return without_fragment(url).partition("?")[2]


def _escape_bars(url: str) -> str:
    """Chromium, unlike the standard, escapes "|" in a path made of segments."""
    match = _PATH.match(url)
    if match is None or not match[1].startswith("/"):
        return url
    return url[: match.start(1)] + match[1].replace("|", "%7C") + url[match.end(1) :]


def read_data(url: str) -> tuple[str, bytes] | None:
    """The content type and the bytes of a `data:` URL, or None if it is malformed."""
    from urllib.request import DataHandler, Request

    try:
        with DataHandler().data_open(Request(url)) as file:
            return file.headers["content-type"], file.read()
    except ValueError:
        return None
