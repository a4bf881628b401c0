"""Opening a file, here or behind an fsspec URL, and telling from its name what it holds."""

import bz2
import gzip
import io
import lzma
import os
import re
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, Literal

from wci_sim.errors import UsageError, WciError
from wci_sim.importing import import_extra

Kind = Literal["html", "jsonl", "zip", "tar", "warc", "unknown"]

_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    "gz": gzip.open,
    "tgz": gzip.open,
    "bz2": bz2.open,
    "xz": lzma.open,
}
_KINDS: dict[str, Kind] = {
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
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")
_HTTP_QUERY = re.compile(r"(https?://[^?\s]*)\?[^\s'\"]*")
_BUFFER_BYTES = 256 * 1024


def is_url(path: str) -> bool:
    return "://" in path and _URL.match(path) is not None


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub("", text)


def without_secrets(text: str) -> str:
    """Drops the passwords and query strings, which may hold signatures, of the URLs in `text`."""
    return _HTTP_QUERY.sub(r"\1", without_credentials(text)) if "://" in text else text


def reason_for(error: BaseException) -> str:
    """What went wrong, in one line."""
    if isinstance(error, WciError):
        text = str(error)
    elif isinstance(error, EOFError):
        text = "truncated: the file ends too early"
    else:
        text = f"{type(error).__name__}: {getattr(error, 'strerror', None) or error}"
    return printable(without_secrets(" ".join(text.split()))[:300])


def printable(text: str) -> str:
    """Spells out the lone surrogates that a file name which is not UTF-8 has, since JSON cannot hold them."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def kind_of(name: str) -> Kind:
    stem, _, suffix = name.lower().rpartition(".")
    if suffix in _DECOMPRESSORS and suffix not in _KINDS:
        suffix = stem.rpartition(".")[2]
    return _KINDS.get(suffix, "unknown")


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


def open_stored(path: str) -> IO[bytes]:
    """The file as it is stored, with a position of its own."""
    if not is_url(path):
        return open(path, "rb", buffering=_BUFFER_BYTES)  # noqa: PTH123 (a Path costs as much as the read)
    system, inner = file_system(path)
    if is_in_this_process(path):
        return io.BytesIO(system.cat_file(inner))
    remote = system.open(inner, "rb", cache_type="blockcache", cache_options={"maxblocks": 2})
    return io.BufferedReader(remote, _BUFFER_BYTES)
