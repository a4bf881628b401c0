"""The WSGI app that stands in for the site while Chromium runs a case."""

import queue
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path
from wsgiref.types import StartResponse, WSGIEnvironment

from conformance.cases import Answer, received

HARNESS_PATH = "/.harness"
SCRIPTS = ("bridge.js", "recorder.js", "person/recorder.js", "styles/observe.js")
REQUEST_SECONDS = 10


class CaseServer:
    """Serves `page` once, then answers each navigation with 204, which leaves the page in place."""

    def __init__(self) -> None:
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

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        status, headers, body = self._answer(environ)
        headers = (headers or {"Content-Type": "text/html"}) | {"Cache-Control": "no-store"}
        start_response(f"{status} {HTTPStatus(status).phrase}", list(headers.items()))
        return [body] if status != HTTPStatus.NO_CONTENT else []

    def _answer(self, environ: WSGIEnvironment) -> tuple[int, dict[str, str], bytes]:
        target = environ["REQUEST_URI"]
        if self.site:
            status, headers, text = self.site(target)
            return status, headers, text.encode()
        if target == HARNESS_PATH:
            script = "".join((Path(__file__).parent / name).read_text("utf-8") for name in SCRIPTS)
            harness = f"<!doctype html><body><script>{script}</script>"
            return 200, {"Content-Type": "text/html; charset=utf-8"}, harness.encode()
        if "HTTP_UPGRADE_INSECURE_REQUESTS" not in environ:  # Only navigations carry it; this is an icon or image.
            return 404, {}, b""
        if page := self.page:
            self.page = None
            return 200, {"Content-Type": page[0]}, page[1]
        body = environ["wsgi.input"].read()
        self.requests.put(received(environ["REQUEST_METHOD"], target, environ.get("CONTENT_TYPE"), body))
        return 204, {}, b""
