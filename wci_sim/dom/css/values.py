"""Which values Chromium takes for which property, for `@supports` and `@property`.

`properties.txt` has the parts that a value may be made of, but not their order, nor the arguments of functions.
"""

from collections.abc import Sequence
from functools import cache
from importlib import resources

from wci_sim.dom.css.quantities import quantity
from wci_sim.dom.css.screen import Screen
from wci_sim.dom.css.tokens import Token, function_name, word

_HEX_DIGITS = frozenset("0123456789abcdefABCDEF")


@cache
def known_properties() -> dict[str, str]:
    """What each takes: its parts, and after `&` any more that a value of several parts may have.

    A part is a keyword, a function such as `blur()`, a type such as `<length>`, or `@name` for another property's.
    """
    entries = resources.files(__package__).joinpath("properties.txt").read_text("ascii").split(";")
    return {name: parts for names, _, parts in (each.partition(":") for each in entries) for name in names.split()}


def _parts(text: str) -> set[str]:
    others = [known_properties()[each[1:]].partition("&")[0] for each in text.split() if each[0] == "@"]
    return set(" ".join((text, *others)).split())


def takes(name: str, tokens: Sequence[Token]) -> bool:
    """Whether a property can have this value, which has no white space."""
    alone, has_several, more = known_properties().get(name, "").partition("&")
    if len(tokens) == 1:
        return not _parts(alone).isdisjoint(kinds_of(tokens[0]))
    if not tokens or not has_several or tokens[0] in (",", "/") or tokens[-1] in (",", "/"):
        return False
    parts = _parts(f"{alone} {more}")
    return all(each in (",", "/") or not parts.isdisjoint(kinds_of(each)) for each in tokens)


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
