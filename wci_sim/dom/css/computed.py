"""An element's computed style, and what follows from it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

from wci_sim import limits
from wci_sim.dom.css.defaults import BY_TAG
from wci_sim.dom.css.properties import PROPERTIES
from wci_sim.dom.text import ascii_lower, split_tokens

# The marks that a style key can have.
IS_OPEN = "open"
IS_PICKED = "picked"
"""A child for which a `select` or a closed `details` has a place."""
IS_UNSLOTTED = "unslotted"
"""See `Node.is_left_out`."""
IS_STRUCK = "struck"
FOLDED, OFF_SCREEN, SLID_OFF = "folded", "off-screen", "slid-off"
"""It clips all that it holds; or it lies off the screen, where a transform takes even its fixed descendants along."""
FADED = "faded"
"""It is wholly transparent, and takes no clicks."""
STICKS_OUT = "sticks-out"
"""It is placed outside its parent, as a drawer's handle is."""
_FOLDED_IN_PLACE = "folded-in-place"
"""Below a folded box, and at or below a positioned one, so that only what is fixed gets out."""
_ESCAPING = {FOLDED: ("absolute", "fixed"), _FOLDED_IN_PLACE: ("fixed",), OFF_SCREEN: ("fixed",)}

_SHOW_NO_CHILDREN = frozenset(split_tokens("audio iframe meter progress textarea video"))
REPLACED = _SHOW_NO_CHILDREN | frozenset(split_tokens("br canvas embed img input object select svg wbr"))
_ALWAYS_BOXES = frozenset(("button", "input", "meter", "progress", "select", "textarea"))
_INLINE_LEVEL = ("-webkit-inline", "contents", "inline", "math", "none", "ruby")
_HOLD_ITEMS = frozenset(("flex", "grid", "inline-flex", "inline-grid"))
_AS_BLOCK = {
    **{f"inline-{name}": name for name in ("flex", "grid", "table")},
    **{name: f"block {name}" for name in ("math", "ruby")},
    "-webkit-inline-box": "-webkit-box",
    "inline list-item": "list-item",
}
# `content-visibility` needs a box whose size can be set apart from its content.
_UNCONTAINED = ("contents", "inline list-item", "inline-table", "ruby", "table")


def lines_in(key: str) -> dict[str, str]:
    return {name: value for name, _, value in (line.partition(":") for line in key.split("\n")[1:])}


class _Children(dict[str, "Style"]):
    def __init__(self, parent: Style) -> None:
        self._parent = parent

    def __missing__(self, key: str) -> Style:
        if len(self) > limits.KEPT_STYLE_KEYS:
            self.clear()
        style = self[key] = _compute(self._parent, ascii_lower(key.partition("\n")[0]), lines_in(key))
        return style


class Style:
    """How an element shows. Elements that show alike share one `Style`, which never changes."""

    def __init__(
        self,
        values: tuple[str, ...],
        is_rendered: bool,
        shows_children: bool = False,
        picks_children: bool = False,
        holds_items: bool = False,
        is_details: bool = False,
        out_of_view: str = "",
        is_struck: bool = False,
        has_generated_text: bool = False,
    ) -> None:
        self.values: Mapping[str, str] = dict(zip(PROPERTIES, values, strict=True))
        """The computed value of each property that bears on showing."""
        self.display = self.values["display"]
        self.cursor = self.values["cursor"]
        self.white_space = self.values["white-space-collapse"]
        """`collapse`, `preserve` or `preserve-breaks`."""
        self.is_rendered = is_rendered
        """False when nothing in the element can show."""
        self.is_visible = is_rendered and self.values["visibility"] == "visible"
        """A child can be visible although its parent is not."""
        self.has_box = is_rendered and self.display != "contents"
        self.shows_children = is_rendered and shows_children
        self.picks_children = picks_children
        """Whether it has a place for only some of its children."""
        self.shows_text = self.is_visible and shows_children and not picks_children
        """Whether the text that it holds directly shows."""
        self.is_block = not self.display.startswith(_INLINE_LEVEL)
        self.is_inert = self.values["interactivity"] == "inert"
        self.takes_pointer = self.values["pointer-events"] != "none"
        self.holds_items = holds_items
        """Whether its children are laid out as blocks, whatever they ask for."""
        self.is_details = is_details
        self.out_of_view = out_of_view
        """Why a layout hides it, if one plainly would. To scripts it is still visible."""
        self.is_within_reach = self.is_visible and not self.is_inert and not out_of_view
        self.is_struck = is_struck
        self.has_generated_text = has_generated_text and self.is_visible and shows_children and not out_of_view
        self.children = _Children(self)
        """The style of a child, by its style key: its entry in `Styles.declared`, or else its tag."""

    def __repr__(self) -> str:
        return f"<Style {self.display}{'' if self.is_visible else ', hidden'}>"


