"""What media queries ask about."""

from typing import NamedTuple

DEFAULT_VIEWPORT = (1280, 720)


class Screen(NamedTuple):
    """A light screen with a mouse. Its size is in CSS pixels."""

    width: int = DEFAULT_VIEWPORT[0]
    height: int = DEFAULT_VIEWPORT[1]
    has_scripts: bool = False
