"""Cutting a text of unknown layout to each token budget."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence

from wci_sim.distiller.budget import TokenCounter

_WITHIN_A_WORD = re.compile(r"[\w-]{2}", re.ASCII)
_GUESSES_BEFORE_HALVING = 6
_NEAR_ENOUGH = 500


def cut_to(budgets: Sequence[int], text: str, tokens: int, count: TokenCounter) -> list[str]:
    """For each budget, the longest start of the text that fits, less half a word, which might pass for another."""
    cuts = []
    for length in longest_within(budgets, len(text), tokens, lambda length: count(text[:length])):
        while length and _WITHIN_A_WORD.match(text, length - 1):
            length -= 1
        cuts.append(text[:length])
    return cuts


def longest_within(
    budgets: Sequence[int], most: int, tokens_of_most: int, tokens_of: Callable[[int], int]
) -> list[int]:
    """For each budget, the largest count up to `most` whose text fits it, or one that fills 99.8% of it.

    Tokens grow almost in line with the count, so interpolating takes half the probes that halving would.
    """
    if not budgets or tokens_of_most <= budgets[0]:
        return [most] * len(budgets)
    counts, tokens = [0, most], [0, tokens_of_most]
    fitting = []
    for budget in budgets:
        guesses = 0
        while (above := bisect_right(tokens, budget)) < len(counts) and counts[above] - counts[above - 1] > 1:
            if budget - tokens[above - 1] < budget // _NEAR_ENOUGH:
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
