"""A view's text, with what its reader should know of it."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple


class Outline(NamedTuple):
    """A whole outline, before anything is picked from it or it is cut into parts."""

    title: str
    lines: list[str]


class _Counted(NamedTuple):
    text: str
    node_count: int
    cut_count: int


class Rendered(_Counted):
    """A view's `text`. `node_count` is how many nodes it holds, and `cut_count` how many a limit left out."""

    notice: str = ""
    """What was cut or went wrong, where the text has no place to say so. Show it beside the text."""
    part: int = 1
    """Which of an outline's `parts` this is."""
    parts: int = 1
    outline: Outline | None = None
    """All of the outline that the text is from, for a later view to be compared with."""
    list_ids: Callable[[], Iterable[str]]
    as_json: Callable[[], str]
    """For a view that lists nodes: the same ones as they were, none of them shortened."""

    @cached_property
    def ids(self) -> list[str]:
        """The ids of the nodes that the text holds. For an outline, ask before the page changes."""
        return list(self.list_ids())
