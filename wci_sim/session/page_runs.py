"""Pages as a trace file holds them. Lines that an earlier page had are written `[its number, first, last]`."""

from collections.abc import Iterator
from typing import Any

import msgspec

from wci_sim import limits
from wci_sim.errors import UsageError

PARTS = ("text", "nodes", "states", "fields", "attributes")

_Run = tuple[int, int, int]
_SHORTEST_RUN = 16


class _WrittenPage(msgspec.Struct, forbid_unknown_fields=True):
    number: int
    url: str
    title: str = ""
    text: list[str | _Run] = []
    nodes: list[str | _Run] = []
    states: list[str | _Run] = []
    fields: list[str | _Run] = []
    attributes: list[str | _Run] = []


class PageWriter:
    def __init__(self) -> None:
        self._count = 0
        self._places: dict[tuple[str, str], tuple[int, list[str], int]] = {}
        """For each part and line, the last page that had it, that part of the page, and where in it."""

    def write(self, page: dict[str, Any]) -> dict[str, Any]:
        self._count += 1
        written = {"number": self._count, **{key: each for key, each in page.items() if each}}
        for part in filter(page.get, PARTS):
            lines = page[part]
            written[part] = list(self._runs(part, lines))
            self._places |= {(part, line): (self._count, lines, at) for at, line in reversed(list(enumerate(lines)))}
        return written

    def _runs(self, part: str, lines: list[str]) -> Iterator[str | list[int]]:
        at = 0
        while at < len(lines):
            number, earlier, first = self._places.get((part, lines[at]), (0, [], 0))
            count, most = 0, min(len(lines) - at, len(earlier) - first)
            while count < most and lines[at + count] == earlier[first + count]:
                count += 1
            if count > 1 or (count and len(lines[at]) >= _SHORTEST_RUN):
                yield [number, first + 1, first + count]
            else:
                yield lines[at]
            at += count or 1


class PageReader:
    def __init__(self) -> None:
        self._pages: dict[int, dict[str, Any]] = {}
        self._line_count = 0

    def read(self, fields: object) -> dict[str, Any]:
        try:
            written = msgspec.convert(fields, _WrittenPage)
        except msgspec.ValidationError as error:
            raise UsageError(f'the outcome\'s "page" is wrong: {error}') from None
        page: dict[str, Any] = {"url": written.url, "title": written.title}
        for part in PARTS:
            page[part] = [line for each in getattr(written, part) for line in self._lines(part, each)]
        self._pages[written.number] = page
        return page

    def _lines(self, part: str, written: str | _Run) -> list[str]:
        if isinstance(written, str):
            return [written]
        number, first, last = written
        earlier: list[str] = self._pages.get(number, {}).get(part, [])
        if not 1 <= first <= last <= len(earlier):
            raise UsageError(f"its {part} repeats lines of page {number}, which are gone: take this outcome out too")
        self._line_count += last - first
        if self._line_count > limits.TRACE_LINES:
            raise UsageError(f"the trace's pages have over {limits.TRACE_LINES:,} lines in all")
        return earlier[first - 1 : last]
