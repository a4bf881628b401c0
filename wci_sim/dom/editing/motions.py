"""Where a caret goes in plain text. Without layout no line wraps, and every character is as wide as the next."""

import re
import unicodedata
from typing import Literal

Unit = Literal["character", "word", "line", "line end", "text"]

_WORD = re.compile(r"[^\S\n]*(?:\w+(?:['’]\w+)*|[^\w\s]+)|[^\S\n]+|\n")
_SEGMENT = re.compile(r"(?:\w|(?<=\w)['’](?=\w)|(?<=\d)[.,](?=\d))+|[^\S\n]+")
_JOINER = "\u200d"


def moved(text: str, index: int, unit: Unit, *, is_forward: bool) -> int:
    if unit == "text":
        return len(text) if is_forward else 0
    if unit == "character":
        return _next_character(text, index, 1 if is_forward else -1)
    if unit == "word":
        word = _WORD.match(text[index:] if is_forward else text[:index].lstrip("\n")[::-1])
        return index if word is None else index + word.end() if is_forward else index - word.end()
    start, end = _line_around(text, index)
    if unit == "line end" or (end == len(text) if is_forward else start == 0):
        return end if is_forward else start
    other_start, other_end = _line_around(text, end + 1 if is_forward else start - 1)
    return min(other_start + index - start, other_end)


def segment_start(text: str, index: int) -> int:
    """The start of what a double click selects before `index`: a word, a number, a run of spaces, or one sign."""
    run = _SEGMENT.match(text[:index][::-1])
    return index - run.end() if run else _next_character(text, index, -1)


def _line_around(text: str, index: int) -> tuple[int, int]:
    end = text.find("\n", index)
    return text.rfind("\n", 0, index) + 1, len(text) if end < 0 else end


def _next_character(text: str, index: int, step: int) -> int:
    index += step
    while 0 < index < len(text) and (_JOINER in text[index - 1 : index + 1] or _is_mark(text[index])):
        index += step
    return max(0, min(index, len(text)))


def _is_mark(character: str) -> bool:
    return unicodedata.category(character) in ("Mn", "Me") or "\U0001f3fb" <= character <= "\U0001f3ff"
