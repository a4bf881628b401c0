"""Finding where each page lies, which the main process does, so that workers need only be told the place."""

import tarfile
import zipfile
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple

from wci_sim import limits
from wci_sim.corpus import warc
from wci_sim.corpus.files import CorpusFile
from wci_sim.corpus.storage import FileKind, decompressed, is_compressed, kind_of, open_stored, problem_with
from wci_sim.errors import UsageError
from wci_sim.reasons import printable

TOO_LARGE = f"larger than the limit of {limits.PAGE_BYTES >> 20} MB"
REST_LOST = "the rest of the file was not read"

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class CorpusEntry(NamedTuple):
    """The place of one page, or a problem that stands for one. Each entry becomes exactly one row."""

    file: CorpusFile
    kind: FileKind
    member: str = ""
    """What the page is called within the file."""
    offset: int = 0
    """Where its bytes start; in a zip archive, its number."""
    length: int = 0
    is_streamed: bool = False
    """Whether `offset` counts decompressed bytes, so that getting there means reading all that comes before."""
    data: bytes | None = None
    """Its bytes, where finding it meant reading them."""
    problem: str | None = None

    @property
    def name(self) -> str:
        return f"{self.file.name}::{self.member}" if self.member else self.file.name


def entries_of(file: CorpusFile) -> Iterator[tuple[CorpusEntry, int]]:
    """Each entry, with how many of the file's stored bytes lie behind it."""
    kind = kind_of(file.name)
    if kind not in _LISTERS:
        yield CorpusEntry(file, kind, length=file.size), file.size
        return
    is_empty = True
    try:
        with open_stored(file.path) as stored:
            for entry in _LISTERS[kind](file, stored):
                is_empty = False
                is_too_large = entry.length > limits.PAGE_BYTES
                yield entry._replace(problem=TOO_LARGE, data=None) if is_too_large else entry, stored.tell()
    except Exception as error:  # Each decompressor, archive format and file system has errors of its own.
        yield CorpusEntry(file, kind, problem=f"{problem_with(file.path, error)}: {REST_LOST}"), file.size
    else:
        if is_empty:
            yield CorpusEntry(file, kind, problem="the file holds no HTML pages"), file.size


def _lines(file: CorpusFile, stored: IO[bytes]) -> Iterator[CorpusEntry]:
    stream, is_streamed = decompressed(stored, file.name), is_compressed(file.name)
    offset = number = 0
    while line := stream.readline(limits.PAGE_BYTES + 1):
        number += 1
        if number == 1 and b"\0" in line[:4]:
            raise UsageError("JSON Lines must be UTF-8, and this file is UTF-16 or binary")
        length, rest = len(line), line
        while length > limits.PAGE_BYTES and rest and not rest.endswith(b"\n"):
            rest = stream.readline(1 << 20)
            length += len(rest)
        if not (line.isspace() or (number == 1 and not line.removeprefix(_BYTE_ORDER_MARK).strip())):
            yield CorpusEntry(
                file, "jsonl", f"line {number}", offset, length, is_streamed, line if is_streamed else None
            )
        offset += length


def _zip_members(file: CorpusFile, stored: IO[bytes]) -> Iterator[CorpusEntry]:
    with zipfile.ZipFile(stored) as archive:
        for number, member in enumerate(archive.infolist()):
            if not member.is_dir() and (entry := _member(file, "zip", member.filename, number, member.file_size)):
                stored.seek(member.header_offset)  # Only so that progress can be told from the position.
                yield entry


def _tar_members(file: CorpusFile, stored: IO[bytes]) -> Iterator[CorpusEntry]:
    stream, is_streamed = decompressed(stored, file.name), is_compressed(file.name)
    for member in tar_files(stream):
        entry = _member(file, "tar", member.name, member.offset_data, member.size)
        if entry and is_streamed and member.size <= limits.PAGE_BYTES:
            entry = entry._replace(is_streamed=True, data=stream.read(member.size))
        if entry:
            yield entry


def tar_files(stream: IO[bytes]) -> Iterator[tarfile.TarInfo]:
    """Each regular member, with the stream at the start of its bytes."""
    with tarfile.open(fileobj=stream, mode="r:") as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # It would remember every member.
            if member.isfile():
                stream.seek(member.offset_data)
                yield member
    # tarfile takes a cut or damaged header for the end, which is really two blocks of zeros.
    if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise UsageError("truncated or damaged: the archive stops before its end mark")
    while stream.read(1 << 20):  # The checksum of a compressed file is tested at its end.
        pass


def _member(file: CorpusFile, kind: FileKind, name: str, offset: int, size: int) -> CorpusEntry | None:
    name, inner_kind = printable(name.removeprefix("./")), kind_of(name)
    if inner_kind == "unknown" or "/." in f"/{name}".replace("/../", "/"):
        return None
    problem = None if inner_kind == "html" else "only HTML is read from inside an archive: unpack it first"
    return CorpusEntry(file, kind, name, offset, size, problem=problem)


def _warc_records(file: CorpusFile, stored: IO[bytes]) -> Iterator[CorpusEntry]:
    is_streamed = is_compressed(file.name) and not warc.is_compressed_by_record(stored)
    for record in warc.html_records(decompressed(stored, file.name) if is_streamed else stored):
        yield CorpusEntry(file, "warc", record.url, record.offset, record.length, is_streamed, problem=record.problem)


_LISTERS: dict[FileKind, Callable[[CorpusFile, IO[bytes]], Iterator[CorpusEntry]]] = {
    "jsonl": _lines,
    "zip": _zip_members,
    "tar": _tar_members,
    "warc": _warc_records,
}
