"""The case format, and what serving and observing a case means in either engine."""

import json
from pathlib import Path
from typing import Any

Case = dict[str, Any]
Outcome = dict[str, Any]
Answer = tuple[int, dict[str, str], str]
"""A status, headers and a body."""

DOCTYPE = "<!doctype html>"
HOST, OTHER_HOST = "site.test", "other.test"
PAGE_URL = f"http://{HOST}/dir/page?from=start"
EVENTS = ("click", "input", "change", "submit", "reset", "invalid", "focus", "blur", "focusin", "focusout")


def read_cases(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def served_page(case: Case) -> tuple[str, bytes]:
    """Return the Content-Type and the bytes of a case's page."""
    charset = case.get("charset", "utf-8")
    return f"text/html; charset={charset}", (DOCTYPE + case["html"]).encode(charset)


def received(method: str, target: str, content_type: str | None, body: bytes) -> dict[str, str | None]:
    """Record a request, with its bytes as Latin-1 and a fixed word for the random multipart boundary."""
    text = body.decode("latin-1")
    media_type, marker, boundary = (content_type or "").partition("boundary=")
    if boundary:
        content_type, text = f"{media_type}{marker}BOUNDARY", text.replace(boundary, "BOUNDARY")
    return {"method": method, "target": target, "content_type": content_type or None, "body": text}
