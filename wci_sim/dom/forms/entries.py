"""What a form sends, before it is encoded."""

from typing import NamedTuple

import msgspec


class File(msgspec.Struct, frozen=True):
    name: str
    content: bytes = b""
    type: str = ""

    def __post_init__(self) -> None:
        # As the File API has it, which also keeps a type from adding lines to a multipart header.
        is_printable = self.type.isascii() and self.type.isprintable()
        msgspec.structs.force_setattr(self, "type", self.type.lower() if is_printable else "")


class Entry(NamedTuple):
    name: str
    value: str | File
