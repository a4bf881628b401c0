"""Cutting a text of unknown layout to each token budget."""

import re
from collections.abc import Sequence

from wci_sim.distiller.budget import TokenCounter, longest_within

_WITHIN_A_WORD = re.compile(r"[\w-]{2}", re.ASCII)
_SLACK = 0.002
"""A cut that fills all but this share of its budget will do."""


def cut_to(budgets: Sequence[int], text: str, tokens: int, count: TokenCounter) -> list[str]:
    """For each budget, the longest start of the text that fits, less half a word, which might pass for another."""
    cuts = []
    for length in longest_within(budgets, len(text), tokens, lambda length: count(text[:length]), _SLACK):
        while length and _WITHIN_A_WORD.match(text, length - 1):
            length -= 1
        cuts.append(text[:length])
    return cuts
