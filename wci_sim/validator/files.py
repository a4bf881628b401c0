"""From the paths that a user gives to the files that they name, in a stable order."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from itertools import filterfalse
from pathlib import Path
from typing import Literal, NamedTuple

from wci_sim.context import USUAL_PATHS
from wci_sim.errors import UsageError
from wci_sim.files import read_bounded
from wci_sim.net.static import is_hidden

FileKind = Literal["page", "directives", "manifest", "narrative"]

_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
_USUAL_PLACES: dict[str, FileKind] = dict.fromkeys(USUAL_PATHS["wci.txt"], "directives")
_USUAL_PLACES.update(dict.fromkeys(USUAL_PATHS["wci.json"], "manifest"))
_USUAL_PLACES.update(dict.fromkeys(USUAL_PATHS["wci.md"], "narrative"))
# The shell turns `site/*` into names, and these among them hold nothing to check.
_ASSETS = re.compile(
    r"\.(?:md|css|m?js|map|xml|pdf|ico|svg|png|jpe?g|gif|webp|woff2?)\Z|\brobots\.txt\Z", re.IGNORECASE
)
_POLICY_SUFFIXES: dict[str, FileKind] = {".txt": "directives", ".json": "manifest"}


class FileToCheck(NamedTuple):
    name: str
    """As the user would write it."""
    kind: FileKind

    @property
    def path(self) -> Path:
        return Path(os.path.abspath(self.name))  # noqa: PTH100 (a linked file belongs to the site that links it)

    @property
    def site(self) -> Path:
        """For a policy file, the folder whose pages it governs."""
        place = _usual_place(self.path)
        return self.path.parents[place.count("/") - 1 if place else 0]

    def read(self, limit: int) -> bytes:
        return read_bounded(self.name, limit)


def find_files(paths: Iterable[str]) -> list[FileToCheck]:
    found: dict[Path, FileToCheck] = {}
    for path in paths:
        files = list(_matches(path))
        if not (files or _holds_assets(path)):
            is_url = path.startswith(("http://", "https://"))
            raise UsageError(f"{path} matches no page, wci.txt or wci.json" + " (save a live page first)" * is_url)
        for file in files:
            if file.kind == "narrative" or not _ASSETS.search(file.name):
                found.setdefault(file.path, file)
    if not found:
        raise UsageError("no page, wci.txt or wci.json was given")
    return list(found.values())


def files_under(folder: str) -> Iterator[FileToCheck]:
    """Its pages and policy files. Hidden files and installed packages are no part of a site."""
    for parent, folders, names in os.walk(folder, onerror=_refuse):
        folders[:] = sorted(name for name in folders if not is_hidden(name) and name != "node_modules")
        for name in sorted(filterfalse(is_hidden, names)):
            yield from _recognised(Path(parent, name))


def _matches(name: str) -> Iterator[FileToCheck]:
    if os.path.isdir(name):  # noqa: PTH112 (Path's tests raise on a name that is too long)
        yield from files_under(name)
    elif os.path.exists(name):  # noqa: PTH110
        kind = _POLICY_SUFFIXES.get(Path(name).suffix.lower(), "page")
        yield next(_recognised(Path(name)), FileToCheck(name, kind))._replace(name=name)
    elif "\0" not in name:
        for match in sorted(glob.glob(name, recursive=True)):  # noqa: PTH207 (Path.glob takes no absolute pattern)
            yield from files_under(match) if Path(match).is_dir() else _recognised(Path(match))


def _holds_assets(folder: str) -> bool:
    return "\0" not in folder and any(_ASSETS.search(name) for _, _, names in os.walk(folder) for name in names)


def _recognised(path: Path) -> Iterator[FileToCheck]:
    if path.suffix.lower() in _PAGE_SUFFIXES:
        if path.is_file():
            yield FileToCheck(str(path), "page")
    elif (place := _usual_place(path.absolute())) and path.is_file():
        yield FileToCheck(str(path), _USUAL_PLACES[place])


def _usual_place(path: Path) -> str | None:
    return next(filter(path.as_posix().endswith, _USUAL_PLACES), None)


def _refuse(error: OSError) -> None:
    raise UsageError(f"cannot read {error.filename}: {error.strerror}")
