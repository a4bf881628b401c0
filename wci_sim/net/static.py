"""Sites without an app: a dict of pages, a folder, or one file with its neighbours."""

import os
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

from wci_sim.dom.text import well_formed
from wci_sim.errors import RequestError, UsageError
from wci_sim.net.bodies import check_size
from wci_sim.net.messages import Request, Response, Site

_INDEX = "index.html"
_NOT_FOUND = b"<!doctype html><title>Not Found</title><h1>Not Found</h1>"
_HTML = "text/html"
# Not `mimetypes`, whose answers depend on the machine.
_TYPES = {
    "css": "text/css",
    "csv": "text/csv",
    "gif": "image/gif",
    "htm": _HTML,
    "html": _HTML,
    "ico": "image/x-icon",
    "ics": "text/calendar",
    "jpeg": "image/jpeg",
    "jpg": "image/jpeg",
    "js": "text/javascript",
    "json": "application/json",
    "md": "text/markdown",
    "mjs": "text/javascript",
    "pdf": "application/pdf",
    "png": "image/png",
    "svg": "image/svg+xml",
    "txt": "text/plain",
    "webp": "image/webp",
    "xhtml": "application/xhtml+xml",
    "xml": "application/xml",
    "zip": "application/zip",
}


class StaticSite(Site):
    """Answers every method with the page at the path, so that a form's POST leads somewhere."""

    def answer(self, request: Request) -> Response:
        sent_path, mark, query = request.target.partition("?")
        path = unquote(sent_path) if "%" in sent_path else sent_path
        if path[-1] == "/":
            response = self._read(path, request) or self._read(path + _INDEX, request)
        else:
            response = self._read(path, request)
            if response is None and self._has_index(path):
                # 308 keeps a POST a POST. One leading slash, as two would name a host.
                response = Response(
                    301 if request.method == "GET" else 308, [("location", f"/{sent_path.lstrip('/')}/{mark}{query}")]
                )
        return response or Response(404, [("content-type", _HTML)], _NOT_FOUND)

    def _read(self, path: str, request: Request) -> Response | None:
        raise NotImplementedError

    def _has_index(self, directory: str) -> bool:
        raise NotImplementedError


class DictSite(StaticSite):
    """Pages by path, with or without the leading slash. The dict is read at each request, so it may change."""

    def __init__(self, pages: Mapping[str, str | bytes]) -> None:
        self._pages = pages

    def lacks(self, path: str) -> bool:
        return path not in self._pages and path[1:] not in self._pages

    def _read(self, path: str, request: Request) -> Response | None:
        pages = self._pages
        if (key := path) not in pages and (key := path[1:]) not in pages:
            # A key may also be written as it is in a link: percent-encoded, or with a query.
            key = request.target if request.target in pages else request.target.partition("?")[0]
            if key not in pages:
                return None
        page = pages[key]
        if not isinstance(page, str | bytes):
            raise UsageError(f"the page at {key!r} must be str or bytes, not {type(page).__name__}")
        check_size(len(page), request)
        if isinstance(page, bytes):
            return _file_response(path, page)
        return Response(200, [("content-type", f"{_media_type(path) or _HTML}; charset=utf-8")], _utf8(page))

    def _has_index(self, directory: str) -> bool:
        return not (self.lacks(f"{directory}/") and self.lacks(f"{directory}/{_INDEX}"))


class FolderSite(StaticSite):
    """The files under a folder, apart from dotfiles. `home` names a file in it that is also served at `/`."""

    def __init__(self, folder: Path, home: str | None = None) -> None:
        self._root = folder.resolve()
        self._home = home

    def lacks(self, path: str) -> bool:
        return not os.access(f"{self._root}{path}", os.F_OK)

    def withholds(self, path: str) -> bool:
        return os.path.isfile(f"{self._root}{path}") and self._locate(path) is None  # noqa: PTH113 (it never raises)

    def _read(self, path: str, request: Request) -> Response | None:
        if self._home and path in ("/", f"/{self._home}"):
            # The user chose this file, so it is served even if it is a dotfile or a link.
            return Response(
                200, [("content-type", _media_type(self._home) or _HTML)], _contents(self._root / self._home, request)
            )
        file = self._locate(path)
        return None if file is None else _file_response(path, _contents(file, request))

    def _has_index(self, directory: str) -> bool:
        return self._locate(f"{directory}/{_INDEX}") is not None

    def _locate(self, path: str) -> Path | None:
        if path[-1] == "/" or "\\" in path or any(map(is_hidden, path.split("/"))):
            return None
        try:
            file = Path(os.path.realpath(f"{self._root}{path}", strict=True))
            parts = file.relative_to(self._root).parts
        except (OSError, ValueError):  # no such file, a name that no file can have, or a link that leads outside
            return None
        return file if file.is_file() and not any(map(is_hidden, parts)) else None


def is_hidden(name: str) -> bool:
    """Whether a file or folder of this name is no part of a site."""
    return name.startswith(".") and name != ".well-known"


def _contents(file: Path, request: Request) -> bytes:
    try:
        check_size(file.stat().st_size, request)
        return file.read_bytes()
    except OSError as error:
        raise RequestError(f"cannot read {file}: {error.strerror}") from None


def _media_type(path: str) -> str | None:
    """By the extension. A name without one is a page, and one that is not in the table has no type."""
    _, dot, extension = path.rpartition(".")
    return _TYPES.get(extension.lower()) if dot and "/" not in extension else _HTML


def _file_response(path: str, body: bytes) -> Response:
    """No charset is named, so that a page's encoding is sniffed as it would be in a browser."""
    media_type = _media_type(path)
    return Response(200, [("content-type", media_type)] if media_type else [], body)


def _utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:  # lone surrogates, which a browser replaces
        return well_formed(text).encode()
