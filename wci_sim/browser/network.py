"""All that Chromium asks for passes here, to be answered by the session's site or refused.

It uses the DevTools protocol, since Playwright's routes do not see the hops of a redirect.
"""

import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from http.client import responses
from typing import Any

from playwright.sync_api import Browser, Error, WebSocket

from wci_sim.browser.threads import Threads
from wci_sim.errors import UsageError
from wci_sim.net import Client, SentRequest
from wci_sim.net.headers import FORBIDDEN_HEADER
from wci_sim.net.hosts import split_url
from wci_sim.net.messages import Request

# A session asks for no images or fonts, and keeps style sheets out of its log.
_ADDED_BY_CHROMIUM = (
    *("accept", "accept-language", "cache-control", "if-modified-since", "if-none-match", "last-event-id"),
    *("ping-from", "ping-to", "pragma", "priority", "upgrade-insecure-requests"),
)
_LOGGED = ("Document", "EventSource", "Fetch", "Ping", "Script", "XHR")


class Network:
    def __init__(self, browser: Browser, client: Client, threads: Threads) -> None:
        self._client, self._threads = client, threads
        self.count = 0
        """It grows with each request and each answer."""
        self.log: dict[str, tuple[Request, int | None]] = {}
        self.errors: list[Exception] = []
        """What the app has raised."""
        self.unanswered: set[str] = set()
        self._send: Callable[..., Any] = (devtools := browser.new_browser_cdp_session()).send
        devtools.on("Fetch.requestPaused", self._on_pause)
        self._send("Fetch.enable", {"patterns": [{"urlPattern": "http*"}]})

    @property
    def sent(self) -> dict[str, SentRequest]:
        return {key: self._client.log_entry(*entry) for key, entry in self.log.items()}

    def end_step(self, keys: Iterable[str]) -> None:
        """Its requests move to the session's log."""
        for key in keys:
            if (entry := self.log.pop(key))[0].method != "SEND":
                self._client.add_to_log(*entry)

    def _on_pause(self, event: dict[str, Any]) -> None:
        self.count += 1
        command, details = self._decide(event)
        with suppress(Error):  # The page has given the request up.
            self._send(f"Fetch.{command}", {"requestId": event["requestId"], **details})

    def _decide(self, event: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        key, asked, client = event["requestId"], event["request"], self._client
        if key in self.unanswered:
            self.unanswered.remove(key)
            self._note_status(key, event.get("responseStatusCode"))
            return "continueRequest", {}
        if not client.allows(asked["url"]):
            return "failRequest", {"errorReason": "Aborted"}  # Unlike other failures, it leaves the page in place.
        body = b"".join(b64decode(entry.get("bytes", "")) for entry in asked.get("postDataEntries", ()))
        headers = {name.lower(): value for name, value in asked["headers"].items()}
        origin, target = split_url(asked["url"])
        own = tuple(filter(is_scripts_header, headers))
        request = Request(asked["method"], origin, target, {"host": origin.partition("//")[2], **headers}, body, own)
        if is_logged := event["resourceType"] in _LOGGED:
            self.log[key] = request, None
        if client.is_live and not (client.has_credentials or any(route.covers(request.url) for route in client.routes)):
            self.unanswered.add(key)
            return "continueRequest", {"interceptResponse": True}
        if body:
            request.headers["content-length"] = str(len(body))
        try:
            if "text/event-stream" in headers.get("accept", ""):
                raise UsageError("an event stream cannot be served to Chromium from this process: give the app's URL")
            response = self._threads.in_caller(partial(client.relay, request))
        except Exception as error:
            self.errors += [error] * is_logged
            return "failRequest", {"errorReason": "Aborted"}
        self._note_status(key, response.status)
        lines = [
            (name, value) for name, value in response.headers if name not in ("content-encoding", "content-length")
        ]
        return "fulfillRequest", {
            "responseCode": response.status,
            "responsePhrase": response.reason or responses.get(response.status, "Unknown"),
            "binaryResponseHeaders": b64encode("\0".join(map(": ".join, lines)).encode("latin-1", "replace")).decode(),
            "body": b64encode(response.body).decode(),
        }

    def note_socket(self, socket: WebSocket) -> None:
        """Its handshake does not pause, and Playwright tells its status only in an error."""

        def note_refusal(message: str) -> None:
            status = re.search(r"response code: (\d+)", message)
            self._note_status(key, int(status[1]) if status else None)

        request = Request("GET", *split_url(as_http(socket.url)), {})
        key = self.note(request, 101)
        socket.on("socketerror", note_refusal)
        socket.on("framesent", lambda data: self.note_message(request, data))

    def note_message(self, handshake: Request, data: str | bytes) -> None:
        self.note(handshake.message(data.encode() if isinstance(data, str) else data), 101)

    def note(self, request: Request, status: int | None) -> str:
        self.count += 1
        self.log[key := f"socket {self.count}"] = request, status
        return key

    def _note_status(self, key: str, status: int | None) -> None:
        if key in self.log:
            self.log[key] = self.log[key][0], status


def as_http(url: str) -> str:
    return re.sub("^ws", "http", url)


def is_scripts_header(name: str) -> bool:
    """Whether only a script can have set it."""
    return name not in _ADDED_BY_CHROMIUM and not FORBIDDEN_HEADER.fullmatch(name)
