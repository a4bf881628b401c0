"""The marks that stand for an outline's own syntax while it is put together, and their turning into lines.

Each is a lone surrogate, which well-formed text cannot hold. So all page text is made harmless at once, at the end.
"""

import re
from collections.abc import Iterable
from itertools import filterfalse

from wci_sim.distiller.escaping import without_live_markup
from wci_sim.reading import BREAK as BREAK

SPACE = "\ud801"
"""A space that is kept."""
OURS = "\ud802"
"""Our syntax follows: that of a heading or a notice, or a bar of a row."""
INDENT = "\ud803"
"""Starts a list item's line, where the indent of an outer list goes."""
NODE, HANDLE, END = "\ud804", "\ud805", "\ud806"
"""A node is NODE, its name, HANDLE, its number and facts, and END."""
FIELD = "\ud807"
"""Before the node of a field, whose name the text beside it may repeat."""
LONG = "\ud808"
"""On both sides of the end of a long list of options. It stays in the lines, until the budget is known."""

NOTICE = f"{OURS}… "
DIALOG = f"{BREAK}{OURS}{BREAK}"
"""A line that says nothing, where a dialog stands."""
NEXT_CELL = f"{OURS}\0"
"""Parts the cells of a row while its node is put among them."""
ALL = "\ud800-\ud808"
"""For a character class."""
BLANKS = f" \t\n\r\f\xa0{BREAK}"
"""What can be stripped from both ends of a block."""
A_NODE = re.compile(f"({NODE}[^{END}]*{END})")

ANY_MARK = re.compile(f"[{ALL}]")
_SYNTAX = {OURS: "", INDENT: "", FIELD: "", SPACE: " ", NODE: "[", HANDLE: "](@", END: ")"}
_TRAILING = f" {SPACE}{OURS}"
# Rare kinds of white space, and what cannot be seen.
_RARE = re.compile("[\0-\x1f\x7f-\x9f\xad\u1680\u2000-\u200b\u200e\u200f\u2028-\u202f\u205f-\u2069\u3000\ufeff]")
_SPACES = re.compile("  +")
_LIKE_A_HANDLE = re.compile(r"@(?<!\w@)(?=\d)")
# A notice; or a heading, a row, or the definition of a link.
_LIKE_OURS = re.compile(rf"\n(?:([{SPACE} \u200c\u200d]*)(?:…|\.\.\.)|(?=[#|]|\[[^\]\n]{{1,200}}\]:))")
_LINK = rf"{NODE}[^{ALL}]{{1,120}}+{HANDLE}\d++{END}"
# Lines or items in a row that are each only a link, with no list under them.
_MENU = re.compile(rf"(\n(?:({INDENT}{SPACE}*+)- )?){_LINK}(?:\1{_LINK}(?![^\n]|\n\2{SPACE})){{1,19}}")
_BETWEEN_LINKS = re.compile(rf"{END}(?<=\d{END})(?: ?[|·•] ?| )(?={_LINK})")
_SEPARATOR_ITEM = re.compile(rf"\n{INDENT}{SPACE}*+- [|·•/](?![^\n])")


def to_lines(marked: str, *, is_outline: bool = True, cache: dict[str, str] | None = None) -> list[str]:
    """The lines that marked text stands for. In an outline, no page text can pass for its syntax.

    `cache` keeps what became of each line, so that the next text of the same page costs little more than what is new.
    """
    lines, cache = list(filter(None, map(str.strip, marked.split(BREAK)))), {} if cache is None else cache
    if len(cache) > 2 * len(lines):
        cache.clear()
    if new := list(filterfalse(cache.__contains__, lines)):
        cache.update(zip(new, _tidied(new, is_outline), strict=True))
    text = "\n" + "\n".join(filter(None, map(cache.__getitem__, lines)))
    if is_outline:
        text = _BETWEEN_LINKS.sub(END, _MENU.sub(_on_one_line, text))
    for mark, syntax in _SYNTAX.items():
        text = text.replace(mark, syntax)
    return text[1:].split("\n") if len(text) > 1 else []


def _tidied(lines: Iterable[str], is_outline: bool) -> list[str]:
    """Each is treated by itself, but in one text, which is far quicker. One that says nothing becomes empty."""
    text = BREAK.join(lines).replace("\n", " ").replace("\t", " ").replace("\xa0", " ")
    text = _SPACES.sub(" ", _RARE.sub(lambda found: " " * found[0].isspace(), text))
    text = "\n" + "\n".join([line.lstrip(" ").rstrip(_TRAILING) for line in text.split(BREAK)])
    if is_outline:
        text = _SEPARATOR_ITEM.sub("\n", _LIKE_OURS.sub(_escape_start, harmless(text)))
    return text[1:].split("\n")


def harmless(text: str) -> str:
    """The text with no tag, link or handle in it."""
    return without_live_markup(_LIKE_A_HANDLE.sub("@ ", text) if "@" in text else text)


def bare(marked: str) -> str:
    """The words of marked text that holds no node, on one line."""
    return " ".join(ANY_MARK.sub(" ", marked).split())


def _escape_start(match: re.Match[str]) -> str:
    return "\n\\" if match[1] is None else f"\n{match[1]}\\..."


def _on_one_line(menu: re.Match[str]) -> str:
    """Only a menu within a list keeps its bullet."""
    return (menu[1] if SPACE in menu[1] else "\n") + menu[0].replace(menu[1], "")
