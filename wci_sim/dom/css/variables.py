"""`var()` and `@property`: https://drafts.csswg.org/css-variables-1/#substitute-a-var"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from wci_sim import limits
from wci_sim.dom.css.properties import VARIABLE, WIDE_KEYWORDS
from wci_sim.dom.css.sheets import Rule
from wci_sim.dom.css.tokens import Token, component_values, significant, split, word, written
from wci_sim.dom.css.values import kinds_of, takes

_NAMES = re.compile(r"--[\w-]+").findall
_COMPONENT = re.compile(r"\s*(<[a-z-]+>|-?[a-zA-Z_][\w-]*)([+#]?)\s*").fullmatch
_TYPES = {
    **{
        f"<{name}>": {f"<{name}>", f"<-{name}>"}
        for name in ["angle", "custom-ident", "percentage", "resolution", "string", "time"]
    },
    "<integer>": {"0", "<integer>", "<-integer>"},
    "<length>": {"0", "<length>", "<-length>"},
    "<length-percentage>": {"0", "<length>", "<-length>", "<percentage>", "<-percentage>"},
    "<number>": {"0", "<integer>", "<-integer>", "<number>", "<-number>"},
    "<url>": {"url()"},
}
_TYPES_OF_PROPERTIES = {
    **dict.fromkeys(("<transform-function>", "<transform-list>"), "transform"),
    "<color>": "color",
    "<image>": "list-style-image",
}


class Registration(NamedTuple):
    """https://drafts.css-houdini.org/css-properties-values-api-1/#at-property-rule"""

    syntax: tuple[tuple[str, str], ...]
    """Each type or keyword that it takes, with `+` or `#` for a list. Empty if it takes anything."""
    inherits: bool
    initial: str | None

    def accepts(self, value: str) -> bool:
        tokens = significant(component_values(value))
        for name, repeat in self.syntax:
            is_spaced = repeat == "+" or name == "<transform-list>"
            items = split(tokens, ",") if repeat == "#" else [[each] for each in tokens] if is_spaced else [tokens]
            if tokens and all(len(item) == 1 and _is_of_type(item[0], name) for item in items):
                return True
        return not self.syntax


def read_registration(rule: Rule) -> Registration | None:
    """None if the `@property` is invalid."""
    from tinycss2 import parse_declaration_list

    found = parse_declaration_list(
        component_values(";".join(each for each in rule.content or () if isinstance(each, str)))
    )
    given = {each.lower_name: each.value for each in found if each.type == "declaration" and not each.important}
    syntax, inherits = significant(given.get("syntax", ())), list(map(word, significant(given.get("inherits", ()))))
    if [each.type for each in syntax] != ["string"] or inherits not in (["true"], ["false"]):
        return None
    components = [] if syntax[0].value.strip() == "*" else list(map(_COMPONENT, syntax[0].value.split("|")))
    known = [(each[1], each[2]) for each in components if each and _is_known(each[1])]
    initial = written(given["initial-value"]) if "initial-value" in given else None
    registration = Registration(tuple(known), inherits == ["true"], initial)
    is_constant = not VARIABLE.search(initial or "") and (initial or "").lower() not in WIDE_KEYWORDS
    return (
        registration if len(known) == len(components) and is_constant and registration.accepts(initial or "") else None
    )


def _is_known(name: str) -> bool:
    return name in _TYPES or name in _TYPES_OF_PROPERTIES or (name[0] != "<" and name not in WIDE_KEYWORDS)


def _is_of_type(token: Token, name: str) -> bool:
    if name in _TYPES_OF_PROPERTIES:
        return word(token) != "none" and takes(_TYPES_OF_PROPERTIES[name], [token])
    if word(token) in WIDE_KEYWORDS:
        return False
    return not _TYPES[name].isdisjoint(kinds_of(token)) if name in _TYPES else bool(word(token)) and token.value == name


def substitute(value: str, look_up: Callable[[str], str | None]) -> str | None:
    """The value with each `var()` replaced, or None if one has neither a value nor a fallback, or it grows too long."""
    # Looking the names up first keeps a chain of variables from adding to the recursion through brackets.
    text = _substituted(component_values(value), {name: look_up(name) for name in _NAMES(value)}.get)
    return text and text.strip()


def _substituted(tokens: Sequence[Token], look_up: Callable[[str], str | None]) -> str | None:
    text = ""
    for token in tokens:
        if token.type == "function" and token.lower_name == "var":
            piece = _value_of(token.arguments, look_up)
        elif token.type in ("function", "() block"):
            name, inside = (token.name, token.arguments) if token.type == "function" else ("", token.content)
            piece = None if (inner := _substituted(inside, look_up)) is None else f"{name}({inner})"
        else:
            piece = None if token.type == "error" else token.serialize()
        if piece is None or len(text) + len(piece) > limits.CSS_VALUE_CHARACTERS:
            return None
        text += piece
    return text


def _value_of(arguments: Sequence[Token], look_up: Callable[[str], str | None]) -> str | None:
    name = next((token.value for token in arguments if token.type == "ident"), "")
    value = look_up(name) if name.startswith("--") else None
    if value is None and "," in arguments:
        return _substituted(arguments[arguments.index(",") + 1 :], look_up)
    return value
