"""Phrases that several commands write."""

from collections.abc import Collection
from itertools import islice


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


def listed(items: Collection[str], most: int = 20, separator: str = ", ") -> str:
    """The first few, and how many more there are."""
    return separator.join(islice(items, most)) + (f" and {len(items) - most:,} more" if len(items) > most else "")
