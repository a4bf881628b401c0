"""Opening a file, here or behind an fsspec URL, and telling from its name what it holds."""

import bz2
import errno
import gzip
import io
import lzma
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, Literal, TypeVar

from wci_sim import limits
from wci_sim.errors import UsageError, WciError
from wci_sim.files import read_bounded
from wci_sim.importing import import_extra
from wci_sim.reasons import reason_for, without_secrets
from wci_sim.runs.dispatch import RESUME

FileKind = Literal["html", "jsonl", "zip", "tar", "warc", "unknown"]
Answer = TypeVar("Answer")

RETRY_SECONDS = (0.5, 2.0, 8.0)

_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    "gz": gzip.open,
    "tgz": gzip.open,
    "bz2": bz2.open,
    "xz": lzma.open,
}
_KINDS: dict[str, FileKind] = {
    "html": "html",
    "htm": "html",
    "xhtml": "html",
    "jsonl": "jsonl",
    "ndjson": "jsonl",
    "zip": "zip",
    "tar": "tar",
    "tgz": "tar",
    "warc": "warc",
}
_URL = re.compile(r"[A-Za-z][\w+.:-]+://")
_BUFFER_BYTES = 256 * 1024
_PASSING_ERRORS = (errno.EIO, errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.ESTALE, errno.ETIMEDOUT)


class StorageError(WciError):
    """A file could not be had just now. That says nothing of its pages, so the run stops, and can be resumed."""


def problem_with(path: str, error: Exception) -> str:
    """The reason for a failed row. If the fault is the storage's and not the file's, it is raised instead."""
    if isinstance(error, OSError) and error.errno in _PASSING_ERRORS:
        raise _storage_error(path, error) from None
    if isinstance(error, StorageError):
        raise error
    return reason_for(error)


def is_url(path: str) -> bool:
    return "://" in path and _URL.match(path) is not None


def kind_of(name: str) -> FileKind:
    stem, _, suffix = name.lower().rpartition(".")
    if suffix in _DECOMPRESSORS and suffix not in _KINDS:
        suffix = stem.rpartition(".")[2]
    return _KINDS.get(suffix, "unknown")


def is_sheet(name: str) -> bool:
    return name.lower().endswith(".css")


def is_compressed(name: str) -> bool:
    return name.rpartition(".")[2].lower() in _DECOMPRESSORS


def decompressed(stream: IO[bytes], name: str) -> IO[bytes]:
    opener = _DECOMPRESSORS.get(name.rpartition(".")[2].lower())
    return stream if opener is None else opener(stream)


def file_system(url: str) -> tuple[Any, str]:
    """The fsspec file system of a URL, and the path within it."""
    fsspec = import_extra("fsspec", "corpus", "reading a URL")
    try:
        system, path = fsspec.url_to_fs(url)
    except (ImportError, ValueError, OSError) as error:
        raise UsageError(without_secrets(f"cannot open {url}: {error}")) from None
    return system, path


def remote_details(url: str) -> dict[str, Any]:
    """Raises FileNotFoundError only if the file is missing, which fsspec says of any HTTP request that fails."""
    system, inner = file_system(url)

    def ask() -> dict[str, Any] | OSError:
        try:
            return dict(system.info(inner))
        except (FileNotFoundError, PermissionError) as error:
            cause = error.__cause__
            status = getattr(cause, "status", None)
            if status in (401, 403):
                return PermissionError(errno.EACCES, f"the server answered {status}")
            if url.startswith(("http://", "https://")) and cause and status not in (404, 410):
                raise
            return error

    if isinstance(found := _patiently(url, ask), OSError):
        raise found
    return found


def is_in_this_process(path: str) -> bool:
    return path.startswith("memory://")


def read_ahead(path: str) -> None:
    """Has the system start to load a local file, so that the worker that gets it does not wait for the disk."""
    if hasattr(os, "posix_fadvise") and not is_url(path):
        with suppress(OSError), open(path, "rb", buffering=0) as file:  # noqa: PTH123
            os.posix_fadvise(file.fileno(), 0, _BUFFER_BYTES, os.POSIX_FADV_WILLNEED)


def read_whole(path: str, size: int, limit: int) -> bytes:
    """`size` is what the listing said: 0 for a file of unknown size."""
    if size and not is_url(path):
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            return file.readall()
    with open_stored(path) as stored:
        return stored.read(size or limit)


def read_if_there(path: str) -> bytes | None:
    """A file that a page refers to, and that may well be missing."""
    if not is_url(path):
        with suppress(WciError, ValueError):
            return read_bounded(path) if os.path.isfile(path) else None  # noqa: PTH113 (a Path raises on a long name)
        return None
    system, inner = file_system(path)

    def read() -> bytes | None:
        try:
            return bytes(system.cat_file(inner, 0, limits.PAGE_BYTES))
        except Exception as error:
            if isinstance(error, FileNotFoundError | PermissionError) or getattr(error, "status", 0) in (401, 403, 410):
                return None
            raise

    return _patiently(path, read)


def open_stored(path: str) -> IO[bytes]:
    """The file as it is stored, with a position of its own."""
    if not is_url(path):
        return open(path, "rb", buffering=_BUFFER_BYTES)  # noqa: PTH123 (a Path costs as much as the read)
    system, inner = file_system(path)
    if is_in_this_process(path):
        return io.BytesIO(system.cat_file(inner))
    return io.BufferedReader(_RemoteFile(path, system, inner), _BUFFER_BYTES)


class _RemoteFile(io.RawIOBase):
    """Tries a failed read again."""

    def __init__(self, url: str, system: Any, path: str) -> None:
        self._url, self._position = url, 0
        self._file = _patiently(url, lambda: system.open(path, cache_type="blockcache", cache_options={"maxblocks": 2}))

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (self._file.size if whence == os.SEEK_END else self._position if whence else 0)
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = _patiently(self._url, lambda: self._read(len(buffer)))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def close(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()
        super().close()

    def _read(self, size: int) -> bytes:
        if self._file.tell() != self._position:
            self._file.seek(self._position)
        return bytes(self._file.read(size))


def _patiently(url: str, ask: Callable[[], Answer]) -> Answer:
    for pause in RETRY_SECONDS:
        with suppress(Exception):  # Each file system has its own, and fsspec may report a 503 as a missing file.
            return ask()
        time.sleep(pause)
    try:
        return ask()
    except Exception as error:
        raise _storage_error(url, error.__cause__ or error) from None


def _storage_error(path: str, cause: BaseException) -> StorageError:
    return StorageError(f"cannot read {without_secrets(path)} ({reason_for(cause)}): {RESUME}")
