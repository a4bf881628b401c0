"""What a benchmark stores beside its summary: its settings, and a row for each page."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec

from wci_sim.corpus.columns import ROWS, VERSION, Row
from wci_sim.corpus.settings import CorpusSettings
from wci_sim.errors import UsageError
from wci_sim.runs.folder import ResultFolder, RunRecord

_PLAIN_SETTINGS = ("formats", "budgets", "max_nodes", "html_field")


class CorpusRun(RunRecord):
    NEWEST = VERSION

    files_digest: str
    settings: CorpusSettings

    def identity(self) -> dict[str, object]:
        settings = self.settings
        return {
            "an older format, which can still be a --baseline": self.version,
            "other or changed files": self.files_digest,
            **{f"a different setting of {name}": getattr(settings, name) for name in _PLAIN_SETTINGS},
            "another tokenizer": settings.digests.tokenizer,
            "other targets": settings.digests.targets,
            "another version of wci_sim or of a distiller": settings.digests.code,
        }


class _RowStart(msgspec.Struct):
    file_number: int
    error: str | None


class ResumePoint(NamedTuple):
    """How far an earlier call got. It goes by file, since one that failed to be read may read well now."""

    rows: int = 0
    failed: int = 0
    file_number: int = 0
    rows_of_file: int = 0

    @classmethod
    def of(cls, folder: ResultFolder) -> "ResumePoint":
        point = cls()
        for row in folder.recover(_RowStart):
            of_file = point.rows_of_file if row.file_number == point.file_number else 0
            point = cls(point.rows + 1, point.failed + (row.error is not None), row.file_number, of_file + 1)
        return point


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
