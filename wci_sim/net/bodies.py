"""Reading a response body within the limits on its size and time."""

import time
import zlib
from collections.abc import Iterable, Iterator

from wci_sim import limits
from wci_sim.errors import LimitError, RequestError
from wci_sim.net.messages import Request, Response

# For a whole answer, from the request to the last byte.
ANSWER_SECONDS = 120.0
# One that has not ended by then never will.
EVENT_STREAM_SECONDS = 5.0

_ANY_HEADER, _NO_HEADER = 32 + zlib.MAX_WBITS, -zlib.MAX_WBITS


class ResponseTooLargeError(RequestError, LimitError):
    """A response is past `limits.PAGE_BYTES`."""


def check_size(size: int, request: Request) -> None:
    if size > limits.PAGE_BYTES:
        raise ResponseTooLargeError(f"the response from {request.url} is larger than {limits.PAGE_BYTES >> 20} MB")


def extend_body(body: bytearray, chunk: bytes, request: Request) -> None:
    if isinstance(chunk, str | int):
        raise RequestError(f"the app's answer to {request.url} is not made of chunks of bytes")
    check_size(len(body) + len(chunk), request)
    body += chunk


def decompress(body: bytes, content_encoding: str, request: Request) -> bytes:
    """Undo a Content-Encoding. As in Chromium, an unknown one is ignored and one that was not offered fails."""
    codings = [coding.strip().removeprefix("x-") for coding in content_encoding.lower().split(",")]
    if "br" in codings or "zstd" in codings:
        raise RequestError(f"the response from {request.url} is in an encoding that was not offered: {codings}")
    try:
        for coding in reversed(codings):
            body = _inflated(body, coding, request) if coding in ("gzip", "deflate") else body
    except zlib.error as error:
        raise RequestError(f"the response from {request.url} cannot be decompressed: {error}") from None
    return body


def _inflated(packed: bytes, coding: str, request: Request) -> bytes:
    """Some servers leave the zlib header out of `deflate`, and some send bytes after the end, which are passed over."""
    has_header = coding == "gzip" or int.from_bytes(packed[:2]) % 31 == 0
    inflater, plain = zlib.decompressobj(_ANY_HEADER if has_header else _NO_HEADER), bytearray()
    while not inflater.eof and (chunk := inflater.decompress(packed, 1 << 20)):
        extend_body(plain, chunk, request)
        packed = inflater.unconsumed_tail
    return bytes(plain)


def declared_length(response: Response) -> int | None:
    length = next(iter(response.header_values("content-length")), "")
    return int(length) if length.isdecimal() and len(length) < 20 else None


def as_served(body: bytearray, response: Response, request: Request) -> bytes:
    """An app's body as a server would pass it on, which is by its Content-Length."""
    length = declared_length(response)
    is_unread = request.method == "HEAD" or response.status in (204, 205) or response.status // 100 == 3
    if length is not None and len(body) < length and not is_unread:
        raise RequestError(f"the app's answer to {request.url} has {len(body)} bytes, and a Content-Length of {length}")
    return bytes(memoryview(body)[:length])


def streaming_seconds(response: Response) -> float:
    """How long a body may keep arriving."""
    is_events = (response.header("content-type") or "").startswith("text/event-stream")
    return EVENT_STREAM_SECONDS if is_events else ANSWER_SECONDS


def in_time(chunks: Iterable[bytes], response: Response, request: Request) -> Iterator[bytes]:
    start = None
    for chunk in chunks:
        if start is None:
            start = time.monotonic()
        elif time.monotonic() - start > streaming_seconds(response):
            raise timed_out(request)
        yield chunk


def timed_out(request: Request) -> RequestError:
    return RequestError(f"{request.method} {request.url} timed out")
