"""Names and errors as they are written into results: on one line, and without what a URL holds of secrets."""

import re

from wci_sim.errors import WciError
from wci_sim.masking import text_without_credentials

_HTTP_QUERY = re.compile(r"(https?://[^?\s]*)\?[^\s'\"]*")


def printable(text: str) -> str:
    """Without `user:password@`, and with the lone surrogates spelt out that a file name which is not UTF-8 has."""
    text = text_without_credentials(text)
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def without_secrets(text: str) -> str:
    """Printable, and without the query strings of URLs, which may hold signatures."""
    return _HTTP_QUERY.sub(r"\1", printable(text))


def reason_for(error: BaseException) -> str:
    """What went wrong, in one line."""
    if isinstance(error, WciError):
        text = str(error)
    elif isinstance(error, EOFError):
        text = "truncated: the file ends too early"
    else:
        text = f"{type(error).__name__}: {getattr(error, 'strerror', None) or error}"
    return without_secrets(" ".join(text.split()))[:300]
