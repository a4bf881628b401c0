"""What a session decides for all the scripts that it runs."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Annotated, NamedTuple, Self

import msgspec

from wci_sim.dom import charsets
from wci_sim.dom.text import well_formed
from wci_sim.errors import UsageError
from wci_sim.files import PathName, read_bounded


class ScriptLimits(msgspec.Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    seconds: Annotated[float, msgspec.Meta(gt=0, le=86_400)] = 20.0
    """Of processor time without a break."""
    megabytes: Annotated[int, msgspec.Meta(ge=16, le=65_536)] = 1024
    """Of the heap, and of all that is exchanged with one page."""
    requests: Annotated[int, msgspec.Meta(ge=0)] = 1000
    """Without a break."""

    @cached_property
    def bytes(self) -> int:
        return self.megabytes << 20

    @cached_property
    def message_bytes(self) -> int:
        """Python holds a message several times over while it reads it."""
        return self.bytes // 8

    @cached_property
    def tags(self) -> int:
        """Markup is parsed in one go, which the clock cannot stop. This much takes about as long as a turn may."""
        return round(self.seconds * 100_000)

    @property
    def out_of_time(self) -> str:
        return f"they ran for over {self.seconds:g} seconds without a break{raise_it('seconds')}"


def raise_it(limit: str) -> str:
    return f" (raise {limit} in script_limits to allow more)"


class Settings(NamedTuple):
    init_scripts: tuple[str, ...]
    limits: ScriptLimits

    @classmethod
    def read(cls, init_scripts: Iterable[PathName] | PathName, limits: Mapping[str, float] | None) -> Self:
        try:
            checked = msgspec.convert(limits or {}, ScriptLimits)
        except msgspec.ValidationError as error:
            raise UsageError(f"script_limits takes a dict of seconds, megabytes and requests: {error}") from None
        is_one = isinstance(init_scripts, str | bytes) or not isinstance(init_scripts, Iterable)
        return cls(tuple(map(_source, [init_scripts] if is_one else init_scripts)), checked)  # type: ignore[arg-type]


def _source(script: object) -> str:
    if isinstance(script, os.PathLike):
        return charsets.decode_by_mark(read_bounded(script), "UTF-8")
    if not isinstance(script, str):
        raise UsageError(f"an init script is JavaScript in a string, or a Path, not {type(script).__name__}")
    return well_formed(script)
