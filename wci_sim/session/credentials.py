"""Finding the credentials that a user has written into an init script, or into code for `evaluate`."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from wci_sim.masking import CREDENTIAL_NAME
from wci_sim.session.fresh_ids import is_token

_NAME = rf"(?P<name>(?:{CREDENTIAL_NAME}|\b(?:sid|pwd?|pass|pin|otp)\b)(?:_?(?:key|value|\d))?)"
_STRING = r"""(?P<quote>["'`])(?:(?:Basic|Bearer|Token) )?(?P<value>(?:\\.|(?!(?P=quote))[^\\\n]){1,4096}+)(?P=quote)"""
_NAMED = (
    # token = "…", {token: "…"} and headers["token"] = "…"
    rf"""{_NAME}["'`]?\]?\s*+(?::|={{1,3}})\s*{_STRING}""",
    # setItem("token", "…")
    rf"""\(\s*["'`][\w.:-]{{0,40}}?{_NAME}["'`] ?,\s*{_STRING}""",
    # JSON in a string, with its quotes escaped.
    rf"""{_NAME}\\": ?\\"(?P<value>[^\\"]++)""",
    # querySelector("#password").value = "…"
    rf"""{_NAME}["'`\])]{{0,4}}\.value ?= ?{_STRING}""",
    # A cookie or a query, inside a string.
    rf"""{_NAME}=(?P<value>[\w.~%+/:=-]{{1,4096}}+)(?=[&;#"'`])""",
    r"""(?P<name>Basic|Bearer) (?P<value>[\w.~+/=-]{8,})(?=["'`])""",
    r"""(?P<name>//)[^/\s:@"'`]*:(?P<value>[^/\s@"'`]+)@""",
)
_RANDOM_STRING = re.compile(r"""(?<=["'`])(?![\da-f]{8}-)(?P<value>[\w.+/=-]{20,4096})(?=["'`])""", re.ASCII)
_ESCAPED_SIGN = re.compile(r"\\(\W)")
_NO_CREDENTIALS = ("true", "false", "null", "undefined", "include", "omit", "same-origin")
_LONGEST_OWN_CODE = 5000
"""Longer code is a library, whose `token: "keyword"` and whose tables of characters are no credentials."""


class Credential(NamedTuple):
    start: int
    end: int
    name: str
    value: str


def credentials_in(code: str, page: Callable[[], str] = str) -> list[Credential]:
    """Those that a name gives away, and random strings that `page()` does not hold. In order, and without overlap."""
    found = sorted(set(_candidates(code, page)), key=lambda each: (each.start, -each.end, each.name))
    kept: list[Credential] = []
    for each in found:
        if not kept or each.start >= kept[-1].end:
            kept.append(each)
    return kept


def _candidates(code: str, page: Callable[[], str]) -> Iterator[Credential]:
    is_library, named = len(code) > _LONGEST_OWN_CODE, set[str]()
    for pattern in _NAMED:
        for match in re.finditer(pattern, code, re.IGNORECASE):
            value = _ESCAPED_SIGN.sub(r"\1", match["value"])
            if value not in _NO_CREDENTIALS and "${" not in value and (_is_random(value) or not is_library):
                named.add(value)
                yield Credential(*match.span("value"), match["name"].lower().strip("/") or "password", value)
    for match in () if is_library else _RANDOM_STRING.finditer(code):
        if (value := match["value"]) not in named and _is_random(value) and value not in page():
            yield Credential(*match.span("value"), "script", value)


def _is_random(text: str) -> bool:
    """A path or a name has words, and seldom changes between letters and digits."""
    return is_token(text) and not text.startswith("/") and len(re.findall(r"[A-Za-z]\d", text)) > 1
