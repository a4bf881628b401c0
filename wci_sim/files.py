"""Reading a file that the user names, and no more of it than a limit allows."""

import os
from collections.abc import Callable
from typing import IO, Any

from wci_sim import limits
from wci_sim.errors import LimitError, UsageError


def read_bounded(
    name: str | os.PathLike[str], limit: int = limits.PAGE_BYTES, opener: Callable[[Any, str], IO[Any]] = open
) -> bytes:
    try:
        with opener(name, "rb") as file:
            data: bytes = file.read(limit + 1)
    except OSError as error:
        raise UsageError(f"cannot read {name}: {error.strerror}") from None
    if len(data) > limit:
        raise LimitError(f"{name} is larger than the limit of {limit >> 20} MB")
    return data
