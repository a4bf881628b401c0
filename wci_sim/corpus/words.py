"""How much of a page's text a view holds, whatever its layout and its way of escaping."""

import html
import re
from collections import Counter
from functools import lru_cache
from unicodedata import normalize

# Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces, so each character counts as a word.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]")
_JSON_ESCAPE = re.compile(r"\\\\*+(?:u([0-9a-fA-F]{4})|[nrt]|)")
_BEYOND_ASCII = re.compile(r"[^\0-\x7f][^\0-\x7f]*")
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
    """Runs of letters and digits, in lower case. Bytes are split several times faster than a pattern finds words."""
    text = html.unescape(_JSON_ESCAPE.sub(lambda escape: chr(int(escape[1] or "20", 16)), text))
    if not text.isascii():
        text = _BEYOND_ASCII.sub(lambda run: _spaced(run[0]), normalize("NFC", text))
    return text.encode().translate(_SPACED).split()


@lru_cache(maxsize=4096)
def _spaced(run: str) -> str:
    return _UNSPACED.sub(r" \g<0> ", _NO_LETTER.sub(" ", run.casefold()))


class ShownWords:
    """The words that a page shows, and the answer that must be readable in a view of it."""

    def __init__(self, text: str, answer: str | int | None) -> None:
        words = words_of(text)
        self.count, self._counts = len(words), Counter(words)
        self._answer = None if answer is None else _phrase(words_of(str(answer)))
        self.has_answer = self._holds_answer(words)

    def kept_in(self, view: str) -> tuple[float | None, bool | None]:
        """The share of the words, each counted at most as often as it is shown, and whether the answer is there."""
        words, shown = words_of(view), self._counts
        held = Counter(filter(shown.__contains__, words))
        kept = sum(map(min, held.values(), map(shown.__getitem__, held)))
        return round(kept / self.count, 6) if self.count else None, self._holds_answer(words)

    def _holds_answer(self, words: list[bytes]) -> bool | None:
        return None if self._answer is None else self._answer in _phrase(words)


def _phrase(words: list[bytes]) -> bytes:
    return b" %b " % b" ".join(words)
