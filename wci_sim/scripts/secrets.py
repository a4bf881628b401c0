"""The passwords that scripts have read, so that what they log and send can be masked."""

import json
from collections.abc import Iterator
from urllib.parse import quote

from wci_sim.dom import PASSWORD_MASK, InputElement, charsets, urls
from wci_sim.dom.forms.entries import SHORTEST_DISTINCTIVE_PASSWORD
from wci_sim.net.redaction import Redactor

# A password this long is not part of a URL by chance.
_UNMISTAKABLE = 9
_MASK = PASSWORD_MASK.encode()


class Secrets:
    """Its fields are replaced and never changed, so a shallow copy is a fork."""

    def __init__(self) -> None:
        self._latest = ""
        self._all = self._unmistakable = Redactor({})

    def add(self, password: str) -> None:
        if password and password != self._latest:
            self._latest = password
            pairs = [(form.encode(errors="surrogatepass"), _MASK) for form in _forms(password)]
            self._all = self._all.including(pairs)
            if len(charsets.form_urlencode(password.strip(), "UTF-8")) >= _UNMISTAKABLE:
                self._unmistakable = self._unmistakable.including(pairs)

    def notice_copy(self, field: InputElement, value: object) -> None:
        """A field that a script puts the password in, as "show password" buttons may, is masked from then on."""
        if (
            isinstance(value, str)
            and len(value) >= SHORTEST_DISTINCTIVE_PASSWORD
            and self.mask(value) == PASSWORD_MASK != value
        ):
            field.keep_secret()

    def is_in(self, text: str) -> bool:
        return self.mask(text) != text

    def mask(self, text: str) -> str:
        return self._all.redact_text(text)

    def mask_bytes(self, data: bytes) -> bytes:
        return self._all.redact(data)

    def masks(self, url: str, form_body: bytes) -> Iterator[tuple[bytes, bytes]]:
        """The fields of a navigation that hold a password, each with its masked form.

        The client masks these for good, `session.url` included, so the password "admin" must not hide every /admin/.
        """
        if not self._latest:
            return
        fields = [*urls.query(url).encode().split(b"&"), f"#{urls.fragment(url) or ''}".encode()]
        fields += [f"/{segment}".encode() for segment in urls.path(url).split("/")]
        for field in (*fields, *form_body.split(b"&")):
            name, equals, value = field.partition(b"=")
            is_whole_value = self._all.redact(value) == _MASK
            masked = name + equals + _MASK if is_whole_value else self._unmistakable.redact(field)
            if masked != field:
                yield field, masked


def _forms(password: str) -> Iterator[str]:
    """The redactor finds any percent-encoding by itself, except in a long body, so the usual ones are listed too."""
    for text in (password, password.strip()):
        yield from (text, json.dumps(text, ensure_ascii=False)[1:-1], charsets.form_urlencode(text, "UTF-8"))
        yield quote(text, "!'()*", errors="replace")
