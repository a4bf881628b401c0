"""Real http(s) origins. httpx2's bare transport has no cookies, redirects, proxies or netrc of its own."""

import os
import threading
import weakref
from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import suppress

import httpx2

from wci_sim.errors import RequestError
from wci_sim.net import bodies
from wci_sim.net.bodies import extend_body, in_time, timed_out
from wci_sim.net.messages import Request, Response, Site

# The longest wait to connect, and then for each read or write.
SILENCE_SECONDS = 30.0


class LiveSite(Site):
    def __init__(self) -> None:
        self._transports: dict[tuple[int, bool], httpx2.HTTPTransport] = {}
        """By process, since one that was forked would read its parent's answers, and by whether it is for https."""
        self._visited: set[str] = set()
        self._finalizer = weakref.finalize(self, _close_all, self._transports.values())

    def answer(self, request: Request) -> Response:
        """On a thread of its own, as the transport can limit each read but not all of them together."""
        outcome: Future[Response] = Future()

        def exchange() -> None:
            try:
                outcome.set_result(self._exchange(request))
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=exchange, name="wci-sim-request", daemon=True).start()
        try:
            return outcome.result(bodies.ANSWER_SECONDS)
        except TimeoutError:
            _close_all(self._transports.values())  # which ends the thread; the next request connects anew
            raise timed_out(request) from None

    def _exchange(self, request: Request) -> Response:
        body = bytearray()
        try:
            answer = self._begin(request)
            headers = [(name.decode("latin-1").lower(), value.decode("latin-1")) for name, value in answer.headers.raw]
            response = Response(answer.status_code, headers, reason=answer.reason_phrase)
            try:
                extend_body(body, in_time(answer.iter_raw(), response, request), request)
            finally:
                answer.close()
        except httpx2.TimeoutException:
            raise timed_out(request) from None
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
            raise RequestError(f"{request.method} {request.url} failed: {error or type(error).__name__}") from None
        response.body = bytes(body)
        return response

    def close(self) -> None:
        self._finalizer()

    def _begin(self, request: Request) -> httpx2.Response:
        transport = self._transport(request.origin.startswith("https:"))
        # A server may close a connection that was kept open just as it is used again.
        if request.method == "GET" and request.origin in self._visited:
            with suppress(httpx2.RemoteProtocolError, httpx2.ReadError, httpx2.WriteError):
                return transport.handle_request(_outgoing(request))
        self._visited.add(request.origin)
        return transport.handle_request(_outgoing(request))

    def _transport(self, is_https: bool) -> httpx2.HTTPTransport:
        # Loading the certificate store is slow, so plain http has a transport without one.
        if (key := (os.getpid(), is_https)) not in self._transports:
            self._transports[key] = httpx2.HTTPTransport(verify=is_https)
        return self._transports[key]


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


def _close_all(transports: Iterable[httpx2.HTTPTransport]) -> None:
    for transport in transports:
        transport.close()
