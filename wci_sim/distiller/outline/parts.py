"""Cutting an outline into parts that each fit a budget."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from wci_sim.distiller.budget import TokenCounter, longest_fitting
from wci_sim.distiller.outline.marks import LONG
from wci_sim.distiller.outline.passages import heading_level, heading_text
from wci_sim.wording import shortened

_LONG_END = re.compile(f"{LONG}([^{LONG}]*){LONG}")
_QUOTED = re.compile(r', "(?:[^"\\]|\\.)*"(?:="(?:[^"\\]|\\.)*")?')
# A word, or a node, which is of no use in two halves.
_WORD = re.compile(r"(?:\[[^\[\]]{0,200}\]\(@\d+[^)]{0,200}\)|\S)+\s*")
_NAMED_HEADINGS = 3
_HEADING_LENGTH = 30
_ROOM_FOR_HEADINGS = 300
"""In a smaller budget, a part does not tell which headings come next."""
_LEAST_ROOM = 16


def whole(title: str, lines: Sequence[str]) -> str:
    """The outline in one part."""
    return "\n".join([title, *lines]).replace(LONG, "")


def split(title: str, lines: Sequence[str], budget: int, count: TokenCounter, *, abridges: bool) -> list[str]:
    """The text of each part. With `abridges`, long lists of options give way first."""
    if count(text := whole(title, lines)) <= budget:
        return [text]
    lines = [(_LONG_END.sub(_abridged if abridges else r"\1", line) if LONG in line else line) for line in lines]
    if abridges and count(text := whole(title, lines)) <= budget:
        return [text]
    # No number in a notice is longer than this one.
    most = 10 ** len(str(len(text) // _LEAST_ROOM)) - 1
    if 2 * count(title) > budget:
        title = shortened(title, max(budget // 2, _LEAST_ROOM))
    room = max(budget - count(f"{title}\n\n{_notice(most, most, [])}"), _LEAST_ROOM)
    lines = list(_each_within(lines, room * 3 // 4, count))
    headings = [number for number, line in enumerate(lines) if heading_level(line) and budget >= _ROOM_FOR_HEADINGS]

    def write(start: int, size: int, part: int = most, parts: int = most) -> str:
        coming = [
            lines[number] for number in islice((each for each in headings if each >= start + size), _NAMED_HEADINGS)
        ]
        return whole(title, [*lines[start : start + size], _notice(part, parts, coming)])

    def fits(start: int, size: int) -> bool:
        return count(write(start, size)) <= budget

    spans, start = [], 0
    while start < len(lines):
        size = longest_fitting(len(lines) - start, partial(fits, start)) or 1
        # A heading goes with what it heads.
        if size > 1 and start + size < len(lines) and heading_level(lines[start + size - 1]) and fits(start, size - 1):
            size -= 1
        spans.append((start, size))
        start += size
    return [write(*span, part, len(spans)) for part, span in enumerate(spans, 1)] or [title]


def _abridged(match: re.Match[str]) -> str:
    return f" and {len(_QUOTED.findall(match[1]))} more: scope to it for all"


def _notice(part: int, parts: int, headings: list[str]) -> str:
    names = ", ".join(f'"{shortened(heading_text(line), _HEADING_LENGTH)}"' for line in headings)
    return f"… part {part} of {parts}" + (f". Next: {names}" if names else "")


def _each_within(lines: Sequence[str], room: int, count: TokenCounter) -> Iterator[str]:
    """The lines, with each that takes more than `room` broken up."""
    for line in lines:
        if len(line.encode()) <= room or count(line) <= room:
            yield line
            continue
        length = max(room // 4, 1)
        words = [
            word[at : at + step]
            for word in _WORD.findall(line)
            for step in [len(word) if len(word) <= length or count(word) <= room else length]
            for at in range(0, len(word), step)
        ]
        start = 0
        while start < len(words):
            size = longest_fitting(len(words) - start, lambda size: count("".join(words[start : start + size])) <= room)  # noqa: B023
            piece = "".join(words[start : start + (size or 1)]).rstrip()
            # The rest of a line must not pass for a heading, a row or a notice.
            yield f"\\{piece}" if start and piece.startswith(("#", "|", "…", "...")) else piece
            start += size or 1
