"""What an agent can do besides acting on a node. Each is a tool, and a line of JSON. None grants or confirms."""

from typing import Annotated

import msgspec
from msgspec import Meta


class Move(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Open(Move, frozen=True):
    """Go to an address on this site."""

    url: Annotated[str, Meta(description="Such as /cart.")]


class Back(Move, frozen=True):
    """Go back to the page before."""


class Reload(Move, frozen=True):
    """Load this page again."""


class Wait(Move, frozen=True):
    """Let time pass, for a page that is not ready."""

    seconds: Annotated[float, Meta(ge=0)]


class Read(Move, frozen=True):
    """Read another part of a long page, or only the passages that hold a text."""

    part: Annotated[int, Meta(ge=1)] | None = None
    find: str | None = None


class Answer(Move, frozen=True):
    """End the task, with what the user asked to know, or a word on how it went."""

    answer: str


Browsing = Open | Back | Reload | Wait

MOVES: dict[str, type[Move]] = {move.__name__.lower(): move for move in (Open, Back, Reload, Wait, Read, Answer)}
