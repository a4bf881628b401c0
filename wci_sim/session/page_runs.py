"""Pages as a trace file holds them. Lines that an earlier page had are written `[its number, first, last]`."""

from collections.abc import Iterator
from typing import Any

import msgspec

from wci_sim import limits
from wci_sim.errors import UsageError

_Run = tuple[int, int, int]
_SHORTEST_RUN = 16


class _Head(msgspec.Struct):
    number: int
    url: str
    title: str = ""
    format: int | None = None


class PageWriter:
    def __init__(self) -> None:
        self._count = 0
        self._places: dict[tuple[str, str], tuple[int, list[str], int]] = {}
        """For each part and line, the last page that had it, that part of the page, and where in it."""

    def write(self, page: dict[str, Any]) -> dict[str, Any]:
        self._count += 1
        written = {"number": self._count, **{key: each for key, each in page.items() if each}}
        for part, lines in page.items():
            if not (lines and isinstance(lines, list)):
                continue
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
            head, rest = msgspec.convert(fields, _Head), msgspec.convert(fields, dict[str, Any])
            rest = {part: each for part, each in rest.items() if part not in head.__struct_fields__}
            parts = msgspec.convert(rest, dict[str, list[str | _Run]])
        except msgspec.ValidationError as error:
            raise UsageError(f'the outcome\'s "page" is wrong: {error}') from None
        page = {part: [line for each in runs for line in self._lines(part, each)] for part, runs in parts.items()}
        self._pages[head.number] = page
        return {"format": head.format, "url": head.url, "title": head.title, **page}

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
