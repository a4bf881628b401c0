"""The value of `<input type=email>`: https://html.spec.whatwg.org/#email-state-(type=email)"""

import re

from wci_sim.dom.text import ASCII_WHITESPACE

_LONGEST_DOMAIN = 255
_LABEL = r"[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?"
_ADDRESS = re.compile(rf"[a-zA-Z0-9.!#$%&'*+/=?^_`{{|}}~-]++@{_LABEL}(?:\.{_LABEL})*+")


def is_valid_email(text: str) -> bool:
    """Whether `text` is one address."""
    return _ADDRESS.fullmatch(text) is not None


def sanitize_email(text: str, multiple: bool) -> str:
    """Drop newlines, and the white space around each address."""
    text = text.replace("\r", "").replace("\n", "")
    addresses = text.split(",") if multiple else [text]
    return ",".join([address.strip(ASCII_WHITESPACE) for address in addresses])


def with_ascii_domain(address: str) -> str:
    """The address with its domain in Punycode, if that makes it valid."""
    if address.isascii():
        return address
    name, at, domain = address.partition("@")
    try:
        converted = name + at + domain.encode("idna").decode() if len(domain) <= _LONGEST_DOMAIN else address
    except UnicodeError:
        return address
    return converted if is_valid_email(converted) else address
