"""`var()`: https://drafts.csswg.org/css-variables-1/#substitute-a-var"""

import re
from collections.abc import Callable, Sequence

from wci_sim import limits
from wci_sim.dom.css.tokens import Token, component_values

_NAMES = re.compile(r"--[\w-]+").findall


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
