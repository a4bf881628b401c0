"""Reading the page at an entry, which a worker does."""

import io
import json
import re
import zipfile
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, NamedTuple

import msgspec

from wci_sim import limits
from wci_sim.corpus import warc
from wci_sim.corpus.entries import TOO_LARGE, CorpusEntry
from wci_sim.corpus.sheets import SheetReader
from wci_sim.corpus.storage import decompressed, is_compressed, is_url, open_stored, read_whole
from wci_sim.dom.text import well_formed
from wci_sim.errors import LimitError, UsageError
from wci_sim.reasons import printable, without_secrets

_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_STARTS_WITH_A_TAG = re.compile(rb"[\xef\xbb\xbf\xfe\xff\0\s]*<")


class StoredPage(NamedTuple):
    name: str
    url: str
    html: bytes
    charset: str | None = None


class CorpusReader:
    """Keeps the last archive open, since the next page is most likely further on in it."""

    def __init__(self, html_field: str) -> None:
        self.sheets = SheetReader()
        self._html_field = html_field
        self._open_path: str | None = None
        self._open_files = ExitStack()
        self._stream: IO[bytes] = io.BytesIO()
        self._zip: zipfile.ZipFile | None = None

    def read(self, entry: CorpusEntry) -> StoredPage:
        if entry.problem:
            raise UsageError(entry.problem)
        data = self.stored_bytes(entry) if entry.data is None else entry.data
        if entry.kind in ("tar", "jsonl", "warc") and len(data) < entry.length:
            raise EOFError
        if entry.kind == "jsonl":
            page = self._from_json(entry, data)
        elif entry.kind == "warc":
            page = StoredPage(entry.name, entry.member, *warc.read_response(data))
        elif is_compressed(entry.name):
            page = StoredPage(
                entry.name, _url_of(entry), decompressed(io.BytesIO(data), entry.name).read(limits.PAGE_BYTES + 1)
            )
        else:
            page = StoredPage(entry.name, _url_of(entry), data)
        _check(page, must_look_like_html=entry.kind == "unknown")
        return page

    def stored_bytes(self, entry: CorpusEntry) -> bytes:
        if entry.length > limits.PAGE_BYTES:
            raise LimitError(TOO_LARGE)
        if not entry.member:
            return read_whole(entry.file.path, entry.length, limits.PAGE_BYTES + 1)
        if entry.file.path != self._open_path:
            self._open(entry)
        if self._zip is not None:
            return self._zip.read(self._zip.infolist()[entry.offset])
        self._stream.seek(entry.offset)
        return self._stream.read(entry.length)

    def close(self) -> None:
        self._open_files.close()
        self._open_path = self._zip = None

    def _open(self, entry: CorpusEntry) -> None:
        self.close()
        stored = self._open_files.enter_context(open_stored(entry.file.path))
        self._stream = decompressed(stored, entry.file.name) if entry.is_streamed else stored
        self._zip = zipfile.ZipFile(stored) if entry.kind == "zip" else None
        self._open_path = entry.file.path

    def _from_json(self, entry: CorpusEntry, line: bytes) -> StoredPage:
        record = _parse_line(line)
        if not isinstance(record, dict):
            raise UsageError("the line is not a JSON object")
        if self._html_field not in record:
            fields = ", ".join(list(record)[:12])
            raise UsageError(f'the line has no "{self._html_field}" field: name one of {fields} with --html-field')
        html = record[self._html_field]
        if not isinstance(html, str):
            raise UsageError(f'the "{self._html_field}" field is not text')
        labels = (record.get("id"), record.get("url"))
        label = next((label for label in labels if type(label) in (str, int) and label != ""), entry.member)
        url = printable(url) if isinstance(url := record.get("url"), str) else _url_of(entry)
        return StoredPage(f"{entry.file.name}::{printable(str(label))}", url, well_formed(html).encode(), "UTF-8")


def _url_of(entry: CorpusEntry) -> str:
    path = entry.file.path
    return (without_secrets(path) if is_url(path) else Path(path).as_uri()) + (entry.member and f"#{entry.member}")


def _parse_line(line: bytes) -> Any:
    try:
        return msgspec.json.decode(line)
    except ValueError:
        pass
    # The slower parser also takes what Python itself writes: NaN, lone surrogates and a byte order mark.
    try:
        return json.loads(line)
    except UnicodeDecodeError:
        raise UsageError("JSON Lines must be UTF-8, and this line is not") from None
    except json.JSONDecodeError as error:
        raise UsageError(f"the line is not one JSON object ({error.msg.removesuffix(' at')})") from None


def _check(page: StoredPage, *, must_look_like_html: bool) -> None:
    html = page.html
    if len(html) > limits.PAGE_BYTES:
        raise LimitError(TOO_LARGE)
    if not html or html.isspace():
        raise UsageError("the page is empty")
    if must_look_like_html and not _STARTS_WITH_A_TAG.match(html):
        raise UsageError("not HTML, and not named as JSON Lines (.jsonl), zip, tar or WARC")
    is_utf_16 = html.startswith(_UTF_16_MARKS) or (page.charset or "").startswith("UTF-16")
    if not is_utf_16 and b"\0" in html[:512] and not (html.find(b"\0") > 2 and _STARTS_WITH_A_TAG.match(html)):
        raise UsageError("the page is binary data, not HTML")
