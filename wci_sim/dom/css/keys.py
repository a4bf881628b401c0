"""Style keys. One holds all that decides an element's style besides its parent's: its tag, and then a line for each
declaration that is unusual for that tag, and for each mark. For most elements it is just the tag.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, reduce
from operator import or_
from typing import TYPE_CHECKING, NoReturn, cast

from wci_sim.dom.css.cascade import Candidate, cascade
from wci_sim.dom.css.clues import Clue, clues_in
from wci_sim.dom.css.computed import IS_OPEN, IS_PICKED, IS_UNSLOTTED, STICKS_OUT
from wci_sim.dom.css.defaults import BY_TAG
from wci_sim.dom.css.properties import SHOWING

if TYPE_CHECKING:
    from wci_sim.dom.element import Element

MARKING_TAGS = ("details", "select")
"""Outside shadow trees, only these and their children have marks."""
_HIDING = {"content-visibility": ("hidden",), "display": ("none",), "visibility": ("collapse", "hidden")}


class _NeedsElement(Exception):  # noqa: N818
    pass


def _no_element(*facts: object) -> NoReturn:
    raise _NeedsElement


@lru_cache(maxsize=4096)
def constant_key(
    tag: str, matched: tuple[Candidate, ...], inline: str, marks: tuple[str, ...], has_scripts: bool
) -> str:
    """The style key of an element that these rules match. Empty if it depends on a variable, or has a clue."""
    try:
        return key_for(tag, matched, inline, marks, has_scripts, _no_element, _no_element)
    except _NeedsElement:
        return ""


def key_for(
    tag: str,
    matched: tuple[Candidate, ...],
    inline: str,
    marks: tuple[str, ...],
    has_scripts: bool,
    substitute: Callable[[str], str | None],
    look_closer: Callable[[Clue, str], list[str]],
) -> str:
    declared = {name: winner.value for name, winner in cascade(matched, inline, SHOWING, substitute).items()}
    if tag in ("body", "html") and not has_scripts:
        # A page that hides all of itself does so until its scripts have run, which they never will.
        declared = {name: value for name, value in declared.items() if value not in _HIDING.get(name, ())}
    usual = BY_TAG.get(tag, {})
    lines = sorted(f"{name}:{value}" for name, value in declared.items() if usual.get(name) != value)
    found = reduce(or_, [each.entry.clues for each in matched], clues_in(inline) if inline else 0)
    if declared.get("pointer-events") == "none" and declared.get("position") == "fixed":
        found |= Clue.UNTOUCHABLE
    if found and declared.get("display") != "none" and declared.get("visibility") != "hidden":
        clues, position = Clue(found), declared.get("position", "")
        marks += (STICKS_OUT,) if position == "absolute" and Clue.OFFSET in clues else ()
        if clues := clues if position == "fixed" else clues & ~(Clue.OFFSET | Clue.MOVED):
            lines += look_closer(clues, position)
    return "\n".join((tag, *lines, *marks))


MARKED = ("details[open]", "details>summary", "select[multiple]>*", "select[size]>*")
"""Native selectors for all that can have marks, outside shadow trees."""


def marks_of(element: Element) -> tuple[str, ...]:
    """What decides its style, and no property says."""
    marks: tuple[str, ...] = (IS_OPEN,) if element.local_name == "details" and element.attr("open") is not None else ()
    parent = cast("Element", element._parent)
    if getattr(parent, "local_name", "") in MARKING_TAGS and parent._shows(element):
        marks += (IS_PICKED,)
    return (*marks, IS_UNSLOTTED) if element._document.has_shadow_trees and element.is_left_out else marks
