"""The passwords that scripts have read, so that what they log and send can be masked."""

import json
import re
from collections.abc import Iterator
from urllib.parse import quote

from wci_sim.dom import PASSWORD_MASK, charsets, urls

_REMEMBERED_FORMS = 256
# A password this long is not part of a URL by chance.
_UNMISTAKABLE = 9


class Secrets:
    def __init__(self, forms: tuple[str, ...] = ()) -> None:
        self.forms = forms
        """Each password as typed, and as JSON and URLs write it."""

    def add(self, password: str) -> None:
        if password and password not in self.forms:
            texts = {text for each in (password, password.strip()) for text in _encodings(each) if text}
            self.forms = (*self.forms[-_REMEMBERED_FORMS:], *sorted(texts))

    def is_in(self, text: str) -> bool:
        return any(form in text for form in self.forms)

    def mask(self, text: str) -> str:
        if not self.is_in(text):
            return text
        return re.sub("|".join(map(re.escape, sorted(self.forms, key=len, reverse=True))), PASSWORD_MASK, text)

    def mask_bytes(self, data: bytes) -> bytes:
        return self.mask(data.decode(errors="surrogateescape")).encode(errors="surrogateescape") if self.forms else data

    def masks(self, url: str, form_body: bytes) -> Iterator[tuple[bytes, bytes]]:
        """The fields of a navigation that hold a password, each with its masked form.

        The client masks these for good, `session.url` included, so the password "admin" must not hide every /admin/.
        """
        fields = [*urls.query(url).split("&"), f"#{urls.fragment(url) or ''}"]
        for field in (*fields, *form_body.decode(errors="surrogateescape").split("&")):
            name, equals, value = field.partition("=")
            if value in self.forms:
                masked = f"{name}={PASSWORD_MASK}"
            elif any(len(form) >= _UNMISTAKABLE and form in (value if equals else name) for form in self.forms):
                masked = name + equals + self.mask(value) if equals else self.mask(name)
            else:
                continue
            yield field.encode(errors="surrogateescape"), masked.encode(errors="surrogateescape")
        for segment in urls.path(url).split("/"):
            if len(segment) >= _UNMISTAKABLE and segment in self.forms:
                yield f"/{segment}".encode(), f"/{PASSWORD_MASK}".encode()


def _encodings(text: str) -> Iterator[str]:
    yield text
    yield json.dumps(text, ensure_ascii=False)[1:-1]
    yield charsets.form_urlencode(text, "UTF-8")
    for safe in ("!'()*", "!()*#$&+,/:;=?@", "!()*$%&+,/:;=?@[\\]^`{|}", "!'()*$%&+,/:;=@[]"):
        yield quote(text, safe)
