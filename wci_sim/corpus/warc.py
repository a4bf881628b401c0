"""HTML responses in WARC files: https://iipc.github.io/warc-specifications/specifications/warc-format/warc-1.1/"""

import io
import logging
import re
import zlib
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any, NamedTuple

from wci_sim import limits
from wci_sim.errors import UsageError
from wci_sim.importing import import_extra
from wci_sim.net.messages import HTML_TYPES, Response
from wci_sim.reasons import printable

_CHUNK_MARK = re.compile(rb"(?:\r?\n)?([0-9A-Fa-f]+)[ \t]*(?:;.*)?\r?\n")
_CUT_SHORT = "truncated or damaged within a record"


class WarcRecord(NamedTuple):
    url: str
    offset: int
    length: int
    problem: str | None


def is_compressed_by_record(stored: IO[bytes]) -> bool:
    """Whether each record is a gzip member of its own, as crawlers write them, and can be read alone."""
    try:
        return bool(list(islice(_records(stored), 2)))
    except _warcio("exceptions").ArchiveLoadFailed:
        return False
    finally:
        stored.seek(0)


def html_records(stream: IO[bytes]) -> Iterator[WarcRecord]:
    records, end = _records(stream), 0
    for record in records:
        offset, length = records.get_record_offset(), records.get_record_length()
        end = offset + length
        url = printable(record.rec_headers.get_header("WARC-Target-URI") or "")
        if not _is_whole(record, records.reader.decompressor):
            raise UsageError(_CUT_SHORT)
        if _is_page(record):
            cause = record.rec_headers.get_header("WARC-Truncated")
            yield WarcRecord(url, offset, length, cause and f"truncated by the crawler ({printable(cause)})")
    stream.seek(end)
    if stream.read(64).strip():
        raise UsageError(_CUT_SHORT)


def read_response(data: bytes) -> tuple[bytes, str | None]:
    """The body of a response record, and the charset that it was served with."""
    record = next(_records(io.BytesIO(data)))
    charset = Response(200, [("content-type", _content_type(record))]).encoding
    coding = record.http_headers.get_header("Content-Encoding", "").lower().removeprefix("x-")
    return _decoded(_payload(record), coding).read(limits.PAGE_BYTES + 1), charset


def _payload(record: Any) -> bytes:
    """Without chunk marks. Raises EOFError where warcio would give a part for the whole."""
    stored: bytes = record.raw_stream.read()
    header = record.http_headers.get_header
    # Some crawlers join the chunks and keep the header.
    if "chunked" in header("Transfer-Encoding", "").lower() and _CHUNK_MARK.match(stored):
        return b"".join(_chunks(stored))
    if (length := header("Content-Length", "")).isdecimal() and len(stored) < float(length):
        raise EOFError
    return stored


def _chunks(body: bytes) -> Iterator[bytes]:
    """https://www.rfc-editor.org/rfc/rfc9112#section-7.1"""
    end = 0
    while mark := _CHUNK_MARK.match(body, end):
        if not (size := int(mark[1], 16)):
            return
        end = min(len(body), mark.end() + size)
        yield body[mark.end() : end]
    raise EOFError


def _decoded(payload: bytes, coding: str) -> Any:
    stream, reader = io.BytesIO(payload), _warcio("bufferedreaders").BufferedReader
    if payload.startswith(b"\x1f\x8b"):
        # Unlike warcio, this checks the end and the checksum. Like a browser, it passes over what follows them.
        inflater = zlib.decompressobj(16 + zlib.MAX_WBITS)
        body = inflater.decompress(payload, limits.PAGE_BYTES + 1)
        if not inflater.eof and len(body) <= limits.PAGE_BYTES:
            raise EOFError
        return io.BytesIO(body)
    if coding in ("br", "zstd") and coding not in reader.DECOMPRESSORS:
        raise UsageError(f"warcio cannot decode Content-Encoding: {coding}")
    return reader(stream, decomp_type=coding) if coding in reader.DECOMPRESSORS else stream


def _is_whole(record: Any, inflater: Any) -> bool:
    """warcio says nothing when a record has no length or fewer bytes than that, or its gzip member has no end."""
    has_length = record.rec_headers.get_header("Content-Length", "").isdigit()
    return has_length and not record.raw_stream.limit and (inflater is None or inflater.eof)


def _is_page(record: Any) -> bool:
    if record.rec_type != "response" or not record.http_headers:
        return False
    is_redirect = record.http_headers.get_statuscode().startswith("3")
    return not is_redirect and _content_type(record).partition(";")[0].strip().lower() in HTML_TYPES


def _content_type(record: Any) -> str:
    served = record.http_headers.get_header("Content-Type")
    return str(served or record.rec_headers.get_header("WARC-Identified-Payload-Type") or "")


def _records(stream: IO[bytes]) -> Any:
    logging.getLogger("warcio").setLevel(logging.ERROR)  # Its warnings would put a record's text on the terminal.
    return _warcio("archiveiterator").WARCIterator(stream)


def _warcio(module: str) -> Any:
    return import_extra(f"warcio.{module}", "corpus", "reading WARC")
