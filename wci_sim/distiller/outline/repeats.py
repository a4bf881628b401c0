"""Leaving out what only says again what stands beside it."""

import re
from collections.abc import Callable, Container, Hashable, Mapping

from wci_sim.distiller.outline.marks import A_NODE, BLANKS, BREAK, END, FIELD, HANDLE, INDENT, OURS

_SPACES = BLANKS.replace(BREAK, "")
_NEAR = 3
"""How many nodes before and after a link are compared with it."""
_CAPTION_DISTANCE = 100
_IMAGE = re.compile(rf"(!\[[^\]{BREAK}{HANDLE}]{{1,1000}}\])")
_START_OF_LINE = re.compile(rf"(?:{INDENT}[^{BREAK}\w]*-|{OURS}#+) *\Z")


def without_echoes(marked: str) -> str:
    """The text without each line that is next to a field and only says its name, as a label with no `for` does."""
    pieces = marked.split(FIELD)
    for number, piece in enumerate(pieces[1:], 1):
        name, end = piece[1 : piece.find(HANDLE)], piece.find(END) + 1
        before, after = pieces[number - 1].rstrip(BLANKS), piece[end:].lstrip(BLANKS)
        if before.endswith(name) and (rest := before.removesuffix(name).rstrip(_SPACES)).endswith(BREAK):
            pieces[number - 1] = rest
        elif after.startswith(name) and (rest := after.removeprefix(name).lstrip(_SPACES)).startswith(BREAK):
            pieces[number] = piece[:end] + rest
    return "".join(pieces)


def without_twin_links(marked: str, wordless: Mapping[str, str], target_of: Callable[[str], Hashable]) -> str:
    """The text with what `wordless` gives in place of each such link that leads where a link near it does."""
    pieces = A_NODE.split(marked)
    handles = [node[node.find(HANDLE) + 1 : -1] for node in pieces[1::2]]
    for place, handle in enumerate(handles):
        if handle in wordless and (target := target_of(handle)):
            # Of several without words the first stays, unless a later one has some.
            later = [each for each in handles[place + 1 : place + 1 + _NEAR] if each not in wordless]
            if target in map(target_of, [*handles[max(place - _NEAR, 0) : place], *later]):
                before, _, after = pieces[2 * place : 2 * place + 3]
                images = wordless[handle]
                pieces[2 * place : 2 * place + 2] = (
                    (before, f" {images} ") if images else (_closed_up(before, after), "")
                )
    return "".join(pieces)


def without_captioned(marked: str, images: Container[str]) -> str:
    """The text without each of these images whose words stand just before or after it too.

    A word or two, such as "Failed", may well be said of something else.
    """

    pieces = _IMAGE.split(marked)
    for place in range(1, len(pieces), 2):
        before, image, after = pieces[place - 1 : place + 2]
        reach = len(image) + _CAPTION_DISTANCE
        around = f" {before[-reach:]} {after[:reach]} "
        at = around.find(image[2:-1]) if image in images and image.count(" ") >= 2 else -1
        if at > 0 and not around[at - 1].isalnum() and not around[at + len(image) - 3].isalnum():
            pieces[place - 1 : place + 1] = _closed_up(before, after), ""
    return "".join(pieces)


def _closed_up(before: str, after: str) -> str:
    """The text before something that is left out, without a bullet or a heading's signs that only that had."""
    start = _START_OF_LINE.search(before, len(before) - 80) if after.lstrip(_SPACES).startswith(BREAK) else None
    return before[: start.start()] if start else f"{before} "
