"""Runs a case in wci_sim. A case passes when `observe(case) == comparable(case["expect"])`."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote
from wsgiref.types import StartResponse, WSGIEnvironment

import wci_sim
from conformance.cases import EVENTS, PAGE_URL, Case, Outcome, received, served_page

CONTEXT_PATHS = ("/wci.", "/.well-known/")


class CaseSite:
    """A WSGI app that serves the page once, then notes each request and leaves the page in place."""

    def __init__(self, case: Case) -> None:
        self.page: tuple[str, bytes] | None = served_page(case)
        self.last_request: dict[str, str | None] | None = None

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"].startswith(CONTEXT_PATHS):
            start_response("404 Not Found", [])
            return []
        if self.page:
            (content_type, body), self.page = self.page, None
            start_response("200 OK", [("Content-Type", content_type)])
            return [body]
        target = f"{environ['PATH_INFO']}?{environ.get('QUERY_STRING', '')}"
        body = environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0))
        self.last_request = received(environ["REQUEST_METHOD"], target, environ.get("CONTENT_TYPE"), body)
        start_response("204 No Content", [])
        return []


def observe(case: Case, parser: str | None = None) -> Outcome:
    """Return what wci_sim does with a case, in the shape of its recorded `expect`."""
    site = CaseSite(case)
    options: dict[str, Any] = {"parser": parser} if parser else {}
    session = wci_sim.Session(site, **options)
    session.open(PAGE_URL)
    document = session.document
    events: list[str] = []
    for kind in EVENTS:
        document.add_event_listener(kind, lambda e: events.append(f"{e.type} {_label(e.target)}"), capture=True)
    for cancel in case.get("cancel", ()):
        if (element := document.query_selector(f'[data-wci-id="{cancel["nodeId"]}"]')) is not None:
            element.add_event_listener(cancel["type"], lambda e: e.prevent_default())

    steps = []
    for request in case["steps"]:
        events.clear()
        site.last_request = None
        result = session.dispatch(request).to_dict()
        error = None if result["success"] else result["error"]["code"]
        steps.append({"error": error, "events": events.copy(), "request": site.last_request})

    controls: dict[str, str | bool] = {}
    for control in document.query_selector_all("input[data-wci-id], select[data-wci-id], textarea[data-wci-id]"):
        controls.setdefault(_label(control), _state(control))
    focused = document.active_element
    focus = None if focused is None else focused.get_attribute("data-wci-id")
    return {"steps": steps, "controls": controls, "focus": focus}


def comparable(expect: Outcome) -> Outcome:
    """Return Chromium's outcome as a WSGI app sees it: the path decoded, and no query the same as an empty one."""
    steps = []
    for step in expect["steps"]:
        if request := step["request"]:
            path, _, query = request["target"].partition("?")
            request = {**request, "target": f"{unquote(path, 'latin-1')}?{query}"}
        steps.append({**step, "request": request})
    return {**expect, "steps": steps}


def _label(element: Any) -> str:
    return str(element.get_attribute("data-wci-id") or element.local_name)


def _state(control: Any) -> str | bool:
    return bool(control.checked) if control.type in ("checkbox", "radio") else str(control.value)
