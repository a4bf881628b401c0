"""Cutting an outline into parts that each fit a budget."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from wci_sim.distiller.budget import TokenCounter
from wci_sim.distiller.outline.marks import LONG
from wci_sim.distiller.outline.passages import heading_level, heading_text
from wci_sim.wording import shortened

_LONG_END = re.compile(f"{LONG}([^{LONG}]*){LONG}")
_QUOTED = re.compile(r', "(?:[^"\\]|\\.)*"(?:="(?:[^"\\]|\\.)*")?')
# A word, or a node, which is of no use in two halves.
_WORD = re.compile(r"(?:\[[^\[\]]{0,200}\]\(@\d+[^)]{0,200}\)|\S)+?(?:\s+|(?<=\d\))(?=\[)|\Z)")
_NAMED_HEADINGS = 3
_HEADING_LENGTH = 30
_ROOM_FOR_HEADINGS = 300
"""In a smaller budget, a part does not tell which headings come next."""
_LEAST_ROOM = 16
_AIM, _FULL = 0.95, 0.88
"""The share of the budget that a part aims at, and the least that will do."""


def whole(title: str, lines: Sequence[str]) -> str:
    """The outline in one part."""
    return "\n".join([title, *lines]).replace(LONG, "")


def split(title: str, lines: Sequence[str], budget: int, count: TokenCounter, *, abridges: bool) -> list[str]:
    """The text of each part. With `abridges`, long lists of options give way first."""
    if count(text := whole(title, lines)) <= budget:
        return [text]
    lines = [(_LONG_END.sub(_abridged if abridges else r"\1", line) if LONG in line else line) for line in lines]
    if (abridged := whole(title, lines)) != text and count(abridged) <= budget:
        return [abridged]
    # No number in a notice is longer than this one.
    most = 10 ** len(str(len(text) // _LEAST_ROOM)) - 1
    if 2 * count(title) > budget:
        title = shortened(title, max(budget // 2, _LEAST_ROOM))
    room = max(budget - count(f"{title}\n\n{_notice(most, most, [])}"), _LEAST_ROOM)
    lines = list(_each_within(lines, room * 3 // 4, count))
    headings = [number for number, line in enumerate(lines) if heading_level(line) and budget >= _ROOM_FOR_HEADINGS]

    def write(start: int, end: int, part: int = most, parts: int = most) -> str:
        first = bisect_left(headings, end)
        coming = [lines[number] for number in headings[first : first + _NAMED_HEADINGS]]
        return whole(title, [*lines[start:end], _notice(part, parts, coming)])

    def cost(start: int, end: int) -> int:
        return count(write(start, end))

    spans = list(_runs(lines, cost, budget, heading_level))
    return [write(*span, part, len(spans)) for part, span in enumerate(spans, 1)] or [title]


def _runs(
    pieces: Sequence[str], cost: Callable[[int, int], int], budget: int, leads_on: Callable[[str], object] | None = None
) -> Iterator[tuple[int, int]]:
    """The start and end of each run of pieces that nearly fills the budget. A piece that `leads_on` ends none.

    A run's end is guessed from the characters that a token has taken so far, so most text is counted only once.
    """
    ends = list(accumulate((len(piece) + 1 for piece in pieces), initial=0))
    start, characters_a_token = 0, 2.0
    while start < len(pieces):
        end, too_far = start + 1, len(pieces) + 1
        while too_far - end > 1:
            reach = ends[start] + _AIM * budget * characters_a_token
            guess = min(max(bisect_left(ends, reach) - 1, end + 1), too_far - 1)
            tokens = cost(start, guess)
            characters_a_token = (ends[guess] - ends[start]) / max(tokens, 1)
            end, too_far = (guess, too_far) if tokens <= budget else (end, guess)
            if _FULL * budget <= tokens <= budget:
                break
        if leads_on and start + 1 < end < len(pieces) and leads_on(pieces[end - 1]) and cost(start, end - 1) <= budget:
            end -= 1
        yield start, end
        start = end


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
        for start, end in _runs(words, lambda start, end: count("".join(words[start:end])), room):  # noqa: B023
            piece = "".join(words[start:end]).rstrip()
            # The rest of a line must not pass for a heading, a row or a notice.
            yield f"\\{piece}" if start and piece.startswith(("#", "|", "…", "...")) else piece
