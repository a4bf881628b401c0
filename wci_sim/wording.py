"""Phrases that several commands write."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"
