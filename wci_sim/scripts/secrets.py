"""The passwords that scripts have read, so that what they log and send can be masked."""

import json
import re
from collections.abc import Iterator
from urllib.parse import quote

from wci_sim.dom import PASSWORD_MASK, charsets, urls

_REMEMBERED = 64


class Secrets:
    def __init__(self, forms: tuple[str, ...] = ()) -> None:
        self.forms = forms
        """Each password as typed, and as JSON and URLs write it."""

    def add(self, password: str) -> None:
        if password and password not in self.forms:
            texts = {text for each in (password, password.strip()) for text in _encodings(each) if text}
            self.forms = (*self.forms[-_REMEMBERED * 6 :], *sorted(texts))

    def is_in(self, text: str) -> bool:
        return any(form in text for form in self.forms)

    def mask(self, text: str) -> str:
        if not self.is_in(text):
            return text
        return re.sub("|".join(map(re.escape, sorted(self.forms, key=len, reverse=True))), PASSWORD_MASK, text)

    def mask_bytes(self, data: bytes) -> bytes:
        return self.mask(data.decode(errors="surrogateescape")).encode(errors="surrogateescape") if self.forms else data

    def masks(self, url: str, form_body: bytes = b"") -> Iterator[tuple[bytes, bytes]]:
        """The fields of a request that hold a password, each with its masked form.

        The client masks these for good. Given the bare password "admin", it would also hide every later /admin/.
        """
        fragment = urls.fragment(url)
        fields = [urls.path(url), *f"?{urls.query(url)}".split("&"), f"#{fragment}" if fragment else ""]
        for field in (*map(str.encode, fields), *form_body.split(b"&")):
            if (masked := self.mask_bytes(field)) != field:
                yield field, masked


def _encodings(text: str) -> Iterator[str]:
    yield text
    yield json.dumps(text, ensure_ascii=False)[1:-1]
    yield charsets.form_urlencode(text, "UTF-8")
    for safe in ("!'()*", "!()*#$&+,/:;=?@", "!()*$%&+,/:;=?@[\\]^`{|}", "!'()*$%&+,/:;=@[]"):
        yield quote(text, safe)
