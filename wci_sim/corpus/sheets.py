"""The style sheets that lie beside a page: in its folder tree, or in its zip or tar archive."""

import os
import zipfile
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from urllib.parse import quote, unquote, urlsplit

from wci_sim import limits
from wci_sim.corpus.entries import CorpusEntry, tar_files
from wci_sim.corpus.files import CorpusFile
from wci_sim.corpus.storage import FileKind, decompressed, is_sheet, is_url, open_stored, problem_with, read_if_there
from wci_sim.dom import urls
from wci_sim.dom.parsing import DEFAULT_URL

_WITHOUT_FILES = ("jsonl", "warc")


def address_of(entry: CorpusEntry, url: str) -> str:
    """Where a page is taken to be served. For a file that follows its name, so that two copies measure alike."""
    if entry.kind in _WITHOUT_FILES:
        is_its_own = not url.endswith(f"#{entry.member}") and urls.is_http(urls.resolve(url, "about:blank") or "")
        return url if is_its_own else DEFAULT_URL
    return DEFAULT_URL + quote(entry.member or entry.file.name)


class SheetReader:
    """Pages of one site ask for the same few sheets, so the latest are kept."""

    def __init__(self) -> None:
        self._read = lru_cache(maxsize=256)(read_if_there)
        self._sheets_in = lru_cache(maxsize=1)(_sheets_in)

    def read(self, entry: CorpusEntry, url: str) -> bytes | None:
        if entry.kind in _WITHOUT_FILES:
            return None
        path = unquote(urlsplit(url).path)
        if not (url.startswith(DEFAULT_URL) and is_sheet(path)) or ".." in path.replace("\\", "/").split("/"):
            return None
        if entry.kind in ("zip", "tar"):
            sheets = self._sheets_in(entry.file, entry.kind)
            found = (sheets.get(root + path) for root in _roots(f"/{entry.member}", entry.member))
        else:
            found = (self._read(root + path) for root in _roots(entry.file.path, entry.file.name))
        return next((data for data in found if data is not None), None)


def _roots(path: str, name: str) -> list[str]:
    """Where a site's root may be: at the corpus's own, or else at any folder above the page, the nearest first."""
    scheme, slashes, rest = path.partition("?")[0].rpartition("://") if is_url(path) else ("", "", path)
    steps = rest.replace(os.sep, "/").split("/")
    depths = [len(steps) - len(name.split("/")), *range(len(steps) - 1, 0, -1)]
    return [scheme + slashes + "/".join(steps[:depth]) for depth in dict.fromkeys(depths) if depth > 0]


def _sheets_in(file: CorpusFile, kind: FileKind) -> dict[str, bytes]:
    sheets, room = {}, limits.PAGE_BYTES
    try:
        for name, size, read in _members(file, kind):
            if is_sheet(name) and size <= room:
                sheets["/" + name.removeprefix("./")], room = read(), room - size
    except Exception as error:
        problem_with(file.path, error)  # Damage has a failed row of its own.
    return sheets


def _members(file: CorpusFile, kind: FileKind) -> Iterator[tuple[str, int, Callable[[], bytes]]]:
    with open_stored(file.path) as stored:
        if kind == "zip":
            archive = zipfile.ZipFile(stored)
            yield from ((each.filename, each.file_size, partial(archive.read, each)) for each in archive.infolist())
        else:
            stream = decompressed(stored, file.name)
            yield from ((each.name, each.size, partial(stream.read, each.size)) for each in tar_files(stream))
