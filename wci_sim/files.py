"""Reading and writing a file that the user names."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from wci_sim import limits
from wci_sim.errors import LimitError, UsageError

PathName = str | os.PathLike[str]

UNFINISHED_FILES = ".*.tmp"
"""What a process leaves behind that is killed in `write_whole`."""

# How gzip, zip, bzip2, xz and Zstandard files begin.
_COMPRESSED = (b"\x1f\x8b", b"PK\x03\x04", b"BZh91AY&SY", b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd")


def read_bounded(name: PathName, limit: int = limits.PAGE_BYTES, opener: Callable[[Any, str], IO[Any]] = open) -> bytes:
    try:
        with opener(name, "rb") as file:
            data: bytes = file.read(limit + 1)
    except OSError as error:
        raise UsageError(f"cannot read {name}: {error.strerror}") from None
    if len(data) > limit:
        raise LimitError(f"{name} is larger than the limit of {limit >> 20} MB")
    if data.startswith(_COMPRESSED):
        raise UsageError(f"{name} is compressed: unpack it first")
    return data


def write_whole(path: Path, data: bytes) -> None:
    """Whatever happens, a file holds either what it held or all of the data, and keeps its permissions."""
    if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
        path.write_bytes(data)
        return
    target = path.resolve()
    unfinished = target.parent / UNFINISHED_FILES.replace("*", os.urandom(8).hex())
    try:
        with unfinished.open("xb") as file:
            if target.exists():
                unfinished.chmod(target.stat().st_mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)
