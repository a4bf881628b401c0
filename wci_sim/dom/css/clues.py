"""Signs in a rule's text that its elements need a closer look, at properties which are not computed for all."""

import re
from enum import IntFlag

from wci_sim.dom.text import ascii_lower


class Clue(IntFlag):
    NO_SIZE = 1
    OFFSET = 2
    """It may lie outside the box that it is placed in."""
    MOVED = 4
    STRUCK = 8
    BEFORE = 16
    AFTER = 32
    UNTOUCHABLE = 64
    """It is fixed and lets the pointer through, as a dialog does that has faded out."""


PSEUDO_ELEMENTS = {"::before": Clue.BEFORE, "::after": Clue.AFTER}

# Not nothing, a space, an icon font's private character, or the dot that clears floats.
_TEXT = re.compile(
    r"""content(?<![\w-]content)\s*+:\s*+
    (?! none | normal | (["']) (?: [\s.\ue000-\uf8ff] | \\0*(?:[eEfF][\da-fA-F]{3}|[aA]0?|20) )? \s*\1 \s*[;!}] )""",
    re.VERBOSE,
)
_CLUES = re.compile(
    r"""[;\s/] (?:
        (?P<NO_SIZE> (?:(?:max-)? (?:height|width) | grid-template-rows) \s*:\s* 0 (?![.\d]*[1-9]) )
        | (?P<OFFSET> (?:top|right|bottom|left|inset[a-z-]*) \s*:\s* (?:-\d\d|-[\d.]+[%rev]|100[%v]|calc|var) )
        | (?P<MOVED> translate\s*: | transform\s*:[^;]*translate | margin-[a-z]+ \s*:\s* -\d\d[\d%re] )
        | (?P<STRUCK> text-decoration[^;]*line-through )
    )""",
    re.VERBOSE,
).finditer
_ENDING = re.compile(r"(?<!\\)::?(before|after)\s*\Z", re.I)
_SELECTORS = re.compile(r"""(?:[^,()"'\\]++|\\.|"[^"]*+"|'[^']*+'|\((?:[^()]++|\((?:[^()]++|\([^()]*\))*+\))*+\))++""")


def clues_in(declarations: str) -> int:
    return sum({Clue[found.lastgroup or ""].value for found in _CLUES(";" + declarations.lower())})


def may_give_text(declarations: str) -> bool:
    """For those of a pseudo-element."""
    return _TEXT.search(declarations.lower() + ";") is not None


def originating(selectors: str) -> dict[str, str]:
    """For `::before` and `::after`, a selector list for the elements whose pseudo-element these selectors mean."""
    found: dict[str, list[str]] = {}
    lower = selectors.lower()
    for each in _SELECTORS.findall(selectors) if ":before" in lower or ":after" in lower else ():
        if ending := _ENDING.search(each):
            start = each[: ending.start()]
            found.setdefault(f"::{ascii_lower(ending[1])}", []).append(start + "*" * (start[-1:] in " \t\r\n>+~"))
    return {name: ",".join(each).strip() for name, each in found.items()}
