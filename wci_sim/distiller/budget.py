"""Token budgets."""

import math
import string
from bisect import bisect_right
from collections.abc import Callable, Sequence

import stringzilla

TokenCounter = Callable[[str], int]

# A byte of UTF-8 is read as its class. Beyond ASCII, only the first byte of a character counts.
_CLASSES = {
    b"a": string.ascii_lowercase.encode(),
    b"A": string.ascii_uppercase.encode(),
    b"0": string.digits.encode(),
    b".": string.punctuation.encode(),
    b" ": b" ",
    b"\n": bytes(range(32)),
    b"1": b"\xd0\xd1",  # Cyrillic
    b"2": bytes([*range(0xC2, 0xD0), *range(0xD2, 0xE0), *range(0xE2, 0xEA)]),  # most alphabets, symbols, Chinese
    b"3": bytes([0xE0, 0xE1, *range(0xEA, 0xF0)]),  # the scripts of South Asia, Korean
    b"4": bytes(range(0xF0, 0xF8)),
}
_TO_CLASS = bytes.maketrans(b"".join(_CLASSES.values()), b"".join(name * len(each) for name, each in _CLASSES.items()))
_ONE_IF_IN = {name: bytes(byte in each for byte in range(256)) for name, each in _CLASSES.items()}
# Tokens for each, fitted to stay above SmolLM2's count on views of pages, and on prose in 94 languages.
_COSTS = {
    b"a": 0.24,
    b"A": 0.7,
    b"0": 1.0,
    b".": 0.8,
    b"\n": 1.9,
    b" ": 0.11,
    b" a": 1.3,
    b"0a": 3.0,
    b"  ": -0.2,
    b"1": 1.1,
    b"2": 2.2,
    b"3": 3.2,
    b"4": 4.0,
}
# Words of English are mostly whole tokens, so each sign of it takes some off.
_ENGLISH = (b"the ", b"ing ", b"ed ", b"tion", b" and ", b" of ", b" to ", b" for ", b" you")
_ENGLISH_SAVING = 3.0
_MOST_SAVED = 0.45
_GUESSES_BEFORE_HALVING = 6


def estimate_tokens(text: str) -> int:
    """A count that errs on the high side in any script, for a tokenizer with a small vocabulary."""
    data = text.encode(errors="replace")
    classes = stringzilla.translate(data, _TO_CLASS)
    # Adding up ones is many times faster than finding each of a class that is everywhere.
    counts = {
        pattern: stringzilla.bytesum(stringzilla.translate(data, _ONE_IF_IN[pattern]))
        if pattern in _ONE_IF_IN
        else stringzilla.count(classes, pattern)
        for pattern in _COSTS
        if pattern[0] in classes
    }
    tokens = sum([_COSTS[pattern] * count for pattern, count in counts.items()])
    signs = sum([stringzilla.count(data, sign) for sign in _ENGLISH])
    saving = min(_ENGLISH_SAVING * signs, _MOST_SAVED * counts.get(b"a", 0), tokens / 2)
    return math.ceil(tokens - saving)


def longest_within(
    budgets: Sequence[int], most: int, tokens_of_most: int, tokens_of: Callable[[int], int], slack: float = 0
) -> list[int]:
    """For each budget, the largest count up to `most` whose text fits it, or one that leaves less than `slack` of it.

    Tokens grow almost in line with the count, so interpolating takes half the probes that halving would.
    """
    if not budgets or tokens_of_most <= budgets[0]:
        return [most] * len(budgets)
    counts, tokens = [0, most], [0, tokens_of_most]
    fitting = []
    for budget in budgets:
        guesses = 0
        while (above := bisect_right(tokens, budget)) < len(counts) and counts[above] - counts[above - 1] > 1:
            if budget - tokens[above - 1] < int(budget * slack):
                break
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
