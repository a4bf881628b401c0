"""The string operations that the standards define, where Python's own differ."""

import re

ASCII_WHITESPACE = " \t\n\f\r"

_TOKEN = re.compile(f"[^{ASCII_WHITESPACE}]+")
_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}


def ascii_lower(text: str) -> str:
    return text.lower() if text.isascii() else text.translate(_ASCII_LOWER)


def collapse_whitespace(text: str) -> str:
    return " ".join(split_tokens(text))


def split_tokens(text: str) -> list[str]:
    return text.split() if text.isprintable() else _TOKEN.findall(text)  # Of all spaces, only U+0020 is printable.


def normalize_newlines(text: str, newline: str = "\n") -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\n", newline)


def well_formed(text: str) -> str:
    """`text` with U+FFFD for each lone surrogate, which no encoding can carry."""
    if not text.isascii():
        try:
            text.encode("utf-16-le")
        except UnicodeEncodeError:
            return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return text


def as_value(value: object) -> str:
    """What a field takes an assigned value for. None empties it, as `null` does."""
    return "" if value is None else well_formed(str(value))


def utf16_length(text: str) -> int:
    """JavaScript's `length`, which the DOM's offsets count in."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def utf16_split(text: str, offset: int) -> tuple[str, str]:
    """The text before and after an offset. One that falls inside a character counts as before it."""
    if not text.isascii():
        offset = len(text.encode("utf-16-le", "surrogatepass")[: 2 * offset].decode("utf-16-le", "ignore"))
    return text[:offset], text[offset:]
