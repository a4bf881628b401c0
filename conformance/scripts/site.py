"""The site of a case whose scripts log what happens, and what wci_sim logs there.

A case has the `headers` of its page and the `parts` of its markup. Any other file is described by its own URL.
"""

import json
from collections.abc import Callable
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qsl, urlencode

from conformance.cases import DOCTYPE, OTHER_HOST, Answer, Case
from wci_sim import Session


def file_url(start: str, body: str, headers: dict[str, str], status: int = 200) -> str:
    return f"{start}?{urlencode({'file': json.dumps([status, headers, body])})}"


def answer(case: Case, target: str) -> Answer:
    if target == "/":
        return 200, {"Content-Type": "text/html; charset=utf-8", **case["headers"]}, DOCTYPE + "".join(case["parts"])
    described = dict(parse_qsl(target.partition("?")[2])).get("file")
    return tuple(json.loads(described)) if described else (404, {}, "")


def comparable(case: Case, lines: list[str]) -> list[str]:
    """Files arrive in no fixed order."""
    return lines if case["is_ordered"] else sorted(lines)


def observe(case: Case) -> list[str]:
    def app(environ: dict[str, Any], start_response: Callable[..., object]) -> list[bytes]:
        status, headers, body = answer(case, environ["REQUEST_URI"])
        start_response(f"{status} {HTTPStatus(status).phrase}", list(headers.items()))
        return [body.encode()]

    with Session(app, scripts=True, allow_origins=[f"http://{OTHER_HOST}"]) as session:
        session.open("/")
        session.wait(1)
        assert session.scripts is not None
        return comparable(case, [message.text for message in session.scripts.console])
