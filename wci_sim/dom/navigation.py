"""A request to leave the page. The DOM only records it; a session carries it out."""

import msgspec


class Navigation(msgspec.Struct, frozen=True):
    url: str
    method: str = "GET"
    body: bytes = b""
    content_type: str | None = None
    is_submission: bool = False
    is_download: bool = False
    referrer_policy: str | None = None
    secrets: tuple[tuple[bytes, bytes], ...] = ()
    """Each password field as it is encoded in the request, paired with its masked form."""

    def __repr__(self) -> str:
        return f"<Navigation {self.method} {self.url.partition('?')[0]}>"
