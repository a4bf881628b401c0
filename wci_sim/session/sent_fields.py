"""What is sent and downloaded, as lines that can be compared: `total=18` for each field, whatever the encoding."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from email.parser import BytesHeaderParser
from email.policy import HTTP
from operator import itemgetter
from typing import Any
from urllib.parse import parse_qsl

from wci_sim.dom.text import well_formed
from wci_sim.masking import PASSWORD_MASK
from wci_sim.net import SentRequest
from wci_sim.session.fresh_ids import is_csrf_name, is_token
from wci_sim.session.outcomes import as_json, within
from wci_sim.session.shown_elements import digest
from wci_sim.spec.results import Download

# What is past these is still compared, by its digest.
_LONGEST_LINE = 20_000
_MOST_CHARACTERS = 200_000
_LONGEST_PATH = 200
# Each request has other values for these, by which its spans are found in a monitoring service.
_TRACING_HEADER = re.compile("traceparent|tracestate|baggage|sentry-trace|newrelic|b3|x-(?:b3|datadog)-.*")
# A script may send a hash of a password, by which it could be guessed, or a key to the user's account.
_SECRET_NAME = re.compile("passw|secret|api_?key|(?:access|auth|id|refresh)_?token", re.IGNORECASE)
_SHORTEST_HASH = 24

Field = tuple[str, str]
Mask = Callable[[Any], Any]


def describe_sent(requests: Iterable[SentRequest], origin: str, mask: Mask) -> dict[str, list[str]]:
    """An outcome's `headers` and `sent`. Each body has a line for where it went, and then its fields by name."""
    headers, sent = list[str](), list[str]()
    for request in requests:
        address = f"{request.method} {within(origin, request.url).partition('?')[0]}"
        own = (f"{address} {name}: {text}" for name, text in request.headers if not _TRACING_HEADER.fullmatch(name))
        headers += _bounded(map(mask, own), origin)
        if request.body:
            sent.append(f"{address} {_media_type(request)}".rstrip())
            sent += _bounded((mask(_line(*field)) for field in _fields(request)), origin)
    return {key: lines for key, lines in (("headers", headers), ("sent", sent)) if lines}


def download_lines(downloads: Iterable[Download], origin: str, mask: Mask) -> Iterator[str]:
    """Of a PDF or an archive only the size counts, as it holds the time when it was made."""
    for download in downloads:
        if download.content.startswith(b"%PDF") or b"\0" in download.content:
            yield str(download)
        else:
            yield f"{as_json(download.name)} ({download.type})"
            yield from _bounded(mask(download.content.decode(errors="backslashreplace")).splitlines(), origin)


def _bounded(masked: Iterable[str], origin: str) -> Iterator[str]:
    """Masking comes before any digest, so that another password gives the same."""
    lines, room = (line.replace(f"{origin}/", "/") for line in masked), _MOST_CHARACTERS
    for line in lines:
        if len(line) > _LONGEST_LINE:
            line = f"{line[:40]}… {digest(line.encode())}"
        yield line
        if (room := room - len(line)) < 0:
            yield "and " + digest("\n".join(lines).encode())


def _media_type(request: SentRequest) -> str:
    return (request.content_type or "").partition(";")[0].strip().lower()


def _line(name: str, value: str) -> str:
    is_withheld = is_csrf_name(name) or (_SECRET_NAME.search(name) and len(value) >= _SHORTEST_HASH)
    if is_withheld and is_token(value.strip('"')):
        value = PASSWORD_MASK
    return well_formed(f"{name}={value}" if name else value)


def _fields(request: SentRequest) -> list[Field]:
    kind, body = _media_type(request), request.body
    if kind == "multipart/form-data" and (parts := list(_parts(request))):
        return sorted(parts, key=itemgetter(0))
    try:
        text = body.decode()
    except UnicodeDecodeError:
        return [("", digest(body))]
    try:  # Scripts send JSON under any type.
        if text.lstrip().startswith(("{", "[")):
            return list(_leaves("", json.loads(text, parse_float=_Number, parse_int=_Number)))
    except (ValueError, RecursionError):
        return [("", text)]
    if kind == "application/x-www-form-urlencoded":
        return sorted(parse_qsl(text, keep_blank_values=True, errors="backslashreplace"), key=itemgetter(0))
    return [("", line) for line in text.split("\n")]


class _Number(str):
    """As it was sent, with every digit."""

    __slots__ = ()


def _leaves(path: str, value: Any) -> Iterator[Field]:
    if len(path) > _LONGEST_PATH:  # Every leaf repeats it.
        path = digest(well_formed(path).encode())
    if isinstance(value, dict) and value:
        for name in sorted(value):
            yield from _leaves(f"{path}.{name}" if path else name, value[name])
    elif isinstance(value, list) and value:
        for index, member in enumerate(value):
            yield from _leaves(f"{path}[{index}]", member)
    else:
        yield path, str(value) if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)


def _parts(request: SentRequest) -> Iterator[Field]:
    """Only the headers are parsed, or a file that is an email would be taken apart too."""
    parse = BytesHeaderParser(policy=HTTP).parsebytes
    if not (boundary := parse(f"Content-Type: {request.content_type}".encode()).get_boundary()):
        return
    for part in (b"\r\n" + request.body).split(f"\r\n--{boundary}".encode())[1:]:
        head, has_content, content = part.partition(b"\r\n\r\n")
        headers = parse(head.lstrip())
        name, file_name = str(headers.get_param("name", "", "content-disposition")), headers.get_filename()
        if file_name is not None:
            yield name, f'file "{file_name}", {headers.get_content_type()}, {digest(content)}'
        elif has_content:
            yield name, content.decode(errors="backslashreplace")
