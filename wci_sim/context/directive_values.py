"""The values of wci.txt's restrictions, as people type them."""

import re
from unicodedata import category

from wci_sim.context.diagnostics import quote
from wci_sim.context.rules import EVERY_SCOPE, Rate

# With the commas and semicolons of East Asian and Arabic keyboards.
SEPARATOR = re.compile("[,;\uff0c\uff1b\u3001\uff64\ufe50\ufe51\ufe54\u060c\u061b]")
_QUOTED = re.compile(r"""["'`\u2018\u201c]([^"'`]*)["'`\u2019\u201d]""")
# Read as a name, a glob, a path or a sentence would match no scope, and so restrict nothing.
_NOT_A_NAME = re.compile(r"""[\s#*"'`<>|{}\\\u2018-\u201d\ufffd]|^[/:=\[(]|[.:]$""")
_RATE = re.compile(
    r"(?P<count>[0-9]{1,12}(?:\.[0-9]{1,2})?) ?(?:actions?|distill?s?|req(?:uest)?s?)?"
    r"(?: ?(?:/|per|an?|every|each) ?(?P<units>[1-9][0-9]{0,8})? ?(?P<unit>[a-z]+)\.?)?"
)
_UNIT_SECONDS = {
    name: seconds
    for seconds, names in [
        (1, "s sec secs second seconds"),
        (60, "m min mins minute minutes"),
        (3600, "h hr hrs hour hours"),
        (86400, "d day days"),
    ]
    for name in names.split()
}


def read_scopes(value: str) -> list[str]:
    """Raises ValueError, with the reason, for a list that cannot be read for certain."""
    names = [name for item in SEPARATOR.split(value) if (name := _unquote(item.strip()))]
    for name in names:
        if name != EVERY_SCOPE and (_NOT_A_NAME.search(name) or not all(map(_may_be_in_a_name, name))):
            raise ValueError(f"{quote(name)} is not one scope name")
    return [] if len(names) == 1 and names[0].lower() == "none" else names


def read_rate(value: str) -> Rate | None:
    match = _RATE.fullmatch(" ".join(_unquote(value).lower().split()))
    unit_seconds = match and _UNIT_SECONDS.get(match["unit"] or "minute")
    if not match or not unit_seconds:
        return None
    return whole_rate(float(match["count"]), unit_seconds * int(match["units"] or 1))


def whole_rate(count: float, seconds: float) -> Rate:
    """A window holds whole actions, so half an action a second becomes one in two seconds."""
    if count == int(count):
        return Rate(int(count), float(seconds))
    whole = max(1, int(count))
    return Rate(whole, seconds * whole / count)


def _may_be_in_a_name(character: str) -> bool:
    """Another script's punctuation may well stand between two names."""
    return character.isprintable() and (character.isascii() or category(character) not in ("Po", "Ps", "Pe", "Sm"))


def _unquote(text: str) -> str:
    quoted = _QUOTED.fullmatch(text)
    return quoted[1].strip() if quoted else text
