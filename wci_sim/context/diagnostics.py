"""What the readers of wci.txt and wci.json have to say about a file."""

from typing import Literal

from msgspec import Struct

from wci_sim.wording import shortened

Level = Literal["error", "warning", "info"]

SAVE_AS_UTF_8 = "Save the file as UTF-8."

_LONGEST_QUOTE = 60


class Diagnostic(Struct, frozen=True):
    # The validator's rule id.
    rule: str
    level: Level
    line: int
    message: str
    hint: str
    # The site's policy cannot be known for certain, so loading refuses the file.
    fatal: bool = False


def quote(text: str, length: int = _LONGEST_QUOTE) -> str:
    """A site's text, made short and safe enough for a one-line message."""
    return repr(shortened(text, length))


def check_narrative(body: bytes, text: str) -> list[Diagnostic]:
    """`text` is what the bytes of a wci.md were decoded to."""
    if "\ufffd" not in text or "\ufffd".encode() in body:
        return []
    line = text.count("\n", 0, text.index("\ufffd")) + 1
    return [Diagnostic("md-not-utf-8", "error", line, "this is not valid UTF-8", SAVE_AS_UTF_8, fatal=True)]
