"""Reading a response body within the limits on its size and time."""

import zlib

from wci_sim import limits
from wci_sim.errors import LimitError, RequestError
from wci_sim.net.messages import Request, Response

# For an answer that is read whole, such as a page, from the request to the last byte.
ANSWER_SECONDS = 120.0
# One that has not ended by then never will.
EVENT_STREAM_SECONDS = 5.0

_ANY_HEADER, _NO_HEADER = 32 + zlib.MAX_WBITS, -zlib.MAX_WBITS


class ResponseTooLargeError(RequestError, LimitError):
    """A response is past `limits.PAGE_BYTES`."""


def check_size(size: int, request: Request) -> None:
    if size > limits.PAGE_BYTES:
        raise ResponseTooLargeError(f"the response from {request.url} is larger than {limits.PAGE_BYTES >> 20} MB")


def has_body(request: Request, response: Response) -> bool:
    return not (request.method == "HEAD" or response.status in (204, 205, 304) or response.location)


class Decoder:
    """Undoes a Content-Encoding. As in Chromium, an unknown one is ignored and one that was not offered fails."""

    def __init__(self, content_encoding: str | None, request: Request) -> None:
        codings = [coding.strip().removeprefix("x-") for coding in (content_encoding or "").lower().split(",")]
        if "br" in codings or "zstd" in codings:
            raise RequestError(f"the response from {request.url} is in an encoding that was not offered: {codings}")
        self._request = request
        self._stages = [_Inflater(coding, request) for coding in reversed(codings) if coding in ("gzip", "deflate")]

    def decode(self, chunk: bytes) -> bytes:
        try:
            for stage in self._stages:
                chunk = stage.inflate(chunk)
        except zlib.error as error:
            raise RequestError(f"the response from {self._request.url} cannot be decompressed: {error}") from None
        return chunk


class _Inflater:
    """Some servers leave the zlib header out of `deflate`, and some send bytes after the end, which are passed over."""

    def __init__(self, coding: str, request: Request) -> None:
        self._coding, self._request = coding, request
        self._zlib: zlib._Decompress | None = None
        self._start, self._size = b"", 0

    def inflate(self, packed: bytes) -> bytes:
        if self._zlib is None:
            self._start = packed = self._start + packed
            if len(packed) < 2:
                return b""
            has_header = self._coding == "gzip" or int.from_bytes(packed[:2]) % 31 == 0
            self._zlib = zlib.decompressobj(_ANY_HEADER if has_header else _NO_HEADER)
        chunks = []
        while not self._zlib.eof and (chunk := self._zlib.decompress(packed, 1 << 20)):
            chunks.append(chunk)
            self._size, packed = self._size + len(chunk), self._zlib.unconsumed_tail
            check_size(self._size, self._request)
        return b"".join(chunks)


def declared_length(response: Response) -> int | None:
    length = next(iter(response.header_values("content-length")), "")
    return int(length) if length.isdecimal() and len(length) < 20 else None


def app_chunk(chunk: bytes, sent: int, length: int | None, request: Request) -> bytes:
    """What a server would pass on of it after `sent` bytes, which goes by the Content-Length."""
    if isinstance(chunk, str | int):
        raise RequestError(f"the app's answer to {request.url} is not made of chunks of bytes")
    return bytes(chunk if length is None else chunk[: length - sent])


def shortfall(sent: int, response: Response, request: Request) -> RequestError | None:
    """For an app's body that has ended."""
    length = declared_length(response)
    if length is None or sent >= length or not has_body(request, response) or response.status // 100 == 3:
        return None
    return RequestError(f"the app's answer to {request.url} has {sent} bytes, and a Content-Length of {length}")


def streaming_seconds(response: Response) -> float:
    """How long a body that is read whole may keep arriving."""
    return EVENT_STREAM_SECONDS if response.is_event_stream else ANSWER_SECONDS


def timed_out(request: Request) -> RequestError:
    return RequestError(f"{request.method} {request.url} timed out")
