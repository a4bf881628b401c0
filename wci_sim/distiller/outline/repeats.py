"""Leaving out what only says again what stands beside it."""

import re
from collections.abc import Callable, Container, Hashable, Mapping

from wci_sim.distiller.outline.marks import BLANKS, BREAK, END, FIELD, HANDLE, INDENT, NODE, OURS

_SPACES = BLANKS.replace(BREAK, "")
_NEAR = 3
"""How many links before and after a link are compared with it."""
_CAPTION_DISTANCE = 100
_WORDS = re.compile(r"\w+").findall
_LINE_START = 80
_HANDLES = re.compile(rf"{HANDLE}(\d+){END}").findall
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


def without_twin_links(
    marked: str, pictures: Mapping[str, Callable[[], str]], target_of: Callable[[str], Hashable]
) -> str:
    """`pictures` has the links without words, by handle. One that leads where a link near it does is only a picture."""
    handles = _HANDLES(marked)
    texts, end = list[str](), 0
    for place in [place for place, handle in enumerate(handles) if handle in pictures]:
        # Of several without words the first stays, unless a later one has some.
        later = [each for each in handles[place + 1 : place + 1 + _NEAR] if each not in pictures]
        target = target_of(handle := handles[place])
        if target and target in map(target_of, [*later, *reversed(handles[max(place - _NEAR, 0) : place])]):
            at = marked.index(f"{HANDLE}{handle}{END}", end)
            before, end = marked[end : marked.rindex(NODE, end, at)], marked.index(END, at) + 1
            picture = pictures[handle]()
            texts.append(f"{before} {picture} " if picture else _closed_up(before, marked[end : end + _LINE_START]))
    return "".join([*texts, marked[end:]])


def without_captioned(marked: str, images: Container[str]) -> str:
    """The text without each of these images whose words stand just before or after it too."""
    pieces = _IMAGE.split(marked)
    for place in range(1, len(pieces), 2):
        before, image, after = pieces[place - 1 : place + 2]
        if image in images and _is_captioned(image[2:-1].casefold(), before, after):
            pieces[place - 1 : place + 1] = _closed_up(before, after), ""
    return "".join(pieces)


def _is_captioned(alt: str, before: str, after: str) -> bool:
    reach = len(alt) + _CAPTION_DISTANCE
    if alt.count(" ") >= 2:
        return alt in f"{before[-reach:]} {after[:reach]}".casefold()
    # A word or two, such as "Failed", may well be said of something else, unless they come next.
    words = _WORDS(alt)
    return bool(words) and _WORDS(after[:reach].casefold())[: len(words)] == words


def _closed_up(before: str, after: str) -> str:
    """The text before something that is left out, without a bullet or a heading's signs that only that had."""
    start = (
        _START_OF_LINE.search(before, len(before) - _LINE_START) if after.lstrip(_SPACES).startswith(BREAK) else None
    )
    return before[: start.start()] if start else f"{before} "
