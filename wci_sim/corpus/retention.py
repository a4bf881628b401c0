"""Which nodes a view still holds within each token budget."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Sequence

_WORD = re.compile(r"[\w-]+")
_GUESSES_BEFORE_HALVING = 6


def longest_within(
    budgets: Sequence[int], most: int, tokens_of_most: int, tokens_of: Callable[[int], int]
) -> list[int]:
    """For each budget, the largest count up to `most` whose text fits it, or 0.

    Tokens grow almost in line with the count, so interpolating takes half the probes that halving would.
    """
    if not budgets or tokens_of_most <= budgets[0]:
        return [most] * len(budgets)
    counts, tokens = [0, most], [0, tokens_of_most]
    fitting = []
    for budget in budgets:
        guesses = 0
        while (above := bisect_right(tokens, budget)) < len(counts) and counts[above] - counts[above - 1] > 1:
            low, high = counts[above - 1], counts[above]
            guesses += 1
            if guesses > _GUESSES_BEFORE_HALVING:
                count = (low + high) // 2
            else:
                count = low + ((high - low) * (budget - tokens[above - 1]) // (tokens[above] - tokens[above - 1]) or 1)
            counts.insert(above, count)
            tokens.insert(above, tokens_of(count))
        fitting.append(counts[above - 1])
    return fitting


def mentioned(text: str, ids: Sequence[str]) -> list[bool]:
    """Whether each id stands whole in a text of unknown layout, as it is or as JSON would escape it."""
    words = set(_WORD.findall(text))

    def holds(name: str) -> bool:
        if name in words:
            return True
        if _WORD.fullmatch(name) or name not in text:
            return False
        return re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text) is not None

    return [holds(name) or holds(json.dumps(name)[1:-1]) for name in ids]


def without_cut_word(text: str, length: int) -> str:
    """The first `length` characters, less the start of a word that might pass for another id."""
    while 0 < length < len(text) and _WORD.fullmatch(text, length - 1, length + 1):
        length -= 1
    return text[:length]
