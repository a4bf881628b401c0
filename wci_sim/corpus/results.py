"""A run's folder: claiming it, resuming in it, and reading it later."""

import os
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple, TypeVar

import msgspec

from wci_sim.corpus.columns import VERSION, Row
from wci_sim.corpus.settings import Settings
from wci_sim.errors import UsageError

RUN = "run.json"
ROWS = "pages.jsonl"
SUMMARY = "summary.json"
REPORT = "report.html"

Stored = TypeVar("Stored")

_UNFINISHED = ".part"
_PLAIN_SETTINGS = ("formats", "budgets", "max_nodes", "html_field")


class _Versioned(msgspec.Struct):
    version: int


class _Outcome(_Versioned):
    file_number: int
    error: str | None


class Place(NamedTuple):
    """How far an earlier call got. It goes by file, since one that failed to be read may read well now."""

    rows: int = 0
    failed: int = 0
    file_number: int = 0
    rows_of_file: int = 0


class Run(_Versioned):
    files_digest: str
    settings: Settings


class ResultFolder:
    """Holds the folder for one run. Rows are only ever appended, in the corpus's order."""

    def __init__(self, path: Path, run: Run) -> None:
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        _require_free_or_same(path, run)
        self._rows = (path / ROWS).open("a+b")
        try:
            _lock(self._rows, path)
            _require_free_or_same(path, run)
        except BaseException:
            self.close()
            raise
        if not (path / RUN).exists():
            self.write(RUN, pretty_json(run))

    @property
    def is_finished(self) -> bool:
        return (self.path / SUMMARY).exists()

    def recover(self) -> Place:
        """Drops a row that was cut off."""
        place, length = Place(), 0
        self._rows.seek(0)
        for line in self._rows:
            try:
                row = msgspec.json.decode(line, type=_Outcome)
            except ValueError:
                break
            if line.endswith(b"\n"):
                of_file = place.rows_of_file if row.file_number == place.file_number else 0
                place = Place(place.rows + 1, place.failed + (row.error is not None), row.file_number, of_file + 1)
                length += len(line)
        self._rows.truncate(length)
        self._rows.seek(length)
        return place

    def append(self, lines: bytes) -> None:
        self._rows.write(lines)
        self._rows.flush()

    def write(self, name: str, data: bytes) -> None:
        """All of it or nothing, and only once the rows are safely on the disk."""
        os.fsync(self._rows.fileno())
        unfinished = self.path / (name + _UNFINISHED)
        unfinished.write_bytes(data)
        unfinished.replace(self.path / name)

    def close(self) -> None:
        self._rows.close()


def pretty_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"


def read_stored(path: Path, kind: type[Stored]) -> Stored:
    try:
        data = path.read_bytes()
        if (version := msgspec.json.decode(data, type=_Versioned).version) != VERSION:
            raise UsageError(f"{path} has version {version}, and this wci_sim reads version {VERSION}")
        return msgspec.json.decode(data, type=kind)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except msgspec.DecodeError as error:
        raise UsageError(f"{path} is not as wci-sim bench wrote it: {error}") from None


def row_chunks(folder: Path) -> Iterator[list[Row]]:
    decoder = msgspec.json.Decoder(Row)
    try:
        with (folder / ROWS).open("rb") as file:
            while lines := b"".join(islice(file, 1000)):
                yield decoder.decode_lines(lines)
    except OSError as error:
        raise UsageError(f"cannot read {folder / ROWS}: {error.strerror}") from None
    except msgspec.DecodeError as error:
        raise UsageError(f"{folder / ROWS} is not as wci-sim bench wrote it: {error}") from None


def _require_free_or_same(path: Path, run: Run) -> None:
    if not (path / RUN).exists():
        # A run that was killed as it started leaves no more than these.
        others = (each for each in path.iterdir() if each.name != RUN + _UNFINISHED)
        if any(each.name != ROWS or each.stat().st_size for each in others):
            raise UsageError(f"{path} is not empty: choose a new folder for the results")
        return
    earlier = read_stored(path / RUN, Run)
    old, new = earlier.settings, run.settings
    differs = {
        "other or changed files": earlier.files_digest != run.files_digest,
        **{f"a different setting of {name}": getattr(old, name) != getattr(new, name) for name in _PLAIN_SETTINGS},
        "another tokenizer": old.digests.tokenizer != new.digests.tokenizer,
        "other targets": old.digests.targets != new.digests.targets,
        "another version of wci_sim or of a distiller": old.digests.code != new.digests.code,
    }
    if change := next(filter(differs.get, differs), None):
        raise UsageError(f"{path} holds a run with {change}: choose a new folder for the results")


def _lock(file: IO[bytes], folder: Path) -> None:
    """The system lets go of the lock when the process ends, however it ends."""
    try:
        if sys.platform == "win32":
            import msvcrt

            file.seek(1 << 40)  # Windows keeps even readers from locked bytes, so these are far past the end.
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        raise UsageError(f"another run is writing to {folder}") from None
