"""Figures as plain text, which the terminal and a report both show."""

from typing import NamedTuple


class TextTable(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]

    def lines(self) -> list[str]:
        """In columns, for a terminal."""
        rows = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("   ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]) for name, *cells in rows)
        return [f"  {line}".rstrip() for line in (self.title, *lines)]


def percent(share: float) -> str:
    """Never rounded to all or nothing."""
    return f"{min(max(share, 0.001), 0.999):.1%}" if 0 < share < 1 else f"{share:.0%}"
