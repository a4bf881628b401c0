"""How much of a page's text a view holds, whatever its layout and its way of escaping."""

import html
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, filterfalse, pairwise
from unicodedata import normalize

# Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces, so each character counts as a word.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]")
_JSON_ESCAPE = re.compile(r"\\\\*+(?:u([0-9a-fA-F]{4})|[nrt]|)")
_NO_LETTER = re.compile(r"\W")
_SPACED = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256)).lower()
# The numbers and names that a built-in format writes of its own accord.
_SYNTAX = {
    "json": re.compile(r'\n +"(?:(?:wci_version|distilled_at|node_count|priority|role|action)": .*|\w+":)'),
    "markdown": re.compile(r"\*Distilled at .*"),
    "outline": re.compile(r"\]\(@\d+(?: [a-z]+)?|\n… .*"),
}


def without_syntax(view: str, format: str) -> str:
    """So that a handle or a count is not taken for a word of the page, and does not split an answer."""
    return _SYNTAX[format].sub(" ", view) if format in _SYNTAX else view


def words_of(text: str) -> list[bytes]:
    """Runs of letters and digits, in lower case."""
    return list(chain.from_iterable(map(_words_in, _runs(text))))


def _word_counts(texts: Sequence[str]) -> Iterator[Counter[bytes]]:
    """`Counter(words_of(text))` for each. The start that a text shares with the next is counted once."""
    start, in_start = "", Counter[bytes]()
    for text, following in pairwise([*texts, ""]):
        if not text.startswith(start):
            start, in_start = "", Counter()
        if (shared := _shared_length(text, following)) > len(start):
            in_start.update(_runs(text[len(start) : shared]))
            start = text[:shared]
        counts = in_start.copy()
        counts.update(_runs(text[len(start) :]))
        for run, count in [(run, counts.pop(run)) for run in list(filterfalse(bytes.isascii, counts))]:
            for word in _words_in(run):
                counts[word] += count
        yield counts


def _shared_length(text: str, other: str) -> int:
    """How far both are the same, up to a space."""
    same = bisect_left(range(len(text)), True, key=lambda last: not other.startswith(text[: last + 1]))
    return text.rfind(" ", 0, same) + 1


def _runs(text: str) -> list[bytes]:
    """What lies between ASCII's spaces and signs. Bytes are split several times faster than a pattern finds words."""
    if "\\" in text:
        text = _JSON_ESCAPE.sub(lambda escape: chr(int(escape[1] or "20", 16)), text)
    return html.unescape(text).encode(errors="replace").translate(_SPACED).split()


@lru_cache(maxsize=4096)
def _words_in(run: bytes) -> list[bytes]:
    letters = _NO_LETTER.sub(" ", normalize("NFC", run.decode()).casefold())
    return _UNSPACED.sub(r" \g<0> ", letters).encode().split()


class ShownWords:
    """The words that a page shows, and the answer that must be readable in a view of it."""

    def __init__(self, text: str, answer: str | int | None) -> None:
        (self._counts,) = _word_counts([text])
        self.count = self._counts.total()
        self._answer = None if answer is None else _phrase(str(answer))
        self.has_answer = self._holds_answer(text)

    def kept_in(self, views: Sequence[str]) -> Iterator[tuple[float | None, bool | None]]:
        """For each view, the share of the words and whether the answer is there. It is quickest from short to long."""
        shown = self._counts.get
        for view, counts in zip(views, _word_counts(views), strict=True):
            kept = sum([held if held < (most := shown(word, 0)) else most for word, held in counts.items()])
            yield round(kept / self.count, 6) if self.count else None, self._holds_answer(view)

    def _holds_answer(self, text: str) -> bool | None:
        return None if self._answer is None else self._answer in _phrase(text)


def _phrase(text: str) -> bytes:
    return b" %b " % b" ".join(words_of(text))
