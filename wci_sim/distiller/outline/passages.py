"""Picking from an outline's lines: those that hold a text, and those that have changed."""

import re
from collections.abc import Iterator, Sequence

from wci_sim.distiller.outline.marks import LONG, harmless
from wci_sim.wording import shortened

HANDLES = re.compile(r"\]\(@(\d+)")

_NODE = re.compile(r'\[([^\[]*?)\]\(@\d+(?:[^")]|"(?:[^"\\]|\\.)*")*\)')
_GONE_LENGTH = 60
_LISTED_AS_GONE = 20


def holding(lines: Sequence[str], text: str) -> list[str]:
    """The lines that hold the text, in any letter case. A heading brings its section, and any line its neighbours."""
    wanted = " ".join(text.split()).casefold()
    forms = {wanted, harmless(wanted), wanted.replace("|", "\\|")}
    picked: set[int] = set()
    found_level = 0
    for number, line in enumerate(lines):
        level = heading_level(line)
        if 0 < level <= found_level:
            found_level = 0
        folded = line.casefold()
        reading = _without_handles(folded)
        if found_level:
            picked.add(number)
        elif any(form in folded or form in reading for form in forms):
            picked.add(number)
            found_level = level
            if not level and not line.startswith("|"):
                picked.update(_controls_after(lines, number))
    return list(_in_context(lines, picked))


def changed(earlier: Sequence[str], lines: Sequence[str]) -> list[str]:
    """The lines that are new or differ, and a notice for each that has gone."""
    from difflib import SequenceMatcher

    picked: set[int] = set()
    gone: list[str] = []
    handles = set(HANDLES.findall("\n".join(lines)))
    for kind, old_start, old_end, start, end in SequenceMatcher(None, earlier, lines).get_opcodes():
        if kind != "equal":
            picked.update(range(start, end))
            old, now = earlier[old_start:old_end], set(lines[start:end])
            gone += [line for line in old if line not in now and not _lives_on(line, handles)]
    notices = [f"… gone: {shortened(_without_handles(line), _GONE_LENGTH)}" for line in gone[:_LISTED_AS_GONE]]
    if len(gone) > _LISTED_AS_GONE:
        notices.append(f"… gone: {len(gone) - _LISTED_AS_GONE} more lines")
    return [*_in_context(lines, picked), *notices]


def heading_level(line: str) -> int:
    """0 for a line that is no heading."""
    return len(line) - len(line.lstrip("#"))


def heading_text(line: str) -> str:
    """What a heading says."""
    return _without_handles(line[heading_level(line) + 1 :])


def _without_handles(line: str) -> str:
    return _NODE.sub(r"\1", line.replace(LONG, "").replace(")[", ") [")) if "](@" in line else line


def _lives_on(line: str, handles: set[str]) -> bool:
    """Whether all of a line's nodes are still there, so that their new lines tell what became of it."""
    own = HANDLES.findall(line)
    return bool(own) and handles.issuperset(own)


def _controls_after(lines: Sequence[str], number: int) -> Iterator[int]:
    """A card's price and buttons follow its name, each on a short line."""
    for following in range(number + 1, min(number + 4, len(lines))):
        line = lines[following]
        if line.startswith(("#", "|", "…")) or line.lstrip().startswith("- ") or len(_without_handles(line)) > 60:
            return
        if "](@" in line:
            yield from range(number + 1, following + 1)


def _in_context(lines: Sequence[str], picked: set[int]) -> Iterator[str]:
    """The picked lines, each under its headings and the top row of its table."""
    above: dict[int, int] = {}
    top_row, chosen = None, set[int]()
    for number, line in enumerate(lines):
        if level := heading_level(line):
            above = {outer: place for outer, place in above.items() if outer < level} | {level: number}
        top_row = None if not line.startswith("|") else number if top_row is None else top_row
        if number in picked:
            chosen.update(above.values(), (number, number if top_row is None else top_row))
    return (lines[number] for number in sorted(chosen))
