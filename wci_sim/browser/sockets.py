"""Chromium's WebSockets to an app in this process, whose messages are carried over one by one."""

from contextlib import suppress
from functools import partial

from playwright.sync_api import BrowserContext, Error, WebSocketRoute

from wci_sim.browser.network import Network, as_http
from wci_sim.browser.threads import Threads
from wci_sim.dom import urls
from wci_sim.errors import RequestError
from wci_sim.net import Client, Request
from wci_sim.net.connections import ABNORMAL_CLOSURE, GRACE_SECONDS, NO_STATUS, Connection, End, Event, Message
from wci_sim.net.headers import navigation_headers
from wci_sim.net.hosts import split_url


class Sockets:
    def __init__(self, context: BrowserContext, client: Client, threads: Threads, network: Network) -> None:
        self._context, self._client, self._threads, self._network = context, client, threads, network
        self._open: dict[WebSocketRoute, Connection] = {}
        context.route_web_socket(lambda url: not (client.is_live and client.allows(as_http(url))), self._connect)

    def deliver(self) -> None:
        """Let the app run until it is idle, and hand the pages what it has sent."""
        for socket, connection in list(self._open.items()):
            self._threads.in_caller(connection.settle)
            for event in connection.take():
                self._network.count += 1
                with suppress(Error):  # The page has been left.
                    self._hand_over(socket, event)

    def _connect(self, socket: WebSocketRoute) -> None:
        if not self._client.allows(url := as_http(socket.url)):
            socket.close()
            return
        request = self._handshake(url, socket.protocols)
        try:
            connection = self._threads.in_caller(partial(self._client.background.connect, request, GRACE_SECONDS))
        except RequestError:
            socket.close(code=ABNORMAL_CLOSURE)
            return
        status = None if connection.head is None else connection.head.status
        self._network.note(request, status)
        if status != 101:
            socket.close(code=ABNORMAL_CLOSURE)
            return
        self._open[socket] = connection
        socket.on_message(partial(self._send, connection))
        socket.on_close(lambda code, reason: connection.finish(code or NO_STATUS, reason or ""))

    def _handshake(self, url: str, protocols: list[str]) -> Request:
        origin, target = split_url(url)
        headers = {name: navigation_headers(origin)[name] for name in ("host", "user-agent", "accept-language")}
        headers |= {"upgrade": "websocket", "origin": urls.origin(self._context.pages[-1].url)}
        cookies = "; ".join(f"{each['name']}={each['value']}" for each in self._context.cookies(url))
        more = {"cookie": cookies, "sec-websocket-protocol": ", ".join(protocols)}
        return Request("GET", origin, target, headers | {name: value for name, value in more.items() if value})

    def _send(self, connection: Connection, data: str | bytes) -> None:
        self._network.note_message(connection.request, data)
        connection.send(data)

    def _hand_over(self, socket: WebSocketRoute, event: Event) -> None:
        if isinstance(event, Message):
            socket.send(event.data)
        elif isinstance(event, End | BaseException):
            del self._open[socket]
            end = event if isinstance(event, End) else End(ABNORMAL_CLOSURE)
            self._network.errors += [event] if isinstance(event, Exception) else []
            socket.close(code=end.code, reason=end.reason)
