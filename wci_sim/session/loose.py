"""Comparing without regard to tokens and times, for when there is no telling when a text was made."""

import re
from collections.abc import Iterator
from typing import Any

from wci_sim.masking import PASSWORD_MASK
from wci_sim.session.outcomes import as_json
from wci_sim.session.varying import BASE64, HEX_ID, LONG_WORD, MONTH, WEEKDAY, is_random_base64, is_random_word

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


def differences(recorded: Any, replayed: Any, path: str = "") -> Iterator[str]:
    """The lines of a diff, which leaves out what differs only by tokens and times."""
    if isinstance(recorded, dict) and isinstance(replayed, dict):
        old, new = ({steady(key): key for key in each} for each in (recorded, replayed))
        for name, key in (new | old).items():
            if not (name in old and name in new and _VOLATILE_KEY.search(key)):
                before, after = recorded.get(old.get(name)), replayed.get(new.get(name))
                yield from differences(before, after, f"{path}.{key}" if path else key)
    # Traces of format 1 did not mask card numbers and one-time codes.
    elif replayed not in (recorded, PASSWORD_MASK) and not _is_same(as_json(recorded), as_json(replayed)):
        if recorded is not None:
            yield f"- {path}: {as_json(recorded)}"
        if replayed is not None:
            yield f"+ {path}: {as_json(replayed)}"


def steady(text: str) -> str:
    """With a star for each part that differs from run to run."""
    text = text.replace(" …", "…")
    text = BASE64.sub(lambda word: "*" if is_random_base64(word[0]) else word[0], HEX_ID.sub("*", text))
    return _VOLATILE_TEXT.sub("*", LONG_WORD.sub(lambda word: "*" if is_random_word(word[0]) else word[0], text))


def _is_same(recorded: str, replayed: str) -> bool:
    """Now and then a token happens to look like a word, so one that stands opposite a token counts as one too."""
    for pattern, is_random in ((BASE64, is_random_base64), (LONG_WORD, is_random_word)):
        for old, new in zip(pattern.findall(recorded), pattern.findall(replayed), strict=False):
            if len(old) == len(new) and is_random(old) != is_random(new) and steady(recorded) != steady(replayed):
                replayed = replayed.replace(new, old)
    return steady(recorded) == steady(replayed)
