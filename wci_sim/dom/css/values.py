"""Which values Chromium takes for which property, for `@supports` and `@property`.

`properties.txt` has the parts that a value may be made of, but not their order, nor the arguments of functions.
"""

from collections.abc import Sequence
from functools import cache
from importlib import resources
from typing import NamedTuple

from wci_sim.dom.css.quantities import quantity
from wci_sim.dom.css.screen import Screen
from wci_sim.dom.css.tokens import Token, function_name, word

_HEX_DIGITS = frozenset("0123456789abcdefABCDEF")


class Parts(NamedTuple):
    """Keywords, functions such as `blur()`, and types such as `<length>`."""

    alone: frozenset[str]
    together: frozenset[str]
    """What a value of several parts may have. Empty if the property takes none."""


@cache
def known_properties() -> dict[str, Parts]:
    """Each entry is `names: parts;`, or `names: parts & more parts;` where values can have several.

    `@name` stands for all that an earlier property takes alone.
    """
    table: dict[str, Parts] = {}
    for entry in resources.files(__package__).joinpath("properties.txt").read_text("ascii").split(";"):
        names, _, parts = entry.partition(":")
        alone, has_several, more = parts.partition("&")
        first, second = (
            frozenset[str]().union(*(table[each[1:]].alone if each[0] == "@" else (each,) for each in text.split()))
            for text in (alone, more)
        )
        table.update(dict.fromkeys(names.split(), Parts(first, first | second if has_several else frozenset())))
    return table


def takes(name: str, tokens: Sequence[Token]) -> bool:
    """Whether a property can have this value, which has no white space."""
    if (parts := known_properties().get(name)) is None or not tokens:
        return False
    if len(tokens) == 1:
        return not parts.alone.isdisjoint(kinds_of(tokens[0]))
    if tokens[0] in (",", "/") or tokens[-1] in (",", "/"):
        return False
    return all(each in (",", "/") or not parts.together.isdisjoint(kinds_of(each)) for each in tokens)


def kinds_of(token: Token) -> set[str]:
    """The parts that it can be."""
    if name := word(token):
        return {name, "<custom-ident>", *(["<dashed-ident>"] if name.startswith("--") else [])}
    if (found := quantity(token, Screen())) is not None:
        if token.type == "function":  # Its result is rounded and clamped to fit.
            return {f"<{found.kind}>", *(["<integer>"] if found.kind == "number" else [])}
        kind = "integer" if token.type == "number" and token.is_integer else found.kind
        return {"0" if token.type == "number" and not found.value else f"<{'-' * (found.value < 0)}{kind}>"}
    if token.type == "hash":
        return {"<hex>"} if len(token.value) in (3, 4, 6, 8) and _HEX_DIGITS.issuperset(token.value) else set()
    if token.type == "function":
        return {f"{function_name(token)}()"} if token.arguments else set()
    return {{"url": "url()", "string": "<string>", "[] block": "<line-names>"}.get(token.type, "")}
