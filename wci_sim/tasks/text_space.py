"""A Gymnasium space for text in any script.

`Text` itself holds only the characters that it lists, and `AsyncVectorEnv` reads its shared memory only once.
"""

import multiprocessing
import string
from collections.abc import Sequence
from typing import Any

from gymnasium.spaces import Text
from gymnasium.vector import utils

from wci_sim.errors import LimitError

SHARED_BYTES = 4 << 20

_SAMPLED_LENGTH = 100


class AnyText(Text):
    """Every string is in it. Samples are short, and in ASCII."""

    def __init__(self) -> None:
        super().__init__(_SAMPLED_LENGTH, charset=string.printable)

    @property
    def is_np_flattenable(self) -> bool:
        """No array of one size holds every string."""
        return False

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    def __repr__(self) -> str:
        return "AnyText()"


class _SharedTexts(Sequence[str]):
    """What the environments last wrote. A vector environment hands out a copy, which is a tuple."""

    def __init__(self, slots: Any) -> None:
        self._slots = slots

    def __len__(self) -> int:
        return len(self._slots)

    def __getitem__(self, index: Any) -> Any:
        length, data = self._slots[index]
        return data[: length.value].decode(errors="surrogatepass")

    def __deepcopy__(self, memo: object) -> tuple[str, ...]:
        return tuple(self)


@utils.create_shared_memory.register(AnyText)
def _create(space: AnyText, n: int = 1, ctx: Any = multiprocessing) -> Any:
    return [(ctx.RawValue("i"), ctx.RawArray("c", SHARED_BYTES)) for _ in range(n)]


@utils.read_from_shared_memory.register(AnyText)
def _read(space: AnyText, shared_memory: Any, n: int = 1) -> _SharedTexts:
    return _SharedTexts(shared_memory)


@utils.write_to_shared_memory.register(AnyText)
def _write(space: AnyText, index: int, value: str, shared_memory: Any) -> None:
    encoded = value.encode(errors="surrogatepass")
    if len(encoded) > SHARED_BYTES:
        raise LimitError(f"an observation is over {SHARED_BYTES >> 20} MB: set max_tokens, or shared_memory=False")
    length, data = shared_memory[index]
    length.value, data[: len(encoded)] = len(encoded), encoded
