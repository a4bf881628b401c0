"""A run's folder: claiming it, resuming in it, and reading it later."""

import hashlib
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, ClassVar, Self, TypeVar

import msgspec

from wci_sim.errors import UsageError
from wci_sim.files import UNFINISHED_FILES, PathName, write_whole
from wci_sim.reasons import reason_for

RUN = "run.json"
SUMMARY = "summary.json"
REPORT = "report.html"

Row = TypeVar("Row")


class OtherRunError(UsageError):
    """A folder holds something else than this run."""


class Stored(msgspec.Struct):
    """A JSON file of results. Every version up to `NEWEST` can be read."""

    NEWEST: ClassVar[int] = 1

    version: int

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read a file that this or an earlier release wrote."""
        try:
            data = path.read_bytes()
            if (version := msgspec.json.decode(data, type=Stored).version) > cls.NEWEST:
                raise UsageError(f"{path} has version {version}, and this wci_sim reads up to version {cls.NEWEST}")
            return msgspec.json.decode(data, type=cls)
        except OSError as error:
            raise UsageError(f"cannot read {path}: {error.strerror}") from None
        except msgspec.DecodeError as error:
            raise UsageError(f"{path} is not as this command writes it: {error}") from None

    def to_json(self) -> bytes:
        """The JSON that is stored in its file."""
        return msgspec.json.format(msgspec.json.encode(self), indent=2) + b"\n"


class RunRecord(Stored):
    """What run.json holds."""

    def identity(self) -> dict[str, object]:
        """What must be equal for one run to resume another, each by the words for a run in which it differs."""
        raise NotImplementedError


class ResultFolder:
    """Rows are appended to one file as they come. The summary is written last, and marks the run as finished."""

    def __init__(self, path: Path, rows: IO[bytes]) -> None:
        self.path, self._rows = path, rows

    @property
    def is_finished(self) -> bool:
        return (self.path / SUMMARY).exists()

    def recover(self, kind: type[Row]) -> Iterator[Row]:
        """The rows of earlier calls. One that was cut off is dropped from the file."""
        length, decoder = 0, msgspec.json.Decoder(kind)
        self._rows.seek(0)
        for line in self._rows:
            try:
                row = decoder.decode(line)
            except ValueError:
                break
            if line.endswith(b"\n"):
                length += len(line)
                yield row
        self._rows.truncate(length)
        self._rows.seek(length)

    def append(self, lines: bytes) -> None:
        self._rows.write(lines)
        self._rows.flush()

    def write(self, name: str, data: bytes) -> None:
        """All of it or nothing, and only once the rows are safely on the disk."""
        os.fsync(self._rows.fileno())
        write_whole(self.path / name, data)

    def finish_with_rows(self, lines: bytes) -> None:
        """Put these in the place of the rows. Their file is closed first, as Windows cannot replace an open one."""
        self._rows.close()
        write_whole(Path(self._rows.name), lines)


@contextmanager
def claimed_folder(out: PathName, rows_name: str, run: RunRecord) -> Iterator[ResultFolder]:
    """A folder that is new, or holds the same run, and that no other process is writing to."""
    path = Path(out).expanduser()
    try:
        path.mkdir(parents=True, exist_ok=True)
        _require_free_or_same(path, rows_name, run)
        with (path / rows_name).open("a+b") as rows:
            _lock(rows, path)
            _require_free_or_same(path, rows_name, run)
            folder = ResultFolder(path, rows)
            if not (path / RUN).exists():
                folder.write(RUN, run.to_json())
            yield folder
    except OSError as error:
        raise UsageError(f"cannot write the results to {out}: {reason_for(error)}") from None


def digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def code_digest(paths: Iterable[Path]) -> str:
    """The same on every system."""
    return digest(path.read_bytes().replace(b"\r", b"") for path in paths)


def _require_free_or_same(path: Path, rows_name: str, run: RunRecord) -> None:
    if not (path / RUN).exists():
        # A run that was killed as it started leaves no more than these.
        others = (each for each in path.iterdir() if not each.match(UNFINISHED_FILES))
        if any(each.name != rows_name or each.stat().st_size for each in others):
            raise OtherRunError(f"{path} is not empty: choose a new folder for the results")
        return
    earlier = run.read(path / RUN).identity()
    if change := next((words for words, value in run.identity().items() if earlier.get(words) != value), None):
        raise OtherRunError(f"{path} holds a run with {change}: choose a new folder for the results")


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
        raise OtherRunError(f"another run is writing to {folder}") from None
