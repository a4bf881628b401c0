"""Keeping passwords out of logs and messages, however a site has encoded them again."""

import re
from collections.abc import Iterable
from urllib.parse import unquote_to_bytes

# Secrets of earlier forms are remembered up to this many.
_REMEMBERED = 64
# A URL inside a URL inside a URL is as deep as sites go.
_ENCODING_DEPTH = 4
# Longer text is an upload, not an echo, and longer secrets are not typed. Only exact matches are looked for.
_LONGEST_ECHO = 64 * 1024
_LONGEST_ECHOED_SECRET = 1024

# In a URL inside a URL, a field follows the end of an encoded `?`, `&` or `#`.
_WORD_START = rb"(?:(?<![A-Za-z0-9])|(?<=[%5](?:3[Ff]|2[36])))"
_WORD_END = rb"(?![A-Za-z0-9])"

_CREDENTIALS = re.compile(r"^([^/?#@]*//)[^/?#]*@")


def without_credentials(url: str) -> str:
    """A URL as it was written, valid or not, without its `user:password@`."""
    return _CREDENTIALS.sub(r"\1", url)


class Redactor:
    """Immutable, so that forks share one. With `whole_words`, the secret `pin=1` is not found in `spin=12`."""

    def __init__(self, masks: dict[bytes, bytes], *, whole_words: bool = False) -> None:
        self._masks = masks
        self._whole_words = whole_words
        # The longest first, or a secret that begins another would leave the rest of that one showing.
        self._secrets = [(secret, _flatten(secret)) for secret in sorted(masks, key=len, reverse=True)]

    def including(self, pairs: Iterable[tuple[bytes, bytes]]) -> "Redactor":
        new = {secret: mask for secret, mask in pairs if secret}
        if not new:
            return self
        older = [pair for pair in self._masks.items() if pair[0] not in new]
        return Redactor(dict(older[-_REMEMBERED:]) | new, whole_words=self._whole_words)

    def redact_text(self, text: str) -> str:
        if not self._secrets:
            return text
        data = text.encode(errors="surrogatepass")
        redacted = self.redact(data)
        return text if redacted == data else redacted.decode(errors="replace")

    def redact(self, data: bytes) -> bytes:
        if not (self._secrets and data):
            return data
        flat_data = _flatten(data) if len(data) <= _LONGEST_ECHO else b""
        for secret, flat_secret in self._secrets:
            if len(secret) <= _LONGEST_ECHOED_SECRET and flat_data.count(flat_secret) > data.count(secret):
                data = self._mask(secret, re.escape(secret) + b"|" + _in_any_encoding(flat_secret), data)
            elif self._whole_words and len(secret) <= _LONGEST_ECHOED_SECRET and secret in data:
                data = self._mask(secret, re.escape(secret), data)
            else:
                data = data.replace(secret, self._masks[secret])
        return data

    def _mask(self, secret: bytes, pattern: bytes, data: bytes) -> bytes:
        start = _WORD_START if self._whole_words and secret[:1].isalnum() else b""
        end = _WORD_END if self._whole_words and secret[-1:].isalnum() else b""
        return self._masks[secret].join(re.split(b"%b(?:%b)%b" % (start, pattern, end), data))


def _flatten(data: bytes) -> bytes:
    """Without any percent-encoding, and with no difference between a plus and a space."""
    for _ in range(_ENCODING_DEPTH):
        if b"%" not in data:
            break
        data = unquote_to_bytes(data)
    return data.replace(b"+", b" ")


def _in_any_encoding(flat: bytes) -> bytes:
    """A pattern for all that flattens to these bytes."""
    return b"".join(
        rb"(?:%(?:25)*2[0Bb]|[ +])" if byte == 0x20 else rb"(?:%%(?:25)*(?i:%02x)|\x%02x)" % (byte, byte)
        for byte in flat
    )
