"""The loopback server that stands in for the site while Chromium runs a case."""

import contextlib
import queue
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from conformance.cases import Answer, received

HARNESS_PATH = "/.harness"
SCRIPTS = ("bridge.js", "recorder.js", "person/recorder.js", "styles/observe.js")
REQUEST_SECONDS = 10


class CaseServer(ThreadingHTTPServer):
    """Serves `page` once, then answers each navigation with 204, which leaves the page in place."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.page: tuple[str, bytes] | None = None
        self.site: Callable[[str], Answer] | None = None
        """While there is one, it answers every request, by its target."""
        self.requests: queue.SimpleQueue[dict[str, str | None]] = queue.SimpleQueue()

    def serve_next(self, page: tuple[str, bytes] | None) -> None:
        self.page, self.requests = page, queue.SimpleQueue()

    def wait_for(self, target: str) -> dict[str, str | None]:
        """Return the announced request, passing over any from a navigation that it replaced."""
        try:
            while True:
                request = self.requests.get(timeout=REQUEST_SECONDS)
                if request["target"] == target:
                    return request
        except queue.Empty:
            raise TimeoutError(f"Chromium announced a request for {target} but did not send it") from None


class Handler(BaseHTTPRequestHandler):
    server: CaseServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        # Chromium drops the connection of each navigation that it abandons.
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if site := self.server.site:
            status, headers, text = site(self.path)
            self.answer(status, headers, text.encode())
        elif self.path == HARNESS_PATH:
            script = "".join((Path(__file__).parent / name).read_text("utf-8") for name in SCRIPTS)
            harness = f"<!doctype html><body><script>{script}</script>"
            self.answer(200, {"Content-Type": "text/html; charset=utf-8"}, harness.encode())
        elif "Upgrade-Insecure-Requests" not in self.headers:  # Only navigations carry it; this is an icon or image.
            self.answer(404)
        elif page := self.server.page:
            self.server.page = None
            self.answer(200, {"Content-Type": page[0]}, page[1])
        else:
            self.server.requests.put(received(self.command, self.path, self.headers["Content-Type"], body))
            self.answer(204)

    def do_POST(self) -> None:
        self.do_GET()

    def answer(self, status: int, headers: dict[str, str] | None = None, body: bytes = b"") -> None:
        self.send_response(status)
        for name, value in (headers or {"Content-Type": "text/html"}).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the access log out of the report."""
