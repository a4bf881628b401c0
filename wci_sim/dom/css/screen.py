"""What media queries ask about."""

from typing import NamedTuple

from wci_sim.errors import UsageError

DEFAULT_VIEWPORT = (1280, 720)
_LARGEST_SIDE = 10_000_000


class Screen(NamedTuple):
    """A light screen with a mouse. Its size is in CSS pixels."""

    width: int = DEFAULT_VIEWPORT[0]
    height: int = DEFAULT_VIEWPORT[1]
    has_scripts: bool = False


def checked_viewport(viewport: object) -> tuple[int, int]:
    match viewport:
        case (int(width), int(height)) if 0 < width <= _LARGEST_SIDE and 0 < height <= _LARGEST_SIDE:
            return width, height
    raise UsageError(f"viewport is a width and a height in pixels, such as (1280, 720), not {viewport!r}")
