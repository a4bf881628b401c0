"""The plain ways in which a visible box is out of view: it has no room, it lies off the screen, or it has faded out."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from wci_sim.dom.css.cascade import INLINE
from wci_sim.dom.css.computed import FADED, FOLDED, OFF_SCREEN, SLID_OFF
from wci_sim.dom.css.quantities import quantity
from wci_sim.dom.css.tokens import component_values, function_name, significant, split, written

if TYPE_CHECKING:
    from wci_sim.dom.css.matcher import Matcher
    from wci_sim.dom.element import Element

_SIDES = ("top", "right", "bottom", "left")
_AXES = (("width", "left", "right"), ("height", "top", "bottom"))
_LOGICAL = {
    "": _SIDES,
    **{"-inline": ("left", "right"), "-inline-start": ("left",), "-inline-end": ("right",)},  # noqa: PIE800
    **{"-block": ("top", "bottom"), "-block-start": ("top",), "-block-end": ("bottom",)},  # noqa: PIE800
}
_LONGHANDS = {
    "overflow": ("overflow-x", "overflow-y"),
    **{f"inset{ending}": sides for ending, sides in _LOGICAL.items()},
    **{box + end: [f"{box}-{side}" for side in _LOGICAL[end]] for box in ("margin", "padding") for end in _LOGICAL},
}
_OVERFLOW = frozenset(("overflow", "overflow-x", "overflow-y"))
_ROWS = "grid-template-rows"
_FOLDING = _OVERFLOW | {_ROWS}
_FADING = frozenset(("animation", "animation-name", "opacity"))
_FLEX = ("flex", "flex-basis", "flex-grow")
_GEOMETRY = frozenset(_LONGHANDS).union(
    *_LONGHANDS.values(),
    (limit + size for limit in ("", "min-", "max-") for size in ("height", "width")),
    ("animation", "animation-name", "clip", "clip-path", *_FLEX, "transform", "translate"),
)
# The screen takes the overflow of the first two. Pages hide a field's box in order to draw their own.
_NEVER_FOLDED = frozenset(("body", "html", "input", "select", "textarea"))
_LIVE_ROLES = ("alert", "log", "status")
_PERCENTAGE = re.compile(r"(\d{0,9}\.?\d{1,9})%")
_PIXELS = re.compile(r"[1-9][\d.]*px")
_FAR = 999


def folding_mark(matcher: Matcher, element: Element, position: str) -> str:
    """For an element that a rule gives no height or width. Empty unless that hides what it holds."""
    if element.local_name in _NEVER_FOLDED or not (folding := matcher.closer(element, _FOLDING)):
        return ""
    if _ROWS in folding and folding[_ROWS].value == "0fr":  # It is written only around a child that clips.
        return FOLDED
    box = _Box(matcher, element)
    if not any(map(box.is_folded, (0, 1))) or box.is_animated or box.has("clip", "clip-path"):
        return ""
    # An editor takes its keys in such a field.
    tags = [each.local_name for each in element.children]
    holds_a_field = tags in (["input"], ["textarea"]) and not element.text_content.strip()
    is_spoken = _is_live(element) or (position == "absolute" and not element.children)
    return "" if holds_a_field or is_spoken else FOLDED


def off_screen_mark(matcher: Matcher, element: Element) -> str:
    """For a fixed element that a rule moves. Empty unless it is wholly off the screen."""
    box = _Box(matcher, element)
    distance = max(map(box.distance_from_screen, (0, 1)))
    if distance < -0.5 or box.is_animated or element.local_name in _NEVER_FOLDED:
        return ""
    # A link that skips to the content comes into view with the focus.
    if _is_live(element) or element.local_name == "a" or (distance > _FAR and not element.children):
        return ""
    return SLID_OFF if box.has("transform", "translate") else OFF_SCREEN


def fading_mark(matcher: Matcher, element: Element) -> str:
    """For a fixed element that lets the pointer through. Empty unless it is transparent."""
    values = {name: winner.value for name, winner in matcher.closer(element, _FADING).items()}
    is_faded = values.pop("opacity", "") in ("0", "0%") and all(each == "none" for each in values.values())
    return FADED if is_faded and element.local_name not in _NEVER_FOLDED and not _is_live(element) else ""


def _is_live(element: Element) -> bool:
    return element.attr("aria-live") not in (None, "off") or element.attr("role") in _LIVE_ROLES


class _Box:
    def __init__(self, matcher: Matcher, element: Element) -> None:
        self._screen, self._values, self._is_placed_by_script = matcher.document.screen, dict[str, str](), False
        for name, winner in reversed(matcher.closer(element, _GEOMETRY).items()):  # The strongest comes last.
            value = winner.value.lower()
            if name in _LONGHANDS and (words := _words(value)):
                words = [*words, words[1]] if len(words) == 3 else words * 4
                self._values.update(zip(_LONGHANDS[name], words, strict=False))
            else:
                self._values[name] = value
            if name in (*_SIDES, "inset", "transform", "translate") and winner.source.level == INLINE:
                self._is_placed_by_script |= self._screen.has_scripts and _PIXELS.search(value) is not None
        self.is_animated = self.has("animation", "animation-name")
        """Where an animation leaves it is not known."""

    def has(self, *names: str) -> bool:
        values = (self._values.get(name, "none") for name in names)
        return any(each not in ("auto", "initial", "none", "unset", "visible") for each in values)

    def is_folded(self, axis: int) -> bool:
        size, *sides = _AXES[axis]
        own, other = f"overflow-{'xy'[axis]}", f"overflow-{'yx'[axis]}"
        clips = self._values.get(own) == "clip" or any(
            self._values.get(name) in ("auto", "hidden", "overlay", "scroll") for name in (own, other)
        )
        grows = any(re.search("[1-9]|^auto", self._values.get(name, "").partition(" ")[0]) for name in _FLEX)
        has_room = any(self._length(name, axis) for name in (f"min-{size}", *(f"padding-{side}" for side in sides)))
        has_no_size = self._length(f"max-{size}", axis) == 0 or (self._length(size, axis) == 0 and not grows)
        return clips and has_no_size and not has_room

    def distance_from_screen(self, axis: int) -> float:
        """Negative if some of it may be on the screen, whatever size its content gives it."""
        (size_name, *sides), whole = _AXES[axis], self._screen[axis]
        start, end = (self._length(side, axis) for side in sides)
        before, after = (self._length(f"margin-{side}", axis) or 0 for side in sides)
        size, most = self._length(size_name, axis), self._length(f"max-{size_name}", axis)
        if size is None and start is not None and end is not None:
            size = whole - start - end - before - after
        distances = []
        for guess in (1, whole) if size is None else (size,):
            extent = max(guess if most is None else min(guess, most), self._length(f"min-{size_name}", axis) or 0)
            near = (start or 0) + before if start is not None or end is None else whole - end - after - extent
            near += self._shift(axis, extent)
            distances.append(max(-near - extent, near - whole))
        # A popup is placed by boxes that are only nominal here. A drawer is moved sideways by just its width.
        is_believed = not self._is_placed_by_script or (axis == 0 and size is not None and distances == [0])
        return min(distances) if is_believed else -1

    def _shift(self, axis: int, extent: float) -> float:
        shifts = _words(self._values.get("translate", ""))[axis : axis + 1]
        for token in significant(component_values(self._values.get("transform", ""))):
            if (name := function_name(token)) in ("translate", "translate3d"):
                shifts += map(written, split(token.arguments, ",")[axis : axis + 1])
            elif name == f"translate{'xy'[axis]}":
                shifts.append(written(token.arguments))
        return sum(self._pixels(each, extent) or 0 for each in shifts)

    def _length(self, name: str, axis: int) -> float | None:
        return self._pixels(self._values[name], self._screen[axis]) if name in self._values else None

    def _pixels(self, value: str, whole: float) -> float | None:
        tokens = significant(component_values(_PERCENTAGE.sub(lambda each: f"{float(each[1]) * whole / 100}px", value)))
        found = quantity(tokens[0], self._screen) if len(tokens) == 1 else None
        return found.value if found and (found.kind == "length" or not found.value) else None


def _words(value: str) -> list[str]:
    return [written([token]) for token in significant(component_values(value))]
