"""From the paths that a user gives to files, in a stable order."""

# This runs for every file, and pathlib costs several times as much as os.path.
# ruff: noqa: PTH100, PTH110, PTH111, PTH112, PTH116, PTH118, PTH120, PTH207

import glob
import hashlib
import os
import re
import stat
from collections.abc import Iterator, Sequence
from itertools import chain, takewhile
from os.path import abspath, exists, expanduser, isdir, join
from typing import Any, NamedTuple

from wci_sim.corpus.columns import ROWS
from wci_sim.corpus.storage import file_system, is_sheet, is_url, kind_of, remote_details
from wci_sim.errors import UsageError
from wci_sim.importing import import_extra
from wci_sim.reasons import printable, reason_for, without_secrets
from wci_sim.runs.folder import REPORT, RUN

_WILDCARD = re.compile(r"[*?[]")
_CHAINED = re.compile(r"(?:zip|tar)://.*::")
_REMOTE_STAMPS = ("ETag", "etag", "mtime", "LastModified", "updated")


class CorpusFile(NamedTuple):
    path: str
    """Absolute, or a URL."""
    name: str
    """Relative to the corpus's root, so that two copies of a site name their pages alike."""
    size: int
    number: int


class _Found(NamedTuple):
    path: str
    size: int
    stamp: object


class Corpus:
    """The files that some paths name. They are listed anew for each pass, so that no list is kept."""

    def __init__(self, paths: Sequence[str]) -> None:
        if not paths:
            raise UsageError("no path was given")
        self._paths = paths
        self._root = _common_folder([_folder_of(path) for path in paths])
        self.size = 0
        digest = hashlib.sha256()
        for found in self._find():
            name = self._name_of(found)
            if kind_of(name) == "warc":
                import_extra("warcio", "corpus", "reading WARC")
            self.size += 0 if is_sheet(name) else found.size
            digest.update(f"{name}\0{found.size}\0{found.stamp}\0".encode())
        self.fingerprint = digest.hexdigest()
        """Changes when a file, or a style sheet in one of the folders, is added, removed or written."""

    def __iter__(self) -> Iterator[CorpusFile]:
        holding_pages = (found for found in self._find() if not is_sheet(found.path))
        return (CorpusFile(each.path, self._name_of(each), each.size, at) for at, each in enumerate(holding_pages))

    def _name_of(self, found: _Found) -> str:
        return without_secrets(found.path).replace(os.sep, "/").removeprefix(self._root)

    def _find(self) -> Iterator[_Found]:
        if len(self._paths) == 1:
            yield from _matches(self._paths[0])
            return
        seen = set()
        for found in chain.from_iterable(map(_matches, self._paths)):
            if (key := hash(found.path)) not in seen:
                seen.add(key)
                yield found


def _matches(path: str) -> Iterator[_Found]:
    try:
        files = _remote(path) if is_url(path) else _local(expanduser(path))
        has_pages = False
        for found in files:
            has_pages = has_pages or not is_sheet(found.path)
            yield found
        if not has_pages:
            raise UsageError(f"{without_secrets(path)} matches no HTML, JSON Lines, zip, tar or WARC file")
    except FileNotFoundError:
        raise UsageError(f"cannot find {without_secrets(path)}") from None
    except OSError as error:
        raise UsageError(f"cannot list {without_secrets(error.filename or path)}: {reason_for(error)}") from None


def _local(path: str) -> Iterator[_Found]:
    if exists(path) or not _WILDCARD.search(path):
        mode = os.stat(path).st_mode
        if stat.S_ISDIR(mode):
            yield from _walk(abspath(path))
        elif stat.S_ISREG(mode):
            yield _local_file(abspath(path))
        else:
            raise UsageError(f"{path} is not a file or folder: a pipe cannot be shared out or resumed")
        return
    for match in map(abspath, sorted(glob.iglob(path, recursive=True))):
        if not isdir(match):
            if _holds_pages(match):
                yield _local_file(match)
        elif "**" not in path:  # which matches what is inside by itself
            yield from _walk(match)


def _walk(folder: str) -> Iterator[_Found]:
    with os.scandir(folder) as listing:
        children = sorted((each.name, each.is_dir(follow_symlinks=False)) for each in listing)
    prefix = join(folder, "")
    for name, is_folder in children:
        if name.startswith("."):
            continue
        if is_folder:
            yield from _walk(prefix + name)
        elif _holds_pages(prefix + name) or is_sheet(name):
            yield _local_file(prefix + name)


def _holds_pages(path: str) -> bool:
    is_result = path.endswith((ROWS, REPORT)) and exists(join(os.path.dirname(path), RUN))
    return not is_result and kind_of(path) != "unknown"


def _local_file(path: str) -> _Found:
    try:
        status = os.stat(path)
    except OSError:  # Such as a dangling link. Reading it will make a failed row.
        return _Found(path, 0, None)
    return _Found(path, status.st_size, status.st_mtime_ns)


def _remote(url: str) -> Iterator[_Found]:
    if _CHAINED.match(url):
        raise UsageError(f"{without_secrets(url)} looks inside an archive: name the archive itself")
    start = _fixed_start(url)
    system, inner = file_system(start)
    if start != url:
        listing = system.glob(f"{inner.rstrip('/')}/{url.removeprefix(start)}", detail=True)
    elif (details := remote_details(url))["type"] == "directory":
        listing = system.find(inner, detail=True)
    else:
        yield _remote_file(url, details)
        return
    for path in sorted(listing, key=lambda path: path.split("/")):
        below = path.removeprefix(inner).lstrip("/")
        if listing[path]["type"] != "directory" and kind_of(below) != "unknown" and "/." not in f"/{below}":
            # Built on the URL as given, which may hold a host and credentials that the listing leaves out.
            yield _remote_file(f"{start.removesuffix('/')}/{below}", listing[path])


def _remote_file(url: str, details: dict[str, Any]) -> _Found:
    return _Found(url, details.get("size") or 0, [details.get(name) for name in _REMOTE_STAMPS])


def _fixed_start(pattern: str) -> str:
    """The folder before the first wildcard, or else all of it."""
    if pattern.startswith(("http://", "https://")):
        return pattern
    wildcard = _WILDCARD.search(pattern)
    return pattern if wildcard is None else pattern[: pattern.replace(os.sep, "/").rfind("/", 0, wildcard.start()) + 1]


def _folder_of(path: str) -> str:
    if is_url(path):
        first, start = next(_matches(path)).path, _fixed_start(path)
        folder = without_secrets(first).rpartition("/")[0] if first == path else without_secrets(start)
    else:
        path = expanduser(path)
        start = abspath(path if exists(path) else _fixed_start(path))
        folder = printable(start if isdir(start) else os.path.dirname(start)).replace(os.sep, "/")
    return folder.removesuffix("/") + "/"


def _common_folder(folders: list[str]) -> str:
    levels = zip(*(folder.split("/")[:-1] for folder in folders), strict=False)
    return "".join(f"{names[0]}/" for names in takewhile(lambda names: len(set(names)) == 1, levels))
