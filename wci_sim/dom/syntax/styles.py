"""The declarations of a `style` attribute: https://drafts.csswg.org/css-style-attr/"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from types import MappingProxyType

_WHITESPACE = " \t\n\f\r"
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_TOKEN = re.compile(
    r"""/\*.*?(?:\*/|\Z)
    | "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)*+'?
    | url\((?!\s*+["'])(?:[^)\\]|\\.)*+\)?
    | [\w-]++ | \\. | .""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
_IMPORTANT = re.compile(r"![ \t\n\f\r]*+important\Z", re.IGNORECASE | re.ASCII)


@lru_cache(maxsize=1024)
def inline_style(text: str) -> Mapping[str, str]:
    """Each property's winning value, by lower-cased name. Values are not checked against their property."""
    normal: dict[str, str] = {}
    important: dict[str, str] = {}
    for declaration in _declarations(text):
        name, _, value = declaration.partition(":")
        value, is_important = _IMPORTANT.subn("", value.rstrip(_WHITESPACE))
        name, value = name.strip(_WHITESPACE).lower(), value.strip(_WHITESPACE)
        if name and value:
            (important if is_important else normal)[name] = value
    return MappingProxyType(normal | important)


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
