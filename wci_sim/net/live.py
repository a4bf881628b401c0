"""Real http(s) origins. httpx2's bare transport has no cookies, redirects, proxies or netrc of its own."""

import time
import weakref
from collections.abc import Iterable, Iterator

import httpx2

from wci_sim.errors import RequestError
from wci_sim.net.bodies import extend_body
from wci_sim.net.messages import Request, Response, Site

# The longest wait to connect, and then for each read or write.
SILENCE_SECONDS = 30.0
# The longest that a response may take while it keeps arriving.
RESPONSE_SECONDS = 120.0


class LiveSite(Site):
    def __init__(self) -> None:
        self._transports: dict[bool, httpx2.HTTPTransport] = {}
        self._finalizer = weakref.finalize(self, _close_all, self._transports.values())

    def answer(self, request: Request) -> Response:
        deadline = time.monotonic() + RESPONSE_SECONDS
        body = bytearray()
        try:
            answer = self._transport(request.origin.startswith("https:")).handle_request(_outgoing(request))
            try:
                extend_body(body, _until(deadline, answer.iter_raw()), request)
            finally:
                answer.close()
        except httpx2.TimeoutException:
            raise RequestError(f"{request.method} {request.url} timed out") from None
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
            raise RequestError(f"{request.method} {request.url} failed: {error or type(error).__name__}") from None
        headers = [(name.decode("latin-1").lower(), value.decode("latin-1")) for name, value in answer.headers.raw]
        return Response(answer.status_code, headers, bytes(body))

    def close(self) -> None:
        self._finalizer()

    def _transport(self, is_https: bool) -> httpx2.HTTPTransport:
        # Loading the certificate store is slow, so plain http has a transport without one.
        if is_https not in self._transports:
            self._transports[is_https] = httpx2.HTTPTransport(verify=is_https)
        return self._transports[is_https]


def _outgoing(request: Request) -> httpx2.Request:
    headers = request.headers | {"accept-encoding": "gzip, deflate"}
    return httpx2.Request(
        request.method,
        request.origin,
        headers=[(name.title().encode(), value.encode("latin-1")) for name, value in headers.items()],
        stream=httpx2.ByteStream(request.body),
        # The target goes round httpx2's URL class, which would encode it again.
        extensions={"target": request.target.encode(), "timeout": httpx2.Timeout(SILENCE_SECONDS).as_dict()},
    )


def _until(deadline: float, chunks: Iterable[bytes]) -> Iterator[bytes]:
    for chunk in chunks:
        if time.monotonic() > deadline:
            raise httpx2.ReadTimeout("the response kept trickling")
        yield chunk


def _close_all(transports: Iterable[httpx2.HTTPTransport]) -> None:
    for transport in transports:
        transport.close()
