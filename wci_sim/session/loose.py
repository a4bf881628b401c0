"""Comparing without regard to tokens and times, for when there is no telling when a text was made."""

import re
from collections.abc import Iterator
from typing import Any

from wci_sim.session.fresh_ids import BASE64, HEX_ID, LONG_WORD, PATH_WORD
from wci_sim.session.outcomes import as_json
from wci_sim.session.present_time import MONTH, WEEKDAY

# Such as PAYMENT_FAILED or Error_404.
_NAME = re.compile(r"(?:(?:[A-Z][a-z]++|[A-Z]++|[a-z]++)?\d*+(?:[-_]|$))++")
_CHANGE_OF_KIND = re.compile(r"[a-z](?=[A-Z\d])|[A-Z](?=[A-Z\d])|\d(?=[A-Za-z])")
_COLON = r"(?::|%3A)"
_VOLATILE_NAME = r"csrf|xsrf|token|nonce|timestamp|signature|session_?id"
_VOLATILE_KEY = re.compile(_VOLATILE_NAME, re.IGNORECASE)
_VOLATILE_TEXT = re.compile(
    "|".join(
        (
            rf"(?i:{_VOLATILE_NAME})\w{{0,20}}=[^&#\s]*",
            rf"(?:\d{{4}}-\d\d-\d\d[T +]?)?\d\d?{_COLON}\d\d(?:{_COLON}\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm])?",
            r"\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}",
            rf"{WEEKDAY} {MONTH} +\d\d? \d\d:\d\d:\d\d (?:[A-Z]{{3,4}} )?\d{{4}}",  # as C's ctime writes it
            rf"(?:{WEEKDAY},? )?(?:\b\d\d? {MONTH}|{MONTH} +\d\d?\b)(?:,? \d{{4}})?",
            r"\b\d+ (?:second|minute|hour|day)s? ago",
            r"\b[12]\d{9}(?:\d{3}){0,3}(?:\.\d+)?\b",  # since the Unix epoch
        )
    )
)


def differences(recorded: Any, replayed: Any, path: str = "", wildcard: object = ...) -> Iterator[str]:
    """The lines of a diff, which leaves out what differs only by tokens and times, or is now `wildcard`."""
    if isinstance(recorded, dict) and isinstance(replayed, dict):
        old, new = ({with_stars(key): key for key in each} for each in (recorded, replayed))
        for name, key in (new | old).items():
            if not (name in old and name in new and _VOLATILE_KEY.search(key)):
                before, after = recorded.get(old.get(name)), replayed.get(new.get(name))
                yield from differences(before, after, f"{path}.{key}" if path else key, wildcard)
    elif replayed not in (recorded, wildcard) and not _is_same(as_json(recorded), as_json(replayed)):
        if recorded is not None:
            yield f"- {path}: {as_json(recorded)}"
        if replayed is not None:
            yield f"+ {path}: {as_json(replayed)}"


def with_stars(text: str) -> str:
    """With a star for each part that differs from run to run."""
    text = text.replace(" …", "…")
    text = BASE64.sub(lambda word: "*" if is_random_base64(word[0]) else word[0], HEX_ID.sub("*", text))
    return _VOLATILE_TEXT.sub("*", LONG_WORD.sub(lambda word: "*" if is_random_word(word[0]) else word[0], text))


def is_random_base64(word: str) -> bool:
    """A path or a query can be made of the same characters."""
    return is_random_word(word) and (word.endswith("=") or not PATH_WORD.search(word))


def is_random_word(word: str) -> bool:
    """A token keeps changing between small letters, capitals and digits, as no name or slug does."""
    is_restless = len(_CHANGE_OF_KIND.findall(word)) * 6 >= len(word)
    return is_restless and word.count("-") * 5 < len(word) and not _NAME.fullmatch(word)


def _is_same(recorded: str, replayed: str) -> bool:
    """Now and then a token happens to look like a word, so one that stands opposite a token counts as one too."""
    for pattern, is_random in ((BASE64, is_random_base64), (LONG_WORD, is_random_word)):
        for old, new in zip(pattern.findall(recorded), pattern.findall(replayed), strict=False):
            if (
                len(old) == len(new)
                and is_random(old) != is_random(new)
                and with_stars(recorded) != with_stars(replayed)
            ):
                replayed = replayed.replace(new, old)
    return with_stars(recorded) == with_stars(replayed)
