"""Reading a response body within the limits on its size and time."""

import time
from collections.abc import Iterable, Iterator

from wci_sim import limits
from wci_sim.errors import LimitError, RequestError
from wci_sim.net.messages import Request, Response

# For a whole answer, from the request to the last byte.
ANSWER_SECONDS = 120.0
# One that has not ended by then never will.
EVENT_STREAM_SECONDS = 5.0


class ResponseTooLargeError(RequestError, LimitError):
    """A response is past `limits.PAGE_BYTES`."""


def check_size(size: int, request: Request) -> None:
    if size > limits.PAGE_BYTES:
        raise ResponseTooLargeError(f"the response from {request.url} is larger than {limits.PAGE_BYTES >> 20} MB")


def extend_body(body: bytearray, chunks: Iterable[bytes], request: Request) -> None:
    for chunk in chunks:
        if isinstance(chunk, str | int):
            raise RequestError(f"the app's answer to {request.url} is not made of chunks of bytes")
        check_size(len(body) + len(chunk), request)
        body += chunk


def decompress(body: bytes, content_encoding: str, request: Request) -> bytes:
    """Undo a Content-Encoding. As in Chromium, an unknown one is ignored and one that was not offered fails."""
    import httpx2

    codings = [coding.strip().removeprefix("x-") for coding in content_encoding.lower().split(",")]
    if "br" in codings or "zstd" in codings:
        raise RequestError(f"the response from {request.url} is in an encoding that was not offered: {codings}")
    known = ", ".join(coding for coding in codings if coding in ("gzip", "deflate"))
    plain = bytearray()
    try:
        compressed = httpx2.Response(200, headers={"content-encoding": known}, stream=httpx2.ByteStream(body))
        extend_body(plain, compressed.iter_bytes(), request)
    except httpx2.DecodingError as error:
        raise RequestError(f"the response from {request.url} cannot be decompressed: {error}") from None
    return bytes(plain)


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
