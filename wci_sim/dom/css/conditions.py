"""The `and`, `or` and `not` of all conditional rules, and `@supports`: https://drafts.csswg.org/css-conditional-5/"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import TypeAlias

from wci_sim.dom.css.properties import PROPERTIES, WIDE_KEYWORDS, declarations
from wci_sim.dom.css.tokens import Token, component_values, function_name, significant, word, written
from wci_sim.dom.css.values import takes
from wci_sim.dom.selectors.selector import compile_list
from wci_sim.dom.text import ascii_lower

Answer: TypeAlias = bool | None
"""None is "unknown", which `not` leaves as it is."""

_SUBSTITUTIONS = frozenset(("attr", "env", "if", "var"))
_SUPPORTED = {
    "at-rule": """@container @counter-style @font-face @font-feature-values @font-palette-values @function @import
        @keyframes @layer @media @namespace @page @position-try @property @scope @starting-style @supports
        @view-transition @-webkit-keyframes""",
    "font-format": "collection opentype truetype woff woff2",
    "font-tech": "color-cbdt color-colrv0 color-colrv1 color-sbix features-aat features-opentype palettes variations",
}


class MalformedError(Exception):
    pass


def holds(evaluate: Callable[[Sequence[Token]], Answer], tokens: Sequence[Token]) -> bool:
    try:
        return bool(evaluate(tokens))
    except MalformedError:
        return False


def condition(tokens: Sequence[Token], leaf: Callable[[Token], Answer]) -> Answer:
    """`leaf` answers for a function, and for brackets that hold no condition."""
    if len(tokens) == 2 and word(tokens[0]) == "not":
        return negated(_in_brackets(tokens[1], leaf))
    joiners = {word(token) for token in tokens[1::2]}
    if len(tokens) % 2 == 0 or joiners not in (set(), {"and"}, {"or"}):
        raise MalformedError
    answers = [_in_brackets(token, leaf) for token in tokens[::2]]
    deciding = joiners == {"or"}
    return deciding if deciding in answers else None if None in answers else not deciding


def negated(answer: Answer) -> Answer:
    return None if answer is None else not answer


def _in_brackets(token: Token, leaf: Callable[[Token], Answer]) -> Answer:
    if token.type not in ("() block", "function"):
        raise MalformedError
    try:
        return condition(significant(token.content), leaf) if token.type == "() block" else leaf(token)
    except MalformedError:
        return leaf(token)


@lru_cache(maxsize=1024)
def supports(text: str) -> bool:
    """Whether the condition of an `@supports` holds."""
    return holds(partial(condition, leaf=_is_supported), significant(component_values(text)))


def supports_value(name: str, value: str) -> bool:
    """Whether Chromium takes this value, which may not be `!important`, for this property."""
    name, tokens = name if name.startswith("--") else ascii_lower(name), significant(component_values(value))
    if ";" in tokens or [each.name for each in declarations(f"{name}:{value}")] != [name] or "!" in tokens:
        return False
    if name.startswith("--") or name in PROPERTIES or (len(tokens) == 1 and word(tokens[0]) in WIDE_KEYWORDS):
        return True
    return _has_substitution(tokens) or takes(name, tokens)


def _has_substitution(tokens: Sequence[Token]) -> bool:
    """Such a value is not checked until it is used."""
    return any(
        function_name(each) in _SUBSTITUTIONS
        or _has_substitution(getattr(each, "arguments", getattr(each, "content", ())))
        for each in tokens
    )


def _is_supported(token: Token) -> bool:
    if token.type == "() block":
        found = () if ";" in token.content else declarations(written(token.content))
        return len(found) == 1 and supports_value(found[0].name, found[0].value)
    argument = written(token.arguments)
    if token.lower_name == "selector":
        # Nothing is forgiven here, and no unknown `::-webkit-` name is let through.
        return len(compile_list(argument, False, is_strict=True) or ()) == 1
    return ascii_lower(argument) in _SUPPORTED.get(token.lower_name, "").split()
