"""Token budgets."""

import math
from collections.abc import Callable

CHARACTERS_A_TOKEN = 3.7

TokenCounter = Callable[[str], int]


def estimate_tokens(text: str) -> int:
    return math.ceil(len(text) / CHARACTERS_A_TOKEN)


def longest_fitting(most: int, fits: Callable[[int], bool]) -> int:
    """The largest count up to `most` that fits, or 0. It doubles first, so the cost follows the answer's size."""
    low, high = 0, min(most, 128)
    while high > low and fits(high):
        low, high = high, min(most, high * 2)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if fits(middle) else (low, middle)
    return low
