"""Runs a case in headless Chromium."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

from playwright.sync_api import ConsoleMessage, Page

from benchmarks.chromium import chromium
from benchmarks.server import serving
from conformance.cases import DOCTYPE, EVENTS, HOST, OTHER_HOST, PAGE_URL, Case, Outcome, served_page
from conformance.person.chromium import RealInput
from conformance.scripts import site
from conformance.server import HARNESS_PATH, CaseServer


class Chromium:
    def __init__(self, page: Page, server: CaseServer) -> None:
        self._devtools = page.context.new_cdp_session(page)
        self._page, self._server = page, server
        self._frame_charsets: set[str] = set()

    def observe(self, case: Case, *, own_window: bool = False) -> Outcome:
        """Return what Chromium does with a case: its `expect`. A window of its own is slower than a reused frame."""
        if case.get("acts_as") == "person":
            return self._real_input.observe(case)
        # A window honours autofocus only once for all its frames.
        view = self._window(case) if own_window or "autofocus" in case["html"].lower() else self._frame(case)
        self.evaluate(f"void (window.recorder = new Recorder(await {view}, {json.dumps(case)}, {json.dumps(EVENTS)}))")
        steps: list[dict[str, Any]] = []
        try:
            while len(steps) < len(case["steps"]):
                steps += self.evaluate("recorder.advance()")
                if target := steps[-1]["request"]:
                    steps[-1]["request"] = self._server.wait_for(target)
        finally:
            end = self.evaluate("recorder.finish()")
        return {"steps": steps, **end}

    def logged(self, case: Case, wait_ms: int) -> list[str]:
        """What a case's own scripts log, until a while after its page has loaded. This leaves the harness."""
        lines = []

        def note(message: ConsoleMessage) -> None:
            if message.type == "log":
                lines.append(message.text)

        self._server.site = partial(site.answer, case)
        self._page.goto("about:blank")
        self._page.on("console", note)
        self._page.goto(f"http://{HOST}/")
        self._page.wait_for_timeout(wait_ms)
        self._page.remove_listener("console", note)
        return site.comparable(case, lines)

    def show(self, html: str, headers: dict[str, str]) -> Page:
        """A page that has nothing else on its site. This leaves the harness."""
        self._server.site = lambda target: (200, headers, html) if target == "/" else (404, {}, "")
        self._page.goto(f"http://{HOST}/")
        return self._page

    @cached_property
    def _real_input(self) -> RealInput:
        return RealInput(self._page, self._server, self.evaluate)

    def _window(self, case: Case) -> str:
        self._server.serve_next(served_page(case))
        return _call("openWindow", PAGE_URL)

    def _frame(self, case: Case) -> str:
        charset = case.get("charset", "utf-8")
        if charset not in self._frame_charsets:
            self._server.serve_next(served_page({"html": "", "charset": charset}))
            self.evaluate(_call("addFrame", PAGE_URL, charset))
            self._frame_charsets.add(charset)
        self._server.serve_next(None)
        return _call("rewriteFrame", PAGE_URL, charset, DOCTYPE + case["html"])

    def evaluate(self, expression: str) -> Any:
        # Not page.evaluate(), which counts as a user's gesture and costs several messages.
        call = {"expression": f"inTime(async () => {expression})", "awaitPromise": True, "returnByValue": True}
        answer = self._devtools.send("Runtime.evaluate", call)
        if "exceptionDetails" in answer:
            raise RuntimeError(f"the harness failed: {answer['exceptionDetails']['text']}")
        return answer["result"].get("value")


def _call(function: str, *arguments: str) -> str:
    return f"{function}(...{json.dumps(arguments)})"


@contextmanager
def launch(executable: str) -> Iterator[Chromium]:
    """Start a Chromium in which the site's names lead to a loopback server and no other name resolves."""
    server = CaseServer()
    with serving(server) as origin:
        aliases = [(f"{host}:80", origin.removeprefix("http://")) for host in (HOST, OTHER_HOST)]
        with chromium(executable, aliases) as browser:
            page = browser.new_page()
            page.goto(f"http://{HOST}{HARNESS_PATH}")
            yield Chromium(page, server)