_shared = cache(Style)
_INITIAL = tuple(each.initial for each in PROPERTIES.values())
AROUND_ROOT = _shared(_INITIAL, True, True, False, True)
DETACHED = _shared(_INITIAL, False)


def _compute(parent: Style, tag: str, declared: dict[str, str]) -> Style:
    """https://drafts.csswg.org/css-cascade-5/#defaulting"""
    has_no_place = (parent.picks_children and IS_PICKED not in declared) or tag == "noscript"
    if IS_UNSLOTTED in declared:
        parent = DETACHED
    if parent.is_details and tag != "slot":  # Its children stand in slots of the browser's own.
        parent = parent.children[f"slot\n{IS_PICKED}\ndisplay:{'contents' if tag == 'summary' else 'block'}"]
    declared, values = BY_TAG.get(tag, {}) | declared, {}
    for name, (initial, is_inherited, _) in PROPERTIES.items():
        value = declared.get(name, "unset")
        inherits = value == "inherit" or (value == "unset" and is_inherited)
        values[name] = parent.values[name] if inherits else initial if value in ("initial", "unset") else value
    is_out_of_flow = values["float"] != "none" or values["position"] in ("absolute", "fixed")
    if values["overlay"] == "auto" and not (tag in REPLACED and values["display"] == "contents"):
        is_out_of_flow, values["display"] = True, values["display"].replace("contents", "block")
    display = values["display"] = _adjusted(values["display"], tag, is_out_of_flow or parent.holds_items)
    if parent.is_inert and tag != "dialog":
        values["interactivity"] = "inert"
    is_skipped = values["content-visibility"] == "hidden" and _can_be_contained(display, tag)
    has_no_place |= tag == "br" and values["overlay"] == "auto"
    return _shared(
        tuple(values.values()),
        parent.shows_children and display != "none" and not has_no_place,
        not is_skipped and tag not in _SHOW_NO_CHILDREN,
        tag == "select" or (tag == "details" and IS_OPEN not in declared),
        parent.holds_items if display == "contents" else display in _HOLD_ITEMS,
        tag == "details",
        _out_of_view(parent.out_of_view, declared, values),
        IS_STRUCK in declared or (parent.is_struck and not is_out_of_flow and not display.startswith("inline-")),
        "before" in declared or "after" in declared,
    )


def _out_of_view(around: str, marks: Mapping[str, str], values: Mapping[str, str]) -> str:
    position, display = values["position"], values["display"]
    sticks_out = STICKS_OUT in marks and around in (OFF_SCREEN, SLID_OFF)
    if sticks_out or values["overlay"] == "auto" or position in _ESCAPING.get(around, ()):
        around = ""
    can_fold = FOLDED in marks and display not in ("contents", "inline") and "table" not in display
    reason = around or next((each for each in (FADED, SLID_OFF, OFF_SCREEN) if each in marks), FOLDED * can_fold)
    return _FOLDED_IN_PLACE if reason == FOLDED and position != "static" else reason


def _adjusted(display: str, tag: str, must_be_block: bool) -> str:
    """https://drafts.csswg.org/css-display-3/#transformations"""
    if display == "contents":
        return "none" if tag in REPLACED else "block" if tag == "html" else display
    if must_be_block and display != "none" and display.startswith((*_INLINE_LEVEL, "table-")):
        return _AS_BLOCK.get(display, "block")
    return "inline-block" if tag in _ALWAYS_BOXES and display == "inline" else display


def _can_be_contained(display: str, tag: str) -> bool:
    if display == "inline":
        return tag == "fieldset" or (tag in REPLACED and tag != "object")
    return display == "table-cell" or not display.startswith(_UNCONTAINED)
