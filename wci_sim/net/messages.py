"""Requests and responses as plain data, and the interface of whatever answers them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING
from weakref import WeakSet

from msgspec import Struct

from wci_sim.dom import charsets

if TYPE_CHECKING:
    import threading

    from wci_sim.net.connections import Connection

HTML_TYPES = ("text/html", "application/xhtml+xml")

_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_MEDIA_TYPE = re.compile(r"\s*([\w!#$%&'+.^`|~-]+/[\w!#$%&'*+.^`|~-]+)")
_PARAMETER = re.compile(r';\s*+([^;=]*)=(?:"([^"]*)"?|([^;,\s]*))')
_DISPOSITION_TYPE = re.compile(r"\s*([\w.-]+)\s*(?:;|$)")
_HTML_START = re.compile(
    rb"\s*<(?:!--|(?:!doctype html|html|head|script|iframe|h1|div|font|table|a|style|title|b|body|br|p)[\s>])", re.I
)
_BINARY_BYTE = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")

# What Chromium shows in a tab: text, apart from the formats that other programs open, and these.
_SHOWN_TYPES = re.compile(
    r"text/(?!(?:x-)?(?:csv|comma-separated-values|tsv|tab-separated-values|v?calendar|vcard|vcf|directory|ldif|qif"
    r"|ofx|rtf)$).+"
    r"|application/(?:json|.+\+json|xml|(?:xhtml|atom|rss)\+xml|(?:x-)?(?:java|ecma)script)"
    r"|image/(?:a?png|p?jpe?g|gif|webp|avif|bmp|svg\+xml|x-icon|vnd\.microsoft\.icon)"
    r"|(?:audio|video)/(?:mpeg|mp3|mp4|ogg|webm|wav|flac|aac)"
)


class Request(Struct, gc=False):
    """One hop. `target` is the path and query as they go on the wire; header names are in lower case."""

    method: str
    origin: str
    target: str
    headers: dict[str, str]
    body: bytes = b""
    own_headers: tuple[str, ...] = ()
    """The names of those that the page chose, and not the browser."""

    @property
    def url(self) -> str:
        return self.origin + self.target

    @property
    def is_socket(self) -> bool:
        return self.headers.get("upgrade") == "websocket"

    @property
    def subprotocols(self) -> list[str]:
        return self.headers.get("sec-websocket-protocol", "").replace(",", " ").split()

    def message(self, body: bytes) -> Request:
        """What is sent over the WebSocket that this has opened, as it is logged."""
        return Request("SEND", self.origin, self.target, {}, body)


class Response(Struct, gc=False):
    """An answer. Header names are in lower case, and each character of a value stands for one byte.

    The client fills in the rest. `url`, `method` and `referrer` are those of the last hop.
    """

    status: int
    headers: Sequence[tuple[str, str]] = ()
    body: bytes = b""
    url: str = ""
    method: str = "GET"
    referrer: str = ""
    redirected: bool = False
    type: str = "basic"
    reason: str | None = None
    """The words after the status, where the site has its own."""

    def header_values(self, name: str) -> list[str]:
        name = name.lower()
        return [value for key, value in self.headers if key == name]

    def header(self, name: str) -> str | None:
        """The header's value, with commas between the values of a repeated one."""
        values = self.header_values(name)
        return ", ".join(values) if values else None

    @property
    def media_type(self) -> str:
        """The type in lower case, without parameters; sniffed from the body when the site names none."""
        return self._content_type()[0] or _sniff(self.body)

    @property
    def charset(self) -> str | None:
        return self._content_type()[1]

    @property
    def encoding(self) -> str | None:
        """The standard's name for the charset, if that is a known one."""
        return charsets.canonical_name(self.charset or "")

    @property
    def is_html(self) -> bool:
        return self.media_type in HTML_TYPES

    @property
    def is_event_stream(self) -> bool:
        return self._content_type()[0] == "text/event-stream"

    @property
    def location(self) -> str:
        """Where it redirects to, if it does."""
        return next(iter(self.header_values("location")), "") if self.status in _REDIRECTS else ""

    @property
    def is_download(self) -> bool:
        """Whether a browser would save the body and leave the current page in place."""
        for name, value in self.headers:
            if name == "content-disposition":
                disposition = _DISPOSITION_TYPE.match(value)
                if disposition and disposition[1].lower() != "inline":
                    return True
        media_type = self.media_type
        return media_type != "text/html" and not _SHOWN_TYPES.fullmatch(media_type)

    def _content_type(self) -> tuple[str | None, str | None]:
        for name, value in reversed(self.headers):
            if name == "content-type":
                return _parse_content_type(value)
        return None, None


class SentRequest(Struct, frozen=True, gc=False):
    """One hop in the log, with passwords masked. `status` is None when no answer came."""

    method: str
    url: str
    status: int | None
    content_type: str | None = None
    body: bytes = b""
    headers: tuple[tuple[str, str], ...] = ()
    """Those that a script set, with credentials masked."""


class Site:
    """Answers single hops. Redirects, cookies and allowed origins are the client's business."""

    @cached_property
    def users(self) -> WeakSet[object]:
        """The clients that are open. The last of them closes the site."""
        return WeakSet()

    def answer(self, request: Request) -> Response:
        raise NotImplementedError

    def connect(self, request: Request, arrived: threading.Event, grace: float) -> Connection:
        """As `answer`, without waiting for the end. An app in process runs until it is idle, or for `grace` seconds."""
        from wci_sim.net.connections import answered, refuse_socket

        refuse_socket(request)
        return answered(request, self.answer(request), arrived)

    def pass_time(self, seconds: float) -> None:
        """Move an app's timers on. From the first call, they no longer follow real time."""

    def lacks(self, path: str) -> bool:
        """True if a request for the path is sure to get a 404, so that a search need not send it."""
        return False

    def withholds(self, path: str) -> bool:
        """True if there is a file at the path, but one that is never served."""
        return False

    def release(self, user: object) -> None:
        self.users.discard(user)
        if not self.users:
            self.close()

    def close(self) -> None:
        """Release what the site holds."""


@lru_cache(maxsize=64)
def _parse_content_type(value: str) -> tuple[str | None, str | None]:
    media_type = _MEDIA_TYPE.match(value)
    if not media_type:
        return None, None
    labels = (quoted or bare for name, quoted, bare in _PARAMETER.findall(value) if name.lower() == "charset")
    return media_type[1].lower(), next(labels, None) or None


def _sniff(body: bytes) -> str:
    """https://mimesniff.spec.whatwg.org/#identifying-a-resource-with-an-unknown-mime-type, for HTML and text."""
    if _HTML_START.match(body, 0, 512):
        return "text/html"
    if body.startswith((b"\xfe\xff", b"\xff\xfe", b"\xef\xbb\xbf")) or not _BINARY_BYTE.search(body, 0, 1024):
        return "text/plain"
    return "application/octet-stream"
