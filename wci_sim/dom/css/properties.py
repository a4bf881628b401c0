"""Declarations, and the values of the properties that decide what is shown."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple

from wci_sim.dom.css.sheets import cut_declarations, without_comments
from wci_sim.dom.css.tokens import component_values, written
from wci_sim.dom.css.values import known_properties
from wci_sim.dom.text import ASCII_WHITESPACE, ascii_lower, split_tokens

WIDE_KEYWORDS = frozenset(("inherit", "initial", "revert", "revert-layer", "revert-rule", "unset"))
GRIPS = ("-webkit-grab", "grab", "move")
"""The cursors that show what can be dragged."""
VARIABLE = re.compile(r"(?<![\w-])var\(", re.IGNORECASE)

_SIMPLE = re.compile(r"\s*+([a-z-]++) *+: *+([\w.%#-]++)( *+!important)?\s*+", re.ASCII).fullmatch


class Declaration(NamedTuple):
    name: str
    value: str
    is_important: bool = False


class Property(NamedTuple):
    initial: str
    is_inherited: bool
    read: Callable[[str], str | None]
    """From a value in lower case to its usual spelling, or to None if a browser would not understand it."""


def _one_of(keywords: str, **aliases: str) -> Callable[[str], str | None]:
    return ({each: each for each in split_tokens(keywords)} | aliases).get


_DISPLAYS = _one_of("""
    -webkit-box -webkit-inline-box contents inline-block inline-flex inline-grid inline-table none ruby-text
    table-caption table-cell table-column table-column-group table-footer-group table-header-group table-row
    table-row-group
""")
_INNER_DISPLAYS = {  # As a block, and in a line.
    "flow": ("block", "inline"),
    "flow-root": ("flow-root", "inline-block"),
    "math": ("block math", "math"),
    "ruby": ("block ruby", "ruby"),
    **{name: (name, f"inline-{name}") for name in ("flex", "grid", "table")},
}
_CURSORS = _one_of("""
    -webkit-grab -webkit-grabbing -webkit-zoom-in -webkit-zoom-out alias all-scroll auto cell col-resize context-menu
    copy crosshair default e-resize ew-resize grab grabbing help move n-resize ne-resize nesw-resize no-drop none
    not-allowed ns-resize nw-resize nwse-resize pointer progress row-resize s-resize se-resize sw-resize text
    vertical-text w-resize wait zoom-in zoom-out
""")
_WHITE_SPACES = {
    **dict.fromkeys(("collapse", "normal", "nowrap", "wrap"), "collapse"),
    **dict.fromkeys(("break-spaces", "pre", "pre-wrap", "preserve"), "preserve"),
    **dict.fromkeys(("pre-line", "preserve-breaks"), "preserve-breaks"),
}


def _display(value: str) -> str | None:
    """https://drafts.csswg.org/css-display-3/#the-display-properties"""
    words = split_tokens({"-webkit-flex": "flex", "-webkit-inline-flex": "inline flex"}.get(value, value))
    outer = [word for word in words if word in ("block", "inline")]
    inner = [word for word in words if word in _INNER_DISPLAYS]
    items = words.count("list-item")
    if not words or max(len(outer), len(inner), items) > 1 or len(outer) + len(inner) + items < len(words):
        return _DISPLAYS(value)
    if items:
        is_known = inner in ([], ["flow"], ["flow-root"])
        return None if not is_known else "inline list-item" if outer == ["inline"] else "list-item"
    is_inline = outer == ["inline"] or (not outer and inner in (["ruby"], ["math"]))
    return _INNER_DISPLAYS[inner[0] if inner else "flow"][is_inline]


def _white_space(value: str) -> str | None:
    kinds = [_WHITE_SPACES.get(word) for word in split_tokens(value)]
    return max(filter(None, kinds)) if 0 < len(kinds) <= 2 and all(kinds) else None


PROPERTIES: Mapping[str, Property] = {
    "content-visibility": Property("visible", False, _one_of("auto hidden visible")),
    "cursor": Property("auto", True, lambda value: _CURSORS(value.rpartition(",")[2].strip())),
    "display": Property("inline", False, _display),
    "float": Property("none", False, _one_of("inline-end inline-start left none right")),
    "interactivity": Property("auto", True, _one_of("auto inert")),
    "overlay": Property("none", False, _one_of("auto none")),
    "pointer-events": Property(
        "auto", True, _one_of("all auto bounding-box fill none painted stroke visible visiblefill visiblepainted")
    ),
    "position": Property("static", False, _one_of("absolute fixed relative static sticky")),
    "visibility": Property("visible", True, _one_of("collapse hidden visible")),
    "white-space-collapse": Property("collapse", True, _white_space),
}
"""What is computed for every element."""

SHOWING = frozenset(PROPERTIES)
MOTION = frozenset(
    [f"animation-{part}" for part in ("name", "duration", "delay", "iteration-count", "play-state")]
    + [f"transition-{part}" for part in ("property", "duration", "delay")]
)
FROM_SHORTHAND = "shorthand "
"""It begins the value of one of those that is still its whole shorthand, which a `var()` may keep from being split."""
_SHORTHANDS = {name: name.partition("-")[0] for name in ("container-name", "container-type", *MOTION)}
_SHORTHANDS["white-space-collapse"] = "white-space"

