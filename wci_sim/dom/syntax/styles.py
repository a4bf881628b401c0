"""The declarations of a `style` attribute: https://drafts.csswg.org/css-style-attr/"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from types import MappingProxyType

from wci_sim.dom.text import ASCII_WHITESPACE

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_TOKEN = re.compile(
    r"""/\*.*?(?:\*/|\Z)
    | "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)*+'?
    | url\((?!\s*+["'])(?:[^)\\]|\\.)*+\)?
    | [\w-]++ | \\. | .""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
_IMPORTANT = re.compile(r"![ \t\n\f\r]*+important\Z", re.IGNORECASE | re.ASCII)

# A browser drops a declaration that it does not understand. These are the properties that decide what is rendered.
_ANY_PROPERTY = r"inherit|initial|unset|revert|revert-layer|var\(.*"
_DISPLAY_PART = r"(?:block|inline|flow|flow-root|table|flex|grid|ruby|math|list-item)"
_KNOWN_VALUES = {
    "display": rf"""none|contents|{_DISPLAY_PART}(?:\s+{_DISPLAY_PART}){{0,2}}|inline-(?:block|table|flex|grid)
        |table-(?:(?:row|header|footer|column)-group|row|cell|column|caption)|ruby-text
        |-webkit-(?:inline-)?(?:box|flex)""",
    "visibility": "visible|hidden|collapse",
    "content-visibility": "visible|hidden|auto",
}


@lru_cache(maxsize=1024)
def inline_style(text: str) -> Mapping[str, str]:
    """Each property's winning value, by lower-cased name."""
    normal: dict[str, str] = {}
    important: dict[str, str] = {}
    for declaration in _declarations(text):
        name, _, value = declaration.partition(":")
        value, is_important = _IMPORTANT.subn("", value.rstrip(ASCII_WHITESPACE))
        name, value = name.strip(ASCII_WHITESPACE).lower(), value.strip(ASCII_WHITESPACE)
        if name and value and _is_understood(name, value):
            (important if is_important else normal)[name] = value
    return MappingProxyType(normal | important)


def _is_understood(name: str, value: str) -> bool:
    if name not in _KNOWN_VALUES:
        return True
    flags = re.ASCII | re.DOTALL | re.IGNORECASE | re.VERBOSE
    return re.fullmatch(f"{_ANY_PROPERTY}|{_KNOWN_VALUES[name]}", value, flags) is not None


def _declarations(text: str) -> Iterator[str]:
    """Split at the semicolons outside strings and brackets, with a space for each comment."""
    tokens: list[str] = []
    awaited: list[str] = []
    for token in _TOKEN.findall(text):
        if token == ";" and not awaited:
            yield "".join(tokens)
            tokens.clear()
            continue
        if token in _CLOSERS:
            awaited.append(_CLOSERS[token])
        elif awaited and token == awaited[-1]:
            awaited.pop()
        tokens.append(" " if token.startswith("/*") else token)
    yield "".join(tokens)
