"""Text that looks as random as a fresh id, but that its label shows to be a fact: a checksum, a commit, a wallet."""

import re
from collections.abc import Iterable, Iterator

_LABEL = (
    r"(?<![a-z])(?:check ?sums?|(?:sha-?\d{1,3}|md5|sha|blake\w{1,2}|crc\d*)(?:sum)?|digest|hash|fingerprint|thumbprint"
    r"|integrity|commit|revision|build|version|wallet|address|public key|serial)(?![a-z])"
)
_VALUE = r"([\w+/-]{16,}=*)"
_HAS_LABEL = re.compile(_LABEL, re.IGNORECASE)
# Up to three short words may stand between, as in "Checksum of the file: …".
_LABELLED = re.compile(rf"""{_LABEL}(?:[ (]+[\w.-]{{1,15}}\)?){{0,3}}?(?:="|[-:=/ |]+){_VALUE}""", re.IGNORECASE)
# A line of `sha256sum`, and the name that a build gives a file by its content.
_OF_A_FILE = re.compile(r"^([\da-f]{32,}) +\*?\S+\.\w+$|\w\.([\da-f]{16,})\.\w{2,5}\b")


def checksums_in(lines: Iterable[str]) -> Iterator[str]:
    """The label may stand before one, on the line above it, or at the head of its column."""
    columns: list[int] = []
    for line in lines:
        cells = [cell.strip() for cell in re.split(r"[|,\t]", line)]
        yield from (cells[at] for at in columns if at < len(cells) and re.fullmatch(_VALUE, cells[at]))
        yield from _LABELLED.findall(line)
        yield from (one or other for one, other in _OF_A_FILE.findall(line))
        labels = [at for at, cell in enumerate(cells) if _HAS_LABEL.search(cell) and not re.search(_VALUE, cell)]
        if len(cells) == 1 or (labels and not re.search(_VALUE, line)):
            columns = labels