# Of other properties, what scripts commonly ask for.
INHERITED_LOOKS = frozenset(
    split_tokens("color direction font-family font-size font-style font-weight line-height text-align text-transform")
)
INITIAL_LOOKS = {
    **dict.fromkeys(split_tokens("animation-name filter max-height max-width perspective transform"), "none"),
    **dict.fromkeys(split_tokens("backdrop-filter contain rotate scale text-transform translate"), "none"),
    **dict.fromkeys(split_tokens("bottom height left right top width will-change z-index"), "auto"),
    **dict.fromkeys(split_tokens("container-type font-style line-height"), "normal"),
    **dict.fromkeys(split_tokens("column-gap gap letter-spacing row-gap"), "normal"),
    **dict.fromkeys(("overflow", "overflow-x", "overflow-y"), "visible"),
    **{f"{kind}-{time}": "0s" for kind in ("animation", "transition") for time in ("delay", "duration")},
    **{
        box.format(side): "0px"
        for box in ("border-{}-width", "margin-{}", "padding-{}")
        for side in ("bottom", "left", "right", "top")
    },
    "background-color": "rgba(0, 0, 0, 0)",
    "box-sizing": "content-box",
    "color": "rgb(0, 0, 0)",
    "direction": "ltr",
    "font-size": "16px",
    "font-weight": "400",
    "opacity": "1",
    "text-align": "start",
}


def declarations(text: str) -> tuple[Declaration, ...]:
    """Those that a browser would keep, in order. Only the values of `PROPERTIES` are checked."""
    return tuple(filter(None, map(_declaration, cut_declarations(text))))


@lru_cache(maxsize=2048)
def declarations_for(text: str, names: frozenset[str]) -> tuple[Declaration, ...]:
    """Those that set these properties, with a shorthand written out."""
    by_name = names_in(text)
    pieces = sorted(piece for name in by_name.keys() & with_shorthands(names) for piece in by_name[name])
    found = filter(None, (_declaration(piece) for _, piece in pieces))
    return tuple(_as_longhand(each, name) for each in found for name in _longhands(each.name, names))


@lru_cache(maxsize=4096)
def names_in(text: str) -> dict[str, list[tuple[int, str]]]:
    """For each name that may be declared here, its declarations as they are written, with their places."""
    found: dict[str, list[tuple[int, str]]] = {}
    for place, piece in enumerate(cut_declarations(text)):
        name = (without_comments(piece) if "/*" in piece else piece).partition(":")[0].strip(ASCII_WHITESPACE)
        if "\\" in name:
            name = read.name if (read := _declaration(piece)) else ""
        found.setdefault(name if name.startswith("--") else name.lower(), []).append((place, piece))
    return found


@lru_cache(maxsize=4096)
def _declaration(text: str) -> Declaration | None:
    if simple := _SIMPLE(text):
        found = Declaration(simple[1], simple[2], bool(simple[3]))
    else:
        from tinycss2 import parse_one_declaration

        parsed = parse_one_declaration(component_values(text))
        if parsed.type != "declaration" or any(
            each.type == "error" and each.kind[:3] != "eof" for each in parsed.value
        ):
            return None
        name = parsed.name if parsed.name.startswith("--") else parsed.lower_name
        found = Declaration(name, written(parsed.value), parsed.important)
    return found if _is_understood(found.name, found.value) else None


def _is_understood(name: str, value: str) -> bool:
    if name.startswith("--"):
        return True
    if name not in PROPERTIES and name not in known_properties():
        return False
    if VARIABLE.search(value):
        return True
    return ascii_lower(value) in WIDE_KEYWORDS if name == "all" else usual_spelling(_longhand(name), value) is not None


def usual_spelling(name: str, value: str) -> str | None:
    """None for a value that the property does not take."""
    lower = ascii_lower(value)
    if lower in WIDE_KEYWORDS:
        return lower
    if name in PROPERTIES:
        return PROPERTIES[name].read(lower)
    return value if value or name.startswith("--") else None


@lru_cache(maxsize=1024)
def with_shorthands(names: frozenset[str]) -> frozenset[str]:
    """The names of the declarations that can set these properties."""
    return names.union(filter(None, map(_SHORTHANDS.get, names)), ("all",))


def _longhand(name: str) -> str:
    return "white-space-collapse" if name == "white-space" else name


def _longhands(name: str, wanted: frozenset[str]) -> list[str]:
    if name == "all":
        return [each for each in wanted if not each.startswith("--")]
    return [each for each in wanted if name in (each, _SHORTHANDS.get(each))]


def _as_longhand(declaration: Declaration, name: str) -> Declaration:
    value = declaration.value
    if declaration.name == "container" and ascii_lower(value) not in WIDE_KEYWORDS:
        names, _, kind = value.partition("/")
        value = names.strip() if name == "container-name" else kind.strip() or "normal"
    elif name in MOTION and name != declaration.name and ascii_lower(value) not in WIDE_KEYWORDS:
        value = FROM_SHORTHAND + value
    return Declaration(name, value, declaration.is_important)
